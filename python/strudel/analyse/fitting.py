"""Fits a salience ranker to feature norms."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from strudel.analyse.norms import Features, distinctive, gold_features, property_stem
from strudel.errors import InputError, ModelError
from strudel.model.tables import Tables
from strudel.model.writing import read_counts
from strudel.resources import Resources
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates
from strudel.score.salience.ranker import Ranker, Tree
from strudel.score.salience.space import Space
from strudel.score.salience.survey import Survey

FEATURES = 15
"""How many of a concept's features count as salient."""
DISTINCTIVE = 1.25
"""A feature that few concepts have weighs this much more, so that a tiger keeps its stripes."""
SAMPLED = 0.2
"""The share of the other pairs that is learnt from. They are some thirty times as many as the salient ones."""
BOOSTING: dict[str, Any] = {
    "max_iter": 350,
    "learning_rate": 0.06,
    "max_leaf_nodes": 63,
    "min_samples_leaf": 15,
    "l2_regularization": 30,
    "max_features": 0.15,
}


def fit(models: Sequence[Tables], norms: pl.DataFrame, resources: Resources) -> Ranker:
    """Learn, from the counts of some models, which pairs the norms list."""
    gold = gold_features(norms, FEATURES)
    rows = pl.concat([labelled(candidates(model, list(gold), resources), gold) for model in models], how="diagonal")
    if rows["salient"].sum() < 50:
        raise InputError("the norms and the model share fewer than 50 features; use more norms or a larger corpus")
    about = f"Fitted to {rows['salient'].sum():,} features of {rows['concept'].n_unique():,} concepts."
    return boost(rows.fill_null(0), about)


def candidates(model: Tables, words: list[str], resources: Resources) -> pl.DataFrame:
    """What the ranker would see for these concepts: the columns concept and property, then the features."""
    if not model.archive.parts("counts"):
        raise ModelError(f"{model.archive.path}: a slim model has no counts to learn from; name one that you built")
    survey = Survey.of(read_counts(model.archive, model.settings), resources)
    space = Space.of(survey, resources)
    given = {concept: word for word, concept in model.find(words).items() if concept}
    wanted = survey.names(np.arange(len(survey.frequency))).is_in(list(given)).to_numpy()

    def look(part: int) -> pl.DataFrame:
        evidence = Evidence(survey, survey.pairs(part, wanted))
        found = Candidates.of(evidence, space)
        names = {
            "concept": survey.names(evidence.pairs.concept[found.chosen]).replace(given),
            "property": survey.counts.words["word"].gather(evidence.word[found.chosen]),
        }
        rows = pl.DataFrame(names | {name: values.astype(np.float32) for name, values in found.features.items()})
        return rows.filter(~evidence.negated[found.chosen])

    return pl.concat(resources.map(look, range(survey.counts.parts))).sort("concept", maintain_order=True)


def labelled(rows: pl.DataFrame, gold: Mapping[str, Features]) -> pl.DataFrame:
    """With the columns `salient` and `weight`."""
    stems = {word: property_stem(word) for word in rows["property"].unique()}
    key = pl.concat_str("concept", pl.col("property").replace(stems), separator="\t")

    def listed(norms: Mapping[str, Features]) -> pl.Expr:
        return key.is_in([f"{concept}\t{stem}" for concept, each in norms.items() for stem in frozenset().union(*each)])

    return rows.with_columns(
        salient=listed(gold), weight=pl.when(listed(distinctive(gold))).then(DISTINCTIVE).otherwise(1)
    )


def boost(rows: pl.DataFrame, about: str) -> Ranker:
    from sklearn.ensemble import HistGradientBoostingClassifier

    rows = rows.filter(rows["salient"].to_numpy() | (np.random.default_rng(0).random(len(rows)) < SAMPLED))
    features = rows.drop("concept", "property", "salient", "weight")
    booster = HistGradientBoostingClassifier(**BOOSTING, early_stopping=False, random_state=0)
    booster.fit(features.to_numpy(), rows["salient"].to_numpy(), rows["weight"].to_numpy())
    # scikit-learn has no public view of these trees; a test checks that ours predict as it does.
    start: Tree = [(-1, round(booster._baseline_prediction.item() + math.log(SAMPLED), 4), 0, 0)]
    return Ranker(features.columns, [start, *(_tree(tree.nodes) for (tree,) in booster._predictors)], about)


def _tree(nodes: Any) -> Tree:
    return [
        (-1, round(float(node["value"]), 4), 0, 0)
        if node["is_leaf"]
        else (int(node["feature_idx"]), float(f"{node['num_threshold']:.7g}"), int(node["left"]), int(node["right"]))
        for node in nodes
    ]
