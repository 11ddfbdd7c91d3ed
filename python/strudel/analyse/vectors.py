"""Concepts as labelled rows of numbers: over typed properties, reduced by SVD, or in the model's embedding."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, Self, TypeVar, cast, get_args
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from strudel.errors import ModelError, note, require
from strudel.model.tables import ConceptsLike, Tables
from strudel.score.pairs import Array, spread

Weighting = Literal["score", "log", "ppmi", "embedding"]
F = TypeVar("F", bound=Callable[..., Any])
STAND_INS = 10
"""How many neighbours place a concept that the embedding lacks."""


@dataclass(frozen=True, repr=False)
class Vectors:
    """A matrix of shape (concepts, features): a SciPy CSR array, or a NumPy array if its dimensions are latent."""

    concepts: list[str]
    features: list[str]
    matrix: Any

    def __repr__(self) -> str:
        return f"<strudel.Vectors: {len(self.concepts):,} concepts by {len(self.features):,} features>"

    @classmethod
    def of(cls, entries: pl.DataFrame) -> Self:
        """From the columns concept, feature and weight. Concepts keep their order, and features are sorted."""
        from scipy import sparse

        concepts, features = entries["concept"].unique(maintain_order=True), entries["feature"].unique().sort()
        cells = places(entries["concept"], concepts), places(entries["feature"], features)
        weights = entries["weight"].cast(pl.Float64).to_numpy()
        matrix = sparse.csr_array((weights, cells), shape=(len(concepts), len(features)))
        return cls(concepts.to_list(), features.to_list(), matrix)

    @classmethod
    def latent(cls, concepts: list[str], rows: Array) -> Self:
        return cls(concepts, [f"d{number + 1}" for number in range(rows.shape[1])], rows)

    @property
    def is_dense(self) -> bool:
        return isinstance(self.matrix, np.ndarray)

    def reduced(self, dimensions: int | None) -> Self:
        """The left singular vectors times their singular values, with fewer dimensions if the matrix has fewer."""
        if dimensions is None:
            return self
        require(1 <= dimensions <= 2000, f"dimensions is {dimensions}, and must be from 1 to 2000")
        require(0 not in self.matrix.shape, "there are no vectors to reduce; name concepts that the model describes")
        from sklearn.utils.extmath import randomized_svd

        left, values, _ = randomized_svd(self.matrix, min(dimensions, *self.matrix.shape), n_iter=7, random_state=0)
        return self.latent(self.concepts, left * values)

    def unit(self) -> Any:
        """The matrix with rows of length 1."""
        from sklearn.preprocessing import normalize

        return normalize(self.matrix) if self.concepts else self.matrix


def places(values: pl.Series, names: pl.Series) -> Array:
    """Where each value is among the names, or -1."""
    numbered = names.to_frame("name").with_row_index("place").cast({"place": pl.Int32})
    found = values.to_frame("name").join(numbered, on="name", how="left", maintain_order="left")
    return found["place"].fill_null(-1).to_numpy()


def per_model(function: F) -> F:
    """Remember a function's results for as long as the model, its first argument, lives."""
    memory: WeakKeyDictionary[Tables, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(model: Tables, *rest: Hashable) -> Any:
        known = memory.setdefault(model, {})
        if rest not in known:
            known[rest] = function(model, *rest)
        return known[rest]

    return cast(F, remembered)


def choose_weighting(model: Tables, weighting: Weighting | None) -> Weighting:
    """Check a weighting. With none, likeness is measured in the embedding, or by the article's scores."""
    known = get_args(Weighting)
    require(weighting in (None, *known), f"there is no weighting {weighting}; choose from {', '.join(known)}")
    if weighting == "embedding" and model.embedding is None:
        raise ModelError("the model has no embedding; choose another weighting, or build with the default preset")
    return weighting or ("score" if model.embedding is None else "embedding")


def typed_properties(model: Tables, concepts: pl.Series | None, weighting: Weighting) -> pl.DataFrame:
    """The columns concept, property, pos, relation, type (the commonest) and weight, for pairs that have a type."""
    # PPMI takes its margins from the whole model, so that a row does not depend on what else was asked for.
    rows = model.stored(
        "properties",
        None if weighting == "ppmi" else concepts,
        ["concept", "property", "pos", "relation", "score", "count", "types"],
        lambda rows: rows.with_columns(type=pl.col("types").list.first()).drop("types").drop_nulls("type"),
    )
    score, count = pl.col("score"), pl.col("count").cast(pl.Float64)
    chance = count.sum().over("concept") * count.sum().over("type", "property") / count.sum()
    weight = {"log": score.log1p(), "ppmi": (count / chance).log()}.get(weighting, score)
    rows = rows.select("concept", "property", "pos", "relation", "type", weight=weight).filter(pl.col("weight") > 0)
    return rows if concepts is None else rows.filter(pl.col("concept").is_in(concepts.implode()))


def vectors(model: Tables, concepts: ConceptsLike, weighting: Weighting | None, *, quiet: bool = False) -> Vectors:
    """The rows of the concepts that have any, in the order and spelling given. Unless `quiet`, it names the rest."""
    weighting, names = choose_weighting(model, weighting), model.resolve(concepts)
    if weighting == "embedding":
        found = _embedded(model, None if concepts is None else names)
    else:
        rows = typed_properties(model, None if concepts is None else names["concept"], weighting)
        rows = names.join(rows, on="concept", maintain_order="left_right")
        feature = pl.format("{}_{}-{}", "type", "property", "pos")
        found = Vectors.of(rows.select("weight", concept="given", feature=feature))
    if concepts is None or quiet:
        return found
    if bare := names.filter(~pl.col("given").is_in(found.concepts))["given"].to_list():
        note(f"in the corpus, but with too little evidence for a vector ({len(bare):,}): {', '.join(bare)}")
    return found


def _embedded(model: Tables, names: pl.DataFrame | None) -> Vectors:
    """A concept outside the embedding is put amid the embedded concepts whose properties are most like its own."""
    embedded, space = cast(tuple[pl.Series, Array], model.embedding)
    if names is None:
        return Vectors.latent(embedded.to_list(), space)
    at = places(names["concept"], embedded)
    rows = np.zeros((len(names), space.shape[1]), space.dtype)
    rows[at >= 0] = space[at[at >= 0]]
    for row in np.flatnonzero(at < 0):
        inside = embedded_places(model)
        cosines = property_index(model, "score").cosines(names["concept"][int(row)])[inside]
        nearest = highest(cosines, STAND_INS)
        rows[row] = cosines[nearest] @ space[nearest]
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    kept = lengths[:, 0] > 0
    return Vectors.latent(names["given"].filter(kept).to_list(), rows[kept] / lengths[kept])


@per_model
def embedded_places(model: Tables) -> Array:
    """Where each concept of the embedding is in `model.concepts`."""
    return places(cast(tuple[pl.Series, Array], model.embedding)[0], model.concepts["concept"])


def highest(values: Array, top: int) -> Array:
    """The places of the `top` highest values above 0, highest first, with ties in order of place."""
    (found,) = np.nonzero(values > 0)
    if len(found) > top:
        found = found[values[found] >= np.partition(values[found], -top)[-top]]
    return found[np.argsort(-values[found], kind="stable")[:top]]


class PropertyIndex:
    """Unit rows stored by feature, so that a query visits only the concepts that share one. It needs no SciPy."""

    def __init__(self, rows: pl.DataFrame, concepts: pl.Series) -> None:
        self._concepts = concepts
        row, weight = places(rows["concept"], concepts), rows["weight"].to_numpy()
        feature = rows.select("type", "property").hash_rows().to_numpy()
        order = np.argsort(feature)
        self._row, self._feature = row[order], feature[order]
        self._weight = (weight / np.sqrt(np.bincount(row, weight**2))[row])[order]

    def cosines(self, concept: str) -> Array:
        """Shape (concepts,)."""
        own = np.flatnonzero(self._row == self._concepts.index_of(concept))
        first, last = (np.searchsorted(self._feature, self._feature[own], side) for side in ("left", "right"))
        others = spread(first, last - first)
        products = self._weight[others] * np.repeat(self._weight[own], last - first)
        # Rounded, so that ties do not depend on the order of the hashes.
        return np.bincount(self._row[others], products, len(self._concepts)).round(12)


@per_model
def property_index(model: Tables, weighting: Weighting) -> PropertyIndex:
    return PropertyIndex(typed_properties(model, None, weighting), model.concepts["concept"])
