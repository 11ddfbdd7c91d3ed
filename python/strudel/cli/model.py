"""Commands that show what a model holds."""

import json
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
from typer import Argument, Option

import strudel
from strudel.analyse.vectors import Weighting
from strudel.cli import options as opt
from strudel.cli.app import app, say, show
from strudel.errors import require
from strudel.model.tables import LITTLE_EVIDENCE, ConceptsLike
from strudel.read.wordlists import read_words
from strudel.show.export import Layout
from strudel.show.layouts import FEATURES
from strudel.show.report import CONCEPTS, TOP


def asked(names: list[str] | None, listed: Path | None) -> ConceptsLike:
    """The concepts on the command line, then those of `--concepts`."""
    require(bool(names or listed), "name a concept, or a list of them with --concepts")
    words = [*(names or []), *(read_words(listed) if listed else [])]
    return words[0] if len(words) == 1 else words


@app.command()
def describe(
    names: Annotated[list[str] | None, Argument(metavar="[CONCEPT]...")] = None,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: opt.Top = 10,
    relation: Annotated[str | None, Option(help="Only this relation, such as part or category.")] = None,
    order: Annotated[Literal["score", "llr"], Option(help="llr is the log-likelihood ratio.")] = "score",
    inferred: Annotated[bool, Option("--inferred", help="Add, marked, what only its neighbours have.")] = False,
    by_attribute: Annotated[bool, Option("--by-attribute", help="Only adjectives, grouped by their classes.")] = False,
    senses: Annotated[bool, Option("--senses", help="Describe each sense of a word by itself.")] = False,
    format: opt.TableFormat = "table",
) -> None:
    """Show the best properties of concepts, or with none named, of all."""
    opened = strudel.load(model)
    wanted = asked(names, concepts) if names or concepts else None
    require(not by_attribute or (relation, order) == (None, "score"), "--by-attribute takes no --relation or --order")
    require(not (senses and (by_attribute or inferred)), "--senses takes no --by-attribute or --inferred")
    if by_attribute:
        rows = opened.attributes(wanted, top)
    elif senses:
        rows = opened.senses(wanted, top, relation=relation, order=order)
    else:
        rows = opened.describe(wanted, top, relation=relation, order=order, inferred=inferred)
    if isinstance(wanted, list) and not any(opened.find(wanted).values()):
        raise strudel.UnknownConceptError("the model has none of these concepts")
    if format == "table" and not by_attribute:
        if rows["little_evidence"].any():
            say(f"* marks a concept with little evidence: fewer than {LITTLE_EVIDENCE} tuples.")
        mark = pl.when("little_evidence").then(pl.lit("*")).otherwise(pl.lit(""))
        rows = rows.with_columns(pl.col("concept") + mark).drop("little_evidence")
    show(rows, format)


@app.command()
def export(
    output: opt.Output,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: Annotated[
        int | None,
        Option(help=f"The most properties of a concept. By default all, or {FEATURES} as norms or features."),
    ] = None,
    layout: Annotated[
        Layout,
        Option(help="norms is McRae-style, features and similarity are matrices, authors is the article's file."),
    ] = "properties",
    examples: Annotated[int, Option(help="Add this many sentences of the corpus to each property.")] = 0,
    weighting: Annotated[Weighting | None, Option(help="For similarity. By default the model's embedding.")] = None,
) -> None:
    """Write descriptions, norms or a matrix to a .tsv, .csv, .xlsx, .parquet or .jsonl file."""
    rows = strudel.load(model).export(output, concepts, top, layout=layout, examples=examples, weighting=weighting)
    say(f"Wrote {rows:,} rows to {output}.")


@app.command()
def report(
    output: opt.Output,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    most: Annotated[int, Option(help="Without --concepts, how many of the most frequent concepts.")] = CONCEPTS,
    top: Annotated[int, Option(help="The most properties of a concept.")] = TOP,
    examples: Annotated[int, Option(help="The most sentences of the corpus for a property; 0 leaves them out.")] = 3,
    k: Annotated[int | None, Option("-k", help="The number of categories. By default it is chosen.")] = None,
    title: Annotated[str | None, Option(help="By default, the name of the page's file.")] = None,
    browse: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Write the explorer: one HTML page that works offline, for anyone with a browser."""
    count = strudel.load(model).report(output, concepts, top, most=most, examples=examples, k=k, title=title)
    page = output.expanduser().resolve()
    say(f"Wrote {count:,} concepts to {output} ({page.stat().st_size / 1e6:.1f} MB).")
    if browse:
        import webbrowser

        if not webbrowser.open(page.as_uri()):
            say(f"No browser was found; open {page.as_uri()} in one.")


@app.command()
def info(model: opt.Model = None, format: opt.TableFormat = "table") -> None:
    """Show a model's settings, inputs, versions and a fingerprint to cite."""
    facts = strudel.load(model).info()
    if format == "json":
        print(json.dumps(facts, indent=1))
        return
    settings, inputs, totals = facts.pop("settings"), facts.pop("inputs"), facts.pop("totals")
    rows = [(name, str(value)) for name, value in facts.items()]
    for name, value in settings.items():
        if value is not None and value not in ([], {}):
            said = f"{len(value):,} words" if isinstance(value, list) else value
            title = {"name": "grammar", "concepts": "concept list"}.get(name, name)
            rows.append((title, ", ".join(value) if isinstance(value, dict) else str(said)))
    rows += [(name, f"{value:,}") for name, value in totals.items()]
    rows += [("input", f"{each['name']}: {each['tokens']:,} tokens, {each['format']}") for each in inputs]
    show(pl.DataFrame(rows, schema=["item", "value"], orient="row"), format)


@app.command()
def slim(
    output: opt.Output,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: opt.Top = None,
    most: Annotated[int | None, Option(help="Keep only this many of the most frequent concepts.")] = None,
    about: Annotated[str | None, Option(help="A line on the corpus and its terms, for strudel info.")] = None,
    level: Annotated[int, Option(help="Of compression: 19 is a seventh smaller, and slower.")] = 9,
) -> None:
    """Write a small copy of a model to hand on, with no counts, sentences or paths."""
    strudel.load(model).slim(output, concepts, top, most=most, about=about, level=level)
    say(f"Wrote {output} ({output.stat().st_size / 1e6:,.1f} MB).")


@app.command()
def fit(
    norms: Annotated[Path, Argument(help="Feature norms: a table with concept, feature and count columns.")],
    output: opt.Output,
    model: Annotated[list[str], Option("--model", "-m", help="A model to learn from. It may be given several times.")],
    threads: opt.Threads = None,
) -> None:
    """Fit a salience ranker to your own norms, for the --ranker of build and merge."""
    ranker = strudel.fit(model, norms, threads=threads)
    ranker.save(output)
    say(f"{ranker.about} Wrote {output}.")
