"""The third pass: what the ranker's first trees find salient in the reference concepts.

The second trees then see how salient a property is for a concept's neighbours and peers, for the nouns among its
own properties, and for concepts at large.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strudel.progress import track
from strudel.resources import Resources
from strudel.score.pairs import Array, ranks
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates, by_relation
from strudel.score.salience.known import WIDTH, Asked, Known, Near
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
    known: Known
    peers: Peers
    overall: dict[str, Array]
    """Features of each slot."""

    @classmethod
    def of(cls, survey: Survey, space: Space, first: Trees, resources: Resources) -> Self:
        wanted = np.zeros(len(survey.frequency), dtype=bool)
        wanted[space.concepts] = True

        def look(part: int) -> tuple[Array, Array, Array]:
            evidence = Evidence(survey, survey.pairs(part, wanted))
            candidates = Candidates.of(evidence, space)
            salience, chosen = first.predict(candidates.features), candidates.chosen
            rank, slots = ranks(evidence.row[chosen], salience), survey.slot[evidence.word[chosen]]
            kept = (rank < SHORTLIST) & (slots != 0) & ~evidence.negated[chosen]
            values = np.zeros((kept.sum(), WIDTH), dtype=np.uint8)
            channels = [salience[kept], salience[kept] ** 2, rank[kept] < 10, np.ones(len(values))]
            values[:, : len(CHANNELS)] = np.stack(channels, axis=1) * 255
            return np.bincount(evidence.row[chosen][kept], minlength=len(evidence.concepts)), slots[kept], values

        parts, columns = survey.counts.parts, len(survey.profile)
        sizes, slots, values = zip(*track("Weighing", resources.map(look, range(parts)), parts), strict=True)
        known = Known(np.concatenate([[0], *sizes]).cumsum(), np.concatenate(slots), np.concatenate(values), columns)
        totals = [np.bincount(known.slots, known.values[:, at], columns) for at in range(len(CHANNELS))]
        overall = {
            f"all concepts: {name}": total / max(len(space.concepts), 1)
            for name, total in zip(CHANNELS, totals, strict=True)
        }
        overall |= {
            f"where shortlisted: {name}": total / (totals[-1] + 500)
            for name, total in zip(CHANNELS[:-1], totals, strict=False)
        }
        return cls(first, space, known, Peers(known), overall)

    def shortlist(self, evidence: Evidence, candidates: Candidates) -> Candidates:
        """The candidates that the first trees like best, with the features that the second see too."""
        salience = self.first.predict(candidates.features)
        passed = np.flatnonzero(ranks(evidence.row[candidates.chosen], salience) < SHORTLIST)
        chosen, salience = candidates.chosen[passed], salience[passed]
        rows, slots = evidence.row[chosen], evidence.survey.slot[evidence.word[chosen]]
        features = {name: values.take(passed) for name, values in candidates.features.items()}
        asked, told = Asked(rows, slots, len(evidence.concepts)), (slots != 0) & ~evidence.negated[chosen]
        heads = self.space.find(evidence.survey.words_of(evidence.concepts)[0])
        peers = self.peers.find(rows[told], slots[told], salience[told], heads)
        features |= self.known.votes(asked, candidates.neighbours).means("neighbours", CHANNELS)
        features |= self.known.votes(asked, peers).means("peers", CHANNELS)

        # A dagger is a knife and goes with swords, so what is salient for those may be for it.
        nouns = np.where(told, self.space.find(evidence.word[chosen]), -1)
        is_category = (evidence.survey.counts.types["relation"] == "category").to_numpy()
        likeness = np.maximum(features["likeness to the property"], 0)
        for title, weights in {
            "categories": salience * np.minimum(evidence.patterns_by(chosen, is_category, 2)[1], 2),
            "like nouns": likeness**2 * np.log1p(features["patterns"]),
            "salient nouns": salience,
        }.items():
            linked = (nouns >= 0) & (weights > 0)
            near = Near.of(rows[linked], nouns[linked], weights[linked], len(heads), LINKS)
            features |= self.known.votes(asked, near, [LINKS]).means(title, CHANNELS)
            features[f"weight of {title}"] = near.weights.sum(axis=1)[rows]
        features |= by_relation(evidence, chosen, features["mutual information"])
        features["nearness of peers"] = peers.weights.sum(axis=1)[rows]
        features |= {name: values[slots] for name, values in self.overall.items()}
        return Candidates(chosen, features, candidates.vectors, candidates.neighbours)
