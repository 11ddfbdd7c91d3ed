"""Writing a file so that a failure leaves the old one whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from strudel.errors import DiskError, StrudelError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """Give a path in a working folder beside `target`, and move it onto `target` if all goes well."""
    target = Path(target).expanduser().resolve()
    if target.is_dir():
        raise DiskError(f"{target} is a folder; name a file to write")
    try:
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        if isinstance(error, StrudelError):
            raise
        cause = error.strerror or error
        raise DiskError(f"{target}: cannot be written ({cause}); check that its folder exists and has room") from error
