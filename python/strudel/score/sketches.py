"""Type sketches, and the relation that each one shows."""

from collections.abc import Callable

import numpy as np
import polars as pl

from strudel.score.pairs import Array, Pairs, starts, sums
from strudel.score.types import NUMBERS

Reader = Callable[[Array, Array], Array]
"""From words and their types, the types that they are to be read as."""


def sketch(pairs: Pairs, chosen: Array, types: pl.DataFrame, read: Reader | None = None) -> pl.DataFrame:
    """For each chosen pair, in order: its `types` and `type_counts`, commonest first with ties by the alphabet, its
    `relation`, the `type` that speaks most for that relation, and the property's `number`: 2 if it is mostly plural,
    else 1 if it often has an indefinite article, else 0.

    A pair with no typed occurrence has empty lists.
    """
    pair, places = pairs.rows_of(chosen)
    kind, count = pairs.rows["type"][places], pairs.rows["count"][places]
    plural, indefinite = (np.bincount(pair, count * types[flag].to_numpy()[kind], len(chosen)) for flag in NUMBERS)
    number = np.where(2 * plural > pairs.count[chosen], 2, 6 * indefinite > pairs.count[chosen]).astype(np.uint8)
    base = types["plain"].to_numpy()[kind]
    # A type's name sorts before the same with flags, so the rows of one base are together.
    first = np.flatnonzero(starts(pair, base))
    typed = base[first] != 0
    pair, kind, count = pair[first][typed], kind[first][typed], sums(count, first)[typed]

    meant = read(pairs.property[chosen][pair] // 2, kind) if read else kind
    relation, weight = types["relation"].rank("dense").to_numpy()[meant], types["weight"].to_numpy()[kind] * count
    cell = pair * (int(relation.max(initial=0)) + 1) + relation
    # The relation's total decides, and among its types the one with the most weight.
    vote = np.bincount(cell, weight)[cell].round(6) + weight * 1e-9
    first = np.flatnonzero(starts(pair))
    sizes = np.diff(first, append=len(pair))
    winners = np.flatnonzero(vote == np.repeat(np.maximum.reduceat(vote, first), sizes))[::-1]
    best = np.zeros(len(chosen), dtype=np.uint32)
    best[pair[winners]] = meant[winners]

    order = np.argsort(pair << 36 | (1 << 36) - 1 - count, kind="stable")
    rows = pl.DataFrame({"pair": pair, "types": types["base"].gather(kind[order]), "type_counts": count[order]})
    lists = rows.set_sorted("pair").group_by("pair", maintain_order=True).all().drop("pair")
    place = np.full(len(chosen), len(first))
    place[pair[first]] = np.arange(len(first))
    lists = pl.concat([lists, pl.DataFrame({"types": [[]], "type_counts": [[]]}, lists.schema)])[place]
    return types[best].select("relation", type="base").hstack(lists).with_columns(number=number)
