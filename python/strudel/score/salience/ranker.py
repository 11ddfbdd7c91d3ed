"""A ranker: boosted trees as plain JSON."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from strudel import _core
from strudel.count.settings import DATA
from strudel.errors import InputError
from strudel.files import PathLike, replacing
from strudel.score.pairs import Array, ranks

FIRST_TREES = 40
Tree = list[tuple[int, float, int, int]]
"""Nodes, the root first: a feature, a threshold and two later nodes, the first for values up to the threshold.
A leaf has the feature -1, and its value in place of the threshold."""


@dataclass(frozen=True)
class Ranker:
    features: list[str]
    trees: list[Tree]
    about: str = ""

    @classmethod
    def load(cls, path: PathLike | None = None) -> Self:
        """Read a ranker's file, or with no path the one that ships with Strudel."""
        try:
            return cls.parse(Path(path or DATA / "salience.json").read_bytes())
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path}: not a ranker ({error}); make one with strudel fit") from error

    @classmethod
    def parse(cls, content: bytes) -> Self:
        data = json.loads(content)
        trees = [[(int(a), float(b), int(c), int(d)) for a, b, c, d in tree] for tree in data["trees"]]
        for tree in trees:
            later = (at < min(node[2:]) <= max(node[2:]) < len(tree) for at, node in enumerate(tree) if node[0] >= 0)
            if not tree or not all(later) or max(tree)[0] >= len(data["features"]):
                raise ValueError("a tree is damaged")
        return cls(list(map(str, data["features"])), trees, str(data.get("about", "")))

    def dumps(self) -> bytes:
        text = json.dumps({"about": self.about, "features": self.features, "trees": self.trees}, separators=(",", ":"))
        return text.replace("]],", "]],\n").encode() + b"\n"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.dumps()).hexdigest()[:16]

    def save(self, path: PathLike) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.dumps())

    def shortlist(self, features: Mapping[str, Array], groups: Array, most: int) -> tuple[Array, Array]:
        """The places of the `most` likeliest pairs in each sorted group, and their saliences, between 0 and 1.

        The first trees choose the pairs, which spares the rest most of their work. A missing feature counts as 0.
        """
        matrix = np.zeros((len(self.features), len(groups)), dtype=np.float32)
        for row, name in zip(matrix, self.features, strict=True):
            row[:] = features.get(name, 0)
        early = _core.predict(self.trees[:FIRST_TREES], matrix)
        passed = np.flatnonzero(ranks(groups, early) < most)
        odds = early[passed] + _core.predict(self.trees[FIRST_TREES:], matrix.take(passed, axis=1))
        return passed, 1 / (1 + np.exp(-odds.astype(np.float64)))
