"""Lists of concepts and other words, as people save them."""

import os
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from strudel import _core
from strudel.errors import InputError, note
from strudel.files import PathLike
from strudel.read.items import is_missing
from strudel.read.sheets import Row, read_rows, split_header
from strudel.read.summary import listed

WordsLike = PathLike | Iterable[str]

HEADINGS = "concept word noun lemma stimulus adjective verb item target cue term name".split()  # noqa: SIM905
"""What the column of words is called, best first."""
NAMES = [
    name
    for one in HEADINGS
    for name in (
        one,
        "stimuli" if one == "stimulus" else f"{one}s",
        f"{one} name",
        f"{one} word",
        f"{one} list",
        f"english {one}",
    )
]
MOST_NAMED = 10_000
"""How many of the words that were not found a note names."""
BULLET = re.compile(r"^([-*•]|\d+[.)])\s+|[,;]$")


def read_words(words: WordsLike, *, pos: bool = False) -> list[str]:
    """The words of a file, a data frame or an iterable, in order and each once.

    With `pos`, a column of n, j and v after the words is kept, as in `thing n`.
    """
    given: Any = words
    if isinstance(given, str | os.PathLike):
        given = _column(str(given), read_rows(given), pos)
    elif hasattr(given, "columns"):
        rows = [["" if is_missing(cell) else str(cell) for cell in row] for row in [given.columns, *given.to_numpy()]]
        given = _column("the table", [Row(*row) for row in enumerate(rows)], pos, headed=True)
    found = [word for word in given if not is_missing(word)]
    if odd := [word for word in found if not isinstance(word, str)]:
        raise InputError(f"a word list holds {odd[0]!r:.60}, which is no word; give strings, or the path of a file")
    return list(dict.fromkeys(filter(None, map(str.strip, found))))


def _column(name: str, rows: list[Row], pos: bool, headed: bool = False) -> list[str]:
    if not rows or len(rows[0].cells) == 1:
        return _lines(name, [row.cells[0] for row in rows], headed)
    header, data = split_header(rows, NAMES)
    if len(data) == 1 and not header and not headed:
        return [cell for cell in data[0].cells if not _is_number(cell)]
    columns = list(zip(*(row.cells for row in data), strict=True))
    if not columns:
        return []
    named = [header.index(heading) for heading in NAMES if header and heading in header]
    # An item's number may have the heading too.
    worded = [at for at in [*named, *range(len(columns))] if _mostly_words(columns[at])]
    if not worded:
        raise InputError(f"{name}: no column holds words; check the file")
    at = worded[0]
    if at not in named:
        if not header and (headed or _is_header(columns)):
            columns = [column[1:] for column in columns]
        # Concepts differ from row to row, and their categories do not.
        distinct = {other: len(set(columns[other])) for other in worded}
        at = next(other for other in worded if 10 * distinct[other] >= 8 * max(distinct.values()))
        if len(distinct) > 1 and not pos:
            note(f"{name}: took the column that starts with {columns[at][0]}; to choose one, give it the heading word")
    if pos and at + 1 < len(columns) and set(columns[at + 1]) <= {"n", "j", "v", ""}:
        return [f"{word} {tag}" for word, tag in zip(columns[at], columns[at + 1], strict=True) if word]
    return list(columns[at])


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[\W\d]*|NA|N/A|nan|TRUE|FALSE|True|False|[A-Za-z]{1,3}[-_]?\d+", cell) is not None


def _mostly_words(column: Iterable[str]) -> bool:
    numbers = [_is_number(cell) for cell in column if cell]
    return 2 * sum(numbers) < len(numbers)


def _is_header(columns: list[tuple[str, ...]]) -> bool:
    """Whether the first row stands out, by a word above numbers or by its capitals."""
    above_numbers = any(not _is_number(first) and any(rest) and not _mostly_words(rest) for first, *rest in columns)
    capitals = all(not first.islower() and "".join(rest).islower() for first, *rest in columns if _mostly_words(rest))
    return above_numbers or capitals


def _lines(name: str, lines: list[str], headed: bool) -> list[str]:
    """A list of one column. Its heading is a word like any other, so leaving it out is noted."""
    titles = next((at for at, line in enumerate(lines) if len(line.split()) < 4 and not line.endswith(":")), 0)
    first = " ".join(re.findall(r"[^\W_]+", "".join(lines[titles : titles + 1]).lower()))
    # The last headings are likelier to be concepts, unless they have a capital that the next word lacks.
    stands_out = len(lines) > titles + 1 and lines[titles + 1].islower() and not lines[titles].islower()
    is_heading = first in NAMES and (stands_out or first not in HEADINGS[HEADINGS.index("item") :])
    start = 1 if headed else titles + (is_heading and len(lines) > titles + 1)
    if start and not headed:
        note(f"{name}: took {' / '.join(lines[:start])} for a heading; put a line such as words above it if it is not")
    return [BULLET.sub("", line) for line in lines[start:]]


def note_missing(concepts: list[str], why: str) -> None:
    if concepts:
        note(f"listed concepts that {why} ({len(concepts):,}): {listed(concepts, MOST_NAMED)}")


@lru_cache(maxsize=1 << 14)
def spellings(word: str) -> tuple[str, ...]:
    """The lemmas that a word may stand for, best first: `Tigers` gives Tigers, tigers and tiger; `plier`, pliers."""
    plain = " ".join(re.sub(r"\(.*\)\s*$", "", unicodedata.normalize("NFC", word)).replace("_", " ").lower().split())
    before, space, head = plain.rpartition(" ")
    found = [word, plain, before + space + _core.singular(head)]
    # Some nouns have no singular, though lists give one. With a second s, bas would find bass.
    if not head.endswith("s") and _core.singular(f"{head}s") == f"{head}s":
        found.append(f"{plain}s")
    return tuple(dict.fromkeys(found))
