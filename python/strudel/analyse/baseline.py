"""What the evaluation asks of a model, and the plain kind of model that the baselines are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import polars as pl

from strudel.analyse.vectors import Vectors, places
from strudel.errors import ModelError, UnknownConceptError, require
from strudel.files import PathLike, replacing
from strudel.model.archive import Archive
from strudel.model.tables import ConceptsLike
from strudel.read.wordlists import note_missing, read_words, spellings


class Semantics(Protocol):
    """A Strudel model, a baseline, or your own. Both calls keep the order and spelling given, less the unknown."""

    def describe(self, concepts: ConceptsLike = None, top: int | None = 10) -> pl.DataFrame:
        """At least the columns concept and property, each concept's best first."""

    def space(self, concepts: ConceptsLike = None) -> Vectors:
        """The rows in which the model measures likeness."""


@dataclass(frozen=True, repr=False)
class Baseline:
    """Ranked properties and vectors. `strudel.baselines` makes them."""

    name: str
    properties: pl.DataFrame
    """The columns concept, property, pos and score, each concept's best first."""
    rows: Vectors

    def __repr__(self) -> str:
        return f"<strudel.Baseline: {self.name}, {len(self.rows.concepts):,} concepts>"

    def find(self, words: Iterable[str]) -> dict[str, str | None]:
        """The baseline's name for each word, or `None`."""
        known = {*self.rows.concepts, *self.properties["concept"].unique()}
        return {word: next(filter(known.__contains__, spellings(word)), None) for word in words}

    def _resolve(self, concepts: ConceptsLike) -> pl.DataFrame:
        if concepts is None:
            every = pl.concat([pl.Series(self.rows.concepts, dtype=pl.String), self.properties["concept"]])
            return pl.DataFrame(dict.fromkeys(["given", "concept"], every.unique(maintain_order=True)))
        found = self.find([concepts] if isinstance(concepts, str) else read_words(concepts))
        if isinstance(concepts, str) and found[concepts] is None:
            raise UnknownConceptError(f"the baseline has no concept {concepts}; build it with that concept listed")
        note_missing([word for word, concept in found.items() if concept is None], "were not found")
        return pl.DataFrame(list(found.items()), {"given": str, "concept": str}, orient="row").drop_nulls()

    def describe(self, concepts: ConceptsLike = None, top: int | None = 10) -> pl.DataFrame:
        """The best `top` properties of each concept."""
        require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
        rows = self.properties if top is None else self.properties.filter(pl.int_range(pl.len()).over("concept") < top)
        rows = self._resolve(concepts).join(rows, on="concept", maintain_order="left_right")
        return rows.drop("concept").rename({"given": "concept"})

    def space(self, concepts: ConceptsLike = None) -> Vectors:
        """The rows of the concepts that have any."""
        names = self._resolve(concepts)
        at = places(names["concept"], pl.Series(self.rows.concepts, dtype=pl.String))
        filled = np.append(abs(self.rows.matrix).sum(axis=1) > 0, False)[at]
        return Vectors(names["given"].filter(filled).to_list(), self.rows.features, self.rows.matrix[at[filled]])

    vectors = space

    def save(self, path: PathLike) -> None:
        """Write a zip of Parquet tables, as a Strudel model is."""
        from scipy import sparse

        cells = sparse.coo_array(self.rows.matrix)
        with replacing(path) as draft, Archive(draft, "w") as archive:
            archive.put("properties", self.properties)
            archive.put("cells", pl.DataFrame({"row": cells.row, "column": cells.col, "value": cells.data}))
            labels = {"concepts": self.rows.concepts, "features": self.rows.features}
            archive.put_manifest({"baseline": self.name, "dense": self.rows.is_dense} | labels)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved baseline."""
        from scipy import sparse

        with Archive(path) as archive:
            facts = archive.manifest()
            if "baseline" not in facts:
                raise ModelError(f"{path}: is a Strudel model and not a baseline; open it with strudel.load")
            row, column, value = (each.to_numpy() for each in archive.table("cells"))
            matrix = sparse.csr_array((value, (row, column)), (len(facts["concepts"]), len(facts["features"])))
            rows = Vectors(facts["concepts"], facts["features"], matrix.toarray() if facts["dense"] else matrix)
            return cls(facts["baseline"], archive.table("properties"), rows)
