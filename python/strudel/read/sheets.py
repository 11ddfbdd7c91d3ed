"""Small tables as people save them: text with any separator, or a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from strudel.errors import InputError
from strudel.files import PathLike

LARGEST = 64 << 20
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
SAMPLE = 1 << 16


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: PathLike, *, spaces: bool = False) -> list[Row]:
    """The rows that hold anything, all of one length, with trimmed cells and no empty column.

    With `spaces`, text that has no other separator is split at white space.
    """
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(LARGEST + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    if len(data) > LARGEST:
        raise InputError(f"{path}: a list or table may have {LARGEST >> 20} MB at most; check the path")
    found = _sheet(path, data) if Path(path).suffix.lower() in SPREADSHEETS else _text(path, data, spaces)
    rows = [Row(line, [" ".join(cell.split()) for cell in cells]) for line, cells in found]
    rows = [row for row in rows if any(row.cells) and not row.cells[0].startswith("# ")]
    used = sorted({at for row in rows for at, cell in enumerate(row.cells) if cell})
    if len(used) * len(rows) > LARGEST:
        raise InputError(f"{path}: a list or table may have {LARGEST:,} cells at most; check the path")
    return [Row(line, [cells[at] if at < len(cells) else "" for at in used]) for line, cells in rows]


def split_header(rows: list[Row], names: Collection[str]) -> tuple[list[str] | None, list[Row]]:
    """The header, if one of the first rows has a cell among `names`, and the rows of data, without any title above.

    Headings are given, and compared, in lower case with single spaces between their words: `Word_1` is `word 1`.
    """
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = Counter(filled).most_common(1)[0][0] if rows else 0
    for at, row in enumerate(rows[:10]):
        header = [" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row.cells]
        if any(heading in names for heading in header) and filled[at] >= min(usual, 2):
            return header, [other for other in rows[at + 1 :] if other.cells != row.cells]
        if filled[at] >= usual > 1:
            return None, rows[at:]
    return None, rows


def _sheet(path: PathLike, data: bytes) -> list[Row]:
    import fastexcel

    try:
        sheet = fastexcel.read_excel(data).load_sheet(0, header_row=None, skip_rows=0, dtypes="string")
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path}: cannot be read as a spreadsheet; save it again, or as CSV") from error
    return [Row(line, [cell or "" for cell in cells]) for line, cells in enumerate(sheet.to_polars().rows(), 1)]


def _text(path: PathLike, data: bytes, spaces: bool) -> list[Row]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError as error:
        line = 1 + data.count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(f"{path}, line {line}: the bytes are not UTF-8; save it as CSV UTF-8 or as .xlsx") from error
    if "\0" in text:
        raise InputError(f"{path}: is not UTF-8 text; save it as CSV UTF-8 or as .xlsx")
    # Excel's first line may name the separator, and DOS ends a file with Ctrl-Z.
    text = re.sub(r'\A"?sep=.*', "", text).removesuffix("\x1a")
    sample = [line for line in text[:SAMPLE].splitlines() if line.strip()]
    shares = {mark: sum(mark in re.sub(r'"[^"]*"|\([^()]*\)', "", line) for line in sample) for mark in "\t;|,"}
    separator = next((mark for mark, lines in shares.items() if 2 * lines > len(sample)), None)
    if separator is None and spaces:
        return [Row(line, cells.split()) for line, cells in enumerate(text.splitlines(), 1)]
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator or "\t", skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; look for a quote that is not closed") from error
    if rows and any(cell.endswith("\n") and cell.count("\n") > 1 for cell in rows[-1].cells):
        start = rows[-2].line + 1 if len(rows) > 1 else 1
        raise InputError(f"{path}, line {start}: a quote is not closed; close it or remove it")
    return rows
