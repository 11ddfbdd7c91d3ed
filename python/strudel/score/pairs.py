"""Sums a part's sorted tuples into typed counts and pairs, and scores them by log-likelihood."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]


def starts(*columns: Array) -> Array:
    """Which rows differ from the one before in any of the columns."""
    first = np.ones(len(columns[0]), dtype=bool)
    first[1:] = columns[0][1:] != columns[0][:-1]
    for column in columns[1:]:
        first[1:] |= column[1:] != column[:-1]
    return first


def sums(values: Array, first: Array) -> Array:
    """The sum of each run of values, given the places where the runs start."""
    running = np.zeros(len(values) + 1, dtype=np.int64)
    np.cumsum(values, out=running[1:])
    return np.diff(running[first], append=running[-1])


def spread(first: Array, sizes: Array) -> Array:
    """The places in runs that start at `first` and have these sizes."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes))


@dataclass
class Pairs:
    """The pairs of some whole concepts, sorted, with their counts by type.

    A property's number is twice its word's, plus 1 if it is negated.
    """

    concept: Array
    property: Array
    patterns: Array
    """Distinct patterns."""
    count: Array
    """Occurrences."""
    first: Array
    """Where each pair starts in `rows`."""
    rows: dict[str, Array]

    @classmethod
    def of(cls, part: pl.DataFrame, negated: Array) -> Self:
        """From rows sorted by concept, property, type and pattern. `negated` tells it for each type."""
        rows = {column.name: column.to_numpy() for column in part}
        prop = rows["property"] * np.uint32(2)
        if negated.any():
            prop += negated[rows["type"]]
            # Only the few negated rows are out of place, and a stable sort is quick on that.
            order = np.argsort(rows["concept"].astype(np.uint64) << np.uint64(32) | prop, kind="stable")
            rows, prop = {name: column[order] for name, column in rows.items()}, prop[order]
        new_pair = starts(rows["concept"], prop)
        first = np.flatnonzero(new_pair)
        rows["distinct"] = new_pair | starts(rows["type"], rows["pattern"])
        patterns, count = sums(rows["distinct"], first), sums(rows["count"], first)
        return cls(rows["concept"][first], prop[first], patterns, count, first, rows)

    def rows_of(self, chosen: Array, *names: str) -> pl.DataFrame:
        """Some columns of the rows of the chosen pairs, with `pair`, each row's place among the chosen."""
        sizes = np.diff(self.first, append=len(self.rows["count"]))[chosen]
        places = spread(self.first[chosen], sizes)
        pair = np.repeat(np.arange(len(chosen), dtype=np.uint32), sizes)
        return pl.DataFrame({"pair": pair} | {name: self.rows[name][places] for name in names})

    def concept_totals(self, values: Array) -> Array:
        """For each pair, the sum of `values` over its concept's pairs."""
        first = np.flatnonzero(starts(self.concept))
        return np.repeat(sums(values, first), np.diff(first, append=len(values)))


def log_likelihood(both: Array, concept: Array, prop: Array, total: float) -> Array:
    """Dunning's ratio for 2x2 tables given by one cell and the margins, negative where the cell is below chance."""
    both, concept, prop = (np.asarray(values, dtype=np.float64) for values in (both, concept, prop))
    expected = concept * prop / total
    excess = both - expected
    cells = [
        (both, expected, excess),
        (concept - both, concept - expected, -excess),
        (prop - both, prop - expected, -excess),
        (total - concept - prop + both, total - concept - prop + expected, excess),
    ]
    ratio = np.zeros_like(both)
    for observed, chance, difference in cells:
        # log1p keeps its digits in the last cell, where the two counts are huge and nearly equal.
        ratio += observed * np.log1p(np.divide(difference, chance, out=np.zeros_like(both), where=observed > 0))
    return np.asarray(np.copysign(2 * ratio, np.where(excess > 0, 1, -1)))
