"""What a part's own counts say about each pair, before any neighbour is asked."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from strudel.score.pairs import Array, Pairs, log_likelihood, ranks, starts, sums
from strudel.score.salience.survey import Survey

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class Evidence:
    """Arrays are by pair, except that `concepts`, `first` and `tuples` are by concept."""

    survey: Survey
    pairs: Pairs

    def __post_init__(self) -> None:
        pairs = self.pairs
        new = starts(pairs.concept)
        self.first, self.row = np.flatnonzero(new), np.cumsum(new) - 1
        self.concepts, self.tuples = pairs.concept[self.first], sums(pairs.count, self.first)
        self.word, self.negated = pairs.property // 2, pairs.property % 2 == 1
        self.total = sums(pairs.patterns, self.first)[self.row]
        # A negated property is measured against the affirmed one, which may never occur.
        self.margin = np.maximum(self.survey.patterns[self.word], pairs.patterns)
        self.everything = float(max(self.survey.all_patterns, (self.total + self.margin).max(initial=0)))
        self.llr = log_likelihood(pairs.patterns, self.total, self.margin, self.everything)
        self.weight = self.survey.counts.types["weight"].to_numpy()

    @cached_property
    def strength(self) -> Array:
        """Distinct patterns, each by its type's weight."""
        weights = (self.weight * 100).round().astype(np.int64)[self.pairs.rows["type"]]
        return sums(self.pairs.rows["distinct"] * weights, self.pairs.first) / 100

    @cached_property
    def promise(self) -> Array:
        """Each pair's rank in its concept by a cheap measure, which decides what is worth a closer look."""
        measure = np.log1p(self.strength) + 0.5 * np.log1p(np.maximum(self.llr, 0))
        return ranks(self.row, measure)

    def patterns_by(self, chosen: Array, column: Array, columns: int, weights: Array | None = None) -> Array:
        """Distinct patterns of the chosen pairs, as (columns, pairs). `column` and `weights` are by type."""
        pair, places = self.pairs.rows_of(chosen)
        once = self.pairs.rows["distinct"][places]
        kind = self.pairs.rows["type"][places[once]]
        cells = column[kind].astype(np.int64) * len(chosen) + pair[once]
        sums = np.bincount(cells, None if weights is None else weights[kind], columns * len(chosen))
        return sums.reshape(columns, -1).astype(np.float32)

    def typed(self, columns: Array, width: int, most: int, wanted: Array | None = None) -> "csr_array":
        """Concepts by typed properties, holding log counts. `columns` numbers the profile's cells, with 0 for unused.

        Only each concept's `most` promising pairs count, so that a row's size is bounded in a corpus of any size.
        The rows of concepts that are not `wanted` stay empty.
        """
        from scipy.sparse import csr_array

        chosen = np.flatnonzero((self.promise < most) & ~self.negated & (True if wanted is None else wanted[self.row]))
        pair, places = self.pairs.rows_of(chosen)
        column = columns[self.survey.slot[self.word[chosen]][pair], self.survey.group[self.pairs.rows["type"][places]]]
        used = np.flatnonzero(column)
        cells = (self.row[chosen][pair[used]].astype(np.int32), column[used].astype(np.int32))
        shape = (len(self.concepts), width)
        matrix = csr_array((self.pairs.rows["count"][places[used]].astype(np.float32), cells), shape=shape)
        np.log1p(matrix.data, out=matrix.data)
        return matrix
