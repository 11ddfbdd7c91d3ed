"""Measures a default model of the reference corpus against human norms and BLESS.

python benches/salience.py MODEL            precision, by frequency band, the commonest properties, relations
python benches/salience.py MODEL --transfer also a model of the books, ranked by weights fitted on Wikipedia
"""

import argparse
import os
import runpy
import tempfile
from pathlib import Path

import polars as pl

import strudel
from strudel.analyse.norms import gold_features, precisions
from strudel.read.gold import read_norms

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("STRUDEL_DATA", ROOT.parent / "shared"))
BANDS = [100, 300, 1000, 3000]


def measured(model: strudel.Model, order: str = "score") -> tuple[pl.DataFrame, pl.DataFrame]:
    """Precision for each concept of the norms, and the descriptions."""
    gold = gold_features(read_norms(DATA / "gold/mcrae-dev.tsv").filter(pl.col("concept").str.contains("^[a-z]+$")))
    rows = model.describe(list(gold), 10, order=order)
    table = precisions(dict(rows.group_by("concept").agg("property").rows()), gold)
    frequency = dict(model.concepts["concept", "frequency"].rows())
    return table.with_columns(frequency=pl.Series([frequency.get(each, 0) for each in model.find(gold).values()])), rows


def summary(table: pl.DataFrame) -> str:
    return f"precision {table['precision'].mean():.1f}, distinctive {table['distinctive'].mean():.1f}, n = {len(table)}"


def relations(model: strudel.Model) -> pl.DataFrame:
    """What the model calls the noun pairs that it has and BLESS labels, in percent."""
    columns = ["concept", "class", "label", "property"]
    bless = pl.read_csv(DATA / "gold/bless.tsv", separator="\t", has_header=False, new_columns=columns)
    bless = bless.filter(pl.col("label").is_in(["mero", "hyper", "coord"]))
    bless = bless.with_columns(pl.col("concept", "property").str.strip_suffix("-n"))
    rows = model.describe(bless["concept"].unique(), None).filter(pos="n")
    pairs = bless.join(rows, on=["concept", "property"]).group_by("label", "relation").len()
    pairs = pairs.with_columns(n=pl.col("len").sum().over("label")).with_columns(
        len=(100 * pl.col("len") / pl.col("n")).round(1)
    )
    return pairs.pivot("relation", index=["label", "n"], values="len", sort_columns=True).sort("label").fill_null(0)


def transfer() -> None:
    lists = runpy.run_path(str(ROOT / "training/salience/fit.py"))["feature_lists"]()
    wikipedia = strudel.build(sorted(DATA.glob("corpus/wikipedia-*")), examples=0)
    with tempfile.TemporaryDirectory() as folder:
        strudel.fit(wikipedia, lists).save(Path(folder, "ranker.json"))
        books = strudel.build(DATA / "corpus/books.txt.zst", examples=0, ranker=Path(folder, "ranker.json"))
    for order in ("score", "llr"):
        print(f"Books, weights from Wikipedia, by {order}: {summary(measured(books, order)[0])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--transfer", action="store_true")
    given = parser.parse_args()
    model = strudel.load(given.model)
    table, rows = measured(model)
    print(f"By salience: {summary(table)}\nBy log-likelihood: {summary(measured(model, 'llr')[0])}")
    for low, high in zip([0, *BANDS], [*BANDS, 10**12], strict=True):
        print(f"  frequency from {low}: {summary(table.filter(pl.col('frequency').is_between(low, high, 'left')))}")
    commonest = rows.group_by("property").len().sort("len", "property", descending=True).head(10).rows()
    print("Commonest in the top ten:", ", ".join(f"{name} {count / len(table):.0%}" for name, count in commonest))
    with pl.Config(tbl_cols=-1, tbl_width_chars=120):
        print(relations(model))
    if given.transfer:
        transfer()


if __name__ == "__main__":
    main()
