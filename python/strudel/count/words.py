"""The words of some counts as a table, and which of them are concepts."""

import re

import polars as pl

from strudel import _core
from strudel.count.settings import Settings
from strudel.read.wordlists import note_missing, spellings

WORDS = 1 << 16
"""Words cross from the core so many at a time, since each is a Python object on the way."""


def words_of(merge: _core.Merge) -> pl.DataFrame:
    """The columns word, pos and frequency."""
    return pl.concat(pl.DataFrame(merge.words(start, start + WORDS)) for start in range(0, len(merge), WORDS))


def lines_of(words: pl.DataFrame) -> str:
    """Words as the core takes them back, a line each. The first word is the empty one."""
    lines = pl.concat_str("word", "pos", separator="\t").str.join("\n")
    return "\n".join(["", *(some.select(lines).item() for some in words[1:].iter_slices(WORDS))])


def choose_concepts(words: pl.DataFrame, settings: Settings) -> pl.Series:
    """Which words are concepts. Of a listed concept's spellings, the first that occurs is."""
    possible = words["pos"].is_in(list(settings.file["concepts"])) & (words["frequency"] > 0)
    if settings.concepts is None:
        return possible
    wanted = [spelling for concept in settings.concepts for spelling in spellings(concept)]
    known = set(words["word"].filter(possible & words["word"].is_in(wanted)))
    found = {concept: next(filter(known.__contains__, spellings(concept)), None) for concept in settings.concepts}
    # A list that is lemmas but for a rare entry is taken literally: the article's has "nylons" and does not mean nylon.
    plurals = [word for word, lemma in found.items() if lemma not in (None, word) and re.fullmatch("[a-z-]+", word)]
    if 100 * len(plurals) < len(found):
        found |= dict.fromkeys(plurals)
    note_missing([concept for concept, lemma in found.items() if lemma is None], "never occur as lemmas in the corpus")
    return possible & words["word"].is_in([lemma for lemma in found.values() if lemma])
