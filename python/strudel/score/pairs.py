"""Sums a part's sorted tuples into typed counts and pairs, and scores them by log-likelihood."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from strudel import _core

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


def ordered(groups: Array, values: Array) -> Array:
    """The order that keeps sorted groups together and puts the highest values first. Ties keep their places."""
    return _core.ordered(np.ascontiguousarray(groups, np.int64), np.ascontiguousarray(values, np.float32))


def ranks(groups: Array, values: Array) -> Array:
    """Each value's place in its group, from 0 for the highest. The groups are sorted."""
    first = np.flatnonzero(starts(groups))
    places = np.empty(len(groups), dtype=np.int64)
    places[ordered(groups, values)] = np.arange(len(groups)) - np.repeat(first, np.diff(first, append=len(groups)))
    return places


def csr_arrays(rows: Any, dtype: type[np.generic]) -> tuple[NDArray[np.uintp], NDArray[np.uint32], Array, int]:
    """SciPy's compressed sparse rows as the core takes them."""
    return rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32), rows.data.astype(dtype), rows.shape[1]


def distinct(rows: dict[str, Array]) -> Array:
    """Which sorted rows start a new pattern. Others differ from the one before only in a modifier."""
    return starts(rows["concept"], rows["property"], rows["type"], rows["pattern"])


def property_numbers(rows: dict[str, Array], negated: Array) -> Array:
    """A property's number is twice its word's, plus 1 if it is negated. `negated` tells that for each type."""
    numbers = rows["property"] * np.uint32(2)
    return np.asarray(numbers + negated[rows["type"]] if negated.any() else numbers)


@dataclass
class Pairs:
    """The pairs of some whole concepts, sorted, with their rows."""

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
    def of(cls, rows: dict[str, Array], negated: Array, taken: tuple[Array, Array] | None = None) -> Self:
        """From sorted rows, or from those `taken`: their places, and the concept that each counts for."""
        prop = property_numbers(rows, negated)
        if taken or negated.any():
            places, concepts = taken or (np.arange(len(prop)), rows["concept"])
            # Few rows are out of place, and a stable sort is quick on that.
            order = np.argsort(concepts.astype(np.int64) << 32 | prop[places], kind="stable")
            places = places[order]
            rows = {name: column[places] for name, column in rows.items() if name not in ("concept", "property")}
            return cls._sorted(rows | {"concept": concepts[order], "property": prop[places]})
        return cls._sorted(rows | {"property": prop})

    @classmethod
    def _sorted(cls, rows: dict[str, Array]) -> Self:
        first = np.flatnonzero(starts(rows["concept"], rows["property"]))
        rows["distinct"] = distinct(rows)
        patterns, count = sums(rows["distinct"], first), sums(rows["count"], first)
        return cls(rows["concept"][first], rows["property"][first], patterns, count, first, rows)

    def rows_of(self, chosen: Array) -> tuple[Array, Array]:
        """For each row of the chosen pairs, its pair's place among the chosen, and its own place."""
        sizes = np.diff(self.first, append=len(self.rows["count"]))[chosen]
        return np.repeat(np.arange(len(chosen)), sizes), spread(self.first[chosen], sizes)

    def only(self, chosen: Array, modifiers: Array) -> Self:
        """The chosen pairs in that order, each with only the rows whose property has its modifier, unless that is 0."""
        pair, places = self.rows_of(chosen)
        places = places[(modifiers[pair] == 0) | (modifiers[pair] == self.rows["property_modifier"][places])]
        return self._sorted({name: column[places] for name, column in self.rows.items()})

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
