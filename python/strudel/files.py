"""Writing a file so that a failure leaves the old one whole, and the next run clears up after it."""

import hashlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from strudel.errors import DiskError, StrudelError
from strudel.urls import failing, filesystem, is_url, shown

if TYPE_CHECKING:
    from filelock import BaseFileLock

PathLike = str | os.PathLike[str]

KEPT = "resume"
"""The part of a working folder that outlives a failure."""
LOCK = "lock"


def locate(name: PathLike) -> Path | str:
    """A file of this machine as a path, and any other as its URL."""
    if not is_url(name):
        return Path(name).expanduser()
    return Path(filesystem(name)[1]) if name.startswith("file://") else name


def working_name(name: str) -> str:
    """The name is fixed, so that a run finds what a killed one left."""
    return f".{name}.strudel-work"


def remote_folder(url: str) -> str:
    folder, _, name = url.rpartition("/")
    return f"{folder}/{working_name(name)}"


@contextmanager
def replacing(target: PathLike, patience: float = 30) -> Iterator[Path]:
    """Give a path in a working folder beside `target`, and move it onto `target` if all goes well.

    Another process that is writing `target` is given `patience` seconds to finish.
    """
    place = locate(target)
    if isinstance(place, str):
        name = place.rpartition("/")[2]
        folder = Path(tempfile.gettempdir(), working_name(hashlib.sha256(place.encode()).hexdigest()[:16]))
    else:
        place = place.resolve()
        if place.exists() and not place.is_file():
            raise DiskError(f"{place} is {'a folder' if place.is_dir() else 'not a plain file'}; name a file to write")
        name, folder = place.name, place.with_name(working_name(place.name))
    try:
        with _working_in(folder, shown(place), patience), _publishing(folder / f"new-{name}", place) as draft:
            yield draft
    except OSError as error:
        if isinstance(error, StrudelError):
            raise
        cause = error.strerror or error
        raise DiskError(
            f"{shown(place)}: cannot be written ({cause}); check that its folder exists and has room"
        ) from error


@contextmanager
def _publishing(draft: Path, target: Path | str) -> Iterator[Path]:
    if isinstance(target, Path):
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        return
    system, path = filesystem(target)
    folder = remote_folder(path)
    # A URL that cannot be written is refused before the work, not after it.
    with failing(DiskError, target, "cannot be written"):
        system.makedirs(folder, exist_ok=True)
        system.pipe_file(f"{folder}/new", b"")
    yield draft
    with failing(DiskError, target, "cannot be written"):
        system.put_file(str(draft), f"{folder}/new")
        system.mv(f"{folder}/new", path)
        system.invalidate_cache()
        if system.exists(folder):
            system.rm(folder, recursive=True)


def _lock(folder: Path, target: str, patience: float) -> "BaseFileLock":
    from filelock import FileLock, Timeout

    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
        # The folder may vanish at any moment, when another run is done with it.
        with suppress(FileNotFoundError, FileExistsError, Timeout):
            facts = folder.lstat()
            # It gets emptied, and in a place such as /tmp anyone could have made it lead elsewhere.
            if not stat.S_ISDIR(facts.st_mode) or (_is_public(folder.parent) and facts.st_uid != os.geteuid()):
                raise DiskError(f"{folder} is in the way, and not a folder of yours; remove it, or name another file")
            (lock := FileLock(folder / LOCK)).acquire(blocking=False)
            return lock
        time.sleep(0.02)
    raise DiskError(f"{target} is being written by another run; wait for it, or name another file")


@contextmanager
def _working_in(folder: Path, target: str, patience: float) -> Iterator[None]:
    lock = _lock(folder, target, patience)
    kept = {LOCK, KEPT}
    try:
        clear(folder, kept)
        yield
        kept = {LOCK}
    finally:
        clear(folder, kept)
        # Whoever waits on a lock file that is gone makes a new one.
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def _is_public(folder: Path) -> bool:
    return os.name == "posix" and folder.stat().st_mode & 0o1002 == 0o1002


def clear(folder: Path, kept: set[str]) -> None:
    """Delete what a working folder holds, but for some names."""
    for path in list(folder.glob("*")):
        if path.name in kept:
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                path.unlink()
