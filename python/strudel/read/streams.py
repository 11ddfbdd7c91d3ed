"""Streams that Python writes and the core reads."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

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


def parquet_field(name: str, source: Path | IO[bytes], named: str | None) -> str:
    """The column of a Parquet file that holds the text."""
    try:
        schema = pl.scan_parquet(source, glob=False).collect_schema()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(name) from error
    field: str = choose_field(name, list(schema), named)
    if schema[field] not in (pl.String, pl.Categorical, pl.Enum, pl.Null, pl.List(pl.String)):
        raise InputError(f"{name}: the field {field} holds {schema[field]}, not text; name another with --text-field")
    return field


def parquet(name: str, source: Path | IO[bytes], field: str) -> Iterator[bytes | str]:
    """A column as JSON Lines."""
    try:
        for rows in (
            pl.scan_parquet(source, glob=False)
            .select(text=pl.selectors.by_name(field))
            .collect_batches(chunk_size=1000)
        ):
            yield rows.write_ndjson()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(name) from error


def copied_parquet(name: str, stream: IO[bytes], named: str | None) -> Iterator[bytes | str]:
    """Parquet is read from its end, so a stream or a remote file goes to disk first, when its turn comes."""
    with tempfile.TemporaryFile() as copy:
        copy.writelines(iter(lambda: stream.read(CHUNK), b""))
        copy.seek(0)
        field = parquet_field(name, copy, named)
        copy.seek(0)
        yield from parquet(name, copy, field)


def _damaged(name: str) -> InputError:
    return InputError(f"{name}: is damaged, cut off or not Parquet; copy or download it again")


def json_line(value: Any) -> str:
    return _JSON.encode(value) + "\n"
