"""What the ranker sees of a pair. None of it says which words they are, so a ranker carries over to other fields."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from strudel import _core
from strudel.score.pairs import Array, ranks
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.known import RINGS, Asked, Near
from strudel.score.salience.space import CHANNELS, SCALE, Space

PROMISING = 160
SUPPORTED = 120
"""The ranker looks at this many of a concept's pairs by their own promise, and at this many by its neighbours'."""
FLAGS = ("subject", "pronoun", "plural")


@dataclass
class Candidates:
    chosen: Array
    """Places among the pairs."""
    features: dict[str, Array]
    vectors: Array
    """For each concept."""
    neighbours: Near

    @classmethod
    def of(cls, evidence: Evidence, space: Space) -> Self:
        vectors = space.place(evidence)
        near = space.neighbours(evidence.concepts, vectors, evidence.survey.words_of(evidence.concepts)[0])
        asked = Asked(evidence.row, evidence.survey.slot[evidence.word], len(evidence.concepts))
        votes = space.known.votes(asked, near)
        support = ranks(evidence.row, votes.sums[RINGS[1]][asked.cell, CHANNELS.index("rank")])
        chosen = np.flatnonzero((evidence.promise < PROMISING) | (support < SUPPORTED))
        features = _own(evidence, chosen) | _of_property(evidence, chosen) | _of_space(evidence, chosen, space, vectors)
        features |= _of_neighbours(evidence, chosen, votes.means("neighbours", CHANNELS, chosen), near.weights)
        features["neighbours' rank"] = support[chosen]
        return cls(
            chosen, {name: each.astype(np.float32, copy=False) for name, each in features.items()}, vectors, near
        )


def _own(evidence: Evidence, chosen: Array) -> dict[str, Array]:
    survey, pairs = evidence.survey, evidence.pairs
    patterns, count, total = pairs.patterns[chosen], pairs.count[chosen], evidence.total[chosen]
    by_group = evidence.patterns_by(chosen, survey.group, len(survey.groups))
    pair, places = pairs.rows_of(chosen)
    kind, occurrences = pairs.rows["type"][places], pairs.rows["count"][places]

    def occurring(where: Array) -> Array:
        return np.bincount(pair, occurrences * where, len(chosen))

    # "cut" may be a verb here and a noun there, and a list has it once.
    kin = (pl.Series(evidence.row[chosen] << 32 | survey.stems[evidence.word[chosen]]).rank("dense") - 1).to_numpy()
    return {
        "strength of the stem": np.bincount(kin, evidence.strength[chosen])[kin],
        "llr of the stem": np.bincount(kin, np.maximum(evidence.llr[chosen], 0))[kin],
        **{f"patterns: {name}": row for name, row in zip(survey.groups, by_group, strict=True)},
        **{f"flag: {flag}": occurring(survey.counts.flagged(flag)[kind]) for flag in FLAGS},
        "patterns": patterns,
        "count": count,
        "groups": (by_group > 0).sum(axis=0),
        "strength": evidence.strength[chosen],
        "strength a pattern": evidence.strength[chosen] / patterns,
        "strength in the concept": evidence.strength[chosen] / total,
        "share of the concept": patterns / total,
        "count in the concept": count / evidence.tuples[evidence.row[chosen]],
        "share of the property": patterns / evidence.margin[chosen],
        "mutual information": patterns * evidence.everything / total / evidence.margin[chosen],
        "llr": evidence.llr[chosen],
        "llr rank": ranks(evidence.row[chosen], evidence.llr[chosen]),
        "rank": evidence.promise[chosen],
        "unmodified concept": occurring(pairs.rows["concept_modifier"][places] == 0) / count,
        "concept patterns": total,
        "corpus patterns": np.full(len(chosen), evidence.everything),
    }


def _of_property(evidence: Evidence, chosen: Array) -> dict[str, Array]:
    survey, word = evidence.survey, evidence.word[chosen]
    margin, frequency = evidence.margin[chosen], survey.counts.words["frequency"].to_numpy()[word]
    profile = np.divide(survey.profile.take(survey.slot[word], axis=0).T, margin.astype(np.float32), order="C")
    pos = survey.counts.words["pos"].gather(word)
    return {
        **{f"property: {name}": row for name, row in zip(survey.groups, profile, strict=True)},
        **{f"is {letter}": (pos == letter).to_numpy() for letter in "njv"},
        "property frequency": frequency / evidence.everything,
        "property patterns": margin / evidence.everything,
        "property patterns a use": margin / frequency,
        "property patterns a concept": margin / np.maximum(survey.reach[word], 1),
    }


def _of_space(evidence: Evidence, chosen: Array, space: Space, vectors: Array) -> dict[str, Array]:
    word, own = evidence.word[chosen], vectors.astype(np.int8).take(evidence.row[chosen], axis=0)
    slots, noun = evidence.survey.slot[word], space.find(word)
    likeness = np.full(len(chosen), -(SCALE**2), dtype=np.float32)
    likeness[noun >= 0] = _dots(own.compress(noun >= 0, axis=0), space.bytes.take(noun[noun >= 0], axis=0))
    return {
        "likeness to the property": likeness / SCALE**2,
        "coherence of the property": space.coherence[slots],
        "fit with the property": _dots(own[:, : space.centres.shape[1]], space.centres.take(slots, axis=0)) / SCALE**2,
    }


def _dots(rows: Array, others: Array) -> Array:
    """Rounded vectors are short enough for their products to fit 16 bits."""
    return np.asarray(np.einsum("ij,ij->i", rows, others, dtype=np.int16))


def _of_neighbours(evidence: Evidence, chosen: Array, means: dict[str, Array], cosines: Array) -> dict[str, Array]:
    usual = (evidence.survey.reach[evidence.word[chosen]] + 1) / len(evidence.survey.slot)
    return {
        **means,
        **{f"{ring} neighbours over chance": means[f"{ring} neighbours: has"] / usual for ring in RINGS},
        "nearness of neighbours": cosines[:, : RINGS[1]].mean(axis=1)[evidence.row[chosen]],
    }


def by_relation(evidence: Evidence, chosen: Array, information: Array) -> dict[str, Array]:
    """How strongly each pair shows each relation, and how that compares with its concept's best of that relation."""
    relations = evidence.survey.counts.types["relation"]
    names, rows = relations.unique().sort(), evidence.row[chosen]
    strengths = evidence.patterns_by(chosen, relations.rank("dense").to_numpy() - 1, len(names), evidence.weight)
    features: dict[str, Array] = {}
    for name, strength in zip(names, strengths, strict=True):
        telling, best = strength * np.log1p(information), np.zeros(len(evidence.concepts), np.float32)
        np.maximum.at(best, rows, telling)
        features |= {f"strength: {name}": strength, f"lead: {name}": telling / (best[rows] + 1)}
    return features


def against_rivals(evidence: Evidence, chosen: Array, space: Space, expected: Array) -> dict[str, Array]:
    """How each pair compares with its concept's like properties of the same part of speech: *small* with *large*.

    `expected` is what like concepts say for each.
    """
    word = evidence.word[chosen]
    pos = evidence.survey.counts.words["pos"].gather(word).rank("dense").to_numpy()
    groups = evidence.row[chosen] << 8 | pos
    order = np.argsort(groups, kind="stable")
    strength, llr = np.log1p(evidence.strength[chosen]), np.log1p(np.maximum(evidence.llr[chosen], 0))
    values = np.stack([np.ones(len(chosen)), strength, llr, expected], axis=1, dtype=np.float32)
    centres, sums = space.centres.take(evidence.survey.slot[word[order]], axis=0), np.empty_like(values)
    sums[order] = _core.likeness_sums(groups[order], centres, values.take(order, axis=0)).reshape(-1, 4)
    rivals = sums[:, 0] + 0.05
    return {
        "rivals": rivals,
        "llr of rivals": sums[:, 2],
        "expected of rivals": sums[:, 3],
        "strength over rivals": strength - sums[:, 1] / rivals,
        "llr over rivals": llr - sums[:, 2] / rivals,
        "expected over rivals": expected / (sums[:, 3] / rivals + 1),
    }
