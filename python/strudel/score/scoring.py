"""Scores the counts of a model, a part at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from strudel.count.settings import Settings
from strudel.progress import track
from strudel.resources import Resources
from strudel.score.pairs import Array, Pairs, log_likelihood, starts, sums
from strudel.score.sketches import sketch


@dataclass
class Counts:
    """What scoring reads."""

    words: pl.DataFrame
    """With the columns word, pos, frequency, and concept, which tells whether it is one."""
    types: pl.DataFrame
    parts: int
    read: Callable[[int], pl.DataFrame]
    """Gives a part: the sorted rows of some whole concepts."""


@dataclass
class Scored:
    """What scoring makes of a part."""

    concepts: pl.DataFrame
    """With the columns concept, frequency and tuples."""
    properties: pl.DataFrame
    """Each concept's best first."""


def score(counts: Counts, settings: Settings, resources: Resources) -> Iterator[Scored]:
    """The article's scoring: keep the pairs whose log-likelihood ratio, over distinct patterns, is high enough."""
    negated, is_concept = counts.types["negated"].to_numpy(), counts.words["concept"].to_numpy()

    def pairs_of(part: int) -> Pairs:
        rows = counts.read(part)
        kept = is_concept[rows["concept"].to_numpy()]
        return Pairs.of(rows if kept.all() else rows.filter(kept), negated)

    totals = np.zeros(2 * len(counts.words))
    for pairs in track("Summing", resources.map(pairs_of, range(counts.parts)), counts.parts):
        totals += np.bincount(pairs.property, pairs.patterns, len(totals))
    total = totals.sum()

    def score_part(part: int) -> Scored:
        pairs = pairs_of(part)
        llr = log_likelihood(pairs.patterns, pairs.concept_totals(pairs.patterns), totals[pairs.property], total)
        chosen = np.flatnonzero(llr > (settings.threshold or 0))
        chosen = chosen[np.lexsort((-llr[chosen], pairs.concept[chosen]))]
        first = np.flatnonzero(starts(pairs.concept))
        concepts = counts.words[pairs.concept[first]].select("frequency", concept="word")
        table = properties(counts, pairs, chosen, llr[chosen], llr[chosen])
        return Scored(concepts.with_columns(tuples=sums(pairs.count, first)), table)

    return track("Scoring", resources.map(score_part, range(counts.parts)), counts.parts)


def properties(counts: Counts, pairs: Pairs, chosen: Array, scores: Array, llr: Array) -> pl.DataFrame:
    """The rows of the properties table for the chosen pairs."""
    words = counts.words[pairs.property[chosen] // 2]
    negation = pl.Series(["", "not "]).gather(pairs.property[chosen] % 2)
    table = {
        "concept": counts.words["word"].gather(pairs.concept[chosen]),
        "property": negation + words["word"],
        "pos": words["pos"],
        "score": scores,
        "llr": llr,
        "patterns": pairs.patterns[chosen],
        "count": pairs.count[chosen],
    }
    return pl.DataFrame(table).hstack(sketch(pairs, chosen, counts.types))
