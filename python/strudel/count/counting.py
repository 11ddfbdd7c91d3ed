"""Counts a corpus into sorted runs, and merges them."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from strudel import _core
from strudel.count.journal import Journal
from strudel.count.runs import spill, stored_runs
from strudel.count.settings import Settings
from strudel.progress import Bar
from strudel.read.inputs import Input
from strudel.read.summary import review
from strudel.resources import Resources

if TYPE_CHECKING:
    from strudel.model.tables import Tables

Share = tuple[int, int, int]
"""An input's number in the whole job, the first of its blocks to count, and the step to the next."""
Span = tuple[int, int]
"""A range of concepts."""


@dataclass
class Counted:
    """The counts of a corpus, not yet added up."""

    runs: list[_core.Run]
    inputs: list[dict[str, Any]]
    """For each input its name, size, format, tokens, sentences, bad lines, unmapped tags and checksum."""
    spools: list[Path] = field(default_factory=list)
    """Files of sentences, from which examples are chosen."""
    patterns: dict[str, Any] = field(default_factory=dict)
    """If they were asked for, the columns pattern and text. A pattern may be there several times."""
    models: "list[tuple[Tables, int]]" = field(default_factory=list)
    """The saved models whose counts are among the runs, each with the place of its first input in `inputs`."""
    elsewhere: Callable[[Callable[[_core.Merge, Span], Any], list[Span]], Iterator[Any]] | None = None
    """Has other machines work on spans of their own merge of the runs, and gives the results in order."""


@contextmanager
def reading(
    title: str, inputs: list[Input], resources: Resources
) -> Iterator[tuple[_core.Corpus, Callable[..., None]]]:
    """The core's view of the inputs, and the function through which it moves a progress bar."""
    sizes = [each.prepared.size for each in inputs]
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
    journal: Journal | None = None,
    first: int = 0,
    shares: list[Share] | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> Counted:
    """Read the inputs once. Counts that outgrow memory go to `folder`, as do the `sentences`, if they are wanted.

    With a `journal`, the work starts where that ends, and is saved now and then. Spools number the inputs from
    `first`. With `shares`, only those blocks of the inputs are counted. `meanwhile` is called now and then on this
    thread, which has nothing else to do.
    """
    journal = journal or Journal(folder, inputs)
    todo = [number for number in range(len(inputs)) if journal.records[number].get("checksum") is None]
    before = list(journal.records)
    threads, memory = resources.threads, resources.runs // resources.threads
    # Each sort goes over all the words. A concept list leaves few, and then fresh memory costs more than sorts do.
    buffer = resources.buffer if settings.concepts is None else min(resources.buffer, 1 << 19)
    counter = _core.Counter(settings.compile(), threads, buffer=buffer, memory=memory, patterns=patterns)
    with reading("Counting", [inputs[number] for number in todo], resources) as (corpus, show):
        corpus.share(shares or [(first + number, journal.records[number]["blocks"], 1) for number in todo])
        finished = False
        while not finished:
            turn = len(journal.runs)
            # Short builds are saved early too, and long ones do not pay for that.
            due = time.monotonic() + resources.checkpoint * min(turn + 1, 3) / 3 if journal.lasting else math.inf
            spools = [journal.folder / f"sentences-{turn}-{thread}" for thread in range(threads) if sentences]
            finished = counter.run(corpus, partial(_tick, show, meanwhile, resources, due), spools)
            records, runs = list(before), counter.take_runs()
            for number, notes, position in zip(todo, corpus.notes(), corpus.positions(), strict=True):
                blocks = max(position["blocks"], before[number]["blocks"])
                checksum = None if position["checksum"] is None else f"{position['checksum']:016x}"
                records[number] = add_notes(before[number], notes) | {"blocks": blocks, "checksum": checksum}
            # Once the counts have outgrown memory, the merge needs the room that the last of them take.
            if journal.runs or not finished:
                spill(runs, journal.folder / f"run-{turn}", resources)
                journal.add(journal.folder / f"run-{turn}", spools, records)
                runs, spools = [], []
    texts = counter.patterns()
    del counter, corpus
    resources.trim()
    counted = Counted(runs + stored_runs(journal.runs, folder, resources), [], journal.spools + spools, texts)
    counted.inputs = [
        {"name": each.name, "bytes": each.size} | {name: value for name, value in record.items() if name != "blocks"}
        for each, record in zip(inputs, records, strict=True)
    ]
    if shares is None:
        review(counted.inputs)
    return counted


def _tick(
    show: Callable[..., None], meanwhile: Callable[[], object], resources: Resources, due: float, *so_far: int
) -> bool:
    meanwhile()
    show(*so_far)
    resources.trim()
    return time.monotonic() >= due


def add_notes(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The notes on two parts of one input as the notes on both. Numbers add up."""
    both = dict(first)
    for name, value in second.items():
        if isinstance(value, dict):
            both[name] = dict(sorted(add_notes(first.get(name, {}), value).items()))
        else:
            both[name] = first.get(name, 0) + value if type(value) is int else first.get(name) or value
    return both
