"""Tuples and single matches, for checking what a grammar does."""

import tempfile
from pathlib import Path

import polars as pl

from strudel import _core
from strudel.count.counting import count, reading
from strudel.count.settings import Settings
from strudel.count.words import choose_concepts, words_of
from strudel.read.inputs import Input
from strudel.resources import Resources


def list_tuples(inputs: list[Input], settings: Settings, resources: Resources) -> pl.DataFrame:
    """The columns concept, property, pattern, count and type, with a row for each pattern and type of a pair."""
    with tempfile.TemporaryDirectory() as folder:
        counted = count(inputs, settings, resources, Path(folder), patterns=True)
        merge = _core.Merge(counted.runs)
        parts = resources.map(lambda span: pl.DataFrame(merge.part(*span)[0]), merge.plan(resources.part))
        rows = pl.concat(parts)
    words, types = words_of(merge), pl.Series(merge.types())
    rows = rows.filter(choose_concepts(words, settings).gather(rows["concept"]))
    key = ["concept", "property", "type", "pattern"]
    if "modifiers" in settings.file:
        rows = rows.group_by(key, maintain_order=True).agg(pl.col("count").sum())
    texts = pl.DataFrame(counted.patterns, schema_overrides={"text": pl.String}).unique("pattern")
    rows = rows.join(texts, on="pattern", how="left", maintain_order="left")
    negation = pl.select(pl.when(is_negated(types)).then(pl.lit("not ")).otherwise(pl.lit(""))).to_series()
    return pl.DataFrame(
        {
            "concept": words["word"].gather(rows["concept"]),
            "property": negation.gather(rows["type"]) + (words["word"] + "-" + words["pos"]).gather(rows["property"]),
            "pattern": rows["text"],
            "count": rows["count"],
            "type": types.gather(rows["type"]),
        }
    )


def is_negated(types: pl.Series) -> pl.Series:
    """Which types have the flag `not`."""
    return types.str.contains(r"\+(left|right)\+.*\+not(\+|$)")


def list_pairs(inputs: list[Input], grammar: _core.Grammar, resources: Resources, lemma: str | None) -> pl.DataFrame:
    """Each counted match of the property `lemma`, or with `None` each candidate pair, in the order of the corpus."""
    with reading("Searching", inputs, resources) as (corpus, progress):
        pairs = pl.DataFrame(grammar.list_pairs(corpus, lemma, resources.threads, progress))
    pairs = pairs.cast({pl.Null: pl.String})
    names = pl.Series([each.name for each in inputs], dtype=pl.String)
    return pairs.with_columns(input=names.gather(pairs["input"])).rename({"input": "file"})
