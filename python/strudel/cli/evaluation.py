"""Commands that build the baselines and measure models against gold data."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import strudel
from strudel import baselines, plots
from strudel import evaluate as measure
from strudel.cli import options as opt
from strudel.cli.analyses import Seed
from strudel.cli.app import app, evaluate, say, show
from strudel.errors import require
from strudel.model.archive import Archive
from strudel.show.text import Format
from strudel.urls import shown

Gold = Annotated[Path, Argument(help="The gold file. docs/evaluation.md says where to get one.")]
Models = Annotated[
    list[str] | None,
    Option("--model", "-m", help="A model or baseline; repeat it to compare. By default, the one that ships."),
]
Items = Annotated[Literal["summary", "items"], Option("--show")]
Clusters = Annotated[Literal["summary", "items", "confusion"], Option("--show")]
K = Annotated[int | None, Option("-k", help="The number of clusters. By default, of gold classes.")]
Plot = Annotated[Path | None, Option(help="Draw the first model's confusion table in a .png, .svg or .pdf file.")]


def opened(paths: list[str] | None) -> dict[str, Any]:
    def one(path: str) -> measure.Semantics:
        with Archive(path) as archive:
            return baselines.load(path) if "baseline" in archive.manifest() else strudel.load(path)

    return {shown(path): one(path) for path in paths} if paths else {"bundled": strudel.load()}


def report(result: measure.Evaluation, what: str, format: Format, plot: Path | None = None) -> None:
    if plot:
        plots.confusion(result.confusion(), plot)
    show(result.confusion() if what == "confusion" else getattr(result, what), format)


@evaluate.command()
def properties(
    gold: Gold,
    model: Models = None,
    table: Annotated[list[Path] | None, Option(help="Also measure a table with the columns concept, property.")] = None,
    concepts: opt.Concepts = None,
    top: Annotated[int, Option(help="How many properties, and how many features, count.")] = 10,
    what: Items = "summary",
    format: opt.TableFormat = "table",
) -> None:
    """Precision of the best properties against feature norms, with paired t-tests between models."""
    models = (opened(model) if model or not table else {}) | {str(path): path for path in table or []}
    report(measure.properties(models, gold, top=top, concepts=concepts), what, format)


@evaluate.command()
def categories(
    gold: Gold,
    model: Models = None,
    k: K = None,
    column: Annotated[str | None, Option(help="The heading of the gold classes, if there are several.")] = None,
    seed: Seed = 0,
    what: Clusters = "summary",
    plot: Plot = None,
    format: opt.TableFormat = "table",
) -> None:
    """Purity of clustered nouns against their categories."""
    report(measure.categories(opened(model), gold, k=k, column=column, seed=seed), what, format, plot)


@evaluate.command()
def types(
    gold: Gold,
    model: Models = None,
    k: K = None,
    seed: Seed = 0,
    what: Clusters = "summary",
    plot: Plot = None,
    format: opt.TableFormat = "table",
) -> None:
    """Purity of clustered type sketches against relations such as part and category."""
    report(measure.types(opened(model), gold, k=k, seed=seed), what, format, plot)


@evaluate.command()
def similarity(
    gold: Gold,
    model: Models = None,
    all_pairs: Annotated[bool, Option("--all-pairs", help="Keep the pairs marked as verbs or adjectives.")] = False,
    what: Items = "summary",
    format: opt.TableFormat = "table",
) -> None:
    """Correlation of cosines with similarity ratings."""
    report(measure.similarity(opened(model), gold, all_pairs=all_pairs), what, format)


@app.command()
@opt.taking(opt.reading)
def baseline(
    method: Literal["svd", "av", "dv", "norms"],
    corpus: Annotated[
        list[str], Argument(metavar="CORPUS...", help="For dv parsed CoNLL-U, and for norms their file.")
    ],
    output: Annotated[Path | None, Option("--output", "-o", help="Save it for strudel evaluate.")] = None,
    concepts: opt.Concepts = None,
    top: opt.Top = 10,
    least: Annotated[int, Option(help="For svd, how often a word must occur to be a property.")] = 1000,
    threads: opt.Threads = None,
    format: opt.TableFormat = "table",
    **reading: Any,
) -> None:
    """Build one of the models that the article compares Strudel with, and save it or show its properties."""
    require(method != "norms" or len(corpus) == 1, "norms are read from one file")
    inputs = [Path(name).resolve() for name in [*corpus, str(concepts or "")]]
    require(output is None or output.resolve() not in inputs, f"{output} is one of the inputs; name another file")
    if method == "norms":
        built = baselines.norms(corpus[0])
    elif method == "svd":
        built = baselines.svd(corpus, concepts, least=least, threads=threads, **reading)
    else:
        built = getattr(baselines, method)(corpus, concepts, threads=threads, **reading)
    if output is None:
        show(built.describe(concepts, top), format)
    else:
        built.save(output)
        say(f"Wrote {built.name} for {len(built.rows.concepts):,} concepts to {output}.")
