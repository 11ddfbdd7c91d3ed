"""Commands that compare and group concepts."""

from typing import Annotated, Literal

from typer import Argument, Option

import strudel
from strudel import plots
from strudel.analyse.vectors import Weighting
from strudel.cli import options as opt
from strudel.cli.app import app, say, show
from strudel.cli.model import asked
from strudel.show.text import printable
from strudel.show.vectors import check_vectors_name

Names = Annotated[list[str] | None, Argument(metavar="[CONCEPT]...")]
Likeness = Annotated[
    Weighting | None, Option("--weighting", help="By default the model's embedding, or if it has none, score.")
]
Seed = Annotated[int, Option("--seed", help="The seed of the clustering.")]
Rows = Annotated[int, Option("--top", help="The most rows.")]


@app.command()
def similar(
    concept: str,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: Rows = 10,
    weighting: Likeness = None,
    format: opt.TableFormat = "table",
) -> None:
    """Show a concept's nearest neighbours and the properties that they share with it."""
    show(strudel.load(model).similar(concept, top, among=concepts, weighting=weighting), format)


@app.command()
def compare(
    first: str,
    second: str,
    model: opt.Model = None,
    top: Annotated[int, Option(help="The most rows in each section.")] = 10,
    weighting: Likeness = None,
    format: opt.TableFormat = "table",
) -> None:
    """Show what two concepts share, what sets each apart, and how one is a property of the other."""
    opened = strudel.load(model)
    rows = opened.compare(first, second, top)
    say(f"The similarity of {first} and {second} is {opened.similarity(first, second, weighting=weighting):.3f}.")
    show(rows.drop("sketch") if format == "table" else rows, format)


@app.command()
def having(
    property: Annotated[str, Argument(help="A lemma or phrase, such as stripe, fly-v or 'not fly'.")],
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: Rows = 20,
    relation: Annotated[str | None, Option(help="Only this relation, such as part or category.")] = None,
    format: opt.TableFormat = "table",
) -> None:
    """Show the concepts that have a property."""
    show(strudel.load(model).having(property, top, relation=relation, among=concepts), format)


@app.command()
def vectors(
    output: opt.Output,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    weighting: Annotated[Weighting, Option(help="What the cells hold.")] = "score",
    dimensions: Annotated[int | None, Option(help="Reduce to this many by SVD.")] = None,
) -> None:
    """Write the concept by typed-property matrix as .npz, or as word2vec text (.txt or .vec)."""
    check_vectors_name(output)
    found = strudel.load(model).export_vectors(output, concepts, weighting=weighting, dimensions=dimensions)
    say(f"Wrote {len(found.concepts):,} concepts by {len(found.features):,} features to {output}.")


@app.command()
def categorize(
    names: Names = None,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    k: Annotated[int | None, Option("-k", help="The number of clusters. By default it is chosen.")] = None,
    what: Annotated[Literal["members", "clusters", "properties", "hierarchy"], Option("--show")] = "members",
    type_groups: Annotated[int | None, Option(help="Type properties by this many groups of sketches.")] = None,
    weighting: Likeness = None,
    seed: Seed = 0,
    format: opt.TableFormat = "table",
) -> None:
    """Cluster concepts into named categories."""
    opened, wanted = strudel.load(model), asked(names, concepts)
    groups = None if type_groups is None else opened.property_types(wanted, type_groups, seed=seed)
    found = opened.categorize(wanted, k, weighting=weighting, types=groups, seed=seed)
    if k is None:
        say(f"Chose {found.k} clusters; -k sets their number.")
    if what == "hierarchy" and format == "table":
        print(*map(printable, found.tree().split("\n")), sep="\n")
    else:
        show(getattr(found, what), format)


@app.command()
def types(
    names: Names = None,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    k: Annotated[int, Option("-k", help="The number of groups.")] = 4,
    top: opt.Top = 50,
    what: Annotated[Literal["groups", "pairs"], Option("--show")] = "groups",
    seed: Seed = 0,
    format: opt.TableFormat = "table",
) -> None:
    """Cluster the noun properties of concepts by their type sketches."""
    show(getattr(strudel.load(model).property_types(asked(names, concepts), k, top=top, seed=seed), what), format)


@app.command()
def plot(
    kind: Literal["properties", "dendrogram", "map"],
    output: opt.Output,
    names: Names = None,
    model: opt.Model = None,
    concepts: opt.Concepts = None,
    top: Annotated[int, Option(help="How many properties.")] = 15,
    k: Annotated[int | None, Option("-k", help="The number of clusters. By default it is chosen.")] = None,
    weighting: Likeness = None,
    seed: Seed = 0,
) -> None:
    """Draw a concept's properties, or the dendrogram or map of several concepts, as .png, .svg or .pdf."""
    plots.check_plot_name(output)
    opened, wanted = strudel.load(model), asked(names, concepts)
    if kind != "properties":
        found = opened.categorize(wanted, k, weighting=weighting, seed=seed)
        (plots.dendrogram if kind == "dendrogram" else plots.concept_map)(found, output)
    elif isinstance(wanted, str):
        plots.properties(opened, wanted, output, top=top)
    else:
        raise strudel.OptionError("a plot of properties shows one concept; name only one")
    say(f"Wrote {output}.")
