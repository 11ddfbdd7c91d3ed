import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from strudel.read.inputs import Input

__all__ = [
    "Chooser",
    "Corpus",
    "Counter",
    "Forest",
    "Grammar",
    "Merge",
    "Run",
    "Searched",
    "Untagged",
    "Vocabulary",
    "__version__",
    "check_reading",
    "cluster_i2",
    "count_contexts",
    "count_words",
    "likeness_sums",
    "nearest_rows",
    "neighbour_sums",
    "ordered",
    "sample_topics",
    "singular",
    "text_field",
    "write_tagged",
]

__version__: str

_Csr = tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[Any], int]

def cluster_i2(
    rows: _Csr, clusters: int, trials: int, max_passes: int, seed: int, threads: int
) -> tuple[NDArray[np.uint32], int]: ...
def sample_topics(
    counts: _Csr, chains: Sequence[dict[str, Any]], threads: int, progress: Callable[[int], object] | None
) -> list[tuple[tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uintp]], float]]: ...

@final
class Searched:
    def __new__(cls, rows: _Csr) -> Self: ...
    def best(
        self,
        matrices: tuple[_Csr, _Csr],
        scales: tuple[NDArray[np.float32], NDArray[np.float32]],
        top: int,
        threads: int,
        progress: Callable[[int], object] | None,
    ) -> tuple[NDArray[np.float32], NDArray[np.uint32], NDArray[np.uintp]]: ...

def nearest_rows(
    rows: _Csr, points: NDArray[np.float64], least: float, threads: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]: ...

_Path = str | os.PathLike[str]
_Table = dict[str, Any]
_Numbers = dict[str, NDArray[np.uint32]]
_Progress = Callable[[int, int], object]

def singular(noun: str) -> str: ...
def check_reading(options: Mapping[str, Any]) -> str | None: ...
def text_field(fields: Sequence[str], named: str | None) -> int: ...
def write_tagged(
    inputs: Sequence[Input],
    path: _Path,
    conllu: bool,
    threads: int,
    progress: _Progress,
    *,
    block: int | None = None,
    lexicon: int | None = None,
) -> list[dict[str, Any]]: ...

@final
class Untagged:
    def __new__(cls, input: Input) -> Self: ...
    def pieces(self) -> list[dict[str, Any]] | None: ...
    def notes(self) -> dict[str, Any]: ...

def count_words(corpus: Corpus, threads: int, progress: _Progress) -> _Table: ...
def count_contexts(
    corpus: Corpus, rows: list[str], columns: list[str], window: int | None, threads: int, progress: _Progress
) -> NDArray[np.uint32]: ...

@final
class Corpus:
    def __new__(cls, inputs: Sequence[Input], *, block: int | None = None, lexicon: int | None = None) -> Self: ...
    def notes(self) -> list[dict[str, Any]]: ...
    def share(self, shares: Sequence[tuple[int, int, int]]) -> None: ...
    def positions(self) -> list[dict[str, Any]]: ...

@final
class Grammar:
    def __new__(
        cls,
        text: str,
        window: int | None,
        lists: Mapping[str, list[str]],
        concepts: list[str] | None,
        stop: list[tuple[str, str | None]],
    ) -> Self: ...
    def list_pairs(self, corpus: Corpus, property: str | None, threads: int, progress: _Progress) -> _Table: ...

@final
class Counter:
    def __new__(cls, grammar: Grammar, threads: int, *, buffer: int, memory: int, patterns: bool = False) -> Self: ...
    def run(self, corpus: Corpus, progress: _Progress, spools: Sequence[_Path]) -> bool: ...
    def take_runs(self) -> list[Run]: ...
    def patterns(self) -> _Table: ...

@final
class Run:
    @staticmethod
    def open(path: _Path) -> Run: ...
    def index_size(self) -> int: ...
    @staticmethod
    def remote(name: str, size: int, read: Callable[[int, int], bytes]) -> Run: ...
    @staticmethod
    def write(
        path: _Path,
        vocabulary: tuple[str, NDArray[np.uint64], str],
        parts: Iterable[tuple[_Numbers, NDArray[np.uint64]]],
    ) -> None: ...

@final
class Merge:
    def __new__(cls, runs: Sequence[Run]) -> Self: ...
    def __len__(self) -> int: ...
    def words(self, start: int, end: int) -> _Table: ...
    def types(self) -> list[str]: ...
    def plan(self, rows: int) -> list[tuple[int, int]]: ...
    def part(self, start: int, end: int) -> tuple[_Table, int]: ...
    def write(self, path: _Path, rows: int, threads: int) -> None: ...

@final
class Vocabulary:
    def __new__(cls, words: str, types: str) -> Self: ...

@final
class Chooser:
    def __new__(
        cls, spools: Sequence[_Path], vocabulary: Vocabulary, wanted: _Numbers, sorts: list[int], each: int
    ) -> Self: ...
    def advance(self) -> bool: ...
    def examples(self, start: int, end: int) -> tuple[_Table, bytes]: ...

@final
class Forest:
    def __new__(cls, trees: Sequence[Sequence[tuple[int, float, int, int]]], features: int) -> Self: ...
    def predict(self, features: Sequence[NDArray[np.float32]], rows: int) -> NDArray[np.float32]: ...

def ordered(groups: NDArray[np.int64], values: NDArray[np.float32]) -> NDArray[np.int64]: ...
def likeness_sums(
    groups: NDArray[np.int64], vectors: NDArray[np.int8], values: NDArray[np.float32]
) -> NDArray[np.float32]: ...
def neighbour_sums(
    asked: tuple[NDArray[np.int64], NDArray[np.uint32]],
    neighbours: NDArray[np.uint32],
    weights: NDArray[np.float32],
    known: tuple[NDArray[np.int64], NDArray[np.uint32]],
    values: NDArray[np.uint8],
    width: int,
) -> NDArray[np.float32]: ...
