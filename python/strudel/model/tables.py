"""An open model: its tables, and descriptions from them."""

import difflib
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, Literal, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from strudel.count.settings import Settings
from strudel.errors import ModelError, UnknownConceptError, note, require
from strudel.files import PathLike, replacing
from strudel.model.archive import Archive, part_name
from strudel.read.wordlists import WordsLike, note_missing, read_words, spellings
from strudel.score.glosses import glosses
from strudel.score.types import notation, type_table

LITTLE_EVIDENCE = 50
"""A concept with fewer tuples than this is marked."""
SHOWN_SHARE = 0.1
"""A sketch shows the types with this share or more."""

Rows = TypeVar("Rows", pl.DataFrame, pl.LazyFrame)
ConceptsLike = str | WordsLike | None
"""One concept as a string, several as an iterable or as the `Path` of a list, or with `None` all."""


class Tables:
    """A model file, read as far as each question needs."""

    def __init__(self, path: PathLike) -> None:
        self.archive = Archive(path)
        self.manifest = self.archive.manifest()
        try:
            ranker = self.archive.read("ranker.json").decode() if "ranker.json" in self.archive else None
            grammar = self.archive.read("grammar.toml").decode()
            self.settings = Settings(grammar=grammar, ranker=ranker, **self.manifest["settings"])
        except (KeyError, TypeError, UnicodeError) as error:
            raise ModelError(f"{path}: the model's settings are damaged ({error}); copy or build it again") from error

    @cached_property
    def concepts(self) -> pl.DataFrame:
        """Each concept with its `frequency` in the corpus, its `tuples` and how many `properties` it has."""
        return self._index.drop("part")

    @cached_property
    def _index(self) -> pl.DataFrame:
        return self.archive.table("concepts")

    def _indexed(self, concepts: pl.Series) -> pl.DataFrame:
        """The rows of the index for those of the concepts that it has. It is sorted, and may have millions."""
        names = concepts.cast(pl.String).drop_nulls().unique().sort()
        places = self._index["concept"].search_sorted(names, "left")
        rows = self._index[places.filter(places < len(self._index)).unique(maintain_order=True)]
        return rows.filter(pl.col("concept").is_in(names.implode()))

    @cached_property
    def _forms(self) -> pl.DataFrame:
        return self.archive.table("forms")

    @cached_property
    def embedding(self) -> tuple[pl.Series, NDArray[np.float32]] | None:
        """The concepts with enough evidence and their dense rows, of unit length. The `paper` preset has none."""
        if "embedding.parquet" not in self.archive:
            return None
        table = self.archive.table("embedding")
        rows = table["vector"].to_numpy().astype(np.float32)
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        return table["concept"], rows

    @property
    def has_examples(self) -> bool:
        """Whether the model holds sentences of its corpus."""
        return f"{part_name('examples', 0)}.parquet" in self.archive

    def __contains__(self, word: str) -> bool:
        return self.find([word])[word] is not None

    def find(self, words: Iterable[str]) -> dict[str, str | None]:
        """The model's name for each word, or `None`: `Tigers` finds tiger, and `bat_(animal)` finds bat."""
        options = {word: spellings(word) for word in words}
        wanted = pl.Series([spelling for each in options.values() for spelling in each], dtype=pl.String)
        rows = self._indexed(wanted)
        frequency = dict(rows.select("concept", "frequency").iter_rows())
        literal = self.settings.scoring["listed_only"]

        def best(each: tuple[str, ...]) -> str | None:
            known = [spelling for spelling in each if spelling in frequency]
            # A plural that the tagger now and then left whole must not hide its singular.
            common = (s for s in known if literal or 20 * frequency[s] >= max(frequency[other] for other in known))
            return next(common, None)

        return {word: best(each) for word, each in options.items()}

    def resolve(self, concepts: ConceptsLike) -> pl.DataFrame:
        """The columns `given` and `concept`, in the order given.

        One unknown concept is an error that names near matches. Those of a list are left out and reported.
        """
        if concepts is None:
            return self._index.select(given="concept", concept="concept")
        found = self.find([concepts] if isinstance(concepts, str) else read_words(concepts))
        if isinstance(concepts, str) and found[concepts] is None:
            raise UnknownConceptError(f"the model has no concept {concepts}{self._near(concepts)}")
        missing = [word for word, concept in found.items() if concept is None]
        note_missing([word + self._near(word) for word in missing] if len(missing) <= 3 else missing, "were not found")
        rows = [(word, concept) for word, concept in found.items() if concept is not None]
        return pl.DataFrame(rows, schema={"given": pl.String, "concept": pl.String}, orient="row")

    def _near(self, word: str) -> str:
        common = self._index.top_k(20_000, by="frequency")["concept"]
        near = difflib.get_close_matches(word.lower(), common.to_list(), n=3, cutoff=0.7)
        return f" (did you mean {' or '.join(near)}?)" if near else ""

    def stored(
        self,
        table: str,
        concepts: pl.Series | None = None,
        columns: list[str] | None = None,
        narrow: Callable[[pl.LazyFrame], pl.LazyFrame] = lambda rows: rows,
    ) -> pl.DataFrame:
        """The rows of a table that is stored in parts, such as `properties`, for some concepts or all.

        `narrow` gets the rows of a few whole concepts at a time, so what it drops never fills the memory.
        """
        chosen = pl.col(columns) if columns else pl.all()
        if concepts is None:
            return self.archive.tables(self.archive.parts(table), lambda rows: narrow(rows.select(chosen)))
        wanted = self._indexed(concepts)
        parts = [part_name(table, part) for part in wanted["part"].drop_nulls().unique().sort().to_list() or [0]]
        names = wanted.lazy().select("concept")
        return self.archive.tables(
            parts, lambda rows: narrow(rows.join(names, "concept", "semi", maintain_order="left").select(chosen))
        )

    def describe(
        self,
        concepts: ConceptsLike = None,
        top: int | None = 10,
        *,
        relation: str | None = None,
        order: Literal["score", "llr"] = "score",
    ) -> pl.DataFrame:
        """The best `top` properties of each concept, as people read them."""
        if concepts is not None:
            return self.shown(self.best(concepts, top, relation=relation, order=order))

        # Stored rows take several times the room of shown ones, so a whole model's are never held at once.
        def show(rows: pl.LazyFrame) -> pl.LazyFrame:
            return self.shown(self._ranked(rows, top, relation, order).with_columns(given="concept").collect()).lazy()

        return self.stored("properties", narrow=show).sort("concept", maintain_order=True)

    def best(
        self, concepts: ConceptsLike, top: int | None, *, relation: str | None = None, order: str = "score"
    ) -> pl.DataFrame:
        """The stored rows behind `describe`, with whole sketches, and with the name that was `given`."""
        names = self.resolve(concepts)
        if concepts is not None:
            described = self._indexed(names["concept"]).filter(pl.col("properties") > 0)
            if bare := names.join(described, on="concept", how="anti", maintain_order="left")["given"].to_list():
                note(f"in the corpus, but with no significant property: {', '.join(bare)}")
        narrow = partial(self._ranked, top=top, relation=relation, order=order)
        rows = self.stored("properties", None if concepts is None else names["concept"], narrow=narrow)
        return names.join(rows, on="concept", maintain_order="left_right")

    def _ranked(self, rows: pl.LazyFrame, top: int | None, relation: str | None, order: str) -> pl.LazyFrame:
        require(order in ("score", "llr"), f"there is no order {order}; choose score or llr")
        if order == "llr":
            rows = rows.with_columns(score="llr").sort("concept", "llr", descending=[False, True], maintain_order=True)
        return self.narrowed(rows, top, relation, "concept")

    def narrowed(self, rows: Rows, top: int | None, relation: str | None, by: str = "given") -> Rows:
        """Each concept's first `top` rows with a relation. A concept's rows must follow each other."""
        require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
        if relation is not None:
            known = sorted({entry["relation"] for entry in self.settings.file.get("types", {}).values()} | {"related"})
            require(relation in known, f"there is no relation {relation}; choose from {', '.join(known)}")
            rows = rows.filter(pl.col("relation") == relation)
        place = pl.int_range(pl.len())
        first = pl.when(pl.col(by).ne_missing(pl.col(by).shift())).then(place).forward_fill()
        return rows if top is None else rows.filter(place - first < top)

    def shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of `best` as people read them: with glosses, and sketches in the article's notation."""
        templates = type_table(rows["type"].unique().to_list(), self.settings).select("type", "gloss")
        rows = rows.join(templates, on="type", how="left", maintain_order="left")
        tuples = self._indexed(rows["concept"]).select("concept", "tuples")
        rows = rows.join(tuples, on="concept", how="left", maintain_order="left")
        shares = main_types(rows)
        names = shares.select(pl.col("type").unique()).with_columns(name=notation(pl.col("type")))
        shares = shares.join(names, on="type", maintain_order="left")
        text = pl.format("{} {}%", "name", (100 * pl.col("share")).round().cast(pl.UInt8))
        sketches = shares.with_columns(sketch=text).group_by("row").agg("sketch")
        sketches = sketches.with_columns(pl.col("sketch").list.join(", "))
        rows = rows.with_row_index("row").join(sketches, on="row", how="left", maintain_order="left")
        return rows.select(
            pl.col("given").alias("concept"),
            "property",
            "pos",
            "score",
            "llr",
            "relation",
            glosses(rows, self._forms),
            "patterns",
            "count",
            pl.col("sketch").fill_null(""),
            little_evidence=pl.col("tuples") < LITTLE_EVIDENCE,
        )

    def info(self) -> dict[str, Any]:
        """The format and Strudel versions, a fingerprint to cite, the settings, the inputs and the totals."""
        return dict(self.manifest)

    def save(self, path: PathLike) -> None:
        """Write the model to a file. If that fails, a file that was there is left whole."""
        with replacing(path) as draft, Archive(draft, "w") as copy:
            for name in self.archive.names():
                copy.write(name, self.archive.read(name))


def main_types(rows: pl.DataFrame) -> pl.DataFrame:
    """The types that a sketch shows: for each `row` number its `type`, `count` and `share`, commonest first."""
    typed = rows.select(type="types", count="type_counts", total=pl.col("type_counts").list.sum()).with_row_index("row")
    typed = typed.filter(pl.col("total") > 0).explode("type", "count")
    return typed.with_columns(share=pl.col("count") / pl.col("total")).filter(pl.col("share") >= SHOWN_SHARE)
