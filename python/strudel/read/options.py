"""What a user may say about how a corpus is read."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from strudel import _core
from strudel.errors import require

InputFormat = Literal["text", "jsonl", "csv", "parquet", "vertical", "conllu", "bnc"]
Lines = Literal["paragraphs", "sentences", "wrapped"]


@dataclass(frozen=True)
class Reading:
    """How to read a corpus. What is not given is told from each input."""

    input_format: InputFormat | None = None
    """`csv` stands for a table with any separator."""
    encoding: str | None = None
    lines: Lines | None = None
    """What the lines of raw text are."""
    text_field: str | None = None
    """The field of a table or of JSON that holds the text."""
    columns: str | None = None
    """The columns of tagged text, such as `form,lemma,_,tag`."""
    tagset: str | None = None
    tagger: str | None = None
    """`builtin` or `spacy:MODEL`. If it is named, tagged text keeps its tokens and is tagged anew."""
    skip_bad_lines: bool = False

    def __post_init__(self) -> None:
        for name, choices in [("input_format", get_args(InputFormat)), ("lines", get_args(Lines))]:
            value = getattr(self, name)
            require(value in (None, *choices), f"{name} cannot be {value}; choose from {', '.join(choices)}")
        known = self.tagger in (None, "builtin") or bool(self.spacy_model)
        require(known, f"there is no tagger {self.tagger}; choose builtin, or spacy:MODEL as in spacy:en_core_web_sm")
        problem = _core.check_reading(self.for_core())
        require(problem is None, str(problem))

    @property
    def spacy_model(self) -> str | None:
        kind, _, model = str(self.tagger).partition(":")
        return model if kind == "spacy" else None

    def for_core(self) -> dict[str, Any]:
        """The core's options. It reads Parquet as the JSON Lines that Python makes of it."""
        known = "jsonl" if self.input_format == "parquet" else self.input_format
        return {**vars(self), "input_format": known, "retag": self.tagger is not None}
