"""Writes tables as text, so that a corpus's words stay text in a terminal and in a spreadsheet."""

import io
import re
from collections.abc import Iterator
from typing import IO

import polars as pl
import polars.selectors as cs

from strudel.show.text import CONTROL, Format, printable

ROWS = 1 << 16


def flat(table: pl.DataFrame) -> pl.DataFrame:
    """Lists as text, and no control character."""
    table = table.with_columns(cs.list().cast(pl.List(pl.String)).list.join(", "), cs.categorical().cast(pl.String))
    return table.with_columns(cs.string().str.replace_all(CONTROL, "\ufffd"))


def inert(table: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before any text, headings too, that a spreadsheet would run as a formula."""
    formula = r"^(\s*[=+\-@])"
    table = flat(table).with_columns(cs.string().str.replace(formula, "'${1}"))
    return table.rename(lambda name: re.sub(formula, r"'\1", printable(name)))


def write_table(table: pl.DataFrame, file: IO[bytes], format: Format, *, header: bool = True) -> None:
    """Write UTF-8, in slices and through Python, so that Ctrl-C and a closed pipe are noticed."""
    if format == "json":
        # JSON escapes the other control characters itself.
        file.write(re.sub(CONTROL, lambda found: f"\\u{ord(found[0]):04x}", table.write_json()).encode() + b"\n")
    elif format == "table":
        file.writelines(_aligned(table))
    else:
        for start in range(0, max(len(table), 1), ROWS):
            buffer = io.BytesIO()
            rows = inert(table.slice(start, ROWS)).with_columns(cs.float().round(4), cs.string().replace("", None))
            rows.write_csv(buffer, separator="\t" if format == "tsv" else ",", include_header=header and start == 0)
            file.write(buffer.getbuffer())


def _aligned(table: pl.DataFrame) -> Iterator[bytes]:
    """The lines, the heading first, with numbers to the right. Padded, they take too much room to make all at once."""
    columns, padded = [], []
    for place, column in enumerate(flat(table)):
        numeric = column.dtype.is_numeric()
        if column.dtype.is_float():
            large = (column.abs() >= 100).any()
            column = column.fill_nan(None).cast(pl.Decimal(scale=1 if large else 3), strict=False)
        cells = pl.concat([pl.Series(column.name, [printable(column.name)]), column.cast(pl.String).fill_null("")])
        width, text = cells.str.len_chars().top_k(1).item(), pl.nth(place).str
        columns.append(cells)
        padded.append(text.pad_start(width) if numeric else text.pad_end(width))
    for rows in pl.DataFrame(columns).iter_slices(ROWS):
        lines = rows.select(pl.concat_str(padded, separator="  ").str.strip_chars_end().str.join("\n"))
        yield f"{lines.item()}\n".encode()
