"""Adjective classes as tables, and their place in a model."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from strudel.errors import ModelError, require
from strudel.files import PathLike, replacing
from strudel.model.archive import Archive
from strudel.model.tables import ConceptsLike, Tables

TABLE = "adjectives"


@dataclass(frozen=True, repr=False)
class AdjectiveClasses:
    """What `strudel.adjectives` returns. Classes are numbered from 0, in the order of their commonest adjectives."""

    adjectives: pl.DataFrame
    """Each `adjective` with its `cluster`, that class's `name` or null, its `count` and the class's typical `nouns`."""
    pairs: pl.DataFrame | None = None
    """From the LDA models: each `adjective` and `noun` with its `cluster` (null if lexical) and `count`."""
    tree: pl.DataFrame | None = None
    """From BidirClus: each `node` with its `parent` (null for a root) and, for a leaf, its `adjective`."""
    nouns: pl.DataFrame | None = None
    """From BidirClus: each `noun` with its `cluster`."""

    def __repr__(self) -> str:
        return f"<strudel.AdjectiveClasses: {len(self.adjectives):,} adjectives in {len(self.classes):,} classes>"

    @property
    def classes(self) -> pl.DataFrame:
        """Each `cluster` with its `name`, `size`, `adjectives` (commonest first) and typical `nouns`."""
        rows = self.adjectives.sort("cluster", "count", "adjective", descending=[False, True, False])
        return rows.group_by("cluster", maintain_order=True).agg(
            pl.col("name").first(), size=pl.len(), adjectives="adjective", nouns=pl.col("nouns").first()
        )

    @classmethod
    def saved_in(cls, model: Tables) -> Self | None:
        """The classes that a model holds, if any."""
        return cls(model.archive.table(TABLE)) if f"{TABLE}.parquet" in model.archive else None

    def save(self, model: PathLike) -> None:
        """Puts the classes into a model's file, in place of any that it held. Load the model again to use them."""
        # Windows cannot replace an open file, so the old one is closed first.
        source = Tables(model).archive
        with replacing(model) as draft, source, Archive(draft, "w") as copy:
            for name in source.names():
                if name != f"{TABLE}.parquet":
                    copy.write(name, source.read(name))
            copy.put(TABLE, self.adjectives, level=15)


def by_attribute(model: Tables, concepts: ConceptsLike, top: int | None) -> pl.DataFrame:
    """The best `top` adjectives of each concept, in a row for each attribute, or for each class that has no name."""
    saved = AdjectiveClasses.saved_in(model)
    if saved is None:
        path = model.archive.name
        raise ModelError(f"{path} has no adjective classes; add them with strudel adjectives CORPUS --save {path}")
    require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
    rows = model.best(concepts, None).filter(pl.col("pos") == "j")
    if top is not None:
        rows = rows.filter(pl.int_range(pl.len()).over("given") < top)
    classes = saved.adjectives.select("cluster", "name", lemma="adjective")
    rows = rows.with_columns(lemma=pl.col("property").str.to_lowercase().str.extract(r"(\S+)$"))
    rows = rows.join(classes, on="lemma", how="left", maintain_order="left")
    group = pl.coalesce("name", pl.col("cluster").cast(pl.String), "(" + pl.col("lemma")).alias("group")
    groups = rows.group_by("given", group, maintain_order=True).agg(
        attribute=pl.col("name").first(), adjectives="property", score=pl.col("score").max()
    )
    return groups.drop("group").rename({"given": "concept"})
