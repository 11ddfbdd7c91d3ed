"""The third pass: what the ranker's first trees find salient in the reference concepts.

The second trees then see how salient a property is for a concept's neighbours, and for concepts at large.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from strudel.progress import track
from strudel.resources import Resources
from strudel.score.pairs import Array, ranks
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates
from strudel.score.salience.known import WIDTH, Known, ring_means
from strudel.score.salience.ranker import Trees
from strudel.score.salience.space import Space
from strudel.score.salience.survey import Survey

SHORTLIST = 90
"""How many of a concept's candidates the first trees pass on."""
CHANNELS = ("salience", "high salience", "among the first ten", "shortlisted")


@dataclass
class Consensus:
    first: Trees
    known: Known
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
        return cls(first, known, overall)

    def shortlist(self, evidence: Evidence, candidates: Candidates) -> Candidates:
        """The candidates that the first trees like best, with the features that the second see too."""
        passed = np.flatnonzero(
            ranks(evidence.row[candidates.chosen], self.first.predict(candidates.features)) < SHORTLIST
        )
        chosen = candidates.chosen[passed]
        rows, slots = evidence.row[chosen], evidence.survey.slot[evidence.word[chosen]]
        features = {name: values[passed] for name, values in (candidates.features).items()}
        features |= ring_means(
            *self.known.votes(rows, slots, *candidates.neighbours), rows, candidates.neighbours[1], CHANNELS
        )
        features |= {name: values[slots] for name, values in self.overall.items()}
        return Candidates(chosen, features, candidates.vectors, candidates.neighbours)
