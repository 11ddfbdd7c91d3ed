"""Arguments and options that several commands share, so that their names and meanings agree."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from strudel.errors import require
from strudel.read.options import InputFormat, Lines
from strudel.show.text import Format

Corpus = Annotated[list[str], Argument(metavar="CORPUS...", help="Files, folders or globs, or - for standard input.")]
Model = Annotated[
    str | None, Option("--model", "-m", metavar="MODEL", help="A file or URL. By default, the model that ships.")
]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Concepts = Annotated[Path | None, Option("--concepts", help="A list of concepts: one a line, or a column of a table.")]
Top = Annotated[int | None, Option("--top", help="The most rows for each concept.")]
Threads = Annotated[int | None, Option("--threads", help="By default, all cores.")]
TableFormat = Annotated[Format, Option("--format", help="How to print the result.")]

Command = Callable[..., None]


def reading(
    input_format: Annotated[InputFormat | None, Option(help="By default, told from each input.")] = None,
    encoding: Annotated[str | None, Option(help="Such as latin-1. By default, UTF-8.")] = None,
    lines: Annotated[Lines | None, Option(help="What the lines of raw text are.")] = None,
    text_field: Annotated[str | None, Option(help="The field of a table or of JSON that holds the text.")] = None,
    columns: Annotated[str | None, Option(help="The columns of tagged text, such as form,lemma,_,tag.")] = None,
    tagset: Annotated[str | None, Option(help="treetagger, treetagger-old, penn, universal or claws5.")] = None,
    tagger: Annotated[str | None, Option(help="builtin or spacy:MODEL. Tagged text is then tagged anew.")] = None,
    skip_bad_lines: Annotated[bool, Option("--skip-bad-lines", help="Count bad lines and go on past them.")] = False,
) -> dict[str, Any]:
    """The fields of `strudel.Reading`."""
    return dict(locals())


def rules(
    preset: Annotated[Literal["default", "paper"], Option(help="paper is the article's method, exactly.")] = "default",
    grammar: Annotated[Path | None, Option(help="A grammar file of your own, in place of the preset.")] = None,
    concepts: Concepts = None,
    window: Annotated[int | None, Option(help="The most tokens between a concept and a property.")] = None,
    lists: Annotated[
        list[str] | None, Option("--list", metavar="NAME=FILE", help="Replace a word list, such as kept_verbs.")
    ] = None,
    stop: Annotated[Path | None, Option(help="Words that are never a property: thing, or thing-n.")] = None,
) -> dict[str, Any]:
    """What decides which tuples are counted."""
    require(all("=" in each for each in lists or []), "--list takes NAME=FILE, such as kept_verbs=verbs.txt")
    files = {name: file for name, _, file in (each.partition("=") for each in lists or [])}
    return {"preset": preset, "grammar": grammar, "concepts": concepts, "window": window, "lists": files, "stop": stop}


def taking(*groups: Callable[..., dict[str, Any]]) -> Callable[[Command], Command]:
    """Give a command the options of some groups. What the groups return reaches it as `**options`."""

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        shared = {group: inspect.signature(group).parameters for group in groups}

        @wraps(command)
        def run(**given: Any) -> None:
            for group, names in shared.items():
                given |= group(**{name: given.pop(name) for name in names})
            command(**given)

        parameters = [*own, *(parameter for each in shared.values() for parameter in each.values())]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
