"""Corpora as users name them."""

import io
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from strudel.errors import InputError
from strudel.files import PathLike, locate
from strudel.urls import find_remote, shown

CorpusLike = PathLike | Iterable[Any]


@dataclass(frozen=True)
class Reading:
    """How to read a corpus. What is not given is told from its first lines."""

    skip_bad_lines: bool = False


@dataclass(frozen=True)
class Input:
    """One file or stream. The core reads `source`, a path or a binary file object."""

    name: str
    source: Path | IO[bytes]
    reading: Reading
    size: int | None = None


def text_input(text: str, reading: Reading) -> Input:
    return Input("<text>", io.BytesIO(text.encode()), reading)


def find_inputs(corpus: CorpusLike, reading: Reading) -> list[Input]:
    """The inputs for a path or a list of paths. A folder stands for its files, and - for standard input."""
    inputs = []
    for name in [corpus] if isinstance(corpus, str | os.PathLike) else corpus:
        path = locate(name)
        if isinstance(path, str):
            inputs += [Input(shown(each.url), cast(IO[bytes], each), reading, each.size) for each in find_remote(path)]
        elif name == "-":
            inputs.append(Input("<stdin>", sys.stdin.buffer, reading))
        elif not path.exists():
            raise InputError(f"{name}: no such file or folder; check the path")
        else:
            files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
            inputs += [Input(str(file), file, reading, file.stat().st_size) for file in files]
    return inputs
