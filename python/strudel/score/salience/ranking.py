"""The last pass: ranks each concept's pairs, and words the best as a list that people can read."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from strudel.progress import track
from strudel.resources import MB, Resources, one_blas_thread
from strudel.score.counts import Counts, Scored, word_numbers
from strudel.score.pairs import Array, ordered, ranks, starts, sums
from strudel.score.salience.consensus import Consensus
from strudel.score.salience.evidence import Evidence
from strudel.score.salience.features import Candidates
from strudel.score.salience.ranker import Ranker
from strudel.score.salience.space import Space
from strudel.score.salience.survey import Survey

KEPT = 60
"""The most properties that a concept keeps."""
LOOSE = 0.6
PLACE = 5
AMPLE = 1_000_000
"""From this many distinct patterns on, the ranker's word is taken as it is."""


def part_size(resources: Resources) -> int:
    """A tuple that is being ranked takes about 1 KB, and the words and the space about 450 MB beside all the parts.

    Ctrl-C waits for the parts in hand, which limits their size too.
    """
    return min(max((resources.memory - 450 * MB) // resources.threads // 1100, 1 << 14), 1 << 17)


def score(counts: Counts, threshold: float, ranker: Ranker, resources: Resources) -> Iterator[Scored]:
    with one_blas_thread():
        yield from _score(counts, threshold, ranker, resources)


def _score(counts: Counts, threshold: float, ranker: Ranker, resources: Resources) -> Iterator[Scored]:
    survey = Survey.of(counts, resources)
    space = Space.of(survey, resources)
    consensus = Consensus.of(survey, space, ranker.first, resources)

    def score_part(part: int) -> Scored:
        evidence = Evidence(survey, survey.pairs(part))
        candidates = consensus.shortlist(evidence, Candidates.of(evidence, space))
        chosen, vectors = candidates.chosen, candidates.vectors
        salience = _placed(ranker.second.predict(candidates.features), evidence.row[chosen], candidates.features)
        salience *= _agreement(evidence)[chosen]
        del candidates
        if threshold > 0:
            passed = evidence.llr[chosen] > threshold
            chosen, salience = chosen[passed], salience[passed]
        return _scored(evidence, *_listed(evidence, chosen, salience.round(6)), vectors)

    return track("Ranking", resources.map(score_part, range(counts.parts)), counts.parts)


def _placed(salience: Array, rows: Array, features: dict[str, Array]) -> Array:
    """Raise the odds of each concept's best-attested place.

    Like things live in unlike places, so the ranker, which goes by what they share, would leave a tiger no jungle.
    """
    if "lead: location" not in features:
        return salience
    attested = (features["strength: location"] >= np.maximum(features["strength"] / 2, 5)) & (features["llr"] > 20)
    odds = np.where(attested & (ranks(rows, features["lead: location"]) == 0), PLACE, 1)
    return np.asarray(odds * salience / (1 + (odds - 1) * salience))


def _agreement(evidence: Evidence) -> Array:
    """What the ranker cannot learn from lists of features, as a factor for each pair.

    It takes a negated property for the plain one, so each is weighed by its side of the evidence. A lone negation is
    seldom about the kind (*the door did not open*), so negations start at a disadvantage. And a word that only stood
    near the concept once or twice is too often wrong to be shown early. The smaller the corpus, the less its few
    neighbours can be trusted, and the more a pair's own strength must count.
    """
    strength = (evidence.strength * 100).round().astype(np.int64)
    first = np.flatnonzero(starts(evidence.pairs.concept, evidence.word))
    both = np.repeat(sums(strength, first), np.diff(first, append=len(strength)))
    side = np.where(
        evidence.negated, (strength / (both + 100)) ** 2, np.minimum(1, 1.5 * strength / np.maximum(both, 1))
    )
    doubt = np.clip(np.log10(AMPLE / max(evidence.survey.patterns.sum(), 1)) / 2, 0, 1.5)
    direct = (evidence.strength / (evidence.strength + 2)) ** doubt
    return np.asarray(side * direct * np.where(evidence.strength <= 0.2, LOOSE, 1))


def _listed(evidence: Evidence, chosen: Array, salience: Array) -> tuple[Array, Array, Array]:
    """The pairs that are kept, best first, with their saliences and modifiers. Each stem is in a list once."""
    stems = evidence.survey.stems
    # The word that is best by salience and evidence together stands for its stem: stripe for striped.
    kin = (evidence.row[chosen] << 32 | stems[evidence.word[chosen]]) * 2 + evidence.negated[chosen]
    order = np.lexsort((-salience * evidence.strength[chosen], kin))
    first = np.flatnonzero(starts(kin[order]))
    chosen, salience = chosen[order][first], np.maximum.reduceat(salience[order], first)
    order = ordered(evidence.row[chosen], salience)
    chosen, salience = chosen[order], salience[order]
    row, stem = evidence.row[chosen], stems[evidence.word[chosen]]
    head, modifier = (stems[words][row] for words in evidence.survey.words_of(evidence.concepts))
    kept = pl.Series(row << 32 | stem).is_first_distinct().to_numpy() & (stem != head) & (stem != modifier)
    kept[kept] = ranks(row[kept], salience[kept]) < KEPT
    chosen, salience, row, stem = chosen[kept], salience[kept], row[kept], stem[kept]

    word, uses = _usual_modifier(evidence, chosen)
    count, pos = evidence.pairs.count[chosen], evidence.survey.counts.words["pos"].gather(evidence.word[chosen])
    rows = pl.DataFrame(
        {"row": row, "stem": stem, "count": count, "pos": pos, "modifier": stems[word], "uses": uses}
    ).with_row_index()
    # "long neck" takes the place of "long", unless "long" has much evidence of its own, as a noun always has.
    phrases = rows.filter(
        (uses >= 3) & (2 * uses > count) & (stems[word] != head[kept]) & (stems[word] != modifier[kept])
    )
    phrases = phrases.join(
        rows.select("row", modifier="stem", alone="index", own="count", is_noun=pl.col("pos") == "n"),
        on=["row", "modifier"],
        how="left",
        maintain_order="left",
    )
    phrases = phrases.filter(
        pl.col("own").is_null()
        | (pl.col("own") <= 2 * pl.col("uses")) & (pl.col("alone") > pl.col("index")) & ~pl.col("is_noun")
    )
    phrases = phrases.unique(["row", "modifier"], keep="first", maintain_order=True)
    modifiers, kept = np.zeros_like(word), np.ones(len(chosen), dtype=bool)
    modifiers[phrases["index"].to_numpy()] = word[phrases["index"].to_numpy()]
    kept[phrases["alone"].drop_nulls().to_numpy()] = False
    return chosen[kept], salience[kept], modifiers[kept]


def _usual_modifier(evidence: Evidence, chosen: Array) -> tuple[Array, Array]:
    """For each chosen pair whose property is a noun, the property's commonest modifier and how often it has it."""
    pair, places = evidence.pairs.rows_of(chosen)
    is_noun = (evidence.survey.counts.words["pos"].gather(evidence.word[chosen]) == "n").to_numpy()
    modifier = evidence.pairs.rows["property_modifier"][places]
    used = (modifier != 0) & (is_noun & (evidence.pairs.count[chosen] >= 3))[pair]
    cells, back = np.unique(pair[used] << 32 | modifier[used], return_inverse=True)
    counted = np.bincount(back, evidence.pairs.rows["count"][places[used]], len(cells))
    best = ranks(cells >> 32, counted) == 0
    word, uses = np.zeros((2, len(chosen)), dtype=np.int64)
    word[cells[best] >> 32], uses[cells[best] >> 32] = cells[best] & 0xFFFF_FFFF, counted[best]
    return word, uses


def _scored(evidence: Evidence, chosen: Array, salience: Array, modifiers: Array, vectors: Array) -> Scored:
    survey = evidence.survey
    # A phrase goes right after its head, so that the order does not depend on where parts end.
    order = np.argsort(survey.words_of(evidence.concepts)[0][evidence.row[chosen]], kind="stable")
    chosen, salience, modifiers = chosen[order], salience[order], modifiers[order]
    row = evidence.row[chosen]
    names, pairs = survey.names(evidence.concepts), evidence.pairs.only(chosen, modifiers)
    table = survey.counts.describe(
        pairs, np.arange(len(chosen)), names.gather(row), salience, evidence.llr[chosen], survey.read
    )
    before = survey.counts.words["word"].gather(modifiers)
    phrase = (
        pl.col("property").str.extract("^(not )").fill_null("")
        + before
        + " "
        + pl.col("property").str.strip_prefix("not ")
    )
    heads, concept_modifiers = survey.words_of(pairs.concept)
    placed = np.asarray(vectors.any(axis=1))
    return Scored(
        pl.DataFrame(
            {
                "frequency": survey.frequency[evidence.concepts].astype(np.uint64),
                "concept": names,
                "tuples": evidence.tuples,
            }
        ),
        table.with_columns(
            property=pl.when(before != "").then(phrase).otherwise("property"),
            number=np.where(table["number"] == 2, 2, survey.countable[pairs.property // 2]).astype(np.uint8),
        ),
        word_numbers(heads, pairs.property, concept_modifiers, modifiers),
        pl.DataFrame({"concept": names.filter(placed), "vector": vectors[placed].astype(np.int8)}),
    )
