"""The third pass: what the ranker's first trees find salient in the reference concepts.

The second trees then see how salient a property is for a concept's neighbours and peers, for the nouns among its
own properties, and for concepts at large.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from strudel.progress import track
from strudel.resources import Resources
from strudel.score.pairs import Array, ordered, ranks
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates, against_rivals, by_relation
from strudel.score.salience.known import RINGS, WIDTH, Asked, Known, Near
from strudel.score.salience.peers import Peers
from strudel.score.salience.ranker import Trees
from strudel.score.salience.space import Space
from strudel.score.salience.survey import Survey

SHORTLIST = 90
"""How many of a concept's candidates the first trees pass on."""
LINKS = 12
"""How many of the nouns among its properties are asked, of each kind."""
CHANNELS = ("salience", "high salience", "among the first ten", "shortlisted")


@dataclass
class Consensus:
    first: Trees
    space: Space
    words: Known
    stems: Known
    """The same with a slot for each stem, in which *wing* speaks for *winged* too."""
    peers: Peers

    @classmethod
    def of(cls, survey: Survey, space: Space, first: Trees, resources: Resources) -> Self:
        wanted, keys = np.zeros(len(survey.frequency), dtype=bool), (survey.slot, survey.stem_slot)
        wanted[space.concepts] = True

        def look(part: int) -> list[tuple[Array, Array, Array]]:
            evidence = Evidence(survey, survey.pairs(part, wanted))
            candidates = Candidates.of(evidence, space)
            passed, salience, rank = _shortlisted(evidence, candidates, first)
            chosen, values = candidates.chosen[passed], np.zeros((len(passed), WIDTH), dtype=np.uint8)
            values[:, : len(CHANNELS)] = np.stack([salience, salience**2, rank < 10, np.ones(len(rank))], axis=1) * 255
            found = []
            for slot in keys:
                kept = _best(evidence, chosen, salience, slot)
                sizes = np.bincount(evidence.row[chosen[kept]], minlength=len(evidence.concepts))
                found.append((sizes, slot[evidence.word[chosen[kept]]], values[kept]))
            return found

        looks = track("Weighing", resources.map(look, range(survey.counts.parts)), survey.counts.parts)
        words, stems = (Known.of(parts, len(survey.profile)) for parts in zip(*looks, strict=True))
        return cls(first, space, words, stems, Peers(stems))

    @cached_property
    def _overall(self) -> list[dict[str, Array]]:
        """Features of each slot, of words and of stems."""
        return [_overall(self.words, "word"), _overall(self.stems, "stem")]

    def shortlist(self, evidence: Evidence, candidates: Candidates) -> Candidates:
        """The candidates that the first trees like best, with the features that the second see too."""
        passed, salience, _ = _shortlisted(evidence, candidates, self.first)
        chosen, survey = candidates.chosen[passed], evidence.survey
        rows, slots, stems = (
            evidence.row[chosen],
            survey.slot[evidence.word[chosen]],
            survey.stem_slot[evidence.word[chosen]],
        )
        features = {name: values.take(passed) for name, values in candidates.features.items()}
        heads, told = (
            self.space.find(survey.words_of(evidence.concepts)[0]),
            _best(evidence, chosen, salience, survey.stem_slot),
        )
        peers, asked = self.peers.find(rows[told], stems[told], salience[told], heads), Asked(rows, stems, len(heads))
        features |= self.stems.votes(asked, candidates.neighbours).means("neighbours", CHANNELS)
        features |= self.stems.votes(asked, peers).means("peers", CHANNELS)
        features |= self.words.votes(Asked(rows, slots, len(heads)), peers, RINGS[:2]).means("peers' word", CHANNELS)

        # A dagger is a knife and goes with swords, so what is salient for those may be for it.
        nouns = np.where(evidence.negated[chosen], -1, self.space.find(evidence.word[chosen]))
        is_category = (survey.counts.types["relation"] == "category").to_numpy()
        likeness = np.maximum(features["likeness to the property"], 0)
        for title, weights in {
            "categories": salience * np.minimum(evidence.patterns_by(chosen, is_category, 2)[1], 2),
            "like nouns": likeness**2 * np.log1p(features["patterns"]),
            "salient nouns": salience,
        }.items():
            linked = (nouns >= 0) & (weights > 0)
            near = Near.of(rows[linked], nouns[linked], weights[linked], len(heads), LINKS)
            features |= self.stems.votes(asked, near, [LINKS]).means(title, CHANNELS)
            features[f"weight of {title}"] = near.weights.sum(axis=1)[rows]
        features |= by_relation(evidence, chosen, features["mutual information"])
        features["nearness of peers"] = peers.weights.sum(axis=1)[rows]
        features |= against_rivals(evidence, chosen, self.space, features[f"{RINGS[1]} peers: salience"])
        for overall, places in zip(self._overall, (slots, stems), strict=True):
            features |= {name: values.take(places) for name, values in overall.items()}
        return Candidates(chosen, features, candidates.vectors, candidates.neighbours)


def _shortlisted(evidence: Evidence, candidates: Candidates, first: Trees) -> tuple[Array, Array, Array]:
    """Their places among the candidates, their saliences and their ranks."""
    salience = first.predict(candidates.features)
    rank = ranks(evidence.row[candidates.chosen], salience)
    passed = np.flatnonzero(rank < SHORTLIST)
    return passed, salience[passed], rank[passed]


def _overall(known: Known, title: str) -> dict[str, Array]:
    totals = {name: np.bincount(known.slots, known.values[:, at], known.columns) for at, name in enumerate(CHANNELS)}
    means = {f"{title} in all: {name}": total / len(known.starts) for name, total in totals.items()}
    means |= {
        f"{title} where shortlisted: {name}": totals[name] / (totals[CHANNELS[-1]] + 500) for name in CHANNELS[:-1]
    }
    return {name: mean.astype(np.float32) for name, mean in means.items()}


def _best(evidence: Evidence, chosen: Array, salience: Array, slot: Array) -> Array:
    """Which of the chosen pairs are affirmed, have a slot, and are their concept's most salient with that slot."""
    slots, order = slot[evidence.word[chosen]] * ~evidence.negated[chosen], ordered(evidence.row[chosen], salience)
    best = np.empty(len(chosen), dtype=bool)
    best[order] = pl.Series((evidence.row[chosen] << 32 | slots)[order]).is_first_distinct().to_numpy()
    return np.asarray(best & (slots != 0))
