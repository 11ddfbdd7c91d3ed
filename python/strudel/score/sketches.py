"""Type sketches, and the relation that each one shows."""

import polars as pl

from strudel.score.pairs import Array, Pairs


def sketch(pairs: Pairs, chosen: Array, types: pl.DataFrame) -> pl.DataFrame:
    """For each chosen pair, in order: its `types` and `type_counts`, commonest first with ties by the alphabet, its
    `relation`, and the `type` that speaks most for that relation. A pair with no typed occurrence has empty lists.
    """
    rows = pairs.rows_of(chosen, "type", "count").filter(pl.col("type") != 0)
    bases = types.with_columns(number=pl.col("base").rank("dense") - 1)
    named = bases.unique("number").sort("number")
    rows = rows.with_columns(type=bases["number"].gather(rows["type"]))
    typed = rows.group_by("pair", "type").agg(pl.col("count").sum())
    typed = typed.sort("pair", "count", "type", descending=[False, True, False])
    typed = typed.hstack(named.select("base", pl.col("relation").cast(pl.Categorical), "weight")[typed["type"]])
    typed = typed.with_columns(weight=pl.col("weight") * pl.col("count"))
    # The relation's total decides, and among its types the one with the most weight.
    typed = typed.with_columns(vote=pl.col("weight").sum().over("pair", "relation").round(6) + pl.col("weight") * 1e-9)
    best = pl.col("vote").arg_max()
    sketches = typed.group_by("pair").agg(
        relation=pl.col("relation").get(best), type=pl.col("base").get(best), types="base", type_counts="count"
    )
    every = pl.select(pair=pl.int_range(len(chosen), dtype=pl.UInt32))
    return every.join(sketches, on="pair", how="left", maintain_order="left").select(
        pl.col("relation").cast(pl.String).fill_null("related"),
        pl.col("type").fill_null(""),
        pl.col("types", "type_counts").fill_null([]),
    )
