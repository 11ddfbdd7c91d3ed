"""Lists of concepts and other words."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from strudel import _core
from strudel.errors import InputError
from strudel.files import PathLike

WordsLike = PathLike | Iterable[str]


def read_words(words: WordsLike) -> list[str]:
    """The words of a file, or of an iterable, in order and each once."""
    if isinstance(words, str | os.PathLike):
        try:
            words = Path(words).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise InputError(f"{words}: cannot be read as a word list ({error}); check the path") from error
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def spellings(word: str) -> list[str]:
    """The lemmas that a word may stand for, best first: `Tigers` gives Tigers, tigers and tiger."""
    plain = " ".join(re.sub(r"\(.*\)\s*$", "", word).replace("_", " ").lower().split())
    *modifiers, head = plain.split(" ")
    return list(dict.fromkeys([word, plain, " ".join([*modifiers, _core.singular(head)])]))
