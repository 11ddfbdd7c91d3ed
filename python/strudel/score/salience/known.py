"""What the reference concepts are known to have, and the asking of a concept's neighbours among them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from strudel import _core
from strudel.score.pairs import Array, ordered, starts

RINGS = (5, 15, 50)
"""Neighbours are summed up to each of these ranks."""
WIDTH = 8
"""The core sums this many channels at once."""


@dataclass
class Known:
    """Sparse rows, one for each reference."""

    starts: Array
    slots: Array
    values: Array
    """For each slot of a row, a byte in each channel."""
    columns: int

    def votes(self, rows: Array, slots: Array, nearest: Array, cosines: Array) -> tuple[list[Array], Array]:
        """For each ring, the neighbours' channels summed by nearness for each distinct slot of each row, and each
        given pair's place in those. A property and its negation ask the same of the neighbours.
        """
        order = ordered(rows, -slots.astype(np.float32))
        new, cell = starts(rows, slots[order]), np.empty(len(rows), dtype=np.int64)
        cell[order] = np.cumsum(new) - 1
        asked = (np.searchsorted(rows[new], np.arange(len(nearest) + 1)), slots[order][new])
        votes: list[Array] = []
        for start, end in pairwise((0, *RINGS)):
            ring = (np.ascontiguousarray(nearest[:, start:end]), np.ascontiguousarray(cosines[:, start:end]))
            sums = _core.neighbour_sums(asked, *ring, (self.starts, self.slots), self.values, self.columns)
            votes.append(sums.reshape(-1, WIDTH) + (votes[-1] if votes else 0))
        return votes, cell


def ring_means(
    votes: list[Array], cells: Array, rows: Array, cosines: Array, channels: tuple[str, ...]
) -> dict[str, Array]:
    """Some cells of the votes as features: a mean for each ring and channel."""
    means: dict[str, Array] = {}
    for ring, sums in zip(RINGS, votes, strict=True):
        table = sums[cells].T / (cosines[:, :ring].sum(axis=1) + 1e-6)[rows]
        means |= {f"{ring} neighbours: {name}": mean for name, mean in zip(channels, table, strict=False)}
    return means
