"""The counts from which adjective classes are made: from a corpus, a model or a table of pairs."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from strudel import _core
from strudel.count.counting import count
from strudel.count.listing import is_negated
from strudel.count.settings import DATA, Settings
from strudel.errors import InputError, note
from strudel.files import PathLike
from strudel.model.tables import Tables
from strudel.read.inputs import CorpusLike, Reading, find_inputs
from strudel.resources import Resources

KEY = ["adjective", "link", "word"]
NOUN_LINKS = ("modifier", "outer", "predicate")
"""The links by which an adjective describes a noun."""


@dataclass(frozen=True)
class AdjectiveCounts:
    """Count once, and pass the result to `strudel.adjectives` for each method."""

    table: pl.DataFrame
    """The columns `adjective`, `link`, `word` and `count`. A link is a type of the grammar `adjectives.toml`."""

    @classmethod
    def from_corpus(cls, corpus: CorpusLike, threads: int | None = None, **reading: Any) -> Self:
        """Reads any input that `strudel.build` takes."""
        settings, resources = Settings.of(grammar=DATA / "adjectives.toml"), Resources.of(threads)
        key = ["concept", "type", "property"]
        with tempfile.TemporaryDirectory() as folder:
            merge = _core.Merge(count(find_inputs(corpus, Reading(**reading)), settings, resources, Path(folder)).runs)

            def add_up(span: Any) -> pl.DataFrame:
                return pl.DataFrame(merge.part(*span)[0]).group_by(key).agg(pl.col("count").sum())

            rows = pl.concat(resources.map(add_up, merge.plan(resources.part)))
            words, links = pl.DataFrame(merge.words())["word"], pl.Series(merge.types()).str.extract(r"^([^+]*)")
        adjective, link, word = (
            words.gather(rows["concept"]),
            links.gather(rows["type"]),
            words.gather(rows["property"]),
        )
        return cls(pl.DataFrame({"adjective": adjective, "link": link, "word": word, "count": rows["count"]}))

    @classmethod
    def from_model(cls, model: Tables) -> Self:
        """Takes the adjectives that a model's grammar found before a noun (`modifier`) or after it (`predicate`)."""
        archive = model.archive
        if parts := archive.parts("counts"):
            words, types = archive.table("words"), archive.table("types")["type"]
            wanted = (words["pos"] == "j").arg_true().implode()
            columns = ["concept", "property", "type", "count"]
            rows = pl.concat(archive.table(part, columns).filter(pl.col("property").is_in(wanted)) for part in parts)
            names = [words["word"].gather(rows[column]).alias(column) for column in ("concept", "property")]
            rows = rows.with_columns(*names, type=types.gather(rows["type"]))
        else:
            note("this model keeps only each concept's best properties; a corpus or a full model gives better classes")
            rows = model.stored("properties").filter(pl.col("pos") == "j")
            rows = rows.select("concept", "property", type="types", count="type_counts").explode("type", "count")
        before = pl.col("type").str.starts_with("_+right+")
        link = pl.when(before).then(pl.lit("modifier")).otherwise(pl.lit("predicate"))
        rows = rows.filter(~is_negated(rows["type"]))
        return cls._added(rows.select("count", adjective="property", link=link, word="concept"))

    @classmethod
    def from_pairs(cls, pairs: pl.DataFrame | PathLike) -> Self:
        """Takes a table, or its file, with the columns `adjective`, `noun` and, unless each row is one, `count`."""
        table = pairs if isinstance(pairs, pl.DataFrame) else _read_table(Path(pairs).expanduser())
        name = "the table" if isinstance(pairs, pl.DataFrame) else pairs
        columns = {column.name.strip().lower(): column.cast(pl.String).str.strip_chars() for column in table}
        if not {"adjective", "noun"} <= set(columns):
            raise InputError(
                f"{name} has the columns {', '.join(table.columns[:6])}; head two of them adjective and noun"
            )
        given = columns.get("count", pl.repeat("1", len(table), eager=True))
        rows = pl.DataFrame({"adjective": columns["adjective"], "word": columns["noun"], "count": given})
        rows = rows.select(pl.all().replace("", None)).with_row_index("row", 1)
        rows = rows.filter(pl.col("adjective").is_not_null() | pl.col("word").is_not_null())
        rows = rows.with_columns(pl.col("count").cast(pl.Float64, strict=False), link=pl.lit("modifier"))
        whole = pl.col("count").is_between(0, 2**40) & (pl.col("count") % 1 == 0)
        if len(bad := rows.filter(pl.any_horizontal(pl.all().is_null()) | ~whole)):
            raise InputError(f"{name}: pair {bad['row'][0]} needs an adjective, a noun and a whole count of 0 or more")
        return cls._added(rows)

    @classmethod
    def _added(cls, rows: pl.DataFrame) -> Self:
        rows = rows.with_columns(pl.col("adjective", "word").str.to_lowercase())
        return cls(rows.group_by(KEY).agg(pl.col("count").cast(pl.Int64).sum()))

    def frequent(self, links: tuple[str, ...], column: str, least: int) -> pl.DataFrame:
        """The values of `column` that have these links `least` times or more, with their `count`, commonest first."""
        totals = (
            self.table.filter(pl.col("link").is_in(links)).group_by(column).agg(pl.col("count").cast(pl.Int64).sum())
        )
        return totals.filter(pl.col("count") >= least).sort("count", column, descending=[True, False])

    def matrix(self, links: tuple[str, ...], adjectives: pl.Series, words: pl.Series) -> Any:
        """Sparse counts of these links, of shape (adjectives, words)."""
        from scipy import sparse

        rows = self.table.lazy().filter(pl.col("link").is_in(links))
        for name, values in ("adjective", adjectives), ("word", words):
            rows = rows.join(values.to_frame(name).lazy().with_row_index(f"{name}_id"), on=name)
        row, column, counts = rows.select("adjective_id", "word_id", "count").collect()
        cells = row.to_numpy().astype(np.int32), column.to_numpy().astype(np.int32)
        return sparse.csr_array((counts.to_numpy().astype(np.float64), cells), (len(adjectives), len(words)))


def _read_table(path: Path) -> pl.DataFrame:
    try:
        if path.suffix.lower() == ".parquet":
            return pl.read_parquet(path, glob=False)
        text = path.read_text(encoding="utf-8-sig").lstrip()
        separator = max("\t,;", key=text.partition("\n")[0].count)
        return pl.read_csv(text.encode(), separator=separator, infer_schema=False)
    except (OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: cannot be read ({cause}); name a Parquet file, or CSV or TSV in UTF-8") from error
