"""The first pass: totals over the whole corpus, and the choice of the phrases that are concepts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from Stemmer import Stemmer

from strudel.progress import track
from strudel.resources import Resources
from strudel.score.counts import Counts
from strudel.score.pairs import Array, Pairs, distinct, starts

PROFILED = 100_000
"""How many of the commonest properties have a profile, and can be seen in a neighbour."""
TYPICAL, LEAST_SHARE = 1.5, 0.006
"""A word typically has a type if it has it this many times as often as nouns do, and in this share of its patterns."""
COUNTABLE = {"indefinite": 20, "plural": 1, "bare": -16}
"""What a use of a noun with each flag says for its being countable. Even fur and water have plurals."""
PHRASE_ODDS = 16
"""A phrase is a concept if it is this many times as frequent as chance would make it, or fewer in a tiny corpus."""


@dataclass
class Survey:
    """A concept's number is its word's, or for a phrase the number of words plus its place in `phrases`."""

    counts: Counts
    groups: list[str]
    group: Array
    """For each type."""
    slot: Array
    """For each word its row of `profile`. Rare words share row 0."""
    profile: Array
    """Distinct patterns by slot and group."""
    patterns: Array
    """For each word, its distinct patterns as a property."""
    reach: Array
    """For each word, how many concepts have it."""
    phrases: Array
    """Sorted, each as its head's number times 2 ** 32 plus its modifier's."""
    frequency: Array
    """For each concept."""
    stems: Array
    """For each word."""
    countable: Array
    """For each word, whether its singular takes an article."""

    @classmethod
    def of(cls, counts: Counts, resources: Resources) -> Self:
        words = counts.words
        groups = counts.types["group"].unique().sort().to_list()
        group = counts.types["group"].rank("dense").to_numpy().astype(np.int64) - 1
        frequency = words["frequency"].to_numpy().astype(np.int64)
        is_word = (words["pos"].str.len_bytes() == 1).to_numpy()
        common = np.sort(np.argsort(-frequency * is_word, kind="stable")[: min(PROFILED, is_word.sum())])
        slot = np.zeros(len(words), dtype=np.uint32)
        slot[common] = np.arange(1, len(common) + 1)
        adjacent, affirmed = counts.flagged("adjacent"), ~counts.flagged("not")
        articles = np.sum([weight * counts.flagged(flag) for flag, weight in COUNTABLE.items()], axis=0)
        least = max(3, round(frequency[is_word].sum() ** 0.5 / 500))

        def look(part: int) -> tuple[Array, Array, Array, Array, pl.DataFrame]:
            rows = counts.read(part)
            once = distinct(rows) & affirmed[rows["type"]]
            prop, kind = rows["property"][once], rows["type"][once]
            own = adjacent[rows["type"]] & (rows["concept_modifier"] != 0)
            phrases = pl.DataFrame({name: rows[name][own] for name in ("concept", "concept_modifier", "count")})
            phrases = phrases.group_by("concept", "concept_modifier").agg(pl.col("count").sum().cast(pl.Int64))
            phrases = phrases.with_columns(head=pl.col("count").sum().over("concept"))
            cells = slot[prop] * len(groups) + group[kind]
            return (
                prop,
                prop[starts(rows["concept"][once], prop)],
                cells,
                articles[kind],
                phrases,
            )

        patterns, reach, modifies, countable = (np.zeros(len(words), dtype=np.int64) for _ in range(4))
        profile, found = np.zeros((len(common) + 1, len(groups)), dtype=np.int64), []
        looks = track("Summing", resources.map(look, range(counts.parts)), counts.parts)
        for prop, paired, cells, signs, some in looks:
            np.add.at(countable, prop, signs)
            np.add.at(patterns, prop, 1)
            np.add.at(reach, paired, 1)
            np.add.at(profile.reshape(-1), cells, 1)
            np.add.at(modifies, some["concept_modifier"].to_numpy(), some["count"].to_numpy())
            found.append(some.filter(pl.col("count") >= least))
        profile[0] = 0
        head, modifier, count, heads = pl.concat(found).sort("concept", "concept_modifier").to_numpy().T
        odds = min(PHRASE_ODDS, float(modifies.sum()) ** 0.5 / 2)
        kept = count * float(modifies.sum()) >= odds * modifies[modifier] * heads.astype(float)
        frequency = np.concatenate([frequency * words["concept"].to_numpy(), count[kept]])
        return cls(
            counts,
            groups,
            group,
            slot,
            profile.astype(np.float32),
            patterns,
            reach.astype(np.uint32),
            (head << 32 | modifier)[kept],
            frequency,
            _stems(words["word"]),
            countable > 0,
        )

    @cached_property
    def all_patterns(self) -> int:
        return int(self.patterns.sum())

    @cached_property
    def stem_slot(self) -> Array:
        """For each word, one slot that all words with its stem share."""
        shared = np.zeros(self.stems.max() + 1, self.slot.dtype)
        np.maximum.at(shared, self.stems, self.slot)
        return shared[self.stems]

    def read(self, words: Array, kinds: Array) -> Array:
        """Each type, or the sharper one under its `or` if the word typically has that one."""
        sharper, usual = self._sharper
        group = self.group[sharper[kinds]]
        least = np.maximum(TYPICAL * usual, LEAST_SHARE)[group] * self.patterns[words] + 1
        typical = self.profile[self.slot[words], group] > least
        return np.where(typical, sharper[kinds], kinds)

    @cached_property
    def _sharper(self) -> tuple[Array, Array]:
        """For each type the one under its `or`, or itself; and each group's share of the patterns of nouns."""
        types = self.counts.types.with_row_index()
        firsts = (
            types.filter(pl.col("base") != "")
            .unique("base", keep="first")
            .select(pl.col("base").alias("or"), sharper="index")
        )
        sharper = types.join(firsts, on="or", how="left", maintain_order="left").select(pl.coalesce("sharper", "index"))
        nouns = self.profile[np.unique(self.slot[(self.counts.words["pos"] == "n").to_numpy()])].sum(
            axis=0, dtype=np.float64
        )
        return sharper.to_series().to_numpy(), nouns / max(nouns.sum(), 1)

    def words_of(self, concepts: Array) -> tuple[Array, Array]:
        """The numbers of concepts' heads and modifiers."""
        keys = concepts.astype(np.int64) << 32
        phrase = concepts >= len(self.slot)
        keys[phrase] = self.phrases[concepts[phrase] - len(self.slot)]
        return keys >> 32, keys & 0xFFFF_FFFF

    def names(self, concepts: Array) -> pl.Series:
        head, modifier = (self.counts.words["word"].gather(numbers) for numbers in self.words_of(concepts))
        return (modifier + " " + head).str.strip_chars_start()

    def pairs(self, part: int, wanted: Array | None = None) -> Pairs:
        """The pairs of a part's concepts, or of those that are `wanted`. A phrase's tuples also count for its head."""
        rows = self.counts.read(part)
        modified = np.flatnonzero((rows["concept_modifier"] != 0) & ~self.counts.flagged("adjacent")[rows["type"]])
        keys = rows["concept"][modified].astype(np.int64) << 32 | rows["concept_modifier"][modified]
        first, last = np.searchsorted(self.phrases, [keys.min(initial=2**62), keys.max(initial=0) + 1])
        own = np.append(self.phrases[first : max(first, last)], 2**62)
        place = np.searchsorted(own, keys)
        found = own[place] == keys
        concepts = np.concatenate([rows["concept"], (place[found] + first + len(self.slot)).astype(np.uint32)])
        places = np.concatenate([np.arange(len(rows["concept"])), modified[found]])
        if wanted is not None:
            concepts, places = concepts[wanted[concepts]], places[wanted[concepts]]
        return Pairs.of(rows, self.counts.flagged("not"), (places, concepts))


def _stems(words: pl.Series) -> Array:
    """A number for each word's stem: that of *stripe* for *black-striped*.

    The words are sorted, and many are there with several parts of speech.
    """
    stem, distinct = Stemmer("english", 0).stemWords, words.rle().struct.unnest()
    ends = (some["value"].str.replace("^.*-", "").to_list() for some in distinct.iter_slices(1 << 16))
    stems = pl.concat(pl.Series(stem(some)) for some in ends)
    return np.repeat(stems.rank("dense").to_numpy(), distinct["len"].to_numpy())
