"""Properties that a concept's neighbours have and the corpus never says of it."""

import numpy as np
import polars as pl

from strudel.errors import ModelError
from strudel.model.tables import Tables

NEIGHBOURS = 15
WELL_KNOWN = 10_000
"""Neighbours come from this many concepts with the most evidence."""
VOICES = 3
"""How many neighbours must have a property."""
LISTED = 30


def with_inferred(model: Tables, rows: pl.DataFrame) -> pl.DataFrame:
    """Whole lists from `best`, merged by score with what is borrowed, which has a count of 0 and is `inferred`.

    Its score is the neighbours' mean, by nearness. Nothing is borrowed that a concept's own list has or denies.
    """
    if model.embedding is None:
        raise ModelError("the model has no embedding to infer from; build one with the default preset")
    near = _neighbours(
        *model.embedding, rows["concept"].unique(), model.concepts.top_k(WELL_KNOWN, by=["tuples", "concept"])
    )
    theirs = model.stored("properties", near["other"].unique()).filter(pl.int_range(pl.len()).over("concept") < LISTED)
    votes = near.join(theirs.rename({"concept": "other"}), on="other", maintain_order="left_right")
    borrowed = votes.group_by("concept", "property", "pos", maintain_order=True).agg(
        pl.col("relation", "type", "number").first(), score=(pl.col("score") * pl.col("share")).sum(), voices=pl.len()
    )
    head = pl.col("property").str.extract("([^ ]*)$")
    borrowed = borrowed.filter(pl.col("voices") >= VOICES, head != pl.col("concept").str.extract("([^ ]*)$"))
    borrowed = borrowed.join(
        rows, left_on=["concept", head], right_on=["concept", head], how="anti", maintain_order="left"
    )
    borrowed = borrowed.sort("score", descending=True, maintain_order=True).filter(
        pl.struct("concept", head).is_first_distinct()
    )
    names = rows.select("given", "concept").unique(maintain_order=True).with_row_index("place")
    borrowed = (
        borrowed.drop("voices").join(names, on="concept", maintain_order="left").with_columns(patterns=0, count=0)
    )
    rows = rows.join(names, on=["given", "concept"], maintain_order="left")
    both = pl.concat([rows.with_columns(inferred=False), borrowed.with_columns(inferred=True)], how="diagonal_relaxed")
    return both.sort("place", "score", descending=[False, True], maintain_order=True).drop("place")


def _neighbours(names: pl.Series, vectors: np.ndarray, concepts: pl.Series, known: pl.DataFrame) -> pl.DataFrame:
    """The columns concept, other and share, which adds up to 1 for a concept."""
    asked, others = (np.flatnonzero(names.is_in(each.implode())) for each in (concepts, known["concept"]))
    found, most, references = [], min(NEIGHBOURS, len(others) - 1), vectors[others].T
    for rows in np.array_split(asked, len(asked) // 512 + 1):
        cosines = np.where(rows[:, None] == others, 0, np.maximum(vectors[rows] @ references, 0))
        nearest = np.argpartition(-cosines, most, axis=1)[:, :most]
        weights = np.take_along_axis(cosines, nearest, axis=1)
        shares = (weights / (weights.sum(axis=1, keepdims=True) + 1e-9)).ravel()
        pairs = {"concept": names.gather(rows.repeat(most)), "other": names.gather(others[nearest].ravel())}
        found.append(pl.DataFrame(pairs | {"share": shares}))
    return (
        pl.concat(found).filter(pl.col("share") > 0).sort("concept", "share", "other", descending=[False, True, False])
    )
