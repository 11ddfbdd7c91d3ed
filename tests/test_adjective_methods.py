"""The estimators. The samplers are checked against exact posteriors in rust/core/src/cluster/gibbs/tests.rs."""

import _thread
import threading

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from strudel import _core
from strudel.analyse.adjectives.base import UnitKMeans
from strudel.analyse.adjectives.bidir import BidirClus
from strudel.analyse.adjectives.linkage import AttributeLinkage, average_linkage
from strudel.analyse.adjectives.selection import gap_statistic, grid_search
from strudel.analyse.adjectives.topics import LexLDA, RoothLDA, topic_proportions
from strudel.analyse.clustering import renumbered
from strudel.score.pairs import csr_arrays

CLASSES = np.repeat(np.arange(4), 12)
ESTIMATORS = [
    UnitKMeans(4, n_init=5),
    RoothLDA(4, alpha=1, n_chains=6),
    LexLDA(4, alpha=0.1, gamma=1, n_chains=6),
    BidirClus("topmost", keep=0.3, max_rounds=30),
    AttributeLinkage(),
]


def planted(noise=0.01):
    """Four classes of 12 adjectives, each with 25 nouns of its own."""
    return np.random.default_rng(0).poisson(np.where(CLASSES[:, None] == np.arange(100) // 25, 1.5, noise))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_recovers_planted_classes_on_any_number_of_threads(estimator):
    # The majority row of two is their union, so BidirClus never sheds noise.
    X = planted(0 if isinstance(estimator, BidirClus) else 0.01)
    labels = clone(estimator).fit_predict(X)
    assert adjusted_rand_score(CLASSES, labels) > 0.95
    for threads in (1, 3) if hasattr(estimator, "n_jobs") else ():
        assert (clone(estimator).set_params(n_jobs=threads).fit_predict(sparse.csc_array(X)) == labels).all()


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_empty_rows_and_bad_counts(estimator):
    assert len(clone(estimator).fit_predict(np.pad(planted(), 2))) == 52
    with pytest.raises(ValueError, match="Negative"):
        clone(estimator).fit(-planted())


def test_plain_lda_recovers_planted_classes():
    proportions = topic_proportions(sparse.csr_array(planted()), 4, 100, 1)
    assert np.allclose(proportions.sum(axis=1), 1)
    assert adjusted_rand_score(CLASSES, proportions.argmax(axis=1)) == 1


@pytest.mark.parametrize("model", ESTIMATORS[1:3])
def test_an_adjective_can_have_two_senses(model):
    X = planted(noise=0)
    X[0] = 0
    X[0, :15] = X[0, 25:35] = 1
    fitted = clone(model).fit(X)
    first, second = fitted.labels_[[1, 12]]
    assert fitted.pair_labels_[:25].tolist() == [first] * 15 + [second] * 10
    assert fitted.labels_[0] == first


def test_lex_lda_keeps_a_stock_phrase_out_of_the_topics():
    X = np.pad(planted(noise=0), [(0, 0), (1, 0)])
    X[0, 0] = 300
    assert LexLDA(4, n_chains=4).fit(X).pair_topics_[[0]].sum() < 30


def test_samplers_refuse_fractions_and_bad_priors():
    with pytest.raises(ValueError, match="whole counts"):
        RoothLDA(2).fit([[0.5, 1]])
    with pytest.raises(ValueError, match="whole counts"):
        RoothLDA(2).fit([[2**40, 1]])
    with pytest.raises(ValueError, match="gamma is 0"):
        LexLDA(2, gamma=0).fit([[1, 1]])


def test_progress_and_ctrl_c():
    seen = []
    RoothLDA(4, n_chains=2).fit(planted(), progress=lambda *steps: seen.append(steps))
    assert seen[-1] == (600, 600)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        LexLDA(4, burn_in=10**9, n_chains=3).fit(planted())


class EvenlySpaced(BidirClus):
    """Row i sits at the point i, so that a distance is the Jaccard distance times the gap between two rows."""

    def _proportions(self, matrix, random):
        return np.arange(matrix.shape[0], dtype=float)[:, None]


def test_bidirclus_worked_by_hand():
    X = [
        [1, 1, 1, 0, 0],  # a
        [1, 1, 0, 0, 0],  # b
        [0, 1, 1, 0, 0],  # c
        [0, 0, 0, 1, 1],  # d
        [0, 0, 0, 0, 1],  # e
    ]
    # Round 1, rows: a-b is 1/3, d-e 1/2 and b-c 2/3, so a and b merge: ab = 11100, c = 01100, d, e.
    #       columns: 0 = 1000, 1 = 2 = 1100, 3 = 0010, 4 = 0011. 1-2 is 0, so they merge.
    # Round 2, rows: ab = 1100, c = 0100, d = 0011, e = 0001. ab-c and d-e tie at 1/2, and both merge.
    #       columns: 0 = 12 = 10 and 3 = 4 = 01, so both pairs merge. Then no rows or columns overlap.
    leaf, top = (EvenlySpaced(labelling).fit(X) for labelling in ("leaf", "topmost"))
    assert leaf.parents_.tolist() == [5, 5, 6, 7, 7, 6, -1, -1]
    assert leaf.column_parents_.tolist() == [6, 5, 5, 7, 7, 6, -1, -1]
    assert (leaf.labels_.tolist(), top.labels_.tolist()) == ([0, 0, 1, 2, 2], [0, 0, 0, 1, 1])
    assert (leaf.column_labels_.tolist(), top.column_labels_.tolist()) == ([0, 1, 1, 2, 2], [0, 0, 0, 1, 1])
    assert leaf.n_rounds_ == 3


def test_bidirclus_never_ends_in_one_cluster():
    assert BidirClus("topmost", keep=0.5, max_rounds=100).fit_predict(planted(0.1)).max() > 0


@given(st.integers(0, 1000), st.sampled_from([0.01, 0.25, 1 / 3, 1]))
def test_the_jaccard_search_agrees_with_trying_every_pair(seed, least):
    random = np.random.default_rng(seed)
    X, points = random.random((30, 12)) < random.random((30, 1)) * 0.6, random.random((30, 3))
    shared = X.astype(int) @ X.T
    overlap = shared / np.maximum(X.sum(axis=1)[:, None] + X.sum(axis=1) - shared, 1) - np.eye(30)
    distances = np.where(overlap >= least, (1 - overlap) * cdist(points, points), np.inf)
    rows, nearest, found = _core.nearest_rows(csr_arrays(sparse.csr_array(X), np.uint8), points, least, 2)
    assert rows.tolist() == np.flatnonzero(np.isfinite(distances.min(axis=1))).tolist()
    assert nearest.tolist() == distances.argmin(axis=1)[rows].tolist()
    assert np.allclose(found, distances.min(axis=1)[rows])


@given(st.integers(0, 1000), st.integers(1, 20))
def test_the_neighbour_search_agrees_with_a_dense_product(seed, top):
    random = np.random.default_rng(seed)
    left, right, extra = (random.normal(size=shape).clip(-0.1) for shape in [(7, 9), (40, 9), (7, 40)])
    scales = random.random(7) + 0.1, random.random(40) + 0.1
    scores = (left @ right.T + extra) / (scales[0][:, None] + scales[1])
    scores[scores < np.sort(scores)[:, [-top]].clip(0)] = 0
    matrices = tuple(csr_arrays(sparse.csr_array(each), np.float32) for each in (left, right, extra))
    found = _core.Searched(matrices[1]).best(matrices[::2], tuple(np.float32(each) for each in scales), top, 2, None)
    assert np.allclose(sparse.csr_array(found, (7, 40)).toarray(), scores, atol=1e-4)


@given(st.integers(0, 1000), st.floats(0.05, 0.9))
def test_sparse_average_linkage_agrees_with_scipy(seed, threshold):
    random = np.random.default_rng(seed)
    similarities = random.random(435) * (random.random(435) < 0.3)
    expected = fcluster(linkage(1 - similarities, "average"), 1 - threshold, "distance")
    assert average_linkage(squareform(similarities), threshold).tolist() == renumbered(expected).tolist()


def test_each_kind_of_evidence_counts():
    # Adjectives 0 to 3 describe the same nouns, so only the other evidence can pair them off.
    X = planted()
    X[:4] = X[0]
    words = [f"w{number}" for number in range(48)]

    def pairing(*pairs):
        return sparse.csr_array(([50] * len(pairs), tuple(zip(*pairs, strict=True))), (48, 48))

    def found(**evidence):
        """The labels at the lowest threshold that splits the four."""
        tried = (AttributeLinkage(t).fit(X, subset=range(4), **evidence).labels_ for t in np.arange(1, 6, 0.05))
        return next(labels[:4].tolist() for labels in tried if labels.max() > 0)

    assert found() == [0, 1, 2, 3]
    assert found(together=pairing((0, 2), (1, 3))) == [0, 1, 0, 1]
    assert found(alternatives=pairing((0, 3), (1, 2))) == [0, 1, 1, 0]
    assert found(stacked=pairing((0, 2), (1, 3), (0, 3), (1, 2))) == [0, 0, 1, 1]
    assert found(words=["happy", "useful", "unhappy", "useless", *words[4:]]) == [0, 1, 0, 1]


def test_the_gap_statistic_finds_the_planted_number():
    assert gap_statistic(planted(), range(1, 8)).filter("chosen")["k"].item() == 4


def test_grid_search_ranks_priors_alike_on_any_number_of_threads():
    names = [f"a{number}" for number in range(48)]
    gold = pl.DataFrame({"attribute": CLASSES, "adjective": names})
    grid = {"gamma": [1e6, 0.1], "beta": [1e6, 0.01]}
    one, two = (grid_search(RoothLDA(8, alpha=1, n_jobs=n), planted(), names, gold, grid) for n in (1, 2))
    assert one.equals(two)
    assert one.row(0)[:2] == (0.01, 0.1)
    assert one["by_triple"][0] > 0.8 > one["by_triple"][-1]
