"""A column of a Parquet file as JSON Lines, which the core reads."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

from strudel.errors import InputError
from strudel.read.streams import CHUNK, choose_field


def text_field(name: str, source: Path | IO[bytes], named: str | None) -> str:
    """The column of a Parquet file that holds the text."""
    try:
        schema = pl.scan_parquet(source, glob=False).collect_schema()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(name) from error
    field: str = choose_field(name, list(schema), named)
    if schema[field] not in (pl.String, pl.Categorical, pl.Enum, pl.Null, pl.List(pl.String)):
        raise InputError(f"{name}: the field {field} holds {schema[field]}, not text; name another with --text-field")
    return field


def lines(name: str, source: Path | IO[bytes], field: str) -> Iterator[bytes | str]:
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


def copied(name: str, stream: IO[bytes], named: str | None) -> Iterator[bytes | str]:
    """Parquet is read from its end, so a stream or a remote file goes to disk first, when its turn comes."""
    with tempfile.TemporaryFile() as copy:
        copy.writelines(iter(lambda: stream.read(CHUNK), b""))
        copy.seek(0)
        field = text_field(name, copy, named)
        copy.seek(0)
        yield from lines(name, copy, field)


def _damaged(name: str) -> InputError:
    return InputError(f"{name}: is damaged, cut off or not Parquet; copy or download it again")
