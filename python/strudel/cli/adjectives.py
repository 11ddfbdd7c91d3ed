"""Commands for adjective classes."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import strudel
from strudel.analyse.adjectives import Method
from strudel.analyse.adjectives.evaluation import read_triples
from strudel.analyse.adjectives.induce import Source
from strudel.cli import options as opt
from strudel.cli.app import app, evaluate, say, show
from strudel.errors import OptionError, require

Corpus = Annotated[list[str] | None, Argument(metavar="[CORPUS]...", help="As for build. By default, the model.")]
Pairs = Annotated[Path | None, Option(help="In place of a corpus, a table with the columns adjective, noun and count.")]
Words = Annotated[Path | None, Option(help="A list of the adjectives to cluster.")]
View = Literal["adjectives", "classes", "pairs", "tree", "nouns"]
SHOWN = 8
GIVEN_BY = {
    "pairs": ("rooth", "lex"),
    "tree": ("bidir-leaf", "bidir-topmost"),
    "nouns": ("bidir-leaf", "bidir-topmost"),
}


def methods(
    method: Annotated[Method | None, Option(help="By default a model's saved classes, or else default.")] = None,
    k: Annotated[
        str | None, Option("-k", metavar="N|gap", help="The number of classes for kmeans, rooth and lex: 250.")
    ] = None,
    min_count: Annotated[int | None, Option(help="Leave out adjectives that are rarer than this: 5.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=NUMBER", help="A method's setting, such as threshold=0.8.")
    ] = None,
    seed: Annotated[int, Option(help="For the methods that use chance.")] = 0,
    threads: opt.Threads = None,
) -> dict[str, Any]:
    """How the classes are made."""
    own = {
        name.strip(): _number(value, "--set takes NAME=NUMBER")
        for name, _, value in (s.partition("=") for s in settings or [])
    }
    size = k if k in (None, "gap") else _number(k or "", "-k takes a number or gap")
    shared = {"method": method, "k": size, "min_count": min_count, "seed": seed, "threads": threads}
    for name in own:
        require(name not in {*shared, "words", "source"}, f"{name} has an option of its own; leave out --set")
    return own | shared


def _number(text: str, rule: str) -> float:
    try:
        number = float(text)
    except ValueError:
        raise OptionError(f"{text!r} is not a number; {rule}") from None
    return int(number) if number.is_integer() else number


def _source(corpus: list[str] | None, model: str | None, pairs: Path | None) -> Source:
    require(sum(map(bool, (corpus, model, pairs))) <= 1, "give only one of a corpus, --model and --pairs")
    return corpus or (strudel.AdjectiveCounts.from_pairs(pairs) if pairs else strudel.load(model))


@app.command()
@opt.taking(methods, opt.reading)
def adjectives(
    corpus: Corpus = None,
    model: opt.Model = None,
    pairs: Pairs = None,
    words: Words = None,
    view: Annotated[
        View, Option("--show", help="pairs needs an LDA method; tree and nouns need bidir.")
    ] = "adjectives",
    save: Annotated[
        Path | None, Option(metavar="MODEL", help="Put the classes into this model, and print none.")
    ] = None,
    format: opt.TableFormat = "table",
    **options: Any,
) -> None:
    """Group adjectives into classes that each stand for one attribute, such as colour or size."""
    if view in GIVEN_BY:
        require(options["method"] in GIVEN_BY[view], f"--show {view} needs --method {' or '.join(GIVEN_BY[view])}")
    if save:
        strudel.load(save)  # A wrong path should fail before the corpus is read.
    found = strudel.adjectives(_source(corpus, model, pairs), words=words, **options)
    if save:
        found.save(save)
        say(f"Saved {len(found.classes):,} classes of {len(found.adjectives):,} adjectives in {save}.")
        return
    table = getattr(found, view)
    if (view, format) == ("classes", "table"):
        say(f"Each class shows its {SHOWN} commonest adjectives; other formats have them all.")
        table = table.with_columns(table["adjectives"].list.head(SHOWN))
    show(table, format)


@evaluate.command("adjectives")
@opt.taking(methods, opt.reading)
def evaluate_adjectives(
    gold: Annotated[Path, Argument(help="HeiPLAS triples: attribute, adjective and noun on each line.")],
    corpus: Corpus = None,
    model: opt.Model = None,
    pairs: Pairs = None,
    every: Annotated[bool, Option("--all", help="Cluster every adjective, not only those of the triples.")] = False,
    format: opt.TableFormat = "table",
    **options: Any,
) -> None:
    """Make adjective classes and measure them, beside the baseline of leaving each adjective alone."""
    triples = read_triples(gold)
    words = None if every else triples["adjective"].to_list()
    found = strudel.adjectives(_source(corpus, model, pairs), words=words, **options)
    show(strudel.evaluate.adjectives(found, triples), format)
