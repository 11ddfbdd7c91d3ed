"""Clustering by the I2 criterion, and the measures that describe a clustering.

This module imports scikit-learn, which takes a second: import it where it is needed.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from strudel import _core
from strudel.score.pairs import csr_arrays

Matrix = Any
"""A SciPy sparse matrix or anything that NumPy reads as a two-dimensional array."""
Labels = NDArray[np.intp]
Seed = int | np.random.RandomState | None


class I2Clustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters rows by direction, maximising the sum over clusters of the length of their summed unit rows.

    A trial puts each row with the nearest of `n_clusters` random rows, then moves rows one at a time to where
    they raise the sum most, until none moves. The best trial is kept.

    Args:
        n_clusters: The number of clusters. None of them is empty.
        n_init: The number of trials. "auto" takes 1,000 on small inputs, falling to 10 on large ones.
        max_iter: The most passes over the rows in one trial.
        random_state: The seed.
        n_jobs: The number of threads, -1 for all. The result does not depend on it.

    Attributes:
        labels_: Shape (rows,). Clusters are numbered from 0 in order of their first row. A row of zeros has no
            direction and gets -1.
        i2_: The criterion's value.
        cluster_centers_: Shape (n_clusters, columns), of unit length; sparse if the input was.
        n_init_: The number of trials made.
        n_iter_: The number of passes in the best trial.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: None = None) -> Self:
        """Clusters the rows of X, of shape (rows, columns)."""
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32])
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        rows = unit_rows(X)
        used = np.diff(rows.indptr) > 0
        if used.sum() < self.n_clusters:
            raise ValueError(
                f"cannot make {self.n_clusters} clusters of {used.sum()} rows that are not all zeros"
                f" (n_samples={len(used)}): ask for fewer clusters"
            )
        if self.n_init == "auto":
            work = rows.nnz + len(used) * self.n_clusters
            self.n_init_ = int(np.clip(20_000_000 // work, 10, 1000))
        else:
            self.n_init_ = check_scalar(self.n_init, "n_init", Integral, min_val=1)
        labels, self.n_iter_ = _core.cluster_i2(
            csr_arrays(rows if used.all() else rows[used], np.float32),
            self.n_clusters,
            self.n_init_,
            self.max_iter,
            draw_seed(self.random_state),
            effective_n_jobs(self.n_jobs),
        )
        self.labels_ = np.full(len(used), -1, np.intp)
        self.labels_[used] = renumbered(labels)
        sums = cluster_sums(rows, self.labels_)
        self.i2_ = float(np.sqrt(sums.power(2).sum(axis=1)).sum())
        self.cluster_centers_ = normalize(sums if sparse.issparse(X) else sums.toarray())
        return self

    def predict(self, X: Matrix) -> Labels:
        """The cluster whose centre has the highest cosine with each row, or -1 for a row of zeros."""
        check_is_fitted(self)
        rows = unit_rows(validate_data(self, X, accept_sparse="csr", reset=False))
        cosines = rows @ self.cluster_centers_.T
        return np.where(np.diff(rows.indptr) > 0, cosines.argmax(axis=1), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def purity(classes: ArrayLike, labels: ArrayLike) -> float:
    """The share of items that are in their cluster's majority class. An item labelled -1 counts as wrong."""
    table = confusion_table(classes, labels).filter(pl.col("cluster") >= 0).drop("cluster")
    return float(table.to_numpy().max(axis=1).sum() / np.size(labels))


def confusion_table(classes: ArrayLike, labels: ArrayLike) -> pl.DataFrame:
    """Counts of items: a row for each cluster, with the column `cluster` and then a column for each class."""
    names, columns = np.unique(np.asarray(classes), return_inverse=True)
    clusters, rows = np.unique(np.asarray(labels), return_inverse=True)
    if len(rows) != len(columns) or not len(rows):
        raise ValueError(f"got {len(columns)} classes and {len(rows)} labels: give one of each for every item")
    counts = np.zeros((len(clusters), len(names)), np.int64)
    np.add.at(counts, (rows, columns), 1)
    headings = ["cluster (class)" if name == "cluster" else str(name) for name in names]
    return pl.DataFrame({"cluster": clusters, **dict(zip(headings, counts.T, strict=True))})


def descriptive_features(X: Matrix, labels: ArrayLike, features: Sequence[str], top: int = 5) -> pl.DataFrame:
    """Each cluster's `top` columns whose sum over its unit rows has the largest square, best first.

    The result has the columns `cluster`, `feature` (from `features`, which names the columns of X) and `share`,
    the feature's part of the similarity within the cluster.
    """
    shares = normalize(cluster_sums(unit_rows(X), labels)).power(2).tocoo()
    return (
        pl.DataFrame({"cluster": shares.row.astype(np.int64), "feature": shares.col, "share": shares.data})
        .sort("cluster", "share", "feature", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("cluster") < top)
        .with_columns(pl.lit(pl.Series(features, dtype=pl.String)).gather("feature").alias("feature"))
    )


def unit_rows(X: Matrix) -> Matrix:
    """A sparse copy of X with its rows scaled to length 1."""
    if sparse.issparse(X):
        rows = sparse.csr_array(X, dtype=np.float64, copy=True)
        rows.sum_duplicates()
    else:
        # Several times faster than SciPy's conversion, which searches for the non-zeros.
        dense = np.array(X, np.float64, order="C")
        height, width = dense.shape
        rows = sparse.csr_array(
            (dense.ravel(), np.tile(np.arange(width), height), np.arange(height + 1) * width), dense.shape
        )
    rows.eliminate_zeros()
    return normalize(rows, copy=False)


def cluster_sums(X: Matrix, labels: ArrayLike) -> Matrix:
    """The sum of each cluster's rows, of shape (clusters, columns). Rows labelled -1 are left out."""
    labels = np.asarray(labels)
    (rows,) = np.nonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(rows)), (labels[rows], rows)), (labels.max() + 1, len(labels))) @ X


def renumbered(labels: ArrayLike) -> Labels:
    """The same partition, with clusters numbered from 0 in order of their first item."""
    _, first, inverse = np.unique(np.asarray(labels), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def draw_seed(random_state: Seed) -> int:
    """A seed for the core."""
    return int(check_random_state(random_state).randint(2**32, dtype=np.uint32))
