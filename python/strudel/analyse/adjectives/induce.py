"""From a corpus, a model or a table to adjective classes, by any of the methods."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import polars as pl

from strudel.analyse.adjectives.classes import AdjectiveClasses
from strudel.analyse.adjectives.counts import NOUN_LINKS, AdjectiveCounts
from strudel.analyse.adjectives.naming import describe_classes
from strudel.errors import InputError, OptionError, note, require
from strudel.forking import fork_safe
from strudel.model.tables import Tables
from strudel.progress import Bar
from strudel.read.inputs import CorpusLike, Reading
from strudel.read.wordlists import WordsLike, read_words
from strudel.resources import Resources

if TYPE_CHECKING:
    from strudel.analyse.adjectives.base import Progress

Method = Literal["default", "kmeans", "rooth", "lex", "bidir-leaf", "bidir-topmost"]
Source = CorpusLike | Tables | AdjectiveCounts | pl.DataFrame
MIN_COUNT = 5
CLASSES = 250


@fork_safe
def adjectives(
    source: Source,
    method: Method | None = None,
    *,
    words: WordsLike | None = None,
    k: int | Literal["gap"] | None = None,
    min_count: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> AdjectiveClasses:
    """Group adjectives into classes that each stand for one attribute.

    Args:
        source: A corpus as for `build`, a model, `AdjectiveCounts`, or a frame of pairs with the columns
            `adjective`, `noun` and perhaps `count`. A model gives its saved classes if it has any, unless `method`
            or one of the method's settings is given.
        method: `default`, `kmeans`, `rooth`, `lex`, `bidir-leaf` or `bidir-topmost`.
        words: A word list or its path. Only these adjectives are clustered, and they keep its order and spelling.
        k: For `kmeans`, `rooth` and `lex`, the number of classes, or `gap` to choose it by the gap statistic.
            By default 250, or half the number of adjectives if that is less.
        min_count: Adjectives with fewer nouns than this (5 by default) are left out.
        seed: For the methods that use chance.
        threads: By default, all cores. The result does not depend on it.
        options: Parameters of the method's estimator, such as `threshold` or `alpha`, and the fields of `Reading`.
    """
    reading = {field.name: options.pop(field.name) for field in fields(Reading) if field.name in options}
    listed = None if words is None else read_words(words)
    plain = not options and (method, k, min_count) == (None, None, None)
    if plain and isinstance(source, Tables) and (saved := AdjectiveClasses.saved_in(source)):
        rows = _chosen(saved.adjectives, listed, "are not in the model's classes")
        return AdjectiveClasses(rows.with_columns(adjective="given").drop("given"))

    method, least = method or "default", MIN_COUNT if min_count is None else min_count
    require(least >= 1, f"min_count is {least}, and must be 1 or more")
    require(0 <= seed < 2**32, f"the seed is {seed}, and must be from 0 to {2**32 - 1}")
    estimator = _estimator(method, options, seed, Resources.of(threads).threads)
    takes_k = hasattr(estimator, "n_clusters")
    require(k is None or takes_k, f"the method {method} finds the number of classes itself; leave out k")
    require(k in (None, "gap") or (isinstance(k, int) and k >= 1), f"k is {k}, and must be 1 or more, or gap")
    counts = _counts(source, threads, reading)

    links = NOUN_LINKS if method == "default" else ("modifier",)
    known = counts.frequent(links, "adjective", least).with_row_index("row")
    if known.is_empty():
        raise InputError(f"no adjective is found with a noun {least} times; use more text or a lower --min-count")
    given = _chosen(known, listed, f"are found with a noun fewer than {least} times, and are left out")
    chosen = given.drop("given").unique("row").sort("row")
    nouns = counts.frequent(links, "word", 1 if method == "default" else least)["word"]
    if nouns.is_empty():
        raise InputError(f"no noun is found with an adjective {least} times; use more text or a lower --min-count")

    if method == "default":
        labels, more = _link(estimator, counts, known["adjective"], nouns, chosen["row"]), {}
    else:
        X = counts.matrix(links, chosen["adjective"], nouns)
        used = np.unique(X.indices)
        if not len(used):
            raise InputError("these adjectives are found only with rare nouns; use a lower --min-count")
        X, nouns = X[:, used].sorted_indices(), nouns.gather(used)
        if takes_k:
            estimator.n_clusters = _number_of_classes(k, X, seed)
        with _progress() as progress:
            labels = estimator.fit(X, progress=progress).labels_
        more = _other_tables(estimator, X, chosen["adjective"], nouns)
    return _tabulate(chosen.with_columns(label=labels), None if listed is None else given, counts, more)


def _estimator(method: str, options: dict[str, Any], seed: int, threads: int) -> Any:
    from strudel.analyse.adjectives import base, bidir, linkage, topics

    require(method in get_args(Method), f"there is no method {method}; choose from {', '.join(get_args(Method))}")
    estimator = {
        "default": linkage.AttributeLinkage(),
        "kmeans": base.UnitKMeans(),
        "rooth": topics.RoothLDA(),
        "lex": topics.LexLDA(),
        "bidir-leaf": bidir.BidirClus("leaf"),
        "bidir-topmost": bidir.BidirClus("topmost"),
    }[method]
    shared = {"random_state": seed, "n_jobs": threads}
    own = sorted(estimator.get_params().keys() - {*shared, "n_clusters", "labelling"})
    for name in options:
        require(name in own, f"the method {method} has no setting {name}; it takes {', '.join(own)}")
    return estimator.set_params(**{name: shared[name] for name in shared if hasattr(estimator, name)}, **options)


def _counts(source: Source, threads: int | None, reading: dict[str, Any]) -> AdjectiveCounts:
    if isinstance(source, AdjectiveCounts):
        return source
    if isinstance(source, Tables):
        return AdjectiveCounts.from_model(source)
    if isinstance(source, pl.DataFrame):
        return AdjectiveCounts.from_pairs(source)
    return AdjectiveCounts.from_corpus(source, threads, **reading)


def _chosen(known: pl.DataFrame, listed: list[str] | None, why: str) -> pl.DataFrame:
    """The rows of the listed adjectives, in the list's order and with the spelling that was `given`."""
    if listed is None:
        return known.with_columns(given="adjective")
    asked = pl.DataFrame({"given": listed}, schema={"given": pl.String})
    asked = asked.with_columns(adjective=pl.col("given").str.to_lowercase())
    missing = asked.join(known, on="adjective", how="anti", maintain_order="left")["given"]
    if len(missing) == len(asked):
        raise InputError(
            f"all {len(asked):,} of the listed adjectives {why.removesuffix(', and are left out')}; check the list"
        )
    if len(missing):
        note(f"{len(missing):,} of the listed adjectives {why}: {', '.join(missing)}")
    return asked.join(known, on="adjective", maintain_order="left")


def _number_of_classes(k: int | str | None, X: Any, seed: int) -> int:
    from strudel.analyse.adjectives.selection import gap_statistic

    size: int = X.shape[0]
    if isinstance(k, int):
        require(k <= size, f"k is {k}, and there are only {size:,} adjectives; ask for fewer classes")
        return k
    if k is None:
        return max(1, min(CLASSES, size // 2))
    with _progress("Choosing k") as progress:
        chosen: int = gap_statistic(X, random_state=seed, progress=progress).filter("chosen")["k"].item()
    note(f"the gap statistic chose k = {chosen}")
    return chosen


def _link(estimator: Any, counts: AdjectiveCounts, known: pl.Series, nouns: pl.Series, rows: pl.Series) -> Any:
    kinds = {"together": ("sentence", "alternative"), "alternatives": ("alternative",), "stacked": ("stacked",)}
    pairs = {kind: counts.matrix(links, known, known) for kind, links in kinds.items()}
    X, subset = counts.matrix(NOUN_LINKS, known, nouns), rows.to_numpy()
    with _progress() as progress:
        return estimator.fit(X, progress=progress, words=known.to_list(), subset=subset, **pairs).labels_[subset]


@contextmanager
def _progress(title: str = "Clustering") -> Iterator["Progress"]:
    """Shows a bar while an estimator works, and passes on its complaints about settings as Strudel's own."""
    try:
        with Bar(title, 1) as bar:
            yield lambda done, total: bar.update(done / total)
    except (ValueError, TypeError) as error:
        raise OptionError(str(error).partition("\n")[0]) from error


def _other_tables(estimator: Any, X: Any, adjectives: pl.Series, nouns: pl.Series) -> dict[str, pl.DataFrame]:
    if hasattr(estimator, "pair_labels_"):
        cells = X.tocoo()
        pairs = {"adjective": adjectives.gather(cells.row), "noun": nouns.gather(cells.col)}
        return {
            "pairs": pl.DataFrame(pairs | {"cluster": estimator.pair_labels_, "count": cells.data.astype(np.int64)})
        }
    if hasattr(estimator, "parents_"):
        parents = pl.Series(estimator.parents_).replace(-1, None)
        leaves = adjectives.extend_constant(None, len(parents) - len(adjectives))
        return {
            "tree": pl.DataFrame({"parent": parents, "adjective": leaves}).with_row_index("node"),
            "nouns": pl.DataFrame({"noun": nouns, "cluster": estimator.column_labels_}).sort(
                "cluster", maintain_order=True
            ),
        }
    return {}


def _tabulate(
    members: pl.DataFrame, given: pl.DataFrame | None, counts: AdjectiveCounts, more: dict[str, pl.DataFrame]
) -> AdjectiveClasses:
    """Numbers the classes and describes them. An adjective that got no class is one by itself."""
    label = pl.col("label")
    members = members.with_columns(label=pl.when(label >= 0).then(label).otherwise(-2 - pl.col("row").cast(pl.Int64)))
    order = members["label"].unique(maintain_order=True)
    if "pairs" in more:
        # A topic that is no adjective's main one still holds pairs, and is numbered after the others.
        topics = more["pairs"]["cluster"]
        order = pl.concat([order, topics.filter(topics >= 0).sort()]).unique(maintain_order=True)
        more["pairs"] = more["pairs"].with_columns(topics.replace_strict(order, range(len(order)), default=None))
    members = members.with_columns(cluster=label.replace_strict(order, range(len(order))))
    rows = members.join(describe_classes(members, counts), on="cluster").sort("cluster", "row")
    if given is not None:
        rows = given.select("given", "row").join(rows, on="row", maintain_order="left").with_columns(adjective="given")
    return AdjectiveClasses(rows.select("adjective", "cluster", "name", "count", "nouns"), **more)
