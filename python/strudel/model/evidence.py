"""The sentences behind a property: those that the model keeps, and all that a corpus has."""

from typing import Any

import polars as pl

from strudel.count.listing import is_negated, list_pairs
from strudel.errors import InputError, ModelError, note
from strudel.model.examples import KEY, SPANS
from strudel.model.tables import ConceptsLike, Tables
from strudel.read.inputs import CorpusLike, Reading, find_inputs
from strudel.read.wordlists import spellings
from strudel.resources import Resources
from strudel.score.types import notation


def examples(model: Tables, concepts: ConceptsLike, name: str | None, top: int | None) -> pl.DataFrame:
    if not model.has_examples:
        raise ModelError("the model holds no sentences; build one with --examples 3, or use strudel concordance")
    rows = model.best(concepts, top if name is None else None)
    if name is not None:
        rows = _named(rows, name)
        if rows.is_empty():
            note(f"the model lists no property {name} here; strudel concordance searches the corpus itself")
    sentences = model.stored("examples", rows["concept"].unique())
    found = rows.select("given", *KEY).join(sentences, on=KEY, maintain_order="left_right")
    return found.select(pl.col("given").alias("concept"), "property", "pos", "sentence", "file", "line", *SPANS)


def _named(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """The rows of a property that is given as `stripe`, `stripes` or `fly-v`."""
    plain, pos = _split(name)
    fitting = rows if pos is None else rows.filter(pos=pos)
    return fitting.filter(pl.col("property").is_in(spellings(plain)))


def _split(name: str) -> tuple[str, str | None]:
    return (name[:-2], name[-1]) if name[-2:] in ("-n", "-j", "-v") else (name, None)


def concordance(
    model: Tables, concept: str, name: str, corpus: CorpusLike | None, resources: Resources, reading: dict[str, Any]
) -> pl.DataFrame:
    """Match the corpus again with the model's own settings, so that the rows are the very ones that it counted."""
    found = model.resolve(concept)["concept"].item()
    listed = _named(model.stored("properties", pl.Series([found])), name)
    said, pos = listed.select("property", "pos").row(0) if len(listed) else _split(name)
    concept_modifier, _, head = found.rpartition(" ")
    modifier, _, lemma = said.removeprefix("not ").rpartition(" ")
    try:
        inputs = find_inputs(corpus or [each["name"] for each in model.manifest["inputs"]], Reading(**reading))
    except InputError as error:
        raise error if corpus else InputError(f"{error}, or name the model's corpus after the property") from None
    rows = list_pairs(inputs, model.settings.only([head]).compile(), resources, lemma).filter(concept=head)
    rows = rows.filter(is_negated(rows["type"]) == said.startswith("not "), pl.col("pos") == (pos or pl.col("pos")))
    if modifier:
        rows = rows.filter(property_modifier=modifier)
    if concept_modifier:
        rows = rows.filter(~pl.col("type").str.contains(r"\+adjacent(\+|$)"), concept_modifier=concept_modifier)
    return rows.select(
        pl.lit(concept).alias("concept"),
        pl.lit(said).alias("property"),
        "pos",
        notation(pl.col("type")),
        "sentence",
        "file",
        "line",
        *SPANS,
    )
