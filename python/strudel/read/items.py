"""Python iterables as corpora: texts, records, tagged sentences and spaCy Docs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from types import NoneType
from typing import Any, NamedTuple

from strudel.errors import InputError
from strudel.read.options import InputFormat
from strudel.read.spacy_docs import conllu, is_doc
from strudel.read.streams import LINE_END, json_line

NAME = "<items>"
PEEK = 100


@dataclass(frozen=True)
class Texts:
    """Marks strings as texts. Only those that could be taken for paths need it."""

    texts: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return iter([self.texts] if isinstance(self.texts, str) else self.texts)


class Kind(NamedTuple):
    title: str
    format: InputFormat
    fits: Callable[[Any], bool]
    write: Callable[[Any], str]


def _is_sentence(item: Any) -> bool:
    if isinstance(item, str | bytes) or not isinstance(item, Sequence):
        return False
    return _all_are(item, str) or (_all_are(item, (tuple, list)) and _all_are(chain(*item), (str, NoneType)))


def _all_are(values: Iterable[Any], kinds: type | tuple[type, ...]) -> bool:
    """With no Python code run for each value."""
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def _vertical(sentence: Sequence[Any]) -> str:
    tokens = list(zip(sentence)) if sentence and isinstance(sentence[0], str) else sentence
    fields = list(chain(*tokens))
    if not all(fields) or " " in (text := "".join(fields)) or not text.isprintable():
        tokens = [[" ".join((field or "_").replace(LINE_END, " ").split()) for field in token] for token in tokens]
    lines = "\n".join(map("\t".join, tokens)).replace("&", "&amp;").replace("<", "&lt;")
    return f"<s>\n{lines.replace('&lt;unknown>', '_')}\n</s>\n"


TEXTS = Kind("texts", "jsonl", lambda item: isinstance(item, str), json_line)
KINDS = [
    TEXTS,
    Kind("records", "jsonl", lambda item: isinstance(item, Mapping), lambda item: json_line(dict(item))),
    Kind("spaCy Docs", "conllu", is_doc, conllu),
    Kind("sentences", "vertical", _is_sentence, _vertical),
]


def is_missing(item: Any) -> bool:
    """The gaps of a data frame's column."""
    return item is None or (isinstance(item, float) and item != item) or type(item).__name__ == "NAType"


def _is_prose(text: str) -> bool:
    """Whether nobody could have meant it as a path."""
    if "\n" in text.strip() or len(text) > 1000:
        return True
    words, ends = len(text.split()), re.search(r"[^.\s][.!?…]+[\"'”’]?\s*$", text)
    return words > 1 and (bool(ends) or (words > 3 and not re.search(r"[/\\*]|\.\w{1,8}\s*$", text)))


def are_paths(first: list[Any]) -> bool:
    """Whether a list that starts with these items names files. In doubt it does: a mistyped path must be an error."""
    given = [item for item in first if not is_missing(item)]
    if not all(isinstance(item, str | os.PathLike) for item in given):
        return False
    prose = [item for item in given if isinstance(item, str) and _is_prose(item) and not os.path.lexists(item)]
    for item in given if prose else []:
        # A text may well be a word that is also a folder's name.
        if not isinstance(item, str) or (re.search(r"\w[./\\]\w|\w/$", item) and os.path.lexists(item)):
            raise InputError(
                f"the corpus has the path {item}, and {prose[0][:60]!r}, which is none; give paths or texts"
            )
    return not prose


def kind_of(first: list[Any]) -> Kind:
    """What the items are, going by the first ones."""
    given = [item for item in first if not is_missing(item)] or [""]
    kind = next((kind for kind in KINDS if kind.fits(given[0])), None)
    if kind is None:
        found = type(given[0]).__name__
        raise InputError(f"a corpus cannot be made of {found} items; give paths, texts, tagged sentences or spaCy Docs")
    flat = kind.format == "vertical" and all(
        kind.fits(item) and len(item) == len(given[0]) in (2, 3) and isinstance(item[0], str) for item in given
    )
    if flat and (len(given) > 1 or isinstance(given[0], tuple)):
        raise InputError("the corpus is a list of tokens; give a list of sentences, each of them such a list")
    return kind


def written(items: Iterable[Any], kind: Kind) -> Iterator[str]:
    """The items in their kind's format. Each counts as one line."""
    end = {"jsonl": "", "conllu": f"#{LINE_END}\n", "vertical": f"<{LINE_END}>\n"}[kind.format]
    for number, item in enumerate(items, 1):
        if is_missing(item):
            yield end or "\n"
        elif kind.fits(item):
            yield kind.write(item) + end
        else:
            raise InputError(
                f"{NAME}, line {number}: the {type(item).__name__} does not fit among {kind.title}; mend it"
            )
