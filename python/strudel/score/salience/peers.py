"""A concept's peers: the references for which the first trees find most nearly the same things salient.

A wasp's neighbours in the embedding are the nouns that are talked about as it is. Its peers sting and have wings.
"""

from typing import TYPE_CHECKING

import numpy as np

from strudel import _core
from strudel.score.pairs import Array, csr_arrays
from strudel.score.salience.known import RINGS, Known, Near

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GENERAL = 0.05
"""A property tells little about likeness if it is salient for more than this share of the references."""


class Peers:
    def __init__(self, known: Known) -> None:
        """The first channel of `known` is the salience."""
        self._references, salience = len(known.starts) - 1, known.values[:, 0] / np.float32(255)
        totals = np.bincount(known.slots, salience, known.columns)
        self._rarity = np.log1p(GENERAL * self._references / (totals + 0.3)).astype(np.float32)
        self._searched = _core.Searched(csr_arrays(self._rows(known.starts, known.slots, salience), np.float32))

    def find(self, rows: Array, slots: Array, salience: Array, own: Array) -> Near:
        """For sorted pairs. `own` is each concept's head among the references, which is no peer of it, or -1."""
        from scipy.sparse import csr_array

        concepts, selves = len(own), np.flatnonzero(own >= 0)
        asked = self._rows(np.searchsorted(rows, np.arange(concepts + 1)), slots, salience)
        barred = csr_array((np.full(len(selves), -2), (selves, own[selves])), shape=(concepts, self._references))
        matrices = csr_arrays(asked, np.float32), csr_arrays(barred, np.float32)
        scales = np.ones(concepts, np.float32), np.zeros(self._references, np.float32)
        cosines, peers, ends = self._searched.best(matrices, scales, RINGS[-1], 1, None)
        rows = np.repeat(np.arange(concepts), (ends[1:] - ends[:-1]).astype(np.int64))
        return Near.of(rows, peers, cosines**2, concepts, RINGS[-1])

    def _rows(self, starts: Array, slots: Array, salience: Array) -> "csr_array":
        """Of unit length."""
        from scipy.sparse import csr_array

        weights, sizes = np.sqrt(salience, dtype=np.float32) * self._rarity[slots], np.diff(starts)
        rows = np.repeat(np.arange(len(sizes)), sizes)
        weights /= np.sqrt(np.bincount(rows, weights**2) + 1e-12).astype(np.float32)[rows]
        return csr_array((weights, slots, starts), shape=(len(sizes), len(self._rarity)))
