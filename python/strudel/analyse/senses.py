"""Splits a concept's properties into senses, by the kinds of concept that also have them.

A kind is a noun with its nearest neighbours. Senses are kinds that are unlike each other and together predict the
concept's properties best. Each must predict a good part of what the others do not.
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
FIRSTS = 60
"""How many of the candidate kinds are tried as the first sense."""
KIND = 20
"""How many nouns make a kind."""
SMOOTHING = 0.03
APART = 0.2
"""The highest cosine between the centres of two senses."""
NEAR = 0.25
"""The least cosine of a sense's centre with the concept."""
GAIN = 0.35
"""The least evidence that another sense adds, as a share of the best single kind's."""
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
        chosen = _choose(evidence * (centres @ self.space[at] > NEAR)[:, None], centres)
        # Twenty nouns are few, so a property also leans to the sense nearest to all the nouns that have it.
        leaning = centres[chosen] @ space.T @ has / (has.sum(axis=0) + 1)
        sense = (evidence[chosen] + 10 * leaning).argmax(axis=0)
        like = [names.gather(kind[np.argsort(-cosines[kind])[:3]]).to_list() for kind in kinds[chosen]]
        return rows.with_columns(sense=sense + 1, like=pl.Series(like).gather(sense))


def _choose(evidence: Array, centres: Array) -> list[int]:
    """The kinds that are senses, from their evidence for each property, of shape (kinds, properties)."""
    totals, apart = evidence.sum(axis=1), centres @ centres.T < APART

    def gains(chosen: list[int]) -> Array:
        return np.asarray(
            np.maximum(evidence - evidence[chosen].max(axis=0), 0).sum(axis=1) * apart[chosen].all(axis=0)
        )

    # The first two are chosen together, as the best single kind can be a blend: duck and turkey are birds and food.
    strongest = np.argsort(-totals, kind="stable")[:FIRSTS].tolist()
    chosen = [max(strongest, key=lambda kind: round(float(totals[kind] + gains([kind]).max()), 3))]
    while len(chosen) < MOST_SENSES and (added := gains(chosen)).max() > GAIN * totals.max():
        chosen.append(int(added.argmax()))
    return chosen if len(chosen) > 1 else strongest[:1]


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
