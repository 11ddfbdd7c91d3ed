"""A grammar and the options that go with it: all that decides what is counted and how it is scored."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from strudel import _core
from strudel.errors import GrammarError, require
from strudel.files import PathLike
from strudel.read.wordlists import WordsLike, read_words, spellings

DATA = Path(__file__).parents[1] / "data"
PRESETS = ("default", "paper")
LARGEST_GRAMMAR = 1 << 20
SCORING = {"ranking": "llr", "threshold": 19.51, "listed_only": False, "examples": 0}


def grammar(preset: str = "default") -> str:
    """A built-in grammar, to read or to start your own from."""
    require(preset in PRESETS, f"there is no preset {preset}; choose {' or '.join(PRESETS)}")
    return (DATA / f"{preset}.toml").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Settings:
    """Plain data, as a model's manifest keeps it."""

    name: str
    """The preset, or the grammar file's name."""
    grammar: str = field(repr=False)
    window: int | None = None
    threshold: float | None = None
    lists: dict[str, list[str]] = field(default_factory=dict)
    stop: list[str] = field(default_factory=list)
    examples: int = 0
    """The most sentences that are kept for a property."""
    ranker: str | None = field(default=None, repr=False)
    """A ranker of the user's own, as JSON."""
    concepts: list[str] | None = None
    """The only concepts that are counted."""

    @classmethod
    def of(
        cls,
        preset: str = "default",
        *,
        grammar: PathLike | None = None,
        concepts: WordsLike | None = None,
        window: int | None = None,
        threshold: float | None = None,
        lists: Mapping[str, WordsLike] | None = None,
        stop: WordsLike | None = None,
        examples: int | None = None,
    ) -> Self:
        """Check the options, and fill in what the grammar says for those that are not given."""
        require(window is None or 0 <= window <= 64, f"the window is {window}, and must be from 0 to 64")
        require(threshold is None or threshold >= 0, f"the threshold is {threshold}, and must be 0 or more")
        require(examples is None or 0 <= examples <= 20, f"examples is {examples}, and must be from 0 to 20")
        name, text = _read_grammar(preset, grammar)
        replaced = {title: sorted(read_words(words)) for title, words in (lists or {}).items()}
        plain = cls(name, text, window, lists=replaced)
        _ = plain.compile(), plain.types  # Mistakes are told before any work.
        return cls(
            name,
            text,
            window=plain.file["window"] if window is None else window,
            threshold=plain.scoring["threshold"] if threshold is None else threshold,
            lists=replaced,
            examples=int(plain.scoring["examples"]) if examples is None else examples,
            stop=[] if stop is None else sorted(read_words(stop, pos=True)),
        ).only(concepts if plain.scoring["listed_only"] else None)

    def only(self, concepts: WordsLike | None) -> Self:
        """The same settings, counting only these concepts."""
        return replace(self, concepts=None if concepts is None else sorted(read_words(concepts)))

    @cached_property
    def file(self) -> dict[str, Any]:
        """The grammar, parsed."""
        return tomllib.loads(self.grammar)

    @cached_property
    def scoring(self) -> dict[str, Any]:
        """The grammar's `[scoring]` table, with what it leaves out."""
        given = self.file.get("scoring", {})
        for key, value in given.items() if isinstance(given, dict) else [("scoring", given)]:
            if key not in SCORING or not isinstance(value, str if key == "ranking" else int | float):
                raise GrammarError(f"{self.name}: [scoring]: {key} cannot be {value!r}; it takes {SCORING}")
        if given.get("ranking", "llr") not in ("llr", "salience"):
            raise GrammarError(f"{self.name}: [scoring]: the ranking must be llr or salience")
        return {**SCORING, **given}

    @cached_property
    def types(self) -> list[tuple[Callable[[str], object], dict[str, Any]]]:
        """The grammar's `[types]`, checked: for each entry a test of a type's name, and what it says."""
        table, entries = self.file.get("types", {}), list[Any]()
        for names, entry in table.items() if isinstance(table, dict) else [("types", table)]:
            match entry:
                case {"relation": str(), "gloss": str(), **rest} if _is_sound(rest):
                    fits = re.compile("|".join(map(translate, names.split()))).match
                    entries.append((fits, {"weight": 1.0, "or": ""} | entry))
                case _:
                    needs = "needs a relation and a gloss; group, weight and or are optional"
                    raise GrammarError(f"{self.name}: [types]: {names} {needs}")
        return entries

    def compile(self) -> _core.Grammar:
        """The grammar for the core. Every spelling of a listed concept is counted, and scoring chooses among them."""
        concepts = None if self.concepts is None else [each for word in self.concepts for each in spellings(word)]
        try:
            return _core.Grammar(self.grammar, self.window, self.lists, concepts, [_stop_word(w) for w in self.stop])
        except GrammarError as error:
            raise GrammarError(f"{self.name}: {error}") from None


def _is_sound(rest: dict[Any, Any]) -> bool:
    kinds: dict[str, Any] = {"weight": int | float, "group": str, "or": str}
    return (
        all(isinstance(value, kinds.get(key, ())) for key, value in rest.items()) and 0 < rest.get("weight", 1) <= 1000
    )


def _stop_word(entry: str) -> tuple[str, str | None]:
    """`thing-n` or `thing n` stops the noun, and `thing` every part of speech."""
    tagged = re.fullmatch(r"(.+?)[-\s]+([njv])", entry)
    return (tagged[1], tagged[2]) if tagged else (entry, None)


def _read_grammar(preset: str, path: PathLike | None) -> tuple[str, str]:
    """Its name and its text."""
    if path is None:
        return preset, grammar(preset)
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_GRAMMAR + 1)
    except (OSError, UnicodeError) as error:
        raise GrammarError(f"{path}: cannot be read ({error}); name a TOML file saved as UTF-8") from error
    if len(text) > LARGEST_GRAMMAR:
        raise GrammarError(f"{path}: a grammar may have {LARGEST_GRAMMAR:,} characters at most")
    return Path(path).name, text
