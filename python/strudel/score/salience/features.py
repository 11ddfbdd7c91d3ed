"""What the ranker sees of a pair. None of it says which words they are, so a ranker carries over to other fields."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strudel.score.pairs import Array, ranks
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.space import RINGS, SCALE, Space

CANDIDATES = 400
"""How many of a concept's pairs the ranker looks at."""
FLAGS = ("subject", "pronoun", "plural")


@dataclass
class Candidates:
    chosen: Array
    """Places among the pairs."""
    features: dict[str, Array]
    vectors: Array
    """For each concept."""

    @classmethod
    def of(cls, evidence: Evidence, space: Space) -> Self:
        chosen = np.flatnonzero(evidence.promise < CANDIDATES)
        vectors = space.place(evidence)
        features = _own(evidence, chosen) | _of_property(evidence, chosen) | _of_space(evidence, chosen, space, vectors)
        return cls(chosen, features, vectors)


def _own(evidence: Evidence, chosen: Array) -> dict[str, Array]:
    survey, pairs = evidence.survey, evidence.pairs
    patterns, count, total = pairs.patterns[chosen], pairs.count[chosen], evidence.total[chosen]
    by_group = evidence.patterns_by(chosen, survey.group, len(survey.groups))
    pair, places = pairs.rows_of(chosen)
    kind, occurrences = pairs.rows["type"][places], pairs.rows["count"][places]

    def occurring(where: Array) -> Array:
        return np.bincount(pair, occurrences * where, len(chosen))

    return {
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
    profile = survey.profile[survey.slot[word]].T / margin.astype(np.float32)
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
    row, slots = evidence.row[chosen], evidence.survey.slot[evidence.word[chosen]]
    nearest, cosines = space.neighbours(vectors, evidence.survey.words_of(evidence.concepts)[0])
    # A property and its negation ask the same of the neighbours.
    cells, back = np.unique(row << 32 | slots, return_inverse=True)
    asked = (np.searchsorted(cells >> 32, np.arange(len(vectors) + 1)), cells.astype(np.uint32))
    votes = {name: values[back] for name, values in space.votes(asked, nearest, cosines).items()}
    own, noun = vectors.astype(np.int8)[row], space.find(evidence.word[chosen])
    centres = space.centres[slots].astype(np.float32)
    coherence = np.sqrt(np.einsum("ij,ij->i", centres, centres))
    likeness = np.full(len(chosen), -(SCALE**2), dtype=np.float32)
    likeness[noun >= 0] = np.einsum("ij,ij->i", own[noun >= 0].astype(np.float32), space.vectors[noun[noun >= 0]])
    usual = (evidence.survey.reach[evidence.word[chosen]] + 1) / len(evidence.survey.slot)
    return {
        **votes,
        **{f"{ring} neighbours over chance": votes[f"{ring} neighbours: has"] / usual for ring in RINGS},
        "neighbours' rank": ranks(row, votes[f"{RINGS[1]} neighbours: rank"]),
        "nearness of neighbours": cosines[:, : RINGS[1]].mean(axis=1)[row],
        "likeness to the property": likeness / SCALE**2,
        "coherence of the property": coherence,
        "fit with the property": np.einsum("ij,ij->i", own[:, : centres.shape[1]].astype(np.float32), centres)
        / SCALE
        / (coherence + 1e-6),
    }
