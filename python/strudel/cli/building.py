"""Commands that make a model."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import strudel
from strudel.cli import options as opt
from strudel.cli.app import app, say
from strudel.read.summary import how_read

Target = Annotated[str, Option("--output", "-o", metavar="MODEL", help="The file or URL to write.")]
Threshold = Annotated[float | None, Option(help="The log-likelihood ratio that a pair must pass.")]
RankerFile = Annotated[Path | None, Option(help="A ranker of your own, made by strudel fit.")]
Repeats = Annotated[bool, Option("--allow-repeats", help="Count an input again that has been counted already.")]


def machine(
    threads: opt.Threads = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="Such as 2G. Past it, counts go to disk. By default, half of all.")
    ] = None,
) -> dict[str, Any]:
    """How much of the machine to use."""
    return {"threads": threads, "memory": memory}


@app.command()
@opt.taking(opt.rules, opt.reading, machine)
def build(
    corpus: opt.Corpus,
    output: Target,
    threshold: Threshold = None,
    examples: Annotated[int | None, Option(help="Corpus sentences kept for a property: 3, or 0 under paper.")] = None,
    ranker: RankerFile = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Count and merge on this Dask cluster.")] = None,
    **options: Any,
) -> None:
    """Read a corpus and write its model. A build that was stopped goes on when it is run again."""
    start = time.monotonic()
    model = strudel.build(
        corpus, output, threshold=threshold, examples=examples, ranker=ranker, client=scheduler, **options
    )
    summarize(model, time.monotonic() - start)


@app.command()
@opt.taking(machine)
def merge(
    models: Annotated[list[str], Argument(metavar="MODEL...")],
    output: Target,
    threshold: Threshold = None,
    ranker: RankerFile = None,
    allow_repeats: Repeats = False,
    **options: Any,
) -> None:
    """Add up models into the model of all their corpora, or score one again with another threshold or ranker."""
    start = time.monotonic()
    model = strudel.merge(models, output, threshold=threshold, ranker=ranker, allow_repeats=allow_repeats, **options)
    summarize(model, time.monotonic() - start)


@app.command()
@opt.taking(opt.reading, machine)
def add(
    model: Annotated[str, Argument(help="Its grammar and settings are used for the new text.")],
    corpus: opt.Corpus,
    output: Target,
    threshold: Threshold = None,
    allow_repeats: Repeats = False,
    **options: Any,
) -> None:
    """Add new text to a model, without reading its corpus again."""
    start = time.monotonic()
    larger = strudel.add(model, corpus, output, threshold=threshold, allow_repeats=allow_repeats, **options)
    summarize(larger, time.monotonic() - start)


def summarize(model: "strudel.Model", seconds: float) -> None:
    totals, inputs = model.manifest["totals"], model.manifest["inputs"]
    for line in how_read(inputs):
        say(line)
    say(
        f"{totals['tokens']:,} tokens gave {totals['tuples']:,} distinct tuples, "
        f"and {totals['properties']:,} properties of {totals['concepts']:,} concepts."
    )
    if model.has_examples:
        say("The model holds sentences of the corpus as examples; --examples 0 leaves them out.")
    say(f"Wrote {model.archive.name} ({model.archive.size / 1e6:,.1f} MB) in {seconds:.1f} s.")
