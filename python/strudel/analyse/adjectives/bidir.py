"""BidirClus (Petersen and Hellwig): merges adjectives and nouns in turn."""

from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils import check_random_state, check_scalar

from strudel import _core
from strudel.analyse.adjectives.base import CountClustering, Progress, entry_rows
from strudel.analyse.adjectives.topics import topic_proportions
from strudel.analyse.clustering import Labels, Matrix, Seed, cluster_sums, renumbered
from strudel.score.pairs import csr_arrays


class BidirClus(CountClustering):
    """Clusters the rows and the columns of a binary matrix in turn, so that merged nouns help to merge adjectives.

    A step links each row to its nearest, by Jaccard distance times the Euclidean distance of LDA topic proportions,
    keeps the closest links, and replaces each connected group by its majority row.

    Args:
        labelling: "leaf" labels an item with the smallest cluster of two or more that holds it, "topmost" with
            the largest.
        n_topics: The number of LDA topics.
        n_sweeps: The Gibbs sweeps of each LDA fit.
        keep: The share of the rows whose links are kept in a step. Links as close as the last are kept too.
        min_overlap: The Jaccard similarity that two rows need to be linked. Merging ends when no two rows and no two
            columns have it.
        max_rounds: The most rounds, each of a step on rows and a step on columns.
        random_state: The seed.
        n_jobs: The number of threads for the search, -1 for all. The result does not depend on it.

    Attributes:
        labels_: Shape (adjectives,).
        column_labels_: Shape (nouns,).
        parents_: The tree of the adjectives, as each node's parent or -1. The adjectives come first, and then the
            clusters in the order in which they formed.
        column_parents_: The tree of the nouns.
        n_rounds_: The number of rounds made.
    """

    def __init__(
        self,
        labelling: Literal["leaf", "topmost"] = "leaf",
        *,
        n_topics: int = 15,
        n_sweeps: int = 30,
        keep: float = 0.05,
        min_overlap: float = 0.1,
        max_rounds: int = 10,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.labelling, self.n_topics, self.n_sweeps, self.keep = labelling, n_topics, n_sweeps, keep
        self.min_overlap, self.max_rounds, self.random_state, self.n_jobs = (
            min_overlap,
            max_rounds,
            random_state,
            n_jobs,
        )

    def fit(self, X: Matrix, y: None = None, progress: Progress | None = None) -> Self:
        """Clusters X, of shape (adjectives, nouns), where only whether a count is 0 matters."""
        if self.labelling not in ("leaf", "topmost"):
            raise ValueError(f'labelling is {self.labelling!r}: use "leaf" or "topmost"')
        for name in "keep", "min_overlap":
            check_scalar(getattr(self, name), name, Real, min_val=0, max_val=1, include_boundaries="right")
        for name in "n_topics", "n_sweeps", "max_rounds":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        matrix = self._counts(X).sign()
        random = check_random_state(self.random_state)
        trees = [_Tree(size) for size in matrix.shape]
        for done in range(1, self.max_rounds + 1):
            shape = matrix.shape
            for tree in trees:
                groups = self._groups(matrix, random)
                tree.merge(groups)
                matrix = _majorities(matrix, groups).T.tocsr()
            if progress:
                progress(done, self.max_rounds)
            if matrix.shape == shape:
                break
        self.n_rounds_ = done
        self.parents_, self.column_parents_ = (tree.parents for tree in trees)
        self.labels_, self.column_labels_ = (tree_labels(tree.parents, tree.items, self.labelling) for tree in trees)
        return self

    def _proportions(self, matrix: Matrix, random: Seed) -> NDArray[np.float64]:
        return topic_proportions(matrix, self.n_topics, self.n_sweeps, random)

    def _groups(self, matrix: Matrix, random: Seed) -> Labels:
        """The connected groups of rows, under the closest links. A step that would leave one group is not taken."""
        size = matrix.shape[0]
        if not matrix.nnz:
            return np.arange(size)
        points, threads = self._proportions(matrix, random), effective_n_jobs(self.n_jobs)
        rows, nearest, distances = _core.nearest_rows(csr_arrays(matrix, np.uint8), points, self.min_overlap, threads)
        kept = distances <= np.sort(distances)[: int(np.ceil(self.keep * size))].max(initial=0)
        links = sparse.csr_array((np.ones(kept.sum()), (rows[kept], nearest[kept])), (size, size))
        number, groups = connected_components(links, directed=False)
        return renumbered(groups) if number > 1 else np.arange(size)


def tree_labels(parents: Labels, items: int, labelling: str) -> Labels:
    """Labels for the first `items` nodes of a tree: their parents for "leaf", or else their roots."""
    above = np.where(parents < 0, np.arange(len(parents)), parents)
    while labelling != "leaf" and (above[above] != above).any():
        above = above[above]
    return renumbered(above[:items])


class _Tree:
    def __init__(self, items: int) -> None:
        self.items = items
        self.parents = np.full(items, -1, np.intp)
        self._nodes = np.arange(items)  # The node that each row of the matrix stands for.

    def merge(self, groups: Labels) -> None:
        merged = np.bincount(groups) > 1
        nodes = np.empty(len(merged), np.intp)
        nodes[groups] = self._nodes
        nodes[merged] = len(self.parents) + np.arange(merged.sum())
        self.parents[self._nodes] = np.where(merged[groups], nodes[groups], -1)
        self.parents, self._nodes = np.append(self.parents, np.full(merged.sum(), -1)), nodes


def _majorities(matrix: Matrix, groups: Labels) -> Matrix:
    """A row for each group, with a 1 wherever at least half of its rows have one."""
    sums = cluster_sums(matrix, groups)
    sums.data = (2 * sums.data >= np.bincount(groups)[entry_rows(sums)]).astype(np.float64)
    sums.eliminate_zeros()
    return sums
