"""Writes a model from counts."""

import hashlib
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from strudel import _core
from strudel.count.counting import Counted, Span, choose_concepts
from strudel.count.runs import merged, words_of
from strudel.count.settings import Settings
from strudel.model.archive import Archive, parquet, part_name
from strudel.progress import track
from strudel.resources import Resources
from strudel.score.scoring import Counts, score
from strudel.score.types import type_table

QUERY_ROWS = 8192
"""About how many properties are stored together, and so how many a query reads."""


def write_model(path: Path, counted: Counted, settings: Settings, resources: Resources) -> None:
    """Merge the runs into the model's counts, then score them from there."""
    with Archive(path, "w") as archive:
        totals = _write_counts(archive, counted, resources)
        words, parts = archive.table("words"), archive.parts("counts")
        words = words.with_columns(concept=choose_concepts(words, settings))
        types = type_table(archive.table("types")["type"].to_list(), settings)
        counts = Counts(words, types, len(parts), lambda part: archive.table(parts[part]))
        concepts = _write_scores(archive, counts, settings, resources)
        kept = asdict(settings)
        archive.write("grammar.toml", kept.pop("grammar").encode())
        identity = [totals.pop("digest"), settings.file, kept | {"name": None}]
        manifest = {
            "strudel": _core.__version__,
            "fingerprint": hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:16],
            "settings": kept,
            "inputs": counted.inputs,
            "totals": {name: sum(each[name] for each in counted.inputs) for name in ("tokens", "sentences")}
            | totals
            | {"concepts": len(concepts), "properties": concepts["properties"].sum()},
        }
        archive.put_manifest(manifest)


def _write_counts(archive: Archive, counted: Counted, resources: Resources) -> dict[str, Any]:
    merge = merged(counted.runs)
    plan = merge.plan(resources.part)
    parts = (
        counted.elsewhere(_count_part, plan) if counted.elsewhere else resources.map(partial(_count_part, merge), plan)
    )
    sums = []
    for number, (content, *numbers) in enumerate(track("Merging", parts, len(plan))):
        archive.write(part_name("counts", number) + ".parquet", content)
        sums.append(numbers)
    digest, rows, occurrences = map(sum, zip(*sums, strict=True))
    words, types = words_of(merge), merge.types()
    del merge, parts
    archive.put("words", words)
    archive.put("types", pl.DataFrame({"type": types}))
    vocabulary = hashlib.sha256("\n".join(types).encode())
    for some in words.iter_slices(1 << 18):
        vocabulary.update(some.write_csv(include_header=False).encode())
    return {"digest": [digest % 2**64, vocabulary.hexdigest()], "tuples": rows, "occurrences": occurrences}


def _count_part(merge: _core.Merge, span: Span) -> tuple[bytes, int, int, int]:
    """A part of the counts as Parquet, with its digest, rows and occurrences."""
    columns, digest = merge.part(*span)
    content = parquet(pl.DataFrame(columns).select(sorted(columns)))
    return content, digest, len(columns["count"]), int(columns["count"].sum())


def _write_scores(archive: Archive, counts: Counts, settings: Settings, resources: Resources) -> pl.DataFrame:
    seen, placed, stored = [], [], 0
    for scored in score(counts, settings, resources):
        seen.append(scored.concepts)
        sizes = scored.properties["concept"].rle().struct.unnest().select(concept="value", properties="len")
        before = pl.col("properties").cum_sum() - pl.col("properties")
        sizes = sizes.with_columns(part=(before // QUERY_ROWS).rank("dense") + stored - 1)
        placed.append(sizes)
        start = 0
        for size in sizes.group_by("part", maintain_order=True).agg(pl.col("properties").sum())[
            "properties"
        ].to_list() or [0]:
            archive.put(part_name("properties", stored), scored.properties.slice(start, size))
            start, stored = start + size, stored + 1
    every = counts.words.filter("concept").select("frequency", concept="word")
    concepts = pl.concat([*seen, every], how="diagonal").unique("concept", keep="first", maintain_order=True)
    concepts = concepts.join(pl.concat(placed), on="concept", how="left").sort("concept")
    concepts = concepts.select("concept", "frequency", pl.col("tuples", "properties").fill_null(0), "part")
    archive.put("concepts", concepts)
    return concepts
