"""Writes a model from counts."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from strudel import _core
from strudel.count.counting import Counted, Span
from strudel.count.runs import merged
from strudel.count.settings import Settings
from strudel.count.words import choose_concepts, lines_of, words_of
from strudel.model.archive import Archive, parquet, part_name
from strudel.model.examples import ExampleWriter
from strudel.progress import track
from strudel.resources import MB, Resources
from strudel.score import likelihood
from strudel.score.counts import Counts, Scored
from strudel.score.glosses import forms_table
from strudel.score.salience import ranking
from strudel.score.salience.ranker import Ranker
from strudel.score.types import type_table

WORD_BYTES = 150
"""About what merging and scoring hold for each word."""
SMALLEST_PART = 1 << 15
QUERY_ROWS = 8192
"""About how many properties are stored together, and so how many a query reads."""


def write_model(path: Path, counted: Counted, settings: Settings, resources: Resources) -> None:
    """Merge the runs into the model's counts, then score them from there."""
    if settings.scoring["ranking"] == "salience":
        resources = replace(resources, part=min(resources.part, ranking.part_size(resources)))
    with Archive(path, "w") as archive, tempfile.TemporaryFile(dir=path.parent) as scratch:
        totals = _write_counts(archive, counted, resources)
        counts, threshold = read_counts(archive, settings), settings.threshold or 0
        # A small corpus has a small embedding.
        embedding = min(50 * totals["tuples"], 250 * MB) if settings.scoring["ranking"] == "salience" else 0
        resources.expect(WORD_BYTES * len(counts.words) + embedding)
        if settings.scoring["ranking"] == "salience":
            ranker = Ranker.parse(settings.ranker.encode()) if settings.ranker else Ranker.load()
            parts = ranking.score(counts, threshold, ranker, resources)
        else:
            ranker, parts = None, likelihood.score(counts, threshold, resources)
        examples = (
            ExampleWriter(archive, counted, counts.types, settings.examples, resources, scratch)
            if settings.examples
            else None
        )
        concepts = _write_scores(archive, parts, counts, examples)
        if examples:
            vocabulary = _core.Vocabulary(lines_of(counts.words), counts.types["type"].str.join("\n").item())
            del counts, parts
            examples.write(vocabulary)
        said = asdict(settings)
        archive.write("grammar.toml", said.pop("grammar").encode())
        if own := said.pop("ranker"):
            archive.write("ranker.json", own.encode())
        identity = [
            totals.pop("digest"),
            settings.file,
            said | {"name": None, "examples": None},
            ranker and ranker.digest,
        ]
        manifest = {
            "strudel": _core.__version__,
            "fingerprint": hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:16],
            "ranker": ranker and ranker.digest,
            "settings": said,
            "inputs": counted.inputs,
            "totals": {name: sum(each[name] for each in counted.inputs) for name in ("tokens", "sentences")}
            | totals
            | {"concepts": len(concepts), "properties": concepts["properties"].sum()},
        }
        archive.put_manifest(manifest)


def read_counts(archive: Archive, settings: Settings) -> Counts:
    parts, words = archive.parts("counts"), archive.table("words").rechunk()
    words = words.with_columns(concept=choose_concepts(words, settings))
    types = type_table(archive.table("types")["type"].to_list(), settings)
    return Counts(words, types, len(parts), lambda part: archive.table(parts[part]))


def _write_counts(archive: Archive, counted: Counted, resources: Resources) -> dict[str, Any]:
    merge = merged(counted.runs)
    # A small corpus gets small parts, so that every thread has some.
    size = resources.part
    while len(plan := merge.plan(size)) < 2 * resources.threads and size > SMALLEST_PART:
        size //= 2
    parts = (
        counted.elsewhere(_count_part, plan) if counted.elsewhere else resources.map(partial(_count_part, merge), plan)
    )
    sums = []
    with ThreadPoolExecutor(1) as aside:
        vocabulary = aside.submit(_vocabulary, merge)
        for number, (content, *numbers) in enumerate(track("Merging", parts, len(plan))):
            archive.write(part_name("counts", number) + ".parquet", content)
            sums.append(numbers)
    digest, rows, occurrences = map(sum, zip(*sums, strict=True))
    words, types, named = vocabulary.result()
    archive.write("words.parquet", words)
    archive.write("types.parquet", types)
    return {"digest": [digest % 2**64, named], "tuples": rows, "occurrences": occurrences}


def _vocabulary(merge: _core.Merge) -> tuple[bytes, bytes, str]:
    """The words and the types as Parquet, and their digest."""
    words, types = words_of(merge), merge.types()
    digest = hashlib.sha256("\n".join(types).encode())
    for some in words.iter_slices(1 << 18):
        digest.update(some.write_csv(include_header=False).encode())
    return parquet(words, rows=len(words)), parquet(pl.DataFrame({"type": types})), digest.hexdigest()


def _count_part(merge: _core.Merge, span: Span) -> tuple[bytes, int, int, int]:
    """A part of the counts as Parquet, with its digest, rows and occurrences."""
    columns, digest = merge.part(*span)
    content = parquet(pl.DataFrame(columns).select(sorted(columns)))
    return content, digest, len(columns["count"]), int(columns["count"].sum())


def _write_scores(
    archive: Archive, parts: Iterator[Scored], counts: Counts, examples: ExampleWriter | None
) -> pl.DataFrame:
    seen, placed, vectors, stored = [], [], [], 0
    for scored in parts:
        seen.append(scored.concepts)
        vectors += [] if scored.vectors is None else [scored.vectors]
        sizes = scored.properties["concept"].rle().struct.unnest().select(concept="value", properties="len")
        before = pl.col("properties").cum_sum() - pl.col("properties")
        sizes = sizes.with_columns(part=(before // QUERY_ROWS).rank("dense") + stored - 1)
        placed.append(sizes)
        ends = sizes.with_columns(pl.col("properties").cum_sum()).unique("part", keep="last", maintain_order=True)
        for start, end in pairwise([0, *(ends["properties"].to_list() or [0])]):
            archive.put(part_name("properties", stored), scored.properties[start:end])
            if examples:
                examples.add(
                    stored,
                    scored.properties[start:end],
                    {name: each[start:end] for name, each in scored.numbers.items()},
                )
            stored += 1
    del scored
    if any(map(len, vectors)):
        archive.put("embedding", pl.concat(vectors).sort("concept"))
    every = counts.words.filter("concept").select("frequency", concept="word")
    concepts = pl.concat([*seen, every], how="diagonal").unique("concept", keep="first", maintain_order=True)
    concepts = concepts.join(pl.concat(placed), on="concept", how="left").sort("concept")
    concepts = concepts.select("concept", "frequency", pl.col("tuples", "properties").fill_null(0), "part")
    archive.put("concepts", concepts)
    del seen, placed, vectors, every
    archive.put("forms", forms_table(counts.words))
    return concepts
