"""Gold data as people save it: feature norms, categories, relations and similarity ratings."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from strudel.errors import InputError
from strudel.files import PathLike
from strudel.read.sheets import Row, read_rows, split_header

Headings = Mapping[str, Sequence[str]]
"""For each column that is wanted, the headings that it may have, best first."""

CONCEPT = ("concept", "concepts", "word", "noun", "cue", "item", "row")
FEATURE = ("feature", "features", "property", "relatum")
COUNT = ("prod freq", "pf", "count", "production frequency", "frequency", "freq", "n")
CLASS = ("category", "class", "trueclass", "class1", "label", "group")
RELATION = ("relation", "wb label", "trueclass")
RATING = (
    "simlex999",
    "simlex 999",
    "sim lex 999",
    "sim lex999",
    "similarity",
    "rating",
    "score",
    "human mean",
    "mean",
    "sim",
)
TAG = r"-([njva])$"
RELATIONS = {
    "superordinate": "category",
    "hyper": "category",
    "external_component": "part",
    "internal_component": "part",
    "mero": "part",
}
"""Our names for the labels of McRae's norms and of BLESS."""
NOUN_RELATIONS = ("category", "part", "location", "function")


def read_norms(path: PathLike) -> pl.DataFrame:
    """The columns concept, feature and count, from McRae's layout or any table that has such columns."""
    table = _columns(path, {"concept": CONCEPT, "feature": FEATURE, "count": COUNT})
    table = table.with_columns(pl.col("concept").str.to_lowercase(), count=_numbers(path, table, "count"))
    return table.select("concept", "feature", "count").unique(["concept", "feature"], keep="first", maintain_order=True)


def read_descriptions(path: PathLike) -> pl.DataFrame:
    """The columns concept and property of an export, or of another program's table, in the file's order."""
    return _columns(path, {"concept": CONCEPT, "property": ("property", *FEATURE)}).drop("line")


def read_categories(path: PathLike, column: str | None = None) -> pl.DataFrame:
    """The columns concept and category. `column` names the latter, where a file has several."""
    classes = CLASS if column is None else [" ".join(re.findall(r"[^\W_]+", column.lower()))]
    layouts = {} if column else {2: ["concept", "category"]}
    table = _columns(path, {"concept": CONCEPT, "category": classes}, layouts, sparse="concept")
    table = table.with_columns(pl.col("category").str.to_lowercase())
    table = table.unique(["concept", "category"], keep="first", maintain_order=True)
    for line, concept in table.filter(~pl.col("concept").is_first_distinct()).select("line", "concept").head(1).rows():
        raise InputError(f"{path}, line {line}: {concept} has a second category; keep one for each concept")
    return table.drop("line")


def read_relations(path: PathLike) -> pl.DataFrame:
    """The columns concept, property and relation, for the rows that are a category, part, location or function.

    Of a feature such as `has_a_long_tail`, the last word is the property.
    """
    layouts = {3: ["concept", "property", "relation"], 4: ["concept", "class", "relation", "property"]}
    table = _columns(path, {"concept": CONCEPT, "property": FEATURE, "relation": RELATION}, layouts)
    table = table.select(
        pl.col("concept").str.replace(TAG, ""),
        pl.col("property").str.replace(TAG, "").str.to_lowercase().str.extract(r"([\p{L}-]+)[^\p{L}]*$"),
        pl.col("relation").str.to_lowercase().replace(RELATIONS),
    )
    table = table.filter(pl.col("relation").is_in(NOUN_RELATIONS)).drop_nulls()
    if table.is_empty():
        raise InputError(f"{path}: no row has one of the relations {', '.join(NOUN_RELATIONS)}; check its labels")
    return table.unique(["concept", "property"], keep="first", maintain_order=True)


def read_ratings(path: PathLike) -> pl.DataFrame:
    """The columns word1, word2, rating and nouns, which is false where the file marks another part of speech."""
    headings = {"word1": ("word1", "word 1", "first"), "word2": ("word2", "word 2", "second"), "rating": RATING}
    table = _columns(path, headings, {3: list(headings)}, optional={"pos": ("pos",)})
    marks = [
        pl.col("word1", "word2").str.extract(TAG),
        pl.col("^pos$").str.to_lowercase().str.head(1).replace("", "n"),
    ]
    nouns = pl.all_horizontal(mark.fill_null("n") == "n" for mark in marks)
    words = pl.col("word1", "word2").str.replace(TAG, "")
    return table.select(words, rating=_numbers(path, table, "rating"), nouns=nouns)


def _columns(
    path: PathLike,
    headings: Headings,
    layouts: Mapping[int, list[str]] | None = None,
    *,
    optional: Headings | None = None,
    sparse: str | None = None,
) -> pl.DataFrame:
    """The wanted columns as text, with each row's `line`.

    `layouts` names the columns of a file that has no header, by their number. A row may lack `sparse`, and is dropped.
    """
    header, rows = split_header(read_rows(path, spaces=True), {name for each in headings.values() for name in each})
    if not rows:
        raise InputError(f"{path}: has no rows of data; check the path")
    found = _find(header or [], {**headings, **(optional or {})})
    if header is None:
        found = {name: at for at, name in enumerate((layouts or {}).get(len(rows[0].cells), [])) if name in headings}
    if lacking := [name for name in headings if name not in found]:
        choices = " or ".join(headings[lacking[0]][:3])
        raise InputError(f"{path}: has no {lacking[0]} column; head one with {choices}")
    table = _table(rows, found)
    if sparse and (table[sparse] != "").any():
        table = table.filter(pl.col(sparse) != "")
    for name in headings:
        if len(empty := table.filter(pl.col(name) == "")):
            raise InputError(f"{path}, line {empty['line'][0]}: the {name} is missing; fill it in or remove the row")
    return table


def _find(header: list[str], headings: Headings) -> dict[str, int]:
    places = {name: [header.index(each) for each in known if each in header] for name, known in headings.items()}
    return {name: found[0] for name, found in places.items() if found}


def _table(rows: list[Row], places: Mapping[str, int]) -> pl.DataFrame:
    columns = {name: [row.cells[at] for row in rows] for name, at in places.items()}
    table = pl.DataFrame({"line": [row.line for row in rows]} | columns)
    return table.with_columns(pl.col(pl.String).str.normalize("NFKC").str.replace(r"(\p{L})\.$", "${1}"))


def _numbers(path: PathLike, table: pl.DataFrame, column: str) -> pl.Series:
    """A comma is a decimal mark, unless it may as well part thousands."""
    text = table[column].str.replace("−", "-", literal=True)
    plain = text.zip_with(text.str.contains(r"^[1-9]\d{0,2},\d{3}$"), text.str.replace(",", ".", literal=True))
    if text.str.contains(r",(\d{1,2}|\d{4,})$").any():
        plain = text.str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    for line, value in table.filter(~numbers.is_finite().fill_null(False)).select("line", column).head(1).rows():
        raise InputError(f"{path}, line {line}: the {column} {value} is not a plain number; write it like 1234 or 7.5")
    return numbers
