"""Writes a model's descriptions to a file, in the format that the name's ending asks for."""

from pathlib import Path

import polars as pl

from strudel.errors import require
from strudel.files import PathLike, replacing
from strudel.model.tables import ConceptsLike, Tables, main_types
from strudel.show.tables import flat, write_table

ENDINGS = (".tsv", ".csv", ".parquet", ".jsonl")
LAYOUTS = ("properties", "authors")


def export(model: Tables, path: PathLike, concepts: ConceptsLike, top: int | None, layout: str) -> int:
    """Returns the number of rows written."""
    ending = Path(path).suffix.lower()
    require(layout in LAYOUTS, f"there is no layout {layout}; choose from {', '.join(LAYOUTS)}")
    require(layout == "authors" or ending in ENDINGS, f"{path}: the name must end in one of {', '.join(ENDINGS)}")
    require(
        Path(path).resolve() != Path(model.archive.path).resolve(), f"{path} is the model itself; name another file"
    )
    rows = model.best(concepts, top)
    with replacing(path) as draft:
        if layout == "authors":
            authors_lines(rows).write_csv(draft, include_header=False, quote_style="never")
        else:
            save_table(model.shown(rows), draft)
    return len(rows)


def save_table(table: pl.DataFrame, path: Path) -> None:
    ending = path.suffix.lower()
    if ending == ".parquet":
        table.write_parquet(path)
    elif ending == ".jsonl":
        table.write_ndjson(path)
    else:
        with path.open("wb") as file:
            write_table(table, file, "tsv" if ending == ".tsv" else "csv")


def authors_lines(rows: pl.DataFrame) -> pl.DataFrame:
    """The article's model file: concept, property and score, then type, count and proportion for each main type."""
    fields = pl.concat_str("type", "count", pl.col("share").round(4), separator="\t")
    sketches = flat(main_types(rows)).group_by("row").agg(sketch=fields.str.join("\t"))
    rows = flat(rows.select("given", "property", "pos", "llr")).with_row_index("row")
    rows = rows.join(sketches, on="row", how="left", maintain_order="left")
    fields = pl.concat_str(
        "given",
        pl.format("{}-{}", "property", "pos"),
        pl.col("llr").round(4),
        "sketch",
        separator="\t",
        ignore_nulls=True,
    )
    return rows.select(fields)
