"""The default method: average linkage on several kinds of evidence, which finds the number of classes itself."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from Stemmer import Stemmer

from strudel import _core
from strudel.analyse.adjectives.base import CountClustering, Progress, entry_rows, row_winners
from strudel.analyse.clustering import Labels, Matrix, cluster_sums, renumbered
from strudel.score.pairs import Array, csr_arrays

WEIGHTS = {"together": 0.045, "alternatives": 0.015, "stacked": -0.07}
"""What one unit of association adds to a cosine."""
FAMILY = 0.7
"""What a shared stem adds to a scaled similarity."""
COMMON, NEAR = 2000, 30
"""An adjective's similarities are scaled by their mean over its 30 nearest among the 2,000 commonest adjectives."""
LEAST_USUAL = 0.06
"""A floor under that mean, or in a small corpus one shared noun would be enough to merge."""
NEIGHBOURS = 100
"""How many similarities are kept for an adjective. The rest count as 0."""
DOUBT = 50
"""Added to the squared length of a vector of nouns, so that a few shared nouns do not make two rare words alike."""
NEGATION = re.compile(r"^(?:non-?|un|in|im(?=[bmp])|il(?=l)|ir(?=r)|dis|ab|a)(?=.{3})")


class AttributeLinkage(CountClustering):
    """Groups adjectives that are values of one attribute.

    Two adjectives are alike if they describe the same nouns, turn up in the same sentences, are offered as
    alternatives (hot or cold) or share a stem (happy, unhappy). They are less alike if they are stacked (big red),
    since the values of one attribute exclude each other. Each similarity is divided by what is usual for the two
    adjectives and their near neighbours, so that one threshold suits rare and common words.

    Args:
        threshold: Classes merge while their mean scaled similarity is above this. Lower gives larger classes.
        n_jobs: The number of threads, -1 for all. The result does not depend on it.

    Attributes:
        labels_: Shape (adjectives,), with -1 for those outside `subset`.
    """

    def __init__(self, threshold: float = 1.0, *, n_jobs: int | None = -1) -> None:
        self.threshold = threshold
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Matrix,
        y: None = None,
        progress: Progress | None = None,
        *,
        words: Sequence[str] | None = None,
        subset: ArrayLike | None = None,
        **pairs: Matrix,
    ) -> Self:
        """Clusters the rows of X, which are counts of shape (adjectives, nouns).

        Args:
            words: The adjectives' spellings.
            subset: The numbers of the rows to cluster. The other rows still show what is usual.
            pairs: Any of `together`, `alternatives` and `stacked`: counts of shape (adjectives, adjectives).
        """
        counts = self._counts(X)
        size = counts.shape[0]
        if not self.threshold > 0:
            raise ValueError(f"threshold is {self.threshold}, and must be above 0")
        chosen = np.arange(size) if subset is None else np.asarray(subset)
        vectors = _vectors(counts)
        # No adjective is its own neighbour.
        extra = sparse.eye_array(size, format="csr") * -2.0
        for kind, together in pairs.items():
            if kind not in WEIGHTS or together.shape != (size, size):
                raise ValueError(f"{kind} must be one of {', '.join(WEIGHTS)}, with the shape {size, size}")
            extra += WEIGHTS[kind] * _association(together)

        def neighbours(others: Labels, scales: tuple[Array, Array], top: int, turn: int) -> Matrix:
            left, right, more = (
                csr_arrays(m, np.float32) for m in (vectors[chosen], vectors[others], extra[chosen][:, others])
            )
            report = None if progress is None else lambda done: progress(turn * len(chosen) + done, 2 * len(chosen))
            found = _core.Searched(right).best((left, more), scales, top, effective_n_jobs(self.n_jobs), report)
            return sparse.csr_array(found, (len(chosen), len(others)))

        common = np.argsort(-counts.sum(axis=1), kind="stable")[:COMMON]
        near = np.clip(len(common) - 1, 1, NEAR)
        even = np.full(size, 0.5, np.float32)
        usual = neighbours(common, (even, even), near, 0).sum(axis=1) / near
        halves = (usual.clip(LEAST_USUAL) / 2).astype(np.float32)
        graph = neighbours(chosen, (halves, halves), NEIGHBOURS, 1)
        graph = graph.maximum(graph.T)
        if words is not None:
            family = _families(words, chosen)
            graph = graph + FAMILY * graph.sign() * (family @ family.T)
        self.labels_ = np.full(size, -1, np.intp)
        self.labels_[chosen] = average_linkage(graph, self.threshold)
        return self


def average_linkage(graph: Matrix, threshold: float) -> Labels:
    """Average linkage on symmetric sparse similarities, until no two clusters have a mean above `threshold`.

    Each round merges all the clusters that are each other's nearest, which gives the same result as merging the
    best pair each time.
    """
    sums = sparse.csr_array(graph, dtype=np.float64)
    labels, sizes = np.arange(sums.shape[0]), np.ones(sums.shape[0])
    names = labels.copy()  # For each row of `sums`, the label of its items.
    while True:
        rows = entry_rows(sums)
        means = sums.data / (sizes[rows] * sizes[sums.indices])
        good = (means > threshold) & (rows != sums.indices)
        if not good.any():
            return renumbered(labels)
        # Summing in another order can leave a mean and its mirror image a rounding error apart.
        links = sparse.csr_array((means[good], (rows[good], sums.indices[good])), sums.shape)
        nearest, own = row_winners(links.maximum(links.T)), np.arange(len(sizes))
        first = np.where((nearest >= 0) & (nearest[nearest] == own), np.minimum(own, nearest), own)
        renamed = np.arange(len(labels))
        renamed[names] = names[first]
        labels = renamed[labels]
        # A cluster with no link above the threshold will never get one.
        alive = (first == own) & (nearest >= 0)
        groups = np.where(nearest >= 0, np.cumsum(alive)[first] - 1, -1)
        sums = cluster_sums(cluster_sums(sums, groups).T.tocsr(), groups)
        names, sizes = names[alive], cluster_sums(sizes, groups)


def _vectors(counts: Matrix) -> Matrix:
    """Unit rows of the geometric mean of PPMI and log count, so that neither chance pairs nor stock phrases rule."""
    vectors = counts.copy()
    nouns = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[entry_rows(counts)] * nouns[counts.indices] / max(nouns.sum(), 1)
    vectors.data = np.sqrt(np.log(counts.data / expected).clip(0) * np.log1p(counts.data))
    vectors.eliminate_zeros()
    lengths = np.sqrt(vectors.power(2).sum(axis=1) + DOUBT)
    vectors.data /= lengths[entry_rows(vectors)]
    return vectors


def _association(pairs: Matrix) -> Matrix:
    """Positive PMI of counts in either order, smoothed by adding 1 to what is observed and to what is expected."""
    both = sparse.csr_array(pairs + pairs.T, dtype=np.float64)
    totals: NDArray[np.float64] = both.sum(axis=1)
    expected = totals[entry_rows(both)] * totals[both.indices] / max(totals.sum(), 1)
    both.data = np.log((both.data + 1) / (expected + 1)).clip(0)
    both.eliminate_zeros()
    return both


def _families(words: Sequence[str], chosen: Labels) -> Matrix:
    """A row for each chosen word, with a 1 at its stem. A negating prefix goes if what is left is an adjective."""
    known, stemmer = set(words), Stemmer("english")

    def stem(word: str) -> str:
        positive = NEGATION.sub("", word)
        return str(stemmer.stemWord(re.sub(r"(?<=...)(less|ful)$", "", positive if positive in known else word)))

    stems = renumbered([stem(words[row]) for row in chosen])
    return sparse.csr_array((np.ones(len(stems)), (np.arange(len(stems)), stems)))
