"""Measures adjective classes against HeiPLAS (Hartung 2015), or any triples of attribute, adjective and noun."""

import polars as pl

from strudel.analyse.adjectives.classes import AdjectiveClasses
from strudel.analyse.adjectives.counts import read_table
from strudel.errors import InputError
from strudel.files import PathLike
from strudel.forking import fork_safe

COLUMNS = ["attribute", "adjective", "noun"]


def read_triples(gold: PathLike | pl.DataFrame) -> pl.DataFrame:
    """The columns `attribute`, `adjective` and `noun`, from a file with the three on each line."""
    if isinstance(gold, pl.DataFrame):
        return gold
    table = read_table(gold, COLUMNS)
    if not set(COLUMNS) <= set(table.columns):
        raise InputError(f"{gold}: each line needs an attribute, an adjective and a noun")
    if len(bad := table.filter(pl.any_horizontal(pl.col(COLUMNS) == ""))):
        raise InputError(
            f"{gold}: the line '{' '.join(bad.row(0)).strip()}' needs an attribute, an adjective and a noun"
        )
    return table.select(COLUMNS).with_columns(pl.col("attribute").str.to_uppercase())


@fork_safe
def evaluate_adjectives(classes: AdjectiveClasses | pl.DataFrame, gold: PathLike | pl.DataFrame) -> pl.DataFrame:
    """The Rand index and the adjusted one, beside those of leaving every adjective alone.

    There is a row for each reading. By `triple`, each triple is an item. By `adjective`, each adjective is one, with
    its most frequent attribute (ties: the first in the alphabet). A missing adjective is a cluster of its own, and
    `coverage` is the share of items that are not missing.

    Args:
        classes: The result of `adjectives`, or a frame with the columns `adjective` and `cluster`.
        gold: A HeiPLAS file, or a frame with the columns `attribute` and `adjective`.
    """
    from sklearn.metrics import adjusted_rand_score, rand_score

    found = classes.adjectives if isinstance(classes, AdjectiveClasses) else classes
    lower = pl.col("adjective").str.to_lowercase()
    found = found.select(lower, "cluster").unique("adjective", keep="first")
    triples = read_triples(gold).select("attribute", lower).join(found, on="adjective", how="left")
    words = triples.group_by("adjective").agg(pl.col("attribute").mode().min(), pl.col("cluster").first())

    def measure(by: str, items: pl.DataFrame) -> dict[str, object]:
        truth, alone = items["attribute"].rank("dense"), items["adjective"].rank("dense").cast(pl.Int64)
        labels = items["cluster"].rank("dense").cast(pl.Int64).fill_null(-alone)
        return {
            "by": by,
            "items": len(items),
            "coverage": items["cluster"].is_not_null().mean(),
            "rand": rand_score(truth, labels),
            "ari": adjusted_rand_score(truth, labels),
            "singleton_rand": rand_score(truth, alone),
            "singleton_ari": adjusted_rand_score(truth, alone),
        }

    return pl.DataFrame([measure("triple", triples), measure("adjective", words)])
