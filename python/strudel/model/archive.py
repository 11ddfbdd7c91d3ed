"""The model file: an uncompressed zip of Parquet tables and a JSON manifest. docs/model-format.md describes it."""

import io
import json
import os
import threading
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl

from strudel.errors import ModelError, StrudelError
from strudel.files import PathLike, locate
from strudel.urls import failing, filesystem, shown

FORMAT = 1
MANIFEST = "manifest.json"
AT_ONCE = 8 << 20
"""Bytes of Parquet that are decoded together."""


class _Reader(io.RawIOBase):
    """A file whose position is kept here. The system's own is shared by forked processes, which would garble reads."""

    def __init__(self, size: int, read: Callable[[int, int], bytes]) -> None:
        self.size, self._read, self._at = size, read, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        if (at := offset + (0, self._at, self.size)[whence]) < 0:
            raise OSError("the file is too short")
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        size = self.size - self._at if size < 0 else min(size, self.size - self._at)
        content = self._read(size, self._at) if size > 0 else b""
        self._at += len(content)
        return content


def _open(path: Path | str) -> tuple[_Reader, Callable[[], None]]:
    """A reader, and what closes it."""
    if isinstance(path, str):
        system, name = filesystem(path)

        def fetch(size: int, at: int) -> bytes:
            with failing(ModelError, path, "cannot be read"):
                return bytes(system.cat_file(name, start=at, end=at + size))

        with failing(ModelError, path, "cannot be read"):
            return _Reader(int(system.size(name)), fetch), lambda: None
    if not path.is_file():
        raise ModelError(f"{path}: no such model; check the path, or make one with strudel build")
    file = path.open("rb")

    def read(size: int, at: int) -> bytes:
        if hasattr(os, "pread"):
            return os.pread(file.fileno(), size, at)
        file.seek(at)  # Windows, which has no fork.
        return file.read(size)

    return _Reader(os.fstat(file.fileno()).st_size, read), file.close


class Archive:
    """Safe in threads and after a fork. While it is being written, what it already holds can be read."""

    def __init__(self, path: PathLike, mode: Literal["r", "w"] = "r") -> None:
        place = locate(path)
        self.path, self.name = place.absolute() if isinstance(place, Path) else place, shown(place)
        self._lock = threading.Lock()
        if mode == "w":
            self._zip = zipfile.ZipFile(place, "w")
            self.close: Callable[[], object] = self._zip.close
            return
        with self.checked():
            reader, close = _open(place)
            self.size, self.close = reader.size, weakref.finalize(self, close)
            self._zip = zipfile.ZipFile(reader)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def names(self) -> list[str]:
        return sorted(self._zip.namelist())

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Report what goes wrong with the model's content as damage to the model."""
        try:
            yield
        except StrudelError:
            raise
        except (
            zipfile.BadZipFile,
            pl.exceptions.PolarsError,
            KeyError,
            TypeError,
            ValueError,
            OSError,
            EOFError,
            RuntimeError,
        ) as error:
            cause = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise ModelError(
                f"{self.name}: not a Strudel model, or damaged ({cause}); copy or build it again"
            ) from error

    def read(self, name: str) -> bytes:
        with self._lock, self.checked():
            return self._zip.read(name)

    def write(self, name: str, content: bytes | memoryview) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = 0o644 << 16
        with self._lock:
            self._zip.writestr(entry, content)

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        content = self.read(f"{name}.parquet")
        with self.checked():
            return pl.read_parquet(content, columns=columns)

    def tables(self, names: list[str], query: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        """What a query leaves of some parts. It gets several at a time, which polars decodes side by side."""
        found, contents = [], []
        for name in names:
            contents.append(self.read(f"{name}.parquet"))
            if sum(map(len, contents)) >= AT_ONCE or name == names[-1]:
                with self.checked():
                    found.append(query(pl.scan_parquet(contents)).collect())
                contents = []
        with self.checked():
            return pl.concat(found, rechunk=True)

    def put(self, name: str, table: pl.DataFrame, level: int = 1) -> None:
        self.write(f"{name}.parquet", parquet(table, level))

    def parts(self, name: str) -> list[str]:
        """The parts of a table that is stored in several, in order."""
        return [member.removesuffix(".parquet") for member in self.names() if member.startswith(f"{name}/")]

    def manifest(self) -> dict[str, Any]:
        content = self.read(MANIFEST)
        with self.checked():
            manifest: dict[str, Any] = json.loads(content)
            if not isinstance(manifest, dict) or not isinstance(manifest["format"], int):
                raise ValueError("its manifest has no format version")
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{self.name}: the model has format {manifest['format']}, and this Strudel reads up to {FORMAT}; "
                "upgrade strudel-semantics"
            )
        return manifest

    def put_manifest(self, manifest: dict[str, Any]) -> None:
        # Indented JSON is written by Python code, which takes seconds for a folder of many files.
        self.write(MANIFEST, json.dumps({"format": FORMAT} | manifest).encode())


def parquet(table: pl.DataFrame, level: int = 1, rows: int | None = None) -> bytes:
    """With `rows` in a row group."""
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="zstd", compression_level=level, statistics=False, row_group_size=rows)
    return buffer.getvalue()


def part_name(table: str, number: int) -> str:
    return f"{table}/{number:06}"
