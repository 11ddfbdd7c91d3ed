"""Gathers example sentences for each concept's best properties, and stores them beside those."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np
import polars as pl

from strudel import _core
from strudel.count.counting import Counted
from strudel.model.archive import Archive, part_name
from strudel.progress import track
from strudel.resources import MB, Resources
from strudel.score.pairs import Array

BEST = 50
"""How many properties of a concept get examples."""
KEY = ["concept", "property", "pos"]
SPANS = ["concept_start", "concept_end", "property_start", "property_end"]
SCHEMA = pl.Schema(
    dict.fromkeys([*KEY, "sentence", "file"], pl.String)
    | {"line": pl.UInt64}
    | dict.fromkeys(SPANS, pl.UInt32)
    | {"priority": pl.UInt64}
)
WANTED_BYTES, CANDIDATE_BYTES = 100, 40


class Earlier:
    """The examples of a saved model. Hundreds may be merged, so each knows its concepts only by their hashes."""

    def __init__(self, archive: Archive) -> None:
        index = archive.table("concepts", ["concept", "part"]).drop_nulls()
        index = index.with_columns(pl.col("concept").hash()).sort("concept")
        self._archive, self._hashes, self._parts = archive, index["concept"].to_numpy(), index["part"].to_numpy()

    def parts_with(self, concepts: pl.Series) -> Iterator[pl.DataFrame]:
        hashes = concepts.unique().hash().to_numpy()
        places, ends = np.searchsorted(self._hashes, hashes), np.searchsorted(self._hashes, hashes, "right")
        for part in np.unique(self._parts[places[places < ends]]):
            yield self._archive.table(part_name("examples", part))


@dataclass
class ExampleWriter:
    """Takes the parts of the properties table as they are stored. Each look through the sentences serves many."""

    archive: Archive
    counted: Counted
    types: pl.DataFrame
    each: int
    resources: Resources
    scratch: IO[bytes]
    """Holds what is wanted until scoring has ended, and given up its memory."""

    def __post_init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._earlier: list[Earlier] = []

    def add(self, part: int, properties: pl.DataFrame, numbers: dict[str, Array]) -> None:
        kind = self._kinds["kind"].gather(self._kinds["base"].search_sorted(properties["type"]))
        negated = properties["property"].str.starts_with("not ")
        wanted = pl.DataFrame(numbers).with_columns(sort=kind * 2 + negated.cast(pl.UInt32))
        best = properties.select(pl.int_range(pl.len()).over("concept") < BEST).to_series()
        self._sizes[part] = self.scratch.write(wanted.filter(best).serialize())

    def write(self, vocabulary: _core.Vocabulary) -> None:
        self._earlier = [Earlier(model.archive) for model, _ in self.counted.models if model.has_examples]
        self.scratch.seek(0)
        # Each batch costs a look through all the sentences, so it takes all the memory that is free by now.
        room = min(max(self.resources.runs, self.resources.free()), 1024 * MB)
        waiting, rows = [], 0
        for part, size in self._sizes.items():
            waiting.append((part, wanted := pl.DataFrame.deserialize(io.BytesIO(self.scratch.read(size)))))
            rows += len(wanted)
            if rows * (WANTED_BYTES + self.each * CANDIDATE_BYTES) > room:
                self._choose(waiting, vocabulary)
                waiting, rows = [], 0
        self._choose(waiting, vocabulary)

    def _choose(self, waiting: list[tuple[int, pl.DataFrame]], vocabulary: _core.Vocabulary) -> None:
        self.resources.trim()
        shares = np.array_split(np.arange(len(waiting)), self.resources.threads)
        groups = [[waiting[at] for at in share] for share in shares if len(share)]
        wanted_by_each = (pl.concat(wanted for _, wanted in group) for group in groups)
        choosers = list(self.resources.map(lambda wanted: self._chooser(wanted, vocabulary), wanted_by_each))
        with_more = choosers
        while with_more:
            more = list(self.resources.map(_core.Chooser.advance, with_more))
            with_more = [chooser for chooser, goes_on in zip(with_more, more, strict=True) if goes_on]
        jobs = [
            (chooser, part, end - len(wanted), end)
            for chooser, group in zip(choosers, groups, strict=True)
            for (part, wanted), end in zip(group, np.cumsum([len(wanted) for _, wanted in group]), strict=True)
        ]
        for _ in track("Choosing examples", self.resources.map(lambda job: self._write(*job), jobs), len(jobs)):
            pass

    @cached_property
    def _kinds(self) -> pl.DataFrame:
        return self.types.select("base", kind="plain").unique().sort("base")

    def _chooser(self, wanted: pl.DataFrame, vocabulary: _core.Vocabulary) -> _core.Chooser:
        sorts = self.types["plain"] * 2 + self.types["flags"].str.contains("+not+", literal=True).cast(pl.UInt32)
        numbers = {column.name: column.to_numpy() for column in wanted}
        return _core.Chooser(self.counted.spools, vocabulary, numbers, sorts.to_list(), self.each)

    def _write(self, chooser: _core.Chooser, part: int, start: int, end: int) -> None:
        wanted = self.archive.table(part_name("properties", part), KEY)
        wanted = wanted.filter(pl.int_range(pl.len()).over("concept") < BEST).with_row_index("wanted", start)
        columns, lines = chooser.examples(start, end)
        sentences = pl.Series([lines]).cast(pl.String).str.split("\n").explode()
        found = pl.DataFrame(columns | {"sentence": sentences[: len(columns["line"])]})
        files = pl.Series([each["name"] for each in self.counted.inputs]).gather(found["input"])
        rows = wanted[found["wanted"] - start].drop("wanted").hstack(found).with_columns(file=files)
        # A merged model has no sentences but those that its parts chose.
        for earlier in self._earlier:
            for kept in earlier.parts_with(wanted["concept"]):
                rows = pl.concat([rows, wanted.join(kept, on=KEY)], how="diagonal")
                rows = rows.sort("wanted", "priority", "file", "line")
                rows = rows.unique(["wanted", "sentence"], keep="first", maintain_order=True)
                rows = rows.filter(pl.int_range(pl.len()).over("wanted") < self.each)
        self.archive.put(part_name("examples", part), rows.select(*SCHEMA))
