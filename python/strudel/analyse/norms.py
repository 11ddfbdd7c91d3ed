"""Matches properties to the features that people listed, and measures precision."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import polars as pl
from Stemmer import Stemmer

TOP = 10
RARE = 0.02
"""A stem is distinctive when at most this share of the norms' concepts have it."""
FRAME = frozenset(
    """a an and are as associated at be beh by can comes does eg for found from has have in inbeh into is it its like
    lives made many of on or out over requires some than the to under up use used very with""".split()  # noqa: SIM905
)
"""Words that frame a feature, as in `is_used_for_cutting`, and are not its content."""

Features = list[frozenset[str]]
"""For each of a concept's features, the stems of its content words."""


@cache
def _stem(word: str) -> str:
    return str(Stemmer("english").stemWord(word))


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def property_stem(name: str) -> str:
    """The stem of a property's last word, which is all that is matched."""
    words = _words(re.sub("-[njva]$", "", name))
    return _stem(words[-1]) if words else ""


def feature_stems(feature: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in _words(feature) if word not in FRAME)


def gold_features(norms: pl.DataFrame, top: int | None = TOP) -> dict[str, Features]:
    """Each concept's `top` most produced features, ties by the alphabet, from the table that `read_norms` gives."""
    ranked = norms.sort("count", "feature", descending=[True, False]).group_by("concept").agg("feature").sort("concept")
    return {concept: [feature_stems(each) for each in features[:top]] for concept, features in ranked.iter_rows()}


def distinctive(gold: Mapping[str, Features]) -> dict[str, Features]:
    """The same features, with only the stems that few concepts have."""
    concepts = Counter(stem for features in gold.values() for stem in frozenset().union(*features))
    rare = {stem for stem, count in concepts.items() if count <= RARE * len(gold)}
    return {concept: [stems & rare for stems in features] for concept, features in gold.items()}


def hits(properties: Iterable[str], features: Features) -> list[bool]:
    """Which properties, taken in order, match a feature. Each stem and each feature matches once."""
    free, seen, matched = list(features), set(), []
    for stem in map(property_stem, properties):
        place = None if stem in seen else next((at for at, stems in enumerate(free) if stem in stems), None)
        seen.add(stem)
        matched.append(place is not None)
        if place is not None:
            del free[place]
    return matched


def precisions(listed: Mapping[str, Sequence[str]], gold: Mapping[str, Features], top: int = TOP) -> pl.DataFrame:
    """For each gold concept whether it is `covered`, and its `precision` and `distinctive` precision in percent."""
    rare, rows = distinctive(gold), []
    for concept, features in gold.items():
        best = listed.get(concept, [])[:top]
        rows.append((concept, bool(best), *(100 * sum(hits(best, each)) / top for each in (features, rare[concept]))))
    return pl.DataFrame(rows, {"concept": str, "covered": bool, "precision": float, "distinctive": float}, orient="row")
