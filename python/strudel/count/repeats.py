"""Inputs that have the same text."""

from collections.abc import Iterator
from typing import Any

from strudel.errors import ModelError, note

Sources = list[tuple[str, list[dict[str, Any]]]]
"""Lists of inputs' records, each with the words that say where it comes from."""


def _repeats(sources: Sources) -> Iterator[tuple[str, str]]:
    """Names of two inputs with the same text, which come from different sources."""
    seen: dict[tuple[str, int], str] = {}
    for source, inputs in sources:
        own = {(each["checksum"], each["tokens"]): each["name"] + source for each in inputs if each["tokens"]}
        yield from ((seen[text], name) for text, name in own.items() if text in seen)
        seen |= own


def note_repeats(inputs: list[dict[str, Any]]) -> None:
    if found := list(_repeats([("", [each]) for each in inputs])):
        more = f", and {len(found) - 1:,} more inputs are repeats" if len(found) > 1 else ""
        note(f"{found[0][1]} has the same text as {found[0][0]}{more}; every copy is counted")


def refuse_repeats(sources: Sources) -> None:
    if found := list(_repeats(sources)):
        more = f" ({len(found):,} inputs are repeats)" if len(found) > 1 else ""
        raise ModelError(
            f"{found[0][1]} has the same text as {found[0][0]}, which would be counted twice{more}; "
            "leave it out, or pass --allow-repeats"
        )
