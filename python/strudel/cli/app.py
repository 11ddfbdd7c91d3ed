"""The `strudel` command's root, and how commands print."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import strudel
from strudel.show.text import Format, printable

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
evaluate = typer.Typer(no_args_is_help=True, help="Measure a model against gold data.", rich_markup_mode=None)
app.add_typer(evaluate, name="evaluate")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(strudel.__version__)
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Strudel reads a corpus and tells what things are like."""


def say(message: str) -> None:
    """Print a note. Only results go to stdout."""
    print(printable(message), file=sys.stderr)


def show(table: "pl.DataFrame", format: Format) -> None:
    from strudel.show.tables import write_table

    sys.stdout.flush()
    write_table(table, sys.stdout.buffer, format)
    sys.stdout.buffer.flush()
