"""A ranker: two sets of boosted trees, as plain JSON."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from strudel import _core
from strudel.count.settings import DATA
from strudel.errors import InputError
from strudel.files import PathLike, replacing
from strudel.score.pairs import Array

Tree = list[tuple[int, float, int, int]]
"""Nodes, the root first: a feature, a threshold and two later nodes, the first for values up to the threshold.
A leaf has the feature -1, and its value in place of the threshold."""


@dataclass(frozen=True)
class Trees:
    features: list[str]
    trees: list[Tree]

    @cached_property
    def _forest(self) -> _core.Forest:
        return _core.Forest(self.trees, len(self.features))

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        trees = cls(list(map(str, data["features"])), [list(map(tuple, tree)) for tree in data["trees"]])
        _ = trees._forest
        return trees

    def predict(self, features: Mapping[str, Array]) -> Array:
        """Saliences between 0 and 1. A feature that this grammar lacks counts as 0."""
        rows = len(features["count"])
        absent = np.zeros(rows, np.float32)
        columns = [np.ascontiguousarray(features.get(name, absent), np.float32) for name in self.features]
        return np.asarray(1 / (1 + np.exp(-self._forest.predict(columns, rows).astype(np.float64))))


@dataclass(frozen=True)
class Ranker:
    first: Trees
    """Judges every candidate, of the concept and of its neighbours."""
    second: Trees
    """Judges the best of them, knowing what the first found for the neighbours."""
    about: str = ""

    @classmethod
    def load(cls, path: PathLike | None = None) -> Self:
        """Read a ranker's file, or with no path the one that ships with Strudel."""
        try:
            return cls.parse(Path(path or DATA / "salience.json").read_bytes())
        except (OSError, ValueError, TypeError, KeyError, OverflowError) as error:
            raise InputError(f"{path}: not a ranker ({error}); make one with strudel fit") from error

    @classmethod
    def parse(cls, content: bytes) -> Self:
        data = json.loads(content)
        return cls(Trees.parse(data["first"]), Trees.parse(data["second"]), str(data.get("about", "")))

    def dumps(self) -> bytes:
        stages = {"first": self.first, "second": self.second}
        data = {name: {"features": each.features, "trees": each.trees} for name, each in stages.items()}
        return json.dumps({"about": self.about, **data}, separators=(",", ":")).replace("]],", "]],\n").encode() + b"\n"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.dumps()).hexdigest()[:16]

    def save(self, path: PathLike) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.dumps())
