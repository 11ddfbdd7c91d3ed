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
from strudel.count.words import words_of
from strudel.errors import InputError, note
from strudel.files import PathLike
from strudel.model.tables import Tables
from strudel.read.inputs import CorpusLike, Reading, find_inputs
from strudel.read.sheets import read_rows, split_header
from strudel.resources import Resources

KEY = ["adjective", "link", "word"]
COUNT_HEADINGS = ("count", "frequency", "freq", "n")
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
            words, links = words_of(merge)["word"], pl.Series(merge.types()).str.extract(r"^([^+]*)")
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
            rows = archive.tables(parts, lambda rows: rows.select(columns).filter(pl.col("property").is_in(wanted)))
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
        table = pairs if isinstance(pairs, pl.DataFrame) else read_table(pairs, ["adjective", "noun", "count"])
        name = "the table" if isinstance(pairs, pl.DataFrame) else pairs
        columns = {column.name.lower(): column.cast(pl.String).str.strip_chars().replace("", None) for column in table}
        given = next((columns[heading] for heading in COUNT_HEADINGS if heading in columns), None)
        if not {"adjective", "noun"} <= set(columns) or (given is None and len(columns) > 2):
            raise InputError(
                f"{name} has the columns {', '.join(table.columns[:6])}; head them adjective, noun and count"
            )
        given = pl.repeat("1", len(table), eager=True) if given is None else given
        # 1.000 may be one or a thousand, so only zeros that cannot be a group of three are taken as decimals.
        number = given.str.extract(r"^([0-9]{1,12})(?:[.,]00?)?$").cast(pl.Int64)
        # R and Excel write large counts as 1e+05.
        large = given.str.extract(r"^([1-9](?:\.[0-9]+)?[eE]\+?(?:0?[0-9]|1[01]))$").cast(pl.Float64)
        number = number.fill_null(large.round().cast(pl.Int64))
        rows = pl.DataFrame({"adjective": columns["adjective"], "word": columns["noun"], "count": number})
        if len(bad := rows.select(pl.any_horizontal(pl.all().is_null()).arg_true())):
            at = bad.item(0, 0)
            cells = ", ".join(str(cell or "") for cell in table.row(at))
            raise InputError(f"{name}: pair {at + 1} ({cells}) needs an adjective, a noun and a count in digits alone")
        return cls._added(rows.with_columns(link=pl.lit("modifier")))

    @classmethod
    def _added(cls, rows: pl.DataFrame) -> Self:
        rows = rows.with_columns(pl.col("adjective", "word").str.normalize("NFKC").str.to_lowercase())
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


def read_table(path: PathLike, names: list[str]) -> pl.DataFrame:
    """A Parquet file, a spreadsheet or delimited text. Without a header, its columns are taken to be `names`."""
    if Path(path).suffix.lower() == ".parquet":
        try:
            return pl.read_parquet(Path(path).expanduser(), glob=False)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{path}: cannot be read as Parquet; check the path") from error
    header, rows = split_header(read_rows(path, spaces=True), names[:2])
    if not rows:
        raise InputError(f"{path} is empty; it needs the columns {', '.join(names)}")
    if header is None and (long := next((row for row in rows if any(row.cells[len(names) :])), None)):
        raise InputError(f"{path}, line {long.line}: too many columns; keep or head those with {', '.join(names)}")
    columns = zip(header or names, zip(*(row.cells for row in rows), strict=True), strict=False)
    return pl.DataFrame({heading: cells for heading, cells in columns if heading})
