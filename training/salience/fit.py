"""Fits the ranker that ships with Strudel to the model-labelled feature lists.

    python training/salience/fit.py MODEL TEXT -o python/strudel/data/salience.json

MODEL is a default model of a large corpus. TEXT, with a paragraph a line, is cut into small corpora, so that the
ranker also learns what little evidence is worth.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import strudel

LISTS = Path(__file__).with_name("feature-lists.tsv")
SMALL = {50_000: 8, 1_000_000: 1}
"""For each size in words, how many stretches: those that name the listed concepts most often."""


def feature_lists() -> pl.DataFrame:
    """The lists as norms, in which a feature's count falls with its place."""
    lists = pl.read_csv(LISTS, separator="\t", quote_char=None)
    rows = lists.select("concept", feature=pl.col("features").str.split("; ")).explode("feature")
    # "eats fish" is about fish: left in, the verb would teach that a bare "eats" is salient.
    rows = rows.with_columns(pl.col("feature").str.replace(r"^\w+s (\w)", "${1}"))
    return rows.with_columns(count=30 - pl.int_range(pl.len()).over("concept"))


def small_models(text: Path, concepts: list[str]) -> Iterator[strudel.Model]:
    lines = pl.read_csv(text, has_header=False, separator="\x1f", quote_char=None, new_columns=["text"]).drop_nulls()
    words = pl.col("text").str.split(" ")
    lines = lines.with_columns(end=words.list.len().cum_sum(), named=words.list.set_intersection(concepts).list.len())
    for size, stretches in SMALL.items():
        cut = lines.group_by(pl.col("end") // size).agg("text", pl.col("named").sum())
        for paragraphs in cut.sort("named", "end", descending=True).head(stretches)["text"]:
            yield strudel.build(iter(paragraphs), examples=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("-o", "--output", required=True)
    given, norms = parser.parse_args(), feature_lists()
    models = [strudel.load(given.model), *small_models(given.text, norms["concept"].unique().to_list())]
    strudel.fit(models, norms).save(given.output)
