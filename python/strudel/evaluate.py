"""Measures models against gold data. Coverage is always given, and what a model lacks counts against it."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from strudel.analyse import norms
from strudel.analyse.adjectives.evaluation import evaluate_adjectives as adjectives
from strudel.analyse.baseline import Baseline, Semantics
from strudel.analyse.partition import cluster
from strudel.analyse.property_types import group_pairs, sketched_nouns
from strudel.analyse.vectors import places
from strudel.errors import InputError, StrudelWarning, note, require
from strudel.files import PathLike
from strudel.forking import fork_safe
from strudel.model.tables import Tables
from strudel.read import gold as read
from strudel.read.wordlists import WordsLike, read_words, spellings

__all__ = ["Evaluation", "Semantics", "adjectives", "categories", "properties", "similarity", "types"]

Models = Semantics | Mapping[str, Semantics]
"""One model, or several by name."""


@dataclass(frozen=True, repr=False)
class Evaluation:
    summary: pl.DataFrame
    """A row for each model."""
    items: pl.DataFrame
    """A row for each model and gold item."""

    def __repr__(self) -> str:
        return repr(self.summary)

    def confusion(self, model: str | None = None) -> pl.DataFrame:
        """Clusters by gold classes for a model, by default the first. Missing items are in cluster 0."""
        from strudel.analyse.clustering import confusion_table

        require("cluster" in self.items, "only categories and types have a confusion table")
        names = self.summary["model"].to_list()
        require(model in (None, *names), f"there is no model {model}; choose from {', '.join(names)}")
        items = self.items.filter(pl.col("model") == (model or names[0]))
        return confusion_table(items["gold"], items["cluster"].fill_null(0))


@fork_safe
def properties(
    models: Models | PathLike | Mapping[str, Semantics | PathLike],
    gold: PathLike,
    *,
    top: int = 10,
    concepts: WordsLike | None = None,
) -> Evaluation:
    """Precision of each concept's `top` properties against the `top` features that most people produced.

    A model may also be the path of a table with the columns concept and property. `t` and `p` are a paired t-test of
    the first model against each other one. `concepts` keeps only those of the norms.
    """
    require(top >= 1, f"top is {top}, and must be 1 or more")
    listed = read.read_norms(gold)
    plain = pl.col("concept").str.contains(r"^\p{L}+$")
    if left_out := listed.filter(~plain)["concept"].n_unique():
        note(f"left out {left_out:,} concepts of the norms that are not one plain word")
    features = norms.gold_features(listed.filter(plain), top)
    wanted = set(features) if concepts is None else {each for word in read_words(concepts) for each in spellings(word)}
    if wanted.isdisjoint(features):
        raise InputError(f"{gold}: has no concept to measure; check its concept column, and any list of concepts")
    results: list[tuple[str, dict[str, Any], pl.DataFrame]] = []
    for name, model in _named(models):
        items = norms.precisions(_listed(model, list(features), top), features, top)
        items = items.filter(pl.col("concept").is_in(wanted))
        figures = {"concepts": len(items), "covered": items["covered"].sum(), "precision": items["precision"].mean()}
        figures |= {"sd": items["precision"].std(), "distinctive": items["distinctive"].mean()}
        results.append((name, figures | (_paired(results[0][2], items) if results else {}), items))
    return _gathered(results)


def _listed(model: Any, concepts: list[str], top: int) -> dict[str, list[str]]:
    """A concept is looked up as it is spelt, and failing that without a final s."""
    names = sorted({*concepts, *(concept.removesuffix("s") for concept in concepts)})
    if isinstance(model, str | os.PathLike):
        rows = read.read_descriptions(model)
    elif isinstance(model, Tables):
        rows = model.stored("properties", pl.Series(names), ["concept", "property"])
    else:
        with _quietly():
            rows = model.describe(None if isinstance(model, Baseline) else names, top)
    found = dict(rows.group_by("concept").agg(pl.col("property").head(top)).iter_rows())
    return {concept: found.get(concept) or found.get(concept.removesuffix("s"), []) for concept in concepts}


def _paired(first: pl.DataFrame, other: pl.DataFrame) -> dict[str, float]:
    from scipy.stats import ttest_rel

    if (first["precision"] - other["precision"]).n_unique() == 1:
        return {}
    test = ttest_rel(first["precision"], other["precision"])
    return {"t": float(test.statistic), "p": float(test.pvalue)}


@fork_safe
def categories(
    models: Models, gold: PathLike, *, k: int | None = None, column: str | None = None, seed: int = 0
) -> Evaluation:
    """Purity, in percent, of `k` clusters of the gold nouns. By default `k` is the number of gold categories."""
    truth = read.read_categories(gold, column).rename({"category": "gold"})
    require(k is None or 1 <= k <= len(truth), f"k is {k}, and for {len(truth):,} nouns must be from 1 to that")
    k, results = k or truth["gold"].n_unique(), []
    for name, model in _named(models):
        with _quietly():
            space = model.space(truth["concept"].to_list())
        count = len(space.concepts)
        labels = cluster(space.unit(), min(k, count), seed) if count > 1 else np.zeros(count, int)
        found = pl.DataFrame({"concept": space.concepts, "cluster": labels + 1}, {"concept": str, "cluster": int})
        items = truth.join(found, on="concept", how="left", maintain_order="left")
        results.append((name, {"concepts": len(items), "covered": count, "k": k} | _purity(items), items))
    return _gathered(results)


@fork_safe
def types(models: Tables | Mapping[str, Tables], gold: PathLike, *, k: int | None = None, seed: int = 0) -> Evaluation:
    """Purity of the gold (concept, noun) pairs clustered by sketch, and how often the model names their relation."""
    truth = read.read_relations(gold).rename({"relation": "gold", "concept": "given", "property": "said"})
    require(k is None or k >= 1, f"k is {k}, and must be 1 or more")
    k, results = k or truth["gold"].n_unique(), []
    forms = pl.DataFrame(
        [(word, spellings(word)) for word in truth["said"].unique()], ["said", "property"], orient="row"
    )
    for name, model in _named(models):
        require(isinstance(model, Tables), f"{name} has no type sketches; name a Strudel model")
        with _quietly():
            stored = sketched_nouns(model.best(truth["given"].to_list(), None))
        rows = truth.join(forms.explode("property"), "said", maintain_order="left_right")
        rows = rows.join(stored, ["given", "property"], maintain_order="left")
        rows = rows.unique(["given", "said"], keep="first", maintain_order=True)
        labels = group_pairs(rows, min(k, len(rows)), seed).pairs["group"] if len(rows) > 1 else pl.lit(1)
        found = rows.select("given", "said", "relation").with_columns(cluster=labels)
        items = truth.join(found, ["given", "said"], "left", maintain_order="left")
        right = 100 * int((items["relation"] == items["gold"]).sum())
        figures = {"pairs": len(items), "covered": len(rows), "k": k} | _purity(items)
        figures |= {"named": right / len(items), "named_covered": right / len(rows) if len(rows) else None}
        results.append((name, figures, items.rename({"given": "concept", "said": "property"})))
    return _gathered(results)


def _purity(items: pl.DataFrame) -> dict[str, Any]:
    from strudel.analyse.clustering import purity

    share, covered = 100 * purity(items["gold"], items["cluster"].fill_null(-1)), items["cluster"].count()
    return {"purity": share, "purity_covered": share * len(items) / covered if covered else None}


@fork_safe
def similarity(models: Models, gold: PathLike, *, all_pairs: bool = False) -> Evaluation:
    """Spearman's correlation of cosines with ratings. A missing pair gets the median cosine, which tells nothing.

    Pairs that the file marks as verbs or adjectives are left out, unless `all_pairs` is set.
    """
    rated = read.read_ratings(gold)
    truth = (rated if all_pairs else rated.filter("nouns")).drop("nouns")
    if len(truth) < len(rated):
        note(f"left out {len(rated) - len(truth):,} pairs that are not two nouns")
    if len(truth) < 3:
        raise InputError(f"{gold}: has {len(truth)} pairs to measure; a correlation needs at least 3")
    results = []
    for name, model in _named(models):
        with _quietly():
            space = model.space([*truth["word1"], *truth["word2"]])
        one, other = (places(truth[side], pl.Series(space.concepts, dtype=pl.String)) for side in ("word1", "word2"))
        known, unit, cosines = (one >= 0) & (other >= 0), space.unit(), np.full(len(truth), np.nan)
        cosines[known] = (unit[one[known]] * unit[other[known]]).sum(axis=1)
        items = truth.with_columns(cosine=pl.Series(cosines).fill_nan(None))
        filled = items.with_columns(pl.col("cosine").fill_null(pl.col("cosine").median()))
        spearman = pl.corr("rating", "cosine", method="spearman").fill_nan(None)
        figures = {"pairs": len(items), "covered": int(known.sum()), "spearman": filled.select(spearman).item()}
        results.append((name, figures | {"spearman_covered": items.drop_nulls().select(spearman).item()}, items))
    return _gathered(results)


def _named(models: Any) -> list[tuple[str, Any]]:
    if isinstance(models, Mapping):
        require(len(models) > 0, "there is no model to measure; give at least one")
        return list(models.items())
    if isinstance(models, str | os.PathLike):
        return [(Path(models).name, models)]
    return [("Strudel" if isinstance(models, Tables) else getattr(models, "name", "model"), models)]


@contextmanager
def _quietly() -> Iterator[None]:
    """Missing items are in the result, so a note on each would only repeat it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", StrudelWarning)
        yield


def _gathered(results: list[tuple[str, dict[str, Any], pl.DataFrame]]) -> Evaluation:
    summary = pl.DataFrame([{"model": name} | figures for name, figures, _ in results])
    items = [rows.select(pl.lit(name).alias("model"), pl.all()) for name, _, rows in results]
    return Evaluation(summary, pl.concat(items, how="vertical_relaxed"))
