"""The second pass: an embedding of the commonest concepts, and what each of them is known to have."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from strudel.progress import track
from strudel.resources import Resources, patiently
from strudel.score.pairs import Array, ordered
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.known import RINGS, Known, Near
from strudel.score.salience.survey import Survey

if TYPE_CHECKING:
    from scipy.sparse import csr_array

REFERENCES = 15_000
"""How many of the commonest nouns serve as neighbours."""
COLUMNS = 60_000
DIMENSIONS = 200
TYPED_PAIRS = 1500
KNOWN_PAIRS = 500
LEAST_TUPLES = 16
"""A concept with fewer is not placed in the embedding."""
CHANNELS = ("has", "patterns", "strength", "llr", "rank", "category", "part", "quality")
SCALE = 127
"""Vectors are rounded to whole numbers of this length. Their products are then exact, and so the same in any batch."""


@dataclass
class Space:
    concepts: Array
    """The references, sorted."""
    columns: Array
    chance: Array
    """For each column, the log of its share."""
    basis: Array
    vectors: Array
    known: Known
    """The references' most promising properties, in the `CHANNELS`."""
    centres: Array
    """For each slot, the direction of the mean vector of the references that have it."""
    coherence: Array
    """The length of that mean."""
    near: Near = field(init=False)
    """The references' own neighbours."""

    @classmethod
    def of(cls, survey: Survey, resources: Resources) -> Self:
        from scipy.sparse import csr_array, vstack

        wanted = np.zeros(len(survey.frequency), dtype=bool)
        wanted[np.argsort(-survey.frequency[: len(survey.slot)], kind="stable")[:REFERENCES]] = True
        cells = np.argsort(-survey.profile, axis=None, kind="stable")[: min(COLUMNS, (survey.profile > 1).sum())]
        columns = np.zeros(survey.profile.shape, dtype=np.uint16)
        columns.reshape(-1)[np.sort(cells)] = np.arange(1, len(cells) + 1)
        width = len(cells) + 1

        def look(part: int) -> tuple[Array, Array, "csr_array", tuple[Array, Array, Array]]:
            evidence = Evidence(survey, survey.pairs(part, wanted))
            return evidence.concepts, evidence.tuples, evidence.typed(columns, width, TYPED_PAIRS), _known(evidence)

        parts = survey.counts.parts
        concepts, tuples, typed, rows = zip(*track("Comparing", resources.map(look, range(parts)), parts), strict=True)
        matrix = vstack(typed, format="csr")
        del typed
        resources.trim()
        known = Known.of(rows, len(survey.profile))
        del rows
        resources.trim()
        totals = matrix.sum(axis=0, dtype=np.float64) + 1e-9
        chance = np.log(totals / totals.sum()).astype(np.float32)
        basis = patiently(partial(_basis, _weigh(matrix, chance), resources))
        vectors = _rounded(np.ascontiguousarray(_product(matrix, basis, resources)))
        del matrix
        resources.trim()
        weights = known.values[:, CHANNELS.index("llr")].astype(np.float32)
        weights = csr_array((weights, known.slots, known.starts), shape=(len(vectors), len(survey.profile))).T
        centres = weights @ vectors[:, : DIMENSIONS // 2]
        coherence = np.sqrt(np.einsum("ij,ij->i", centres, centres)) / (weights.sum(axis=1) + 32) / SCALE
        centres = np.concatenate([_rounded(some).astype(np.int8) for some in np.array_split(centres, 16)])
        space = cls(np.concatenate(concepts), columns, chance, basis, vectors, known, centres, coherence)
        placed = np.concatenate(tuples) >= LEAST_TUPLES
        batches = np.array_split(np.arange(len(vectors)), len(vectors) // 512 + 1)
        found = resources.map(
            lambda some: space._search(vectors[some] * placed[some, None], space.concepts[some]), batches
        )
        space.near = Near(*map(np.concatenate, zip(*found, strict=True)))
        return space

    @cached_property
    def bytes(self) -> Array:
        """The vectors again, small enough to be gathered quickly."""
        return self.vectors.astype(np.int8)

    def place(self, evidence: Evidence) -> Array:
        """The vectors of a part's concepts. One with too little evidence has zeros."""
        own, enough = self.find(evidence.concepts), evidence.tuples >= LEAST_TUPLES
        typed = evidence.typed(self.columns, len(self.basis), TYPED_PAIRS, enough & (own < 0))
        vectors = _rounded(_weigh(typed, self.chance) @ self.basis)
        vectors[enough & (own >= 0)] = self.vectors[own[enough & (own >= 0)]]
        return vectors

    def neighbours(self, concepts: Array, vectors: Array, heads: Array) -> Near:
        """For each concept its nearest references but its own head, and their cosines."""
        own = self.find(concepts)
        near = self._search(vectors * (own < 0)[:, None], heads)
        for found, known in zip(near, self.near, strict=True):
            found[own >= 0] = known[own[own >= 0]]
        return near

    def _search(self, vectors: Array, heads: Array) -> Near:
        most = min(RINGS[-1], len(self.concepts))
        nearest, cosines = (
            np.zeros((len(vectors), RINGS[-1]), np.uint32),
            np.zeros((len(vectors), RINGS[-1]), np.float32),
        )
        placed = np.flatnonzero(vectors.any(axis=1))
        for rows in np.array_split(placed, len(placed) // 128 + 1) if len(placed) else []:
            products = vectors[rows] @ self.vectors.T
            own = self.find(heads[rows])
            products[np.flatnonzero(own >= 0), own[own >= 0]] = 0
            # The cutoff that a few of the references give leaves only a few of all to be sorted.
            some = products[:, :: max(1, len(self.concepts) // (40 * most))]
            cutoff = np.partition(some, -most, axis=1)[:, -most, None]
            places = np.flatnonzero(products >= cutoff)
            row, values = places // len(self.concepts), products.reshape(-1)[places]
            best = ordered(row, values)[np.searchsorted(row, np.arange(len(rows)))[:, None] + np.arange(most)]
            nearest[rows, :most] = places[best] % len(self.concepts)
            cosines[rows, :most] = np.maximum(values[best], 0) / SCALE**2
        return Near(nearest, cosines)

    def find(self, words: Array) -> Array:
        """Each word's place among the references, or -1."""
        place = np.searchsorted(self.concepts, words)
        return np.where(np.append(self.concepts, -1)[place] == words, place, -1)


def _known(evidence: Evidence) -> tuple[Array, Array, Array]:
    slots = evidence.survey.slot[evidence.word]
    chosen = np.flatnonzero((evidence.promise < KNOWN_PAIRS) & (slots != 0) & ~evidence.negated)
    relations = evidence.survey.counts.types["relation"].replace_strict(CHANNELS[-3:], range(3), default=3).to_numpy()
    channels = [
        np.ones(len(chosen)),
        np.log1p(evidence.pairs.patterns[chosen]),
        np.log1p(evidence.strength[chosen]),
        np.log1p(np.maximum(evidence.llr[chosen], 0)),
        np.log(KNOWN_PAIRS / (evidence.promise[chosen] + 1)),
        *np.log1p(evidence.patterns_by(chosen, relations, 4)[:3]),
    ]
    values = np.minimum(np.stack(channels, axis=1) * 16, 255).astype(np.uint8)
    return np.bincount(evidence.row[chosen], minlength=len(evidence.concepts)), slots[chosen], values


def _weigh(matrix: "csr_array", chance: Array) -> "csr_array":
    """Turn log counts, in place, into positive pointwise mutual information, in rows of unit length."""
    for start in range(0, matrix.shape[0], 1000):
        rows = matrix[start : start + 1000]
        sizes = np.diff(rows.indptr)
        rows.data /= np.repeat(rows.sum(axis=1), sizes)
        np.maximum(np.log(rows.data) - chance[rows.indices], 0, out=rows.data)
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)) + 1e-9, sizes)
        matrix.data[matrix.indptr[start] :][: rows.nnz] = rows.data
    matrix.eliminate_zeros()
    return matrix


def _basis(matrix: "csr_array", resources: Resources) -> Array:
    """Columns by dimensions. Later dimensions are given more than their share, as they tell near concepts apart.

    This is a randomized SVD with two power steps. That of scikit-learn, with its import, takes 250 MB more.
    """
    from scipy import linalg

    dimensions = min(DIMENSIONS, min(matrix.shape) // 4)
    if dimensions == 0 or matrix.nnz == 0:
        return np.zeros((matrix.shape[1], 1), dtype=np.float32)
    wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if wide else matrix
    span = np.random.RandomState(0).normal(size=(tall.shape[1], dimensions + 10)).astype(np.float32)
    for factor in (tall, tall.T, tall, tall.T, tall):
        span = _product(factor, span, resources)
    span = linalg.qr(span, mode="economic", overwrite_a=True, check_finite=False)[0]
    left, values, right = linalg.svd(_product(tall.T, span, resources).T, full_matrices=False)
    span = span @ left if wide else span
    # Each dimension points towards the concept that weighs most in it.
    columns, concepts = (span, right) if wide else (right.T, (span @ left).T)
    columns *= np.sign(concepts[np.arange(len(values)), np.abs(concepts).argmax(axis=1)])
    return np.ascontiguousarray(columns[:, :dimensions] / np.sqrt(values[:dimensions] + values[0] / 1000))


def _product(sparse: "csr_array", dense: Array, resources: Resources) -> Array:
    """In column order. Threads take a few columns each, which then stay in the cache."""
    product = np.empty((sparse.shape[0], dense.shape[1]), dense.dtype, order="F")
    blocks = [slice(start, start + 32) for start in range(0, dense.shape[1], 32)]
    for block, columns in zip(blocks, resources.map(lambda block: sparse @ dense[:, block], blocks), strict=True):
        product[:, block] = columns
    return product


def _rounded(vectors: Array) -> Array:
    return np.asarray(np.round(vectors * SCALE / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)))
