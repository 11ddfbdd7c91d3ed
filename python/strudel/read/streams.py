"""Streams that Python writes and the core reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from strudel import _core
from strudel.errors import InputError

CHUNK = 1 << 18
LINE_END = "\0"
"""Counts a line or item of the user's own, in columns that were written from them."""
_JSON = json.JSONEncoder(ensure_ascii=False, default=lambda _: 0)


class Written:
    """A binary file whose bytes come from `write(*arguments)`, which is not called until the first read."""

    def __init__(self, write: Callable[..., Iterable[bytes | str]], *arguments: Any) -> None:
        self._write, self._arguments = write, arguments
        self._pieces: Iterator[bytes | str] | None = None

    def read(self, size: int = CHUNK, /) -> bytes:
        """At least `size` bytes, unless the end comes first."""
        self._pieces = self._pieces or iter(self._write(*self._arguments))
        chunk = bytearray()
        for piece in self._pieces:
            # Half of a surrogate pair becomes a bad line, with its number.
            chunk += piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece
            if len(chunk) >= size:
                break
        return bytes(chunk)


def chunks(file: IO[Any]) -> Iterator[bytes | str]:
    while chunk := file.read(CHUNK):
        yield chunk


def piped(path: Path) -> Iterator[bytes | str]:
    """A named pipe. Python waits for its writer, so that Ctrl-C ends the wait."""
    with path.open("rb") as file:
        yield from chunks(file)


def choose_field(name: str, fields: list[Any], named: str | None) -> Any:
    """The field of a table that holds the text."""
    try:
        return fields[_core.text_field([str(field) for field in fields], named)]
    except LookupError as error:
        raise InputError(f"{name}: {error}") from None


def json_line(value: Any) -> str:
    return _JSON.encode(value) + "\n"
