"""Likeness that explains itself: neighbours, comparisons, and the concepts that have a property."""

import re

import numpy as np
import polars as pl

from strudel.analyse.vectors import (
    Weighting,
    choose_weighting,
    embedded_places,
    highest,
    places,
    property_index,
)
from strudel.errors import UnknownConceptError, note, require
from strudel.model.tables import LITTLE_EVIDENCE, ConceptsLike, Tables
from strudel.read.wordlists import spellings
from strudel.score.pairs import Array

PAIR = ["property", "pos"]
SHARED = 5
"""How many shared properties explain a neighbour."""


def cosines(model: Tables, concept: str, weighting: Weighting | None, others: pl.Series | None = None) -> Array:
    """The concept's likeness to each of `model.concepts`.

    The embedding is used only if it has the concept and all the `others`, so that the figures are on one scale.
    """
    weighting, space = choose_weighting(model, weighting), model.embedding
    if weighting == "embedding" and space is not None:
        names, rows = space
        own = names.index_of(concept)
        if own is not None and (others is None or others.is_in(names.implode()).all()):
            found = np.zeros(len(model.concepts))
            found[embedded_places(model)] = rows @ rows[own]
            return found
    return property_index(model, "score" if weighting == "embedding" else weighting).cosines(concept)


def similarity(model: Tables, first: str, second: str, weighting: Weighting | None) -> float:
    one, other = (model.resolve(word)["concept"] for word in (first, second))
    return float(cosines(model, one.item(), weighting, other)[model.concepts["concept"].index_of(other.item())])


def too_rare(others: Array, own: Array) -> Array:
    """By tuples. A rare word with one property would be nearest to every concept that is strong in that property."""
    return np.asarray(others < np.minimum(LITTLE_EVIDENCE, own / 10))


def similar(model: Tables, word: str, top: int, among: ConceptsLike, weighting: Weighting | None) -> pl.DataFrame:
    require(top >= 1, f"top is {top}, and must be 1 or more")
    concept, every = model.resolve(word)["concept"].item(), model.concepts["concept"]
    own, likeness = every.index_of(concept), cosines(model, concept, weighting)
    likeness[own] = 0
    if among is None:
        tuples = model.concepts["tuples"].to_numpy()
        likeness[too_rare(tuples, tuples[own])] = 0
        nearest = highest(likeness, top)
        found = pl.DataFrame({"given": every[nearest], "concept": every[nearest], "similarity": likeness[nearest]})
    else:
        listed = model.resolve(among)
        likeness = likeness[places(listed["concept"], every)]
        nearest = highest(likeness, top)
        found = listed[nearest].with_columns(similarity=likeness[nearest])
    if found.is_empty():
        note(f"no other concept shares a typed property with {word}")
    rows = model.stored("properties", pl.Series([concept, *found["concept"]]), ["concept", *PAIR, "score"])
    both = rows.join(rows.filter(pl.col("concept") == concept).select(*PAIR, own="score"), on=PAIR)
    both = both.sort(pl.col("score") * pl.col("own"), "property", descending=[True, False])
    shared = both.group_by("concept").agg(shared=pl.col("property").unique(maintain_order=True).head(SHARED))
    found = found.join(shared, on="concept", how="left", maintain_order="left")
    return found.select(pl.col("given").alias("concept"), "similarity", pl.col("shared").fill_null([]))


def compare(model: Tables, first: str, second: str, top: int | None) -> pl.DataFrame:
    require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
    names = [model.resolve(word)["concept"].item() for word in (first, second)]
    require(names[0] != names[1], f"{first} and {second} are the same concept; name two")
    one, other = (model.describe(word, None) for word in (first, second))
    one = one.with_columns(first="score").join(other.select(*PAIR, second="score"), PAIR, "left", maintain_order="left")
    other = other.with_columns(second="score").join(
        one.select(*PAIR, first="score"), PAIR, "left", maintain_order="left"
    )
    shared = one.drop_nulls("second").with_columns(concept=pl.lit("both"))
    sections = [
        ("shared", shared.sort(pl.col("first") * pl.col("second"), descending=True, maintain_order=True)),
        ("distinct", one.filter(pl.col("second").is_null(), pl.col("property") != names[1])),
        ("distinct", other.filter(pl.col("first").is_null(), pl.col("property") != names[0])),
        ("link", one.filter(pl.col("property") == names[1])),
        ("link", other.filter(pl.col("property") == names[0])),
    ]
    columns = ["concept", *PAIR, "first", "second", "relation", "gloss", "sketch"]
    return pl.concat(rows[:top].select(pl.lit(name).alias("section"), *columns) for name, rows in sections)


def having(model: Tables, word: str, top: int | None, relation: str | None, among: ConceptsLike) -> pl.DataFrame:
    require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
    tagged = re.fullmatch(r"(.+)-([njv])", word.strip())
    forms, name = spellings(tagged[1] if tagged else word.strip()), pl.col("property")
    # "neck" also finds "long neck", but "fly" must not find "not fly".
    phrase = pl.any_horizontal(name.str.ends_with(f" {form}") for form in forms) & ~name.str.starts_with("not ")
    columns = ["concept", *PAIR, "score", "relation"]
    rows = model.stored("properties", None, columns, lambda rows: rows.filter(name.is_in(forms) | phrase))
    if tagged:
        rows = rows.filter(pl.col("pos") == tagged[2])
    if rows.is_empty():
        raise UnknownConceptError(f"no concept has the property {word}; give it as a lemma, such as stripe or fly-v")
    if relation is not None:
        known = sorted(rows["relation"].unique())
        require(relation in known, f"{word} never has the relation {relation}; it has {', '.join(known)}")
        rows = rows.filter(pl.col("relation") == relation)
    given = pl.col("concept").alias("given")
    rows = rows.with_columns(given) if among is None else rows.join(model.resolve(among), on="concept")
    rows = rows.join(model.concepts.select("concept", rare=pl.col("tuples") < LITTLE_EVIDENCE), on="concept")
    rows = rows.sort("rare", "score", "given", *PAIR, descending=[False, True, False, False, False])
    rows = rows.unique("given", keep="first", maintain_order=True)[:top].select("given", "concept", *PAIR)
    whole = model.stored("properties", rows["concept"])
    return model.shown(rows.join(whole, on=["concept", *PAIR], maintain_order="left"))
