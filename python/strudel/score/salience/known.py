"""What the reference concepts are known to have, and the asking of a concept's neighbours among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from strudel import _core
from strudel.score.pairs import Array, ordered, ranks, starts

RINGS = (5, 15, 50)
"""Neighbours are summed up to each of these ranks."""
WIDTH = 8
"""The core sums this many channels at once."""


class Near(NamedTuple):
    """For each concept some references, nearest first, and their weights, with 0 for none."""

    references: Array
    weights: Array

    @classmethod
    def of(cls, rows: Array, references: Array, weights: Array, concepts: int, most: int) -> Self:
        """From links that are sorted by row, of which each concept keeps its `most` weightiest."""
        near = cls(np.zeros((concepts, most), np.uint32), np.zeros((concepts, most), np.float32))
        rank = ranks(rows, weights)
        kept = rank < most
        near.references[rows[kept], rank[kept]], near.weights[rows[kept], rank[kept]] = references[kept], weights[kept]
        return near


class Asked:
    """Pairs, as the distinct slots of each concept. A property and its negation ask the same of the neighbours."""

    def __init__(self, rows: Array, slots: Array, concepts: int) -> None:
        order = ordered(rows, -slots.astype(np.float32))
        new = starts(rows, slots[order])
        self.rows, self.cell = rows, np.empty(len(rows), dtype=np.int64)
        self.cell[order] = np.cumsum(new) - 1
        self.cells = (np.searchsorted(rows[new], np.arange(concepts + 1)), slots[order][new])


@dataclass
class Votes:
    """For each ring, the channels of the neighbours within it, summed by their weights for each asked cell."""

    asked: Asked
    near: Near
    sums: dict[int, Array]

    def means(self, title: str, channels: Sequence[str], chosen: Array | slice = slice(None)) -> dict[str, Array]:
        """As features of the chosen pairs: a mean for each ring and channel."""
        cells, rows = self.asked.cell[chosen], self.asked.rows[chosen]
        means: dict[str, Array] = {}
        for ring, sums in self.sums.items():
            weights = (self.near.weights[:, :ring].sum(axis=1) + 1e-6)[rows]
            table = np.divide(sums.take(cells, axis=0).T[: len(channels)], weights, order="C")
            means |= {f"{ring} {title}: {name}": mean for name, mean in zip(channels, table, strict=True)}
        return means


@dataclass
class Known:
    """Sparse rows, one for each reference."""

    starts: Array
    slots: Array
    values: Array
    """For each slot of a row, a byte in each channel."""
    columns: int

    @classmethod
    def of(cls, parts: Iterable[Sequence[Array]], columns: int) -> Self:
        """Each part has the sizes of some rows, and their slots and values."""
        sizes, slots, values = map(np.concatenate, zip(*parts, strict=True))
        return cls(np.concatenate([[0], sizes.cumsum()]), slots, values, columns)

    def votes(self, asked: Asked, near: Near, rings: Sequence[int] = RINGS) -> Votes:
        sums: dict[int, Array] = {}
        for start, end in pairwise((0, *rings)):
            references, weights = (np.ascontiguousarray(each[:, start:end]) for each in near)
            known = (self.starts, self.slots), self.values, self.columns
            sums[end] = _core.neighbour_sums(asked.cells, references, weights, *known).reshape(-1, WIDTH)
            sums[end] += sums.get(start, 0)
        return Votes(asked, near, sums)
