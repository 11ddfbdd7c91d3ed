"""The article's scoring: keep the pairs whose log-likelihood ratio, over distinct patterns, is high enough."""

from collections.abc import Iterator

import numpy as np

from strudel.progress import track
from strudel.resources import Resources
from strudel.score.counts import Counts, Scored, word_numbers
from strudel.score.pairs import Array, Pairs, distinct, log_likelihood, property_numbers, starts, sums


def score(counts: Counts, threshold: float, resources: Resources) -> Iterator[Scored]:
    negated = counts.flagged("not")

    def patterns_of(part: int) -> Array:
        rows = counts.read(part)
        return np.asarray(property_numbers(rows, negated)[distinct(rows)])

    totals = np.zeros(2 * len(counts.words), dtype=np.int64)
    for numbers in track("Summing", resources.map(patterns_of, range(counts.parts)), counts.parts):
        np.add.at(totals, numbers, 1)
    total = float(totals.sum())

    def score_part(part: int) -> Scored:
        pairs = Pairs.of(counts.read(part), negated)
        llr = log_likelihood(pairs.patterns, pairs.concept_totals(pairs.patterns), totals[pairs.property], total)
        chosen = np.flatnonzero(llr > threshold)
        chosen = chosen[np.lexsort((-llr[chosen], pairs.concept[chosen]))]
        first = np.flatnonzero(starts(pairs.concept))
        concepts = counts.words[pairs.concept[first]].select("frequency", concept="word")
        names = counts.words["word"].gather(pairs.concept[chosen])
        return Scored(
            concepts.with_columns(tuples=sums(pairs.count, first)),
            counts.describe(pairs, chosen, names, llr[chosen], llr[chosen]),
            word_numbers(pairs.concept[chosen], pairs.property[chosen], 0, 0),
        )

    return track("Scoring", resources.map(score_part, range(counts.parts)), counts.parts)
