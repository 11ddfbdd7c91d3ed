"""Writes a table as an .xlsx workbook in which text is text: never a formula, a link, a number or a date."""

from pathlib import Path
from typing import Any

import polars as pl

from strudel.errors import require
from strudel.show.tables import flat, printable

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384
"""What a sheet holds below its heading."""


def write_workbook(table: pl.DataFrame, path: Path, name: str, about: dict[str, Any]) -> None:
    """The table goes on a sheet called `name`, and the facts `about` it on a second."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    require(
        table.height <= MOST_ROWS and table.width <= MOST_COLUMNS,
        f"a sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns, and the table has {table.height:,} of "
        f"{table.width:,}; narrow it with --concepts or --top, or write .csv or .parquet",
    )
    facts = pl.DataFrame({"item": list(about), "value": list(map(str, about.values()))})
    try:
        with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True}) as book:
            _write_sheet(book, name, flat(table))
            _write_sheet(book, "about", facts)
    except FileCreateError as error:
        raise error.args[0] from error


def _write_sheet(book: Any, name: str, table: pl.DataFrame) -> None:
    sheet, bold, decimals = book.add_worksheet(name), book.add_format({"bold": True}), book.add_format()
    decimals.set_num_format("0.000")

    def write_text(row: int, column: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        elif text:
            sheet.write_string(row, column, text, *style)

    writers = []
    for place, column in enumerate(table):
        is_text = column.dtype == pl.String
        width = max([len(column.name), *(column.str.len_chars().drop_nulls().top_k(1) if is_text else [7])])
        sheet.set_column(place, place, min(width, 60) + 3, decimals if column.dtype.is_float() else None)
        write_text(0, place, printable(column.name), bold)
        write_other = sheet.write_boolean if column.dtype == pl.Boolean else sheet.write_number
        writers.append(write_text if is_text else write_other)
    for row, values in enumerate(table.iter_rows(), 1):
        for place, value in enumerate(values):
            if value is not None:
                writers[place](row, place, value)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, table.height, table.width - 1)
