"""Counts a corpus into sorted runs, and merges them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count as numbers
from pathlib import Path
from typing import Any

import polars as pl

from strudel import _core
from strudel.count.settings import Settings
from strudel.errors import InputError, note
from strudel.progress import Bar
from strudel.read.inputs import Input
from strudel.read.wordlists import spellings
from strudel.resources import Resources


@dataclass
class Counted:
    """The counts of a corpus, not yet added up."""

    runs: list[_core.Run]
    inputs: list[dict[str, Any]]
    """For each input its name, size, format, tokens, sentences, bad lines and unmapped tags."""
    spools: list[Path] = field(default_factory=list)
    """Files of sentences, from which examples are chosen."""
    patterns: pl.DataFrame | None = None


@contextmanager
def reading(
    title: str, inputs: list[Input], resources: Resources
) -> Iterator[tuple[_core.Corpus, Callable[..., None]]]:
    """The core's view of the inputs, and the function through which it moves a progress bar."""
    sizes = [each.size for each in inputs]
    with Bar(title, None if None in sizes else sum(size or 0 for size in sizes)) as bar:
        yield _core.Corpus(inputs, block=resources.block, lexicon=resources.lexicon), bar.update


def count(
    inputs: list[Input],
    settings: Settings,
    resources: Resources,
    folder: Path,
    *,
    sentences: bool = False,
    patterns: bool = False,
) -> Counted:
    """Read the inputs once. Counts that outgrow memory go to `folder`, as do the `sentences`, if they are wanted."""
    threads = resources.threads
    memory = resources.runs // threads
    counter = _core.Counter(settings.compile(), threads, buffer=resources.buffer, memory=memory, patterns=patterns)
    counted = Counted([], [])
    with reading("Counting", inputs, resources) as (corpus, progress):
        for turn in numbers():
            spools = [folder / f"sentences-{turn}-{thread}" for thread in range(threads) if sentences]
            counted.spools += spools
            if counter.run(corpus, progress, spools):
                break
            _core.Merge(counter.take_runs()).write(folder / f"run-{turn}", resources.part, threads)
            counted.runs.append(_core.Run.open(folder / f"run-{turn}"))
    counted.runs += counter.take_runs()
    counted.inputs = [{"name": a.name, "bytes": a.size, **b} for a, b in zip(inputs, corpus.notes(), strict=True)]
    if not any(each["tokens"] for each in counted.inputs):
        raise InputError(f"{inputs[0].name if len(inputs) == 1 else 'the corpus'} is empty; name files that hold text")
    if patterns:
        counted.patterns = pl.DataFrame(counter.patterns(), schema_overrides={"text": pl.String}).unique("pattern")
    return counted


def choose_concepts(words: pl.DataFrame, settings: Settings) -> pl.Series:
    """Which words are concepts. Of a listed concept's spellings, the first that occurs is."""
    possible = words["pos"].is_in(list(settings.file["concepts"])) & (words["frequency"] > 0)
    if settings.concepts is None:
        return possible
    known = set(words["word"].filter(possible))
    found = {concept: next(filter(known.__contains__, spellings(concept)), None) for concept in settings.concepts}
    # A list that is lemmas but for a rare entry is taken literally: the article's has "nylons" and does not mean nylon.
    plurals = [word for word, lemma in found.items() if lemma not in (None, word) and re.fullmatch("[a-z-]+", word)]
    if 100 * len(plurals) < len(found):
        found |= dict.fromkeys(plurals)
    note_missing([concept for concept, lemma in found.items() if lemma is None], "never occur as lemmas in the corpus")
    return possible & words["word"].is_in([lemma for lemma in found.values() if lemma])


def note_missing(concepts: list[str], why: str) -> None:
    if concepts:
        note(f"listed concepts that {why} ({len(concepts):,}): {', '.join(concepts)}")
