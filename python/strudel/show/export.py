"""Writes a model's descriptions to a file, in the format that the name's ending asks for."""

from pathlib import Path
from typing import Literal, get_args

import polars as pl
import polars.selectors as cs

from strudel.analyse.vectors import Weighting
from strudel.errors import ModelError, note, require
from strudel.files import PathLike, locate, replacing
from strudel.model.tables import ConceptsLike, Tables, main_types
from strudel.show import layouts
from strudel.show.sentences import sentences
from strudel.show.tables import flat, write_table
from strudel.show.workbook import check_rows, write_workbook

ENDINGS = (".tsv", ".csv", ".xlsx", ".parquet", ".jsonl")
Layout = Literal["properties", "norms", "features", "similarity", "authors"]


def export(
    model: Tables,
    path: PathLike,
    concepts: ConceptsLike,
    top: int | None,
    layout: Layout,
    examples: int,
    weighting: Weighting | None,
) -> int:
    """Returns the number of rows written."""
    ending, known = Path(path).suffix.lower(), get_args(Layout)
    require(layout in known, f"there is no layout {layout}; choose from {', '.join(known)}")
    require(layout == "authors" or ending in ENDINGS, f"{path}: the name must end in one of {', '.join(ENDINGS)}")
    require(not examples or layout in ("properties", "norms"), "only the layouts properties and norms take examples")
    require(weighting is None or layout == "similarity", "only the layout similarity takes a weighting")
    require(top is None or layout != "similarity", "the layout similarity uses all properties; leave out top")
    if examples and not model.has_examples:
        raise ModelError(f"{model.archive.name} holds no sentences; leave out examples, or build a model that has them")
    check_target(model, path, concepts)
    if (ending, layout) == (".xlsx", "properties") and concepts is None:
        check_rows(int(model.concepts["properties"].clip(0, top and max(top, 0)).sum()))
    with replacing(path) as draft:
        table = _table(model, concepts, top, layout, examples, weighting)
        require(concepts is None or len(table) > 0, "the model describes none of these concepts; check the list")
        if layout == "authors":
            table.write_csv(draft, include_header=False, quote_style="never")
        elif ending == ".xlsx":
            about = {name: model.manifest[name] for name in ("strudel", "fingerprint")} | model.manifest["totals"]
            write_workbook(table, draft, layout, about)
        else:
            save_table(table, draft)
    if examples:
        note(f"{Path(path).name} holds sentences of the corpus; hand it on only if you may share those")
    return len(table)


def check_target(model: Tables, path: PathLike, concepts: ConceptsLike) -> None:
    """A result must not replace what it was made from."""
    target = Path(locate(path)).resolve()
    require(target != Path(model.archive.path).resolve(), f"{path} is the model itself; name another file")
    listed = isinstance(concepts, Path) and concepts.expanduser().resolve() == target
    require(not listed, f"{path} is the list of concepts itself; name another file")


def _table(
    model: Tables, concepts: ConceptsLike, top: int | None, layout: Layout, examples: int, weighting: Weighting | None
) -> pl.DataFrame:
    features = layouts.FEATURES if top is None else top
    match layout:
        case "similarity":
            return layouts.similarity_matrix(model, concepts, weighting)
        case "features":
            return layouts.feature_matrix(model, concepts, features)
        case "authors":
            return authors_lines(model.best(concepts, top))
        case "norms":
            rows, table = layouts.norm_rows(model, concepts, features)
        case "properties" if not examples:
            return model.describe(concepts, top)
        case "properties":
            table = model.shown(rows := model.best(concepts, top))
    if not examples:
        return table
    found, table = sentences(model, rows, examples), table.with_row_index("row")
    example, source = ("Example", "Source") if layout == "norms" else ("example", "source")
    for nth in range(found["nth"].n_unique()):
        columns = {
            f"{example}_{nth + 1}": pl.col("sentence"),
            f"{source}_{nth + 1}": pl.format("{}:{}", "file", "line"),
        }
        table = table.join(found.filter(nth=nth).select("row", **columns), "row", "left", maintain_order="left")
    return table.drop("row")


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
    sketches = flat(main_types(rows)).group_by("row").agg(sketch=fields).with_columns(cs.list().list.join("\t"))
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
