"""Rooth-LDA and Lex-LDA (Petersen and Hellwig), and the plain LDA that BidirClus uses."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar

from strudel import _core
from strudel.analyse.adjectives.base import CountClustering, Progress, entry_rows, row_winners
from strudel.analyse.clustering import Matrix, Seed, cluster_sums, draw_seed
from strudel.score.pairs import csr_arrays

MOST_PAIRS = 2**31 - 1
PRIORS = ("alpha", "beta", "gamma", "switch")


class TopicModel(CountClustering):
    """A model that gives every adjective-noun pair a topic, fitted by collapsed Gibbs sampling.

    Args:
        n_clusters: The number of topics.
        burn_in: The sweeps before sampling starts.
        n_samples: The samples that are averaged.
        lag: The sweeps before each sample.
        n_chains: Independent chains, of which the one that ends in the most probable state is kept.
        random_state: The seed.
        n_jobs: The number of threads, -1 for all. A chain takes one, and the result does not depend on their number.

    Attributes:
        labels_: Shape (adjectives,): the topic that most of an adjective's distinct nouns took, or -1 if none took
            one. Ties go to the topic with more of its occurrences, then to the lower number.
        pair_labels_: Shape (pairs,), in the order of `X.nonzero()` with sorted indices: each pair's most frequent
            topic, or -1 if it was always lexical.
        pair_topics_: Sparse, of shape (pairs, n_clusters): a pair's mean number of occurrences in each topic.
        log_joint_: The log probability of the data together with the last sample.
    """

    _model: str
    n_clusters: int
    burn_in: int
    n_samples: int
    lag: int
    n_chains: int
    random_state: Seed
    n_jobs: int | None

    def fit(self, X: Matrix, y: None = None, progress: Progress | None = None) -> Self:
        """Fits the model to whole counts of shape (adjectives, nouns)."""
        fit_together([self], X, self.n_jobs, progress)
        return self

    def _chains(self) -> list[dict[str, Any]]:
        for name, least in ("n_clusters", 1), ("burn_in", 0), ("n_samples", 1), ("lag", 1), ("n_chains", 1):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        priors = {name: getattr(self, name, 1.0) for name in PRIORS}
        for name, prior in priors.items():
            if not 1e-9 <= prior <= 1e9:
                raise ValueError(f"{name} is {prior}: a prior must be from 1e-9 to 1e9")
        chain = priors | {"model": self._model, "topics": self.n_clusters}
        chain |= {"burn_in": self.burn_in, "samples": self.n_samples, "lag": self.lag}
        random = check_random_state(self.random_state)
        return [chain | {"seed": draw_seed(random)} for _ in range(self.n_chains)]

    def _keep(self, counts: Matrix, tally: Matrix, log_joint: float) -> None:
        self.pair_topics_, self.log_joint_ = tally / self.n_samples, log_joint
        self.pair_labels_ = row_winners(tally)
        voted = self.pair_labels_ >= 0
        # Whole votes, plus a fraction that is too small to do more than break a tie.
        votes = 1 + counts.data[voted] / (counts.sum() + 1)
        cells = entry_rows(counts)[voted], self.pair_labels_[voted]
        self.labels_ = row_winners(sparse.csr_array((votes, cells), (counts.shape[0], self.n_clusters)))


class RoothLDA(TopicModel):
    """p(a, n) = sum over z of p(z) p(a|z) p(n|z). See `TopicModel` for the other arguments and the attributes.

    Args:
        alpha: The prior on p(z).
        beta: The prior on p(n|z).
        gamma: The prior on p(a|z). The defaults are the article's tuned priors.
    """

    _model = "rooth"

    def __init__(
        self,
        n_clusters: int = 250,
        *,
        alpha: float = 0.001,
        beta: float = 0.01,
        gamma: float = 0.1,
        burn_in: int = 100,
        n_samples: int = 10,
        lag: int = 20,
        n_chains: int = 1,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters, self.alpha, self.beta, self.gamma = n_clusters, alpha, beta, gamma
        self.burn_in, self.n_samples, self.lag, self.n_chains = burn_in, n_samples, lag, n_chains
        self.random_state, self.n_jobs = random_state, n_jobs


class LexLDA(TopicModel):
    """p(n|a) = s(a) p_lex(n|a) + (1 - s(a)) x sum over z of p(n|z) p(z|a). See `TopicModel` for the rest.

    Args:
        alpha: The prior on p(z|a).
        beta: The prior on p(n|z).
        gamma: The prior on p_lex(n|a). The defaults are the article's tuned priors.
        switch: The Beta prior on s(a), uniform by default.
    """

    _model = "lex"

    def __init__(
        self,
        n_clusters: int = 250,
        *,
        alpha: float = 0.001,
        beta: float = 0.1,
        gamma: float = 0.01,
        switch: float = 1.0,
        burn_in: int = 100,
        n_samples: int = 10,
        lag: int = 20,
        n_chains: int = 1,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters, self.alpha, self.beta, self.gamma, self.switch = n_clusters, alpha, beta, gamma, switch
        self.burn_in, self.n_samples, self.lag, self.n_chains = burn_in, n_samples, lag, n_chains
        self.random_state, self.n_jobs = random_state, n_jobs


def fit_together(models: Sequence[TopicModel], X: Matrix, n_jobs: int | None, progress: Progress | None = None) -> None:
    """Fits several models to the same counts, with all their chains shared among the threads."""
    for model in models:
        counts = model._counts(X)
    if (counts.data % 1).any() or counts.sum() > MOST_PAIRS:
        raise ValueError(f"the samplers take whole counts that add up to {MOST_PAIRS:,} at most: scale and round them")
    chains = [chain for model in models for chain in model._chains()]
    outcomes = iter(_sample(counts, chains, effective_n_jobs(n_jobs), progress))
    for model in models:
        model._keep(counts, *max((next(outcomes) for _ in range(model.n_chains)), key=lambda outcome: outcome[1]))


def topic_proportions(counts: Matrix, topics: int, sweeps: int, random_state: Seed) -> NDArray[np.float64]:
    """Each row's proportions of topics under plain LDA, averaged over three samples from the last fifth of the run."""
    prior, samples, lag = 0.1, 3, max(1, sweeps // 10)
    chain = dict.fromkeys(PRIORS, prior) | {"model": "lda", "topics": topics, "seed": draw_seed(random_state)}
    chain |= {"burn_in": max(0, sweeps - samples * lag), "samples": samples, "lag": lag}
    [(tally, _)] = _sample(counts, [chain], 1, None)
    totals: NDArray[np.float64] = np.full((counts.shape[0], topics), prior)
    sums = cluster_sums(tally, entry_rows(counts)).toarray()
    totals[: len(sums)] += sums / samples
    totals /= totals.sum(axis=1, keepdims=True)
    return totals


def _sample(
    counts: Matrix, chains: list[dict[str, Any]], threads: int, progress: Progress | None
) -> list[tuple[Matrix, float]]:
    sweeps = sum(chain["burn_in"] + chain["samples"] * chain["lag"] for chain in chains)
    report = None if progress is None else lambda done: progress(done, sweeps)
    outcomes = _core.sample_topics(csr_arrays(counts, np.uint32), chains, threads, report)
    return [
        (sparse.csr_array(arrays, (counts.nnz, chain["topics"])), log_joint)
        for chain, (arrays, log_joint) in zip(chains, outcomes, strict=True)
    ]
