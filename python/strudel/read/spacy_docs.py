"""spaCy's Docs as CoNLL-U, and spaCy as the tagger."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from strudel import _core
from strudel.errors import OptionError, note
from strudel.read.streams import LINE_END


def is_doc(item: Any) -> bool:
    """A Doc or a Span, told without importing spaCy."""
    return all(hasattr(item, name) for name in ("vocab", "text_with_ws", "__len__")) and not hasattr(item, "tag_")


def conllu(doc: Any, *, opens: str = "# newdoc\n", split: bool = True) -> str:
    """A Doc with its sentences and any parse. Without `split` it is one sentence."""
    sentences: list[tuple[str, list[Any]]] = []
    starts, stopped = True, False
    for token in doc:
        # With no parser or sentencizer, the start of a sentence is not known, and a stop must tell.
        starts |= split and bool(stopped and not token.is_punct if token.is_sent_start is None else token.is_sent_start)
        if token.is_space:
            opens = opens or ("# newpar\n" if "\n" in token.text else "")
            continue
        if starts:
            sentences.append((opens, []))
        sentences[-1][1].append(token)
        starts, stopped, opens = False, token.text in ".!?" or (stopped and token.is_punct), ""
    return "".join(comment + _sentence(tokens) for comment, tokens in sentences)


def _sentence(tokens: list[Any]) -> str:
    numbers, lines = {token.i: str(number) for number, token in enumerate(tokens, 1)}, []
    for token in tokens:
        place, dep, head = token.i, token.dep_, ""
        if dep:
            head = "0" if (above := token.head.i) == place else numbers.get(above, "")
        fields = [token.text, token.lemma_, token.pos_, token.tag_, str(token.morph), head, dep]
        if not "".join(fields).isprintable():
            fields = [re.sub(r"[\x00-\x1f]", " ", field) for field in fields]
        lines.append("\t".join([numbers[place], *[field or "_" for field in fields], "_\t_"]))
    return "\n".join(lines) + "\n\n"


@cache
def pipeline(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise OptionError("the tagger spacy needs spaCy; install Strudel with its extra [spacy]") from None
    try:
        nlp = spacy.load(model, exclude=["parser", "ner"])
    except OSError:
        raise OptionError(f"spaCy has no model {model}; get it with python -m spacy download {model}") from None
    if "senter" in nlp.disabled:
        nlp.enable_pipe("senter")
    # Grammars take a hyphenated word for one token.
    nlp.tokenizer.token_match = re.compile(r"[^\W\d_]+(-[^\W\d_]+)+$").match
    # The limit guards the memory of the parser, which is not loaded.
    nlp.max_length = 1 << 30
    return nlp


def tagged(source: Any, model: str) -> Iterator[str]:
    """An input as spaCy tags it, in CoNLL-U. Tagged text keeps its tokens and sentences."""
    nlp, untagged, line = pipeline(model), _core.Untagged(source), 1
    from spacy.tokens import Doc

    while (pieces := untagged.pieces()) is not None:
        docs = nlp.pipe((piece["text"] or Doc(nlp.vocab, piece["forms"]) for piece in pieces), batch_size=64)
        for piece, doc in zip(pieces, docs, strict=True):
            yield f"#{LINE_END * (piece['line'] - line)}\n"
            split = bool(piece["text"]) and source.reading.lines != "sentences"
            yield conllu(doc, opens="# newpar\n" if piece["opens_paragraph"] else "", split=split)
            line = piece["line"]
    notes = untagged.notes()
    if notes["format"].startswith("skipped"):
        note(f"{source.name} was {notes['format']}")
    if notes["bad_lines"]:
        note(f"{source.name}: skipped {notes['bad_lines']:,} bad lines")
