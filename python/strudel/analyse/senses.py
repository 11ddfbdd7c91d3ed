"""Splits a concept's properties into senses, by the kinds of concept that also have them.

A kind is a noun with its nearest neighbours. The kind that best predicts the concept's properties is its first sense.
Another sense is a kind unlike those so far, which predicts a good part of what they do not.
"""

import numpy as np
import polars as pl

from strudel.analyse.vectors import highest, per_model, places
from strudel.errors import ModelError, require
from strudel.model.tables import ConceptsLike, Tables
from strudel.score.pairs import Array

KEY = ["property", "relation"]
REFERENCES = 10_000
"""Kinds are made of the commonest nouns, which a slim model has too."""
CANDIDATES = 400
KIND = 20
"""How many nouns make a kind."""
SMOOTHING = 0.03
APART = 0.2
"""The highest cosine between the centres of two senses."""
GAIN = 0.25
"""The least evidence that another sense adds, as a share of the first one's."""
PULL = 0.1
"""The least cosine of the concept with the part of another sense's centre that the first one lacks."""
MOST_SENSES = 3


class References:
    """The nouns that kinds are made of, with their rows and properties."""

    def __init__(self, model: Tables) -> None:
        space = model.embedding
        if space is None:
            raise ModelError("senses need an embedding, which this model lacks; build it with the default preset")
        self.embedded, self.space = space
        nouns = model.concepts.filter(pl.col("concept").is_in(self.embedded.implode()))
        nouns = nouns.filter(~pl.col("concept").str.contains(" ")).sort(
            "frequency", "concept", descending=[True, False]
        )
        self.names = nouns["concept"][:REFERENCES]
        self.rows = self.space[places(self.names, self.embedded)]
        stored = model.stored("properties", self.names, ["concept", *KEY])
        self.properties = stored.select(KEY).with_columns(noun=places(stored["concept"], self.names))

    def split(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One concept's properties, with the `sense` of each and the nouns that the sense is `like`."""
        concept = rows["concept"][0]
        at, others = self.embedded.index_of(concept), (self.names != concept).to_numpy()
        size = min(KIND, int(others.sum()) // 50)
        if at is None or size < 3:
            return rows.with_columns(sense=pl.lit(1, pl.Int64), like=pl.lit([], pl.List(pl.String)))
        shared = self.properties.join(rows.select(KEY).with_row_index("own"), on=KEY)
        has = np.zeros((len(self.names), len(rows)), np.float32)
        has[shared["noun"], shared["own"]] = 1
        has, space, names = has[others], self.rows[others], self.names.filter(others)
        chance, cosines = has.mean(axis=0), space @ self.space[at]
        promise = (has @ -np.log(chance + 1e-3) + 1e-6) * np.sqrt(np.maximum(cosines, 1e-6))
        kinds = np.argpartition(-space[highest(promise, CANDIDATES)] @ space.T, size, axis=1)[:, :size]
        evidence = np.maximum(np.log((has[kinds].mean(axis=1) + SMOOTHING) / (chance + SMOOTHING)), 0)
        centres = space[kinds].mean(axis=1)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        chosen = _choose(evidence, centres, self.space[at])
        # A property that no kind has goes to the sense nearest to the nouns that do have it.
        leaning = centres[chosen] @ space.T @ has / (has.sum(axis=0) + 1)
        sense = (evidence[chosen] + leaning).argmax(axis=0)
        like = [names.gather(kind[np.argsort(-cosines[kind])[:3]]).to_list() for kind in kinds[chosen]]
        return rows.with_columns(sense=sense + 1, like=pl.Series(like).gather(sense))


def _choose(evidence: Array, centres: Array, own: Array) -> list[int]:
    """The kinds that are senses, from their evidence for each property, of shape (kinds, properties)."""
    first = int(evidence.sum(axis=1).argmax())
    across = centres - np.outer(centres @ centres[first], centres[first])
    pulls = across @ own > PULL * np.linalg.norm(across, axis=1)
    chosen = [first]
    while len(chosen) < MOST_SENSES:
        gains = np.maximum(evidence - evidence[chosen].max(axis=0), 0).sum(axis=1)
        gains *= pulls & ((centres @ centres[chosen].T).max(axis=1) < APART)
        if gains.max() <= GAIN * evidence[first].sum():
            break
        chosen.append(int(gains.argmax()))
    return chosen


@per_model
def references(model: Tables) -> References:
    return References(model)


def senses(model: Tables, concepts: ConceptsLike, top: int | None, relation: str | None, order: str) -> pl.DataFrame:
    require(concepts is not None, "senses are found one concept at a time; name the concepts")
    require(top is None or top >= 1, f"top is {top}, and must be 1 or more")
    known, rows = references(model), model.best(concepts, None, order=order)
    parts = [known.split(each).sort("sense", maintain_order=True) for each in rows.partition_by("given")]
    rows = pl.concat(parts) if parts else rows.with_columns(sense=1, like=pl.lit([], pl.List(pl.String)))
    if relation is not None:
        wanted = model.best(rows["given"], None, relation=relation)
        rows = rows.join(wanted, on=["given", "property", "pos"], how="semi", maintain_order="left")
    if top is not None:
        rows = rows.filter(pl.int_range(pl.len()).over("given", "sense") < top)
    shown = model.shown(rows)
    return shown[:, :5].hstack(rows.select("sense", "like")).hstack(shown[:, 5:])
