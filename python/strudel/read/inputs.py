"""Corpora as users name them."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Protocol

from strudel.errors import InputError, note
from strudel.files import PathLike, locate
from strudel.read import items, spacy_docs, streams
from strudel.read.options import Reading
from strudel.read.paths import find_files
from strudel.read.streams import Written
from strudel.read.summary import listed
from strudel.urls import find_remote, shown

__all__ = ["CorpusLike", "Input", "Reading", "find_inputs", "text_input"]

CorpusLike = PathLike | IO[Any] | Iterable[Any]
AS_TEXTS = ", or if it is the text itself, pass strudel.Texts([...])"


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


@dataclass(frozen=True)
class Input:
    """One file or stream. The core reads `source`, a path or a binary file object."""

    name: str
    source: Path | Readable
    reading: Reading
    size: int | None = None
    if_text: bool = False
    """It was only found in a folder or by a glob, and is passed over if it is not text."""
    written_from: str | None = None
    """What the summary calls it, if Python writes it from something else."""

    @cached_property
    def prepared(self) -> "Input":
        """What the core reads in its place: Parquet as JSON Lines, and the output of spaCy if that is the tagger."""
        return _tagged(_unpacked(self))

    @property
    def options(self) -> dict[str, Any]:
        return {**self.reading.for_core(), "if_text": self.if_text, "written_from": self.written_from}


def text_input(text: str, reading: Reading) -> Input:
    source = io.BytesIO(text.encode(errors="surrogatepass"))
    return Input("<text>", source, replace(reading, encoding=None))


def find_inputs(corpus: CorpusLike, reading: Reading) -> list[Input]:
    """The inputs for paths, an open file, or an iterable of texts, records, tagged sentences or spaCy Docs."""
    return list(_inputs(corpus, reading))


def _inputs(corpus: Any, reading: Reading) -> Iterable[Input]:
    if isinstance(corpus, str | os.PathLike):
        return _named([corpus], reading)
    if hasattr(corpus, "read"):
        # Python has decoded a text file already.
        reading = replace(reading, encoding=None) if isinstance(corpus, io.TextIOBase) else reading
        return [Input(str(getattr(corpus, "name", "") or "<file>"), Written(streams.chunks, corpus), reading)]
    if hasattr(corpus, "columns"):
        corpus = items.Texts(corpus[streams.choose_field("the table", list(corpus.columns), reading.text_field)])
    if not isinstance(corpus, Iterable):
        corpus = [corpus]
    rest = iter([corpus] if spacy_docs.is_doc(corpus) else corpus)
    first = list(islice(rest, items.PEEK))
    if not first:
        raise InputError("the corpus is empty; name files that hold text")
    if not isinstance(corpus, items.Texts) and items.are_paths(first):
        return _named(chain(first, rest), reading)
    kind = items.kind_of(first)
    source = Written(items.written, chain(first, rest), kind)
    return [
        Input(items.NAME, source, replace(reading, input_format=kind.format, encoding=None), None, False, kind.title)
    ]


def _named(names: Iterable[Any], reading: Reading) -> Iterator[Input]:
    """A file is read once, however often and by whatever path it is named."""
    seen: set[object] = set()
    repeated = []
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"the corpus has {name!r:.60} among its paths; give paths or texts")
        for key, each in _at(os.fspath(name), reading):
            if key in seen:
                repeated.append(each.name)
            else:
                seen.add(key)
                yield each
    if repeated:
        note(f"files that are named more than once are read once: {listed(repeated)}")


def _at(name: str, reading: Reading) -> Iterator[tuple[object, Input]]:
    """The inputs that one name stands for, each with what tells it from any other."""
    if name == "-":
        yield name, Input("<stdin>", sys.stdin.buffer, reading)
        return
    if isinstance(place := locate(name), str):
        yield from ((a.url, Input(shown(a.url), a, reading, a.size, a.url != name)) for a in find_remote(place))
        return
    for path, status, alone in find_files(
        str(place) if name else "", AS_TEXTS if " " in name and "/" not in name else ""
    ):
        # A name that is not Unicode could be neither printed nor saved.
        title, file = path.encode(errors="replace").decode(), Path(path)
        if stat.S_ISREG(status.st_mode):
            each = Input(title, file, reading, status.st_size, not alone)
        else:
            each = Input(title, Written(streams.piped, file), reading)
        yield (status.st_dev, status.st_ino or path), each


def _unpacked(each: Input) -> Input:
    """Parquet as JSON Lines, and anything else as it is."""
    reading = each.reading
    if (reading.input_format or each.name.lower().rpartition(".")[2]) not in ("parquet", "pq"):
        return each
    from strudel.read import parquet

    named, reading = reading.text_field, replace(reading, input_format="jsonl", encoding=None, text_field=None)
    if not isinstance(each.source, Path):
        written = Written(parquet.copied, each.name, each.source, named)
        return Input(each.name, written, reading, written_from="Parquet")
    field = parquet.text_field(each.name, each.source, named)
    written = Written(parquet.lines, each.name, each.source, field)
    return Input(each.name, written, reading, written_from=f"Parquet (field {field})")


def _tagged(each: Input) -> Input:
    """The input as spaCy tags it, if that is the tagger."""
    if (model := each.reading.spacy_model) is None:
        return each
    spacy_docs.pipeline(model)
    untagged = replace(each, reading=replace(each.reading, tagger="builtin"))
    reading = Reading(input_format="conllu", columns="_,form,lemma,_,tag", tagset=each.reading.tagset or "penn")
    return Input(
        each.name, Written(spacy_docs.tagged, untagged, model), reading, written_from=f"text tagged by spacy:{model}"
    )
