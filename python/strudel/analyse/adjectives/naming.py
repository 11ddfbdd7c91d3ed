"""What a class of adjectives is about: its typical nouns, and the attribute that names it."""

import polars as pl

from strudel.analyse.adjectives.counts import NOUN_LINKS, AdjectiveCounts

TYPICAL = 5
ATTRIBUTE_SHARE = 0.02
"""An attribute noun follows "in" (red in colour) after this share of the adjectives that describe it (red colour)."""
LIFT = 2
"""A class describes its name at least this many times as often as chance would have it."""
SUPPORT = 2
"""A name needs two members that occur both ways, or one that does so four times."""


def describe_classes(members: pl.DataFrame, counts: AdjectiveCounts) -> pl.DataFrame:
    """For the columns `adjective` and `cluster`, each `cluster` with its `name` (or null) and its typical `nouns`."""

    def total(*links: str) -> pl.Expr:
        return (pl.col("count").cast(pl.Int64) * pl.col("link").is_in(links)).sum()

    rows = counts.table.lazy().filter(pl.col("link").is_in([*NOUN_LINKS, "attribute"]))
    rows = rows.group_by("adjective", "word").agg(
        described=total(*NOUN_LINKS), after_in=total("attribute"), stated=total("attribute", "predicate")
    )
    described = pl.col("described")
    rows = rows.filter(described > 0).with_columns(
        noun_share=described.sum().over("word") / described.sum(),
        attribute=(pl.col("after_in") > 0).sum().over("word") >= (ATTRIBUTE_SHARE * pl.len().over("word")).clip(2),
    )
    # Square roots let several adjectives outweigh one stock phrase. In whole hundredths, their sums are exact.
    cells = (
        rows.join(members.lazy().select("adjective", "cluster"), on="adjective")
        .group_by("cluster", "word")
        .agg(
            described.sum(),
            pl.col("noun_share", "attribute").first(),
            spread=(100 * described.sqrt()).cast(pl.Int64).sum(),
            stated=(100 * pl.min_horizontal("stated", described).sqrt()).cast(pl.Int64).sum(),
            attested=(100 * pl.min_horizontal("after_in", described).sqrt()).cast(pl.Int64).sum(),
        )
        .with_columns(lift=described / described.sum().over("cluster") / pl.col("noun_share"))
        .collect()
    )

    def best(cells: pl.DataFrame, weight: str, top: int) -> pl.DataFrame:
        ranked = cells.sort(pl.col(weight) * pl.col("lift").log(), "word", descending=[True, False])
        return ranked.group_by("cluster").agg(pl.col("word").head(top))

    named = cells.filter("attribute", pl.col("lift") >= LIFT, pl.col("attested") >= 100 * SUPPORT)
    names = best(named, "stated", 1).select("cluster", name=pl.col("word").list.first())
    # One spelling for colour and color, so that classes with the same attribute have the same name.
    commoner = pl.col("name").mode().sort().last().over(pl.col("name").str.replace("our$", "or"))
    names = names.with_columns(commoner)
    nouns = best(cells, "spread", TYPICAL).rename({"word": "nouns"})
    classes = members.select(pl.col("cluster").unique())
    return classes.join(names, on="cluster", how="left").join(nouns, on="cluster", how="left")
