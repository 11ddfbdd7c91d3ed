"""What scoring reads, and what it makes of each part."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from strudel.score.pairs import Array, Pairs
from strudel.score.sketches import Reader, sketch


@dataclass
class Counts:
    words: pl.DataFrame
    """With the columns word, pos, frequency, and concept, which tells whether it is one."""
    types: pl.DataFrame
    parts: int
    stored: Callable[[int], pl.DataFrame]
    """Gives a part: the sorted rows of some whole concepts."""
    _flagged: dict[str, Array] = field(default_factory=dict)

    def read(self, part: int) -> dict[str, Array]:
        """The columns of a part, without the spellings of listed concepts that were not chosen."""
        rows = self.stored(part)
        kept = self._is_concept[rows["concept"].to_numpy()]
        return {column.name: column.to_numpy() for column in (rows if kept.all() else rows.filter(kept))}

    @cached_property
    def _is_concept(self) -> Array:
        return self.words["concept"].to_numpy()

    def flagged(self, flag: str) -> Array:
        """Which types have a flag."""
        if (known := self._flagged.get(flag)) is None:
            known = self._flagged[flag] = self.types["flags"].str.contains(f"+{flag}+", literal=True).to_numpy()
        return known

    def describe(
        self, pairs: Pairs, chosen: Array, concepts: pl.Series, scores: Array, llr: Array, read: Reader | None = None
    ) -> pl.DataFrame:
        """The rows of the properties table for the chosen pairs. `concepts` names the concept of each."""
        words = self.words[pairs.property[chosen] // 2]
        negation = pl.Series(["", "not "]).gather(pairs.property[chosen] % 2)
        table = {
            "concept": concepts,
            "property": negation + words["word"],
            "pos": words["pos"],
            "score": scores,
            "llr": llr,
            "patterns": pairs.patterns[chosen],
            "count": pairs.count[chosen],
        }
        return pl.DataFrame(table).hstack(sketch(pairs, chosen, self.types, read))


@dataclass
class Scored:
    concepts: pl.DataFrame
    """With the columns concept, frequency and tuples."""
    properties: pl.DataFrame
    """Each concept's best first."""
    numbers: dict[str, Array]
    """For each property, the numbers of its concept and property words and of their modifiers."""
    vectors: pl.DataFrame | None = None
    """With the columns concept and vector, for the concepts that have a place in the embedding."""


def word_numbers(concept: Array, prop: Array, concept_modifier: Array | int, modifier: Array | int) -> dict[str, Array]:
    columns = {
        "concept": concept,
        "property": prop // 2,
        "concept_modifier": concept_modifier,
        "property_modifier": modifier,
    }
    return {name: np.broadcast_to(numbers, len(concept)).astype(np.uint32) for name, numbers in columns.items()}
