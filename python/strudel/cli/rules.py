"""Commands that show what a grammar does."""

import sys
from typing import Annotated, Any, Literal

import polars as pl
from typer import Argument

import strudel
from strudel.cli import options as opt
from strudel.cli.app import app, show
from strudel.show.tables import ROWS, flat


@app.command()
@opt.taking(opt.rules, opt.reading)
def tuples(corpus: opt.Corpus, threads: opt.Threads = None, **options: Any) -> None:
    """Print what the rules extract, in the authors' format: concept, property, pattern, occurrences."""
    rows = strudel.tuples(corpus, threads=threads, **options)
    if rows["type"].str.contains(r"\+(left|right)\+.\+").any():
        rows = rows.group_by("concept", "property", "pattern", maintain_order=True).agg(pl.col("count").sum())
    for part in rows.select("concept", "property", "pattern", "count").iter_slices(ROWS):
        sys.stdout.buffer.write(
            flat(part).write_csv(separator="\t", include_header=False, quote_style="never").encode()
        )
    sys.stdout.buffer.flush()


@app.command()
@opt.taking(opt.rules, opt.reading)
def explain(
    text: Annotated[str, Argument(help="A sentence or a few, or - for raw or tagged text on standard input.")],
    format: opt.TableFormat = "table",
    **options: Any,
) -> None:
    """Show each candidate pair of a text, with the rule that passed or blocked it, and its type."""
    show(strudel.explain(sys.stdin.read() if text == "-" else text, **options), format)


@app.command()
def grammar(preset: Annotated[Literal["default", "paper"], Argument()] = "default") -> None:
    """Print a built-in grammar, to read or to start your own from."""
    sys.stdout.buffer.write(strudel.grammar(preset).encode())
