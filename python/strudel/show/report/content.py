"""What the page knows, as gzipped JSON in base 64: an index, and blocks of sentences.

The index is read at once, and a block when it is shown. Tables go by column, and repeated text as a list of its
values and a column of places in it.
"""

import base64
import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from strudel.analyse.adjectives.classes import AdjectiveClasses
from strudel.analyse.categories import categorize
from strudel.analyse.similarity import too_rare
from strudel.analyse.vectors import Vectors, places, vectors
from strudel.model.examples import SPANS
from strudel.model.tables import LITTLE_EVIDENCE, Tables
from strudel.score.pairs import Array
from strudel.show.notebook import tree_layout
from strudel.show.plots import RELATIONS
from strudel.show.sentences import sentences

NEIGHBOURS = 10
BLOCK = 1024
"""How many properties have their sentences in one block."""
PACKING = 0.76
"""About how many bytes of the page a byte of English takes, with its spans and source."""
CONTEXT = 60
"""The most characters that a sentence keeps on either side of its two words."""
CHOSEN_UP_TO = 500
"""For more concepts, the search for the best number of categories would take longer than all the rest."""


def index(model: Tables, rows: pl.DataFrame, k: int | None, about: dict[str, Any]) -> str:
    """For rows of `best`."""
    concepts = rows.group_by("given", "concept", maintain_order=True).agg(size=pl.len())
    concepts = concepts.join(model.concepts, on="concept", maintain_order="left")
    tuples, little = concepts["tuples"].to_numpy(), pl.col("tuples") < LITTLE_EVIDENCE
    concepts = concepts.select("size", "frequency", name="given", lemma="concept", little=little)
    shown = model.shown(rows).with_columns(pl.col("score", "llr").round_sig_figs(3))
    space = vectors(model, concepts["name"].to_list(), None, quiet=not about["listed"])
    facts = {name: model.manifest[name] for name in ("strudel", "fingerprint", "totals")}
    classes = AdjectiveClasses.saved_in(model)
    parts = {
        "about": json.dumps(about | facts | {"block": BLOCK, "relations": RELATIONS}),
        "concepts": _columns(concepts),
        "rows": _columns(shown.drop("concept", "little_evidence")),
        "neighbours": _columns(_neighbours(model, space, concepts, None if about["listed"] else tuples)),
        "categories": _categories(model, space, k) if len(space.concepts) >= 3 else "null",
        "adjectives": classes.classes.write_json() if classes else "null",
    }
    return _packed("{" + ",".join(f'"{name}":{part}' for name, part in parts.items()) + "}")


def quotations(model: Tables, rows: pl.DataFrame, each: int) -> pl.DataFrame:
    """In order of need: every property's first sentence before any second one, and the best properties first."""
    ranks = rows.select(pl.int_range(pl.len()).over("given")).to_series()
    found = _clipped(sentences(model, rows, each))
    return found.with_columns(rank=ranks.gather(found["row"])).sort("nth", "rank", "row")


def blocks(quoted: pl.DataFrame, rows: int, room: int) -> list[str]:
    """As many of the `quotations` as fit in `room` bytes."""
    lengths, allowed = quoted["sentence"].str.len_bytes().cast(pl.Int64).cum_sum(), max(room, 0) / PACKING
    while True:
        kept = quoted.filter(lengths <= allowed).sort("row", "nth")
        ends = kept["row"].search_sorted(np.arange(0, rows + BLOCK, BLOCK), "left").to_list()
        kept = kept.select(pl.col("row") % BLOCK, "sentence", "file", "line", *SPANS)
        with ThreadPoolExecutor() as pool:
            packed = list(pool.map(_packed, (_columns(kept[start:end], ["file"]) for start, end in pairwise(ends))))
        if (size := sum(map(len, packed))) <= room or kept.is_empty():
            return packed
        allowed *= 0.98 * room / size


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _clipped(found: pl.DataFrame) -> pl.DataFrame:
    """Long sentences lose whole words at their ends, and the spans move with them."""
    text, spans = pl.col("sentence"), [pl.col(name).cast(pl.Int64) for name in SPANS]
    first, last = pl.min_horizontal(spans), pl.max_horizontal(spans)
    before, after = text.str.head(first), text.str.slice(last)
    found = found.with_columns(
        before=pl.when(first > CONTEXT).then(before.str.tail(CONTEXT).str.replace(r"^\S*", "…")).otherwise(before),
        between=text.str.slice(first, last - first),
        after=pl.when(after.str.len_chars() > CONTEXT)
        .then(after.str.head(CONTEXT).str.replace(r"\S*$", "…"))
        .otherwise(after),
    )
    shift = pl.col("before").str.len_chars() - first
    return found.with_columns(*(span + shift for span in spans), sentence=pl.concat_str("before", "between", "after"))


def _neighbours(model: Tables, space: Vectors, concepts: pl.DataFrame, tuples: Array | None) -> pl.DataFrame:
    """Each `concept` with its nearest `other` ones on the page, as places among the concepts.

    As in `similar`, a concept of the embedding has its neighbours there, and with `tuples` rare ones are passed over.
    """
    from sklearn.neighbors import NearestNeighbors

    count = min(10 * NEIGHBOURS, len(space.concepts) - 1)
    if count < 1:
        return pl.DataFrame(schema={"concept": int, "other": int, "similarity": float})
    # Between unit rows a distance d is a cosine of 1 - d² / 2, and scikit-learn finds distances faster.
    distances, nearest = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(space.unit()).kneighbors()
    at, cosines = (
        places(pl.Series(space.concepts), concepts["name"]),
        (1 - distances.ravel() ** 2 / 2).astype(float).round(3),
    )
    own, other = np.repeat(at, count), at[nearest.ravel()]
    if model.embedding is not None:
        embedded = places(concepts["lemma"], model.embedding[0]) >= 0
        cosines[embedded[own] & ~embedded[other]] = 0
    if tuples is not None:
        cosines[too_rare(tuples[other], tuples[own])] = 0
    found = pl.DataFrame({"concept": own, "other": other, "similarity": cosines}).filter(pl.col("similarity") > 0)
    return found.filter(pl.int_range(pl.len()).over("concept") < NEIGHBOURS)


def _categories(model: Tables, space: Vectors, k: int | None) -> str:
    if k is None and len(space.concepts) > CHOSEN_UP_TO:
        k = round((2 * len(space.concepts)) ** 0.5)
    found = categorize(model, space.concepts, k, None, None, 0)
    order, tree = tree_layout(found)
    typicality = found.members.group_by("cluster").agg(pl.col("typicality").cast(float).sort(descending=True).round(3))
    features = found.properties.unique(["cluster", "property", "pos"], keep="first", maintain_order=True)
    features = features.group_by("cluster").agg(features=pl.struct("property", "pos", "relation").head(12))
    clusters = found.clusters.select("cluster", "name", "members").join(typicality, "cluster")
    clusters = clusters.join(features, "cluster", "left").sort("cluster")[[leaf - 1 for leaf in order]]
    return f'{{"tree":"{tree}","clusters":{clusters.write_json()}}}'


def _columns(table: pl.DataFrame, coded: list[str] | None = None) -> str:
    """A `coded` column, by default any of text, is written as its `values` and the `places` among them."""
    columns = []
    for name, kind in table.schema.items():
        column = pl.col(name)
        if kind == pl.String and (coded is None or name in coded):
            values, at = column.unique().sort().implode(), (column.rank("dense") - 1).implode()
            columns.append(pl.struct(values=values, places=at).alias(name))
        else:
            columns.append(column.implode())
    return table.select(columns).write_ndjson()
