"""The model file: an uncompressed zip of Parquet tables and a JSON manifest. docs/model-format.md describes it."""

import io
import json
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl

from strudel.errors import ModelError

FORMAT = 1
MANIFEST = "manifest.json"


class Archive:
    """Safe in threads. While it is being written, what it already holds can be read."""

    def __init__(self, path: Path, mode: Literal["r", "w"] = "r") -> None:
        self.path = path
        self._lock = threading.Lock()
        if mode == "w":
            self._zip = zipfile.ZipFile(path, "w")
        elif not path.is_file():
            raise ModelError(f"{path}: no such model; check the path, or make one with strudel build")
        else:
            with self._checked():
                self._zip = zipfile.ZipFile(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def names(self) -> list[str]:
        return sorted(self._zip.namelist())

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except (
            zipfile.BadZipFile,
            pl.exceptions.PolarsError,
            KeyError,
            ValueError,
            OSError,
            EOFError,
            RuntimeError,
        ) as error:
            cause = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise ModelError(
                f"{self.path}: not a Strudel model, or damaged ({cause}); copy or build it again"
            ) from error

    def read(self, name: str) -> bytes:
        with self._lock, self._checked():
            return self._zip.read(name)

    def write(self, name: str, content: bytes | memoryview) -> None:
        entry = zipfile.ZipInfo(name)
        entry.external_attr = 0o644 << 16
        with self._lock:
            self._zip.writestr(entry, content)

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        content = self.read(f"{name}.parquet")
        with self._checked():
            return pl.read_parquet(content, columns=columns)

    def put(self, name: str, table: pl.DataFrame, level: int = 1) -> None:
        buffer = io.BytesIO()
        table.write_parquet(buffer, compression="zstd", compression_level=level, statistics=False)
        self.write(f"{name}.parquet", buffer.getbuffer())

    def parts(self, name: str) -> list[str]:
        """The parts of a table that is stored in several, in order."""
        return [member.removesuffix(".parquet") for member in self.names() if member.startswith(f"{name}/")]

    def manifest(self) -> dict[str, Any]:
        content = self.read(MANIFEST)
        with self._checked():
            manifest: dict[str, Any] = json.loads(content)
            if not isinstance(manifest, dict) or not isinstance(manifest["format"], int):
                raise ValueError("its manifest has no format version")
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{self.path}: the model has format {manifest['format']}, and this Strudel reads up to {FORMAT}; "
                "upgrade strudel-semantics"
            )
        return manifest

    def put_manifest(self, manifest: dict[str, Any]) -> None:
        self.write(MANIFEST, json.dumps({"format": FORMAT} | manifest, indent=1).encode())


def part_name(table: str, number: int) -> str:
    return f"{table}/{number:06}"
