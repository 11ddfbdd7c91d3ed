"""What a build has finished, so that it can go on after a kill.

The journal is a file of JSON lines. The first says what is counted. Each other one is a step: a run, its spools, and
how far the inputs had come that it draws on. A later build keeps the steps up to the first that no longer holds.
"""

import hashlib
import json
import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from strudel import _core
from strudel.count.settings import Settings
from strudel.errors import note
from strudel.files import KEPT, clear
from strudel.read.inputs import Input
from strudel.resources import Resources
from strudel.urls import Download

NAME = "journal"
_JSON = json.JSONEncoder(default=str)


def digest(*facts: object) -> str:
    return hashlib.sha256(_JSON.encode(facts).encode()).hexdigest()[:32]


def job_key(settings: Settings, resources: Resources, sentences: bool, first: int = 0) -> str:
    """Changes with all that decides what is counted, and where blocks are cut."""
    counted = asdict(settings) | {"name": None, "threshold": None, "ranker": None}
    return digest(_core.__version__, counted, resources.block, sentences, first)


def address(each: Input) -> str | None:
    """Where another process finds an input, or `None` for a stream, which can be read only once."""
    if isinstance(each.source, Download):
        return each.source.url
    return str(each.source.absolute()) if isinstance(each.source, Path) and each.source.is_file() else None


def stamp(each: Input) -> str | None:
    """Changes when an input does, or the way in which it is read. It is `None` if that cannot be told."""
    how = _reading_key(each.reading), each.if_text
    if isinstance(source := each.source, Download):
        return digest(source.url, how, each.size, source.version) if source.version else None
    # pathlib would take longer than reading, in a folder of many small files.
    with suppress(OSError):
        if isinstance(source, Path) and stat.S_ISREG((facts := os.stat(source)).st_mode):  # noqa: PTH116
            # A copy can keep the time of modification, but nothing keeps the time of change.
            return digest(os.path.abspath(source), how, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)  # noqa: PTH100
    return None


_reading_key = lru_cache(repr)


class Journal:
    """The runs and spools in a folder, and a record of what they hold of each input."""

    def __init__(self, folder: Path, inputs: list[Input]) -> None:
        self.folder = folder
        self.runs: list[Path] = []
        self.spools: list[Path] = []
        self.records: list[dict[str, Any]] = [{"blocks": 0, "checksum": None}] * len(inputs)
        """For each input its notes, its finished `blocks`, and at its end a `checksum`."""
        self.lasting = False
        """Whether steps are written down for a later build."""
        self._names = [each.name for each in inputs]
        self._stamps: list[str | None] = []

    def add(self, run: Path, spools: list[Path], records: list[dict[str, Any]]) -> None:
        """Take a step. Nothing waits for the disk: after a power cut, checksums tell which files arrived."""
        if self.lasting:
            moved = [
                [number, self._names[number], self._stamps[number], new]
                for number, (old, new) in enumerate(zip(self.records, records, strict=True))
                if (old["blocks"], old["checksum"]) != (new["blocks"], new["checksum"])
            ]
            step = {"files": {path.name: _checksum(path) for path in [run, *spools]}, "inputs": moved}
            with (self.folder / NAME).open("a", encoding="ascii") as file:
                file.write(json.dumps(step) + "\n")
        self.runs, self.spools, self.records = [*self.runs, run], self.spools + spools, records

    def resume(self, key: str, stamps: list[str | None]) -> None:
        """Take over the steps of an earlier build that still hold, and write down those to come."""
        path, self._stamps, self.lasting = self.folder / NAME, stamps, None not in stamps
        old = path.read_text("ascii", "replace").split("\n")[:-1] if path.exists() else []
        kept, why = [key], None
        for line in old[1:]:
            if why := self._take_over(line) if old[0] == key else "its settings were different":
                break
            kept.append(line)
        self.tidy()
        path.write_text("".join(f"{line}\n" for line in kept), encoding="ascii")
        if self.runs:
            tokens = sum(record.get("tokens", 0) for record in self.records)
            note(
                f"going on from an unfinished build, after {tokens:,} tokens" + (f"; past those, {why}" if why else "")
            )
        elif why:
            note(f"starting afresh, not from the unfinished build: {why}")

    def _take_over(self, line: str) -> str | None:
        """Take over a step, or say why not."""
        with suppress(ValueError, KeyError, TypeError, OSError):
            step = json.loads(line)
            for number, name, old, _ in step["inputs"]:
                if self._stamps[number : number + 1] != [old]:
                    moved = old in self._stamps or name not in self._names
                    return "the list of inputs has changed" if moved else f"{name} has changed, or how it is read"
            run, *spools = files = [self.folder / Path(name).name for name in step["files"]]
            if [_checksum(path) for path in files] == list(step["files"].values()):
                self.runs, self.spools = [*self.runs, run], self.spools + spools
                for number, *_, record in step["inputs"]:
                    self.records[number] = record
                return None
        return "its working files are damaged"

    def tidy(self) -> None:
        """Delete the files of no step."""
        clear(self.folder, {NAME, *(path.name for path in self.runs + self.spools)})


@contextmanager
def journalling(folder: Path, inputs: list[Input], key: str) -> Iterator[Journal]:
    """A journal in the working folder of a build. If the build fails, the finished steps stay there."""
    journal = Journal(folder / KEPT, inputs)
    journal.folder.mkdir(exist_ok=True)
    journal.resume(key, [stamp(each) for each in inputs])
    try:
        yield journal
    except BaseException:
        if journal.lasting and journal.runs:
            journal.tidy()
            note(f"the counts so far are kept in {folder}, and the same command goes on from them")
        else:
            shutil.rmtree(journal.folder, ignore_errors=True)
        raise


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
