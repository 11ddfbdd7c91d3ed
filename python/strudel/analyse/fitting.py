"""Fits a salience ranker to feature norms."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from strudel.analyse.norms import Features, gold_features, property_stem
from strudel.errors import InputError, ModelError
from strudel.model.tables import Tables
from strudel.model.writing import read_counts
from strudel.resources import Resources, one_blas_thread
from strudel.score.salience.consensus import Consensus
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates
from strudel.score.salience.ranker import Ranker, Tree, Trees
from strudel.score.salience.space import Space
from strudel.score.salience.survey import Survey

FEATURES = 15
"""How many of a concept's features count as salient."""
SAMPLED = 8
"""At most this many other pairs are learnt from for each salient one."""
BOOSTING: dict[str, Any] = {"min_samples_leaf": 20, "l2_regularization": 30, "max_features": 0.15, "max_bins": 127}
FIRST: dict[str, Any] = {"max_iter": 150, "learning_rate": 0.12, "max_leaf_nodes": 31}
SECOND: dict[str, Any] = {"max_iter": 360, "learning_rate": 0.04, "max_leaf_nodes": 47}


def fit(models: Sequence[Tables], norms: pl.DataFrame, resources: Resources) -> Ranker:
    """Learn, from the counts of some models, which pairs the norms list."""
    gold = gold_features(norms, FEATURES)

    def examples(first: Trees | None) -> pl.DataFrame:
        found = [lesson.candidates(first, resources) for lesson in lessons]
        return labelled(pl.concat(found, how="diagonal").fill_null(0), gold)

    with one_blas_thread():
        lessons = [Lesson(model, list(gold), resources) for model in models]
        rows = examples(None)
        if rows["salient"].sum() < 50:
            raise InputError("the norms and the model share fewer than 50 features; use more norms or a larger corpus")
        about = (
            f"Fitted to {rows['salient'].sum():,} matches with the features of {rows['concept'].n_unique():,} concepts."
        )
        first = boost(rows, FIRST)
        return Ranker(first, boost(examples(first), SECOND), about)


class Lesson:
    """A model's counts, made ready for a look at some of its concepts."""

    def __init__(self, model: Tables, words: list[str], resources: Resources) -> None:
        if not model.archive.parts("counts"):
            raise ModelError(f"{model.archive.name}: a slim model has no counts to learn from; name one that you built")
        self.survey = Survey.of(read_counts(model.archive, model.settings), resources)
        self.space = Space.of(self.survey, resources)
        self.given = {concept: word for word, concept in model.find(words).items() if concept}

    def candidates(self, first: Trees | None, resources: Resources) -> pl.DataFrame:
        """The columns concept and property, then what the first trees see, or given those, what the second see."""
        survey = self.survey
        wanted = survey.names(np.arange(len(survey.frequency))).is_in(list(self.given)).to_numpy()
        consensus = first and Consensus.of(survey, self.space, first, resources)

        def look(part: int) -> pl.DataFrame:
            evidence = Evidence(survey, survey.pairs(part, wanted))
            found = Candidates.of(evidence, self.space)
            found = consensus.shortlist(evidence, found) if consensus else found
            names = {
                "concept": survey.names(evidence.pairs.concept[found.chosen]).replace(self.given),
                "property": survey.counts.words["word"].gather(evidence.word[found.chosen]),
            }
            rows = pl.DataFrame(names | {name: values.astype(np.float32) for name, values in found.features.items()})
            return rows.filter(~evidence.negated[found.chosen])

        return pl.concat(resources.map(look, range(survey.counts.parts))).sort("concept", maintain_order=True)


def labelled(rows: pl.DataFrame, gold: Mapping[str, Features]) -> pl.DataFrame:
    """With the column `salient`."""
    stems = {word: property_stem(word) for word in rows["property"].unique()}
    listed = [f"{concept}\t{stem}" for concept, each in gold.items() for stem in frozenset().union(*each)]
    key = pl.concat_str("concept", pl.col("property").replace(stems), separator="\t")
    return rows.with_columns(salient=key.is_in(listed))


def boost(rows: pl.DataFrame, schedule: dict[str, Any]) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier

    salient = rows["salient"].to_numpy()
    share = min(1, SAMPLED * salient.sum() / max((~salient).sum(), 1))
    rows = rows.filter(salient | (np.random.default_rng(0).random(len(rows)) < share))
    features = rows.drop("concept", "property", "salient")
    booster = HistGradientBoostingClassifier(**BOOSTING, **schedule, early_stopping=False, random_state=0)
    booster.fit(features.to_numpy(), rows["salient"].to_numpy())
    # scikit-learn has no public view of these trees; a test checks that ours predict as it does.
    start: Tree = [(-1, round(booster._baseline_prediction.item() + math.log(share), 4), 0, 0)]
    return Trees(features.columns, [start, *(_tree(tree.nodes) for (tree,) in booster._predictors)])


def _tree(nodes: Any) -> Tree:
    return [
        (-1, round(float(node["value"]), 4), 0, 0)
        if node["is_leaf"]
        else (int(node["feature_idx"]), float(f"{node['num_threshold']:.7g}"), int(node["left"]), int(node["right"]))
        for node in nodes
    ]
