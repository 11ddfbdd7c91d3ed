import _thread
import threading

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from strudel.analyse.clustering import I2Clustering, confusion_table, descriptive_features, purity


def i2(X, labels):
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    return sum(np.linalg.norm(unit[labels == label].sum(axis=0)) for label in set(labels))


def published(shared, name):
    table = pl.read_csv(shared / f"paper/{name}-matrix.txt", separator="\t", quote_char=None, infer_schema=False)
    return table[:, :3], table[:, 3:].cast(pl.Float64).to_numpy(), table.columns[3:]


def test_case_worked_by_hand():
    X = [[2, 0, 0], [0, 0, 0], [0, 3, 4], [7, 0, 0], [0, 6, 8]]
    fitted = I2Clustering(2).fit(X)
    assert fitted.labels_.tolist() == [0, -1, 1, 0, 1]
    assert fitted.i2_ == pytest.approx(4)
    assert fitted.predict([[0, 1, 0], [0, 0, 0], [5, 1, 0]]).tolist() == [1, -1, 0]
    features = descriptive_features(X, fitted.labels_, ["a", "b", "c"])
    assert features.rows() == [(0, "a", 1), (1, "c", pytest.approx(0.64)), (1, "b", pytest.approx(0.36))]
    assert confusion_table(list("xxyxx"), fitted.labels_).rows() == [(-1, 1, 0), (0, 2, 0), (1, 1, 1)]
    assert purity(list("xxyxx"), fitted.labels_) == 3 / 5


@given(
    st.integers(0, 1000),
    st.sampled_from([1, 2, 5, 17, 35]),
    st.sampled_from([0.04, 0.3, 1]),
    st.sampled_from([45, 600]),
)
def test_no_single_move_improves_a_trial(seed, k, density, n):
    random = np.random.default_rng(seed)
    X = random.normal(0.5, size=(n, 30)) * (random.random((n, 30)) < density)
    X[np.arange(n), random.integers(30, size=n)] = 1
    fitted = I2Clustering(k, n_init=1, random_state=seed).fit(sparse.csr_array(X))
    assert set(fitted.labels_) == set(range(k))
    assert fitted.i2_ == pytest.approx(i2(X, fitted.labels_))
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    sums = np.array([unit[fitted.labels_ == label].sum(axis=0) for label in range(k)])
    lengths, home = np.linalg.norm(sums, axis=1), fitted.labels_
    gains = np.linalg.norm(sums + unit[:, None], axis=2) - lengths
    gains[np.arange(n), home] = -1
    assert (gains.max(axis=1) <= lengths[home] - np.linalg.norm(sums[home] - unit, axis=1) + 1e-4).all()


def test_threads_and_storage_do_not_matter():
    X = sparse.random_array((300, 80), density=0.1, rng=0)
    first, *others = (I2Clustering(20, n_init=7, n_jobs=n).fit_predict(x) for n in (1, 3) for x in (X, X.toarray()))
    assert all((first == other).all() for other in others)


def test_equal_rows_fill_every_cluster():
    fitted = I2Clustering(3).fit(np.ones((9, 4)))
    assert set(fitted.labels_) == {0, 1, 2}
    assert fitted.n_iter_ < 5


def test_too_few_rows():
    with pytest.raises(ValueError, match="ask for fewer clusters"):
        I2Clustering(2).fit([[1, 0], [0, 0]])


def test_ctrl_c():
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        I2Clustering(5, n_init=10**9).fit(np.eye(50))


def test_is_a_scikit_learn_estimator():
    check_estimator(I2Clustering(3, n_init=5), on_skip=None)


@pytest.mark.parametrize("seed", range(3))
def test_published_property_types(shared, seed):
    items, X, features = published(shared, "proptypes")
    fitted = I2Clustering(4, random_state=seed).fit(X)
    assert fitted.i2_ == pytest.approx(134.445, abs=5e-4)
    assert purity(items["TRUECLASS"], fitted.labels_) == pytest.approx(0.8)
    table = confusion_table(items["TRUECLASS"], fitted.labels_).select("part", "category", "location", "function")
    types = descriptive_features(X, fitted.labels_, features).group_by("cluster", maintain_order=True).agg("feature")
    assert dict(zip(table.rows(), (" ".join(names) for names in types["feature"]), strict=True)) == {
        (77, 0, 1, 10): "of+right+n 's+left+n with+left+n have+left+n on+right+n",
        (1, 31, 0, 1): "such_as+right+n like+right+n as+left+n as+right+n from+right+n",
        (2, 0, 24, 21): "on+left+n with+right+n in+left+n from+left+n to+left+n",
        (5, 0, 0, 32): "of+left+n from+right+n for+left+n in+right+n by+right+n",
    }


@pytest.mark.parametrize("seed", range(3))
def test_published_categories(shared, seed):
    items, X, _ = published(shared, "categorization")
    fitted = I2Clustering(10, random_state=seed).fit(sparse.csr_array(X))
    assert fitted.i2_ == pytest.approx(42.214, abs=5e-4)
    assert purity(items["TRUECLASS"], fitted.labels_) == pytest.approx(0.915, abs=5e-4)
    majority = pl.col("TRUECLASS").mode().first().over("label")
    strays = items.with_columns(label=fitted.labels_).with_columns(majority=majority)
    assert dict(strays.filter(pl.col("TRUECLASS") != pl.col("majority")).select("ROW", "majority").rows()) == {
        "duck": "mammal",
        "penguin": "mammal",
        "aeroplane": "bird",
        "helicopter": "bird",
        "chicken": "vegetable",
        "horse": "vehicle",
        "spoon": "tool",
    }
