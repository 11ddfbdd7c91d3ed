"""What the estimators on an adjective x noun matrix share, and the simplest of them."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from strudel.analyse.clustering import Labels, Matrix, Seed, unit_rows

Progress = Callable[[int, int], object]
"""Called now and then with the steps done and the steps in all."""


class CountClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """An estimator whose `fit` takes counts of shape (adjectives, nouns), sparse or dense."""

    labels_: Labels

    def _counts(self, X: Matrix) -> Matrix:
        X = validate_data(self, X, accept_sparse="csr", ensure_non_negative=True)
        counts = sparse.csr_array(X, dtype=np.float64, copy=True)
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


class UnitKMeans(CountClustering):
    """The article's baseline: k-means on rows of counts scaled to unit length.

    Attributes:
        labels_: Shape (adjectives,).
    """

    def __init__(self, n_clusters: int = 250, *, n_init: int = 1, random_state: Seed = 0) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Matrix, y: None = None, progress: Progress | None = None) -> Self:
        """Clusters the rows of X. scikit-learn reports no progress."""
        rows = unit_rows(self._counts(X))
        rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
        # On several threads the order of the additions, and so at times the result, would vary.
        with threadpool_limits(1):
            means = KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state).fit(rows)
        self.labels_ = means.labels_.astype(np.intp)
        return self


def row_winners(X: Matrix) -> Labels:
    """The first column that holds each row's highest stored value, or -1 for a row that stores none."""
    X.sort_indices()
    sizes = np.diff(X.indptr)
    winners = np.full(len(sizes), -1, np.intp)
    starts = X.indptr[:-1][sizes > 0]
    # SciPy's own argmax loops over the rows in Python.
    tops = np.flatnonzero(X.data == np.repeat(np.maximum.reduceat(X.data, starts), sizes[sizes > 0]))
    winners[sizes > 0] = X.indices[tops[np.searchsorted(tops, starts)]]
    return winners


def entry_rows(X: Matrix) -> Labels:
    """The row of each stored value."""
    return np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
