"""Commands that show the sentences behind a property."""

from typing import Annotated, Any

import polars as pl
from typer import Argument

import strudel
from strudel.cli import options as opt
from strudel.cli.app import app, say, show
from strudel.model.examples import SPANS
from strudel.show.text import Format

PROPERTY = "Such as stripe, 'long neck', 'not fly' or fly-v."


def show_sentences(rows: pl.DataFrame, format: Format) -> None:
    show(rows.select(pl.exclude("sentence", *SPANS), "sentence") if format == "table" else rows, format)


@app.command()
def examples(
    concept: str,
    property: Annotated[str | None, Argument(help=f"{PROPERTY} By default, the best ones.")] = None,
    model: opt.Model = None,
    top: opt.Top = 10,
    format: opt.TableFormat = "table",
) -> None:
    """Show the corpus sentences that a model keeps for a concept's properties."""
    show_sentences(strudel.load(model).examples(concept, property, top=top), format)


@app.command()
@opt.taking(opt.reading)
def concordance(
    concept: str,
    property: Annotated[str, Argument(help=PROPERTY)],
    corpus: Annotated[list[str] | None, Argument(metavar="[CORPUS]...", help="By default, the model's inputs.")] = None,
    model: opt.Model = None,
    threads: opt.Threads = None,
    format: opt.TableFormat = "table",
    **options: Any,
) -> None:
    """List every match of a concept and a property in a corpus, by the model's rules."""
    rows = strudel.load(model).concordance(concept, property, corpus, threads=threads, **options)
    show_sentences(rows, format)
    say(f"{len(rows):,} {'match' if len(rows) == 1 else 'matches'}.")
