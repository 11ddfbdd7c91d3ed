"""A small copy of a model to hand on: descriptions, with no counts, sentences or paths."""

from pathlib import Path

import polars as pl

from strudel.errors import require
from strudel.files import PathLike, replacing
from strudel.model.archive import Archive, parquet, part_name
from strudel.model.tables import ConceptsLike, Tables
from strudel.resources import Resources

ROWS = 1 << 16
"""Larger parts than a full model's compress better."""
WHOLE = ("grammar.toml", "adjectives.parquet")


def write_slim(
    model: Tables,
    path: PathLike,
    concepts: ConceptsLike,
    most: int | None,
    top: int | None,
    about: str | None,
    level: int,
) -> None:
    require(most is None or most >= 1, f"most is {most}, and must be 1 or more")
    require(1 <= level <= 22, f"level is {level}, and must be from 1 to 22")
    require(
        Path(path).expanduser().resolve() != Path(model.archive.path).resolve(),
        f"{path} is the model itself, whose counts would be lost; name another file",
    )
    index = model.concepts.filter(pl.col("concept").is_in(model.resolve(concepts)["concept"].implode()))
    if most is not None:
        index = index.sort("frequency", descending=True, maintain_order=True).head(most).sort("concept")
    rows = model.stored("properties", index["concept"], narrow=lambda rows: model.narrowed(rows, top, None, "concept"))
    rows = rows.sort("concept", maintain_order=True)
    rows = rows.with_columns(pl.col("score").round(3), pl.col("llr").round(1))
    rows = rows.with_columns(part=(pl.int_range(pl.len()).first().over("concept") // ROWS).rank("dense") - 1)
    sizes = rows.group_by("concept").agg(pl.col("part").first(), properties=pl.len())
    index = index.drop("properties").join(sizes, on="concept", how="left", maintain_order="left")
    index = index.select("concept", "frequency", "tuples", pl.col("properties").fill_null(0), "part")
    with replacing(path) as draft, Archive(draft, "w") as slim:
        parts = Resources.of().map(lambda part: parquet(part.drop("part"), level), rows.partition_by("part") or [rows])
        for number, content in enumerate(parts):
            slim.write(f"{part_name('properties', number)}.parquet", content)
        slim.put("concepts", index, level)
        words = pl.concat([rows["property"].str.extract("([^ ]*)$"), rows["type"].str.extract("^(.*)-v")]).unique()
        slim.put("forms", model.archive.table("forms").filter(pl.col("word").is_in(words.implode())), level)
        if "embedding.parquet" in model.archive:
            vectors = model.archive.table("embedding").join(index, on="concept", how="semi", maintain_order="left")
            slim.put("embedding", vectors, level)
        for name in filter(model.archive.__contains__, WHOLE):
            slim.write(name, model.archive.read(name))
        slim.put_manifest(
            model.manifest
            | ({"about": about} if about else {})
            | {
                "settings": model.manifest["settings"] | {"examples": 0},
                "inputs": [each | {"name": Path(each["name"]).name} for each in model.manifest["inputs"]],
                "totals": model.manifest["totals"] | {"concepts": len(index), "properties": len(rows)},
            }
        )
