"""Rebuilds the tables of Baroni et al. (2010) from the reference corpus, beside the published figures.

python benches/article.py [--parsed parsed.conllu] [--keep FOLDER]

DV needs a parse: benches/parse_sample.py makes one, and without it the EWT treebank is used.
"""

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path

import polars as pl

import strudel
from strudel import baselines, evaluate
from strudel.analyse.property_types import group_pairs, sketched_nouns
from strudel.read.gold import read_categories
from strudel.show.tables import write_table

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
NORMS, BATTIG, CONCEPTS = DATA / "gold/mcrae-dev.tsv", DATA / "gold/battig-82.tsv", DATA / "paper/concepts.txt"
PRECISION = {"Strudel": "23.9 (11.3)", "DV": "14.1 (10.3)", "AV": "8.8 (9.9)", "SVD": "4.1 (6.1)"}
PURITY = {"Strudel": "91", "DV": "79", "AV": "45", "SVD": "71", "NORMS": "97"}


def show(title, table):
    print(f"\n{title}\n", flush=True)
    write_table(table, sys.stdout.buffer, "table")


def beside(summary, published):
    return summary.with_columns(published=pl.col("model").replace_strict(published, default=""))


def build(folder, parsed):
    """The models of the whole corpus, and those of its parsed part."""

    def kept(name, make, load=baselines.load):
        if not (folder / name).exists():
            make().save(folder / name)
        return load(folder / name)

    corpus = DATA / "corpus"
    whole = {
        "Strudel": kept("whole", lambda: strudel.build(corpus, preset="paper", concepts=CONCEPTS), strudel.load),
        "AV": kept("av", lambda: baselines.av(corpus, CONCEPTS)),
        "SVD": kept("svd", lambda: baselines.svd(corpus, CONCEPTS)),
    }
    part = {"Strudel": strudel.build(parsed, preset="paper", concepts=CONCEPTS), "DV": baselines.dv(parsed, CONCEPTS)}
    return whole, part


def descriptions(whole, part, people):
    models = whole | {f"{name}, parsed part": model for name, model in part.items()} | {"NORMS": people}
    rows = [
        (concept, name, ", ".join(model.describe([concept], 10)["property"]) or "(not covered)")
        for concept in ("book", "motorcycle", "tiger")
        for name, model in models.items()
    ]
    show("Descriptions", pl.DataFrame(rows, ["concept", "model", "best properties"], orient="row"))
    show(
        "Strudel's, with sketches",
        whole["Strudel"]
        .describe(["book", "motorcycle", "tiger"])
        .select("concept", "property", "pos", "llr", "sketch"),
    )


def precision(whole, part):
    tested = read_categories(DATA / "gold/esslli-44.tsv")["concept"]
    print(
        "\nNo precision below is comparable with the published one, which is on 44 concepts under an unpublished rule."
    )
    for title, models, concepts in (
        ("the article's concepts that the norms have", whole, tested),
        ("the same, parsed part", part, tested),
        ("all concepts of the norms", whole, None),
    ):
        show(f"Precision: {title}", beside(evaluate.properties(models, NORMS, concepts=concepts).summary, PRECISION))


def property_types(model, folder):
    """Clusters the article's labelled pairs by our sketches, and returns the groups, named by those labels."""
    table = pl.read_csv(DATA / "paper/proptypes-matrix.txt", separator="\t", quote_char=None, infer_schema=False)
    pair = pl.col("ROW").str.split("_").list
    labelled = table.select(concept=pair.first(), property=pair.last(), relation="TRUECLASS")
    labelled.write_csv(folder / "pairs.csv")
    result = evaluate.types(model, folder / "pairs.csv")
    show("Property types: the article's pairs (published: purity 80.0 with all 205 covered)", result.summary)
    show("Their clusters (0 is not in the model)", result.confusion())
    rows = sketched_nouns(model.best(labelled["concept"], None)).drop("relation")
    types = group_pairs(rows.join(labelled, on=["concept", "property"], maintain_order="left"), 4, 0)
    show("Their descriptive types", types.groups.drop("examples"))
    return types


def categories(whole, part, people, types):
    for title, models in (
        ("whole corpus", whole),
        ("parsed part", part),
        ("half of the norms: not comparable", {"NORMS": people}),
    ):
        show(f"Purity on the article's 82 nouns: {title}", beside(evaluate.categories(models, BATTIG).summary, PURITY))
    nouns = read_categories(BATTIG)["concept"]
    found = whole["Strudel"].categorize(nouns, 10, types=types)
    named = (found.clusters["name"] != "").sum()
    show(f"Superordinates: {named} of 10 clusters are named (published: 7)", found.clusters.drop("cohesion"))
    print(f"\nHierarchy\n\n{found.tree()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parsed", type=Path, default=DATA / "tagged/ewt-train.conllu.zst")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which the models of the whole corpus are kept and reused"
    )
    given = parser.parse_args()
    if not (DATA / "corpus").is_dir():
        sys.exit("no reference data: set STRUDEL_DATA")
    warnings.simplefilter("ignore", strudel.StrudelWarning)
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        (whole, part), people = build(folder, given.parsed), baselines.norms(NORMS)
        sizes = [models["Strudel"].manifest["totals"]["tokens"] for models in (whole, part)]
        print(f"The corpus has {sizes[0]:,} tokens and its parsed part {sizes[1]:,}. The article's had 2 billion.")
        descriptions(whole, part, people)
        precision(whole, part)
        categories(whole, part, people, property_types(whole["Strudel"], Path(scratch)))


main()
