"""The files that paths, folders and globs name."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from strudel.errors import InputError

CLUTTER = re.compile(r"\..*|~\$.*|.*~|.*\.strudel|__MACOSX|Thumbs\.db|desktop\.ini")
"""What lies in a folder of texts without being meant: hidden files, editors' backups and models."""


def find_files(name: str, hint: str = "") -> Iterator[tuple[str, os.stat_result, bool]]:
    """Each file's path and status, and whether the user named it alone and not by a folder or a glob."""
    path = os.path.expanduser(name)  # noqa: PTH111
    try:
        if os.path.lexists(path) or not re.search(r"[*?[]", path):
            status = Path(path).stat() if path else os.lstat(path)
            found = _walk(path, ()) if stat.S_ISDIR(status.st_mode) else None
        else:
            matches = sorted(glob.glob(path, recursive=True))  # noqa: PTH207
            # ** has listed the files of the folders that it matches.
            found = (file for match in matches for file in _visit(match, (), deep="**" not in path))
        if found is None:
            yield path, status, True
            return
        files = [(file, status, False) for file, status in found]
    except (OSError, ValueError) as error:
        where = str(getattr(error, "filename", None) or name)[:200]
        if isinstance(error, PermissionError):
            raise InputError(f"{where}: cannot be read ({error.strerror}); check its permissions") from error
        raise InputError(f"{where}: no such file or folder; check the path{hint}") from error
    if not files:
        raise InputError(f"{name[:200]}: no files are there; check the path{hint}")
    yield from files


_Found = Iterator[tuple[str, os.stat_result]]


def _walk(folder: str, above: tuple[str, ...]) -> _Found:
    # A link may lead back to a folder above.
    if (real := os.path.realpath(folder)) not in above:
        with os.scandir(folder) as entries:
            paths = sorted(entry.path for entry in entries)
        for path in paths:
            yield from _visit(path, (*above, real), deep=True)


def _visit(path: str, above: tuple[str, ...], *, deep: bool) -> _Found:
    # pathlib would take longer than reading, in a folder of many small files.
    if not CLUTTER.fullmatch(os.path.basename(path)):  # noqa: PTH119
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode):
            yield path, status
        elif deep and stat.S_ISDIR(status.st_mode):
            yield from _walk(path, above)
