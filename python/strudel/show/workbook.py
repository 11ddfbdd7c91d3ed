"""Writes a table as an .xlsx workbook in which text is text: never a formula, a link, a number or a date.

XlsxWriter makes the workbook, and polars the cells, over which a loop in Python would take minutes.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from strudel.errors import require
from strudel.show.tables import flat
from strudel.show.text import printable

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384
"""What a sheet holds below its heading."""
TOO_LARGE = "a sheet holds {:,} {}, and the table has {:,}; narrow it with --concepts or --top, or write .csv"
MOST_CHARACTERS = 32_767
CELLS = 1 << 18
"""How many are written at a time."""
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\ufffe": "_xFFFE_", "\uffff": "_xFFFF_"}


def check_rows(rows: int) -> None:
    require(rows <= MOST_ROWS, TOO_LARGE.format(MOST_ROWS, "rows", rows))


def write_workbook(table: pl.DataFrame, path: Path, name: str, about: dict[str, Any]) -> None:
    """The table goes on a sheet called `name`, and the facts `about` it on a second."""
    from xlsxwriter import Workbook

    check_rows(table.height)
    require(table.width <= MOST_COLUMNS, TOO_LARGE.format(MOST_COLUMNS, "columns", table.width))
    facts = pl.DataFrame({"item": list(about), "value": list(map(str, about.values()))})
    sheets, empty = {name: flat(table), "about": flat(facts)}, io.BytesIO()
    with Workbook(empty, {"in_memory": True}) as book:
        bold, decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.000"})
        for title, rows in sheets.items():
            _lay_out(book.add_worksheet(title), rows, bold, decimals)
    tables = {f"xl/worksheets/sheet{number}.xml": rows for number, rows in enumerate(sheets.values(), 1)}
    with ZipFile(empty) as frame, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as whole:
        for member in frame.namelist():
            if member not in tables:
                whole.writestr(member, frame.read(member))
                continue
            rows = tables[member]
            before, after = re.split("<sheetData>.*</sheetData>", frame.read(member).decode())
            # Only a sheet that may pass 2 GB gets ZIP64, which not every spreadsheet reads.
            with whole.open(member, "w", force_zip64=rows.estimated_size() * 10 > 1 << 31) as sheet:
                sheet.write(f"{before}<sheetData>".encode())
                sheet.writelines(_rows(rows, bold.xf_index, decimals.xf_index))
                sheet.write(f"</sheetData>{after}".encode())


def _lay_out(sheet: Any, table: pl.DataFrame, bold: Any, decimals: Any) -> None:
    for place, column in enumerate(table):
        is_text = column.dtype == pl.String
        width = max([len(column.name), *(column.str.len_chars().drop_nulls().top_k(1) if is_text else [7])])
        sheet.set_column(place, place, min(width, 60) + 3, decimals if column.dtype.is_float() else None)
    # The corners give the sheet its stated size.
    sheet.write_blank(0, 0, None, bold)
    sheet.write_blank(table.height, table.width - 1, None, bold)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, table.height, table.width - 1)


def _rows(table: pl.DataFrame, bold: int, decimals: int) -> Iterator[bytes]:
    from xlsxwriter.utility import xl_col_to_name

    def xml(rows: pl.DataFrame, first: int, style: int | None = None) -> bytes:
        number = pl.col("row")
        cells = [
            pl.format(
                f'<c r="{xl_col_to_name(place)}{{}}"{{}}</c>', number, _cell(pl.nth(place), kind, decimals, style)
            )
            for place, kind in enumerate(rows.dtypes)
        ]
        rows = rows.rename(dict(zip(rows.columns, map(str, range(rows.width)), strict=True)))
        rows = rows.with_columns(row=pl.int_range(first, first + len(rows)).cast(pl.String))
        line = pl.concat_str(pl.format('<row r="{}">', number), *cells, pl.lit("</row>"), ignore_nulls=True)
        return str(rows.select(line.str.join("")).item()).encode()

    yield xml(pl.DataFrame([list(map(printable, table.columns))], orient="row"), 1, bold)
    step = max(CELLS // table.width, 256)
    for start in range(0, len(table), step):
        yield xml(table.slice(start, step), start + 2)


def _cell(value: pl.Expr, kind: pl.DataType, decimals: int, style: int | None) -> pl.Expr:
    """What follows a cell's address, or null for an empty cell."""
    if kind == pl.String:
        # A spreadsheet reads _x0041_ as A.
        text = value.replace("", None).str.head(MOST_CHARACTERS).str.replace_all("(_x[0-9a-fA-F]{4}_)", "_x005F${1}")
        opening = f' s="{style or 0}" t="inlineStr"><is><t xml:space="preserve">'
        return pl.lit(opening) + text.str.replace_many(ESCAPES) + "</t></is>"
    if kind == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', value.cast(pl.UInt8))
    if kind.is_float():
        number = pl.format(f' s="{decimals}"><v>{{}}</v>', value.cast(pl.Float64))
        return pl.when(value.is_nan() | value.is_infinite()).then(pl.lit(' t="e"><v>#NUM!</v>')).otherwise(number)
    return pl.format("><v>{}</v>", value)
