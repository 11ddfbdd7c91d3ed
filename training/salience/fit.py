"""Fits the ranker that ships with Strudel to the model-labelled feature lists.

python training/salience/fit.py MODEL... -o python/strudel/data/salience.json
"""

import argparse
from pathlib import Path

import polars as pl

import strudel

LISTS = Path(__file__).with_name("feature-lists.tsv")


def feature_lists() -> pl.DataFrame:
    """The lists as norms, in which a feature's count falls with its place."""
    lists = pl.read_csv(LISTS, separator="\t", quote_char=None)
    rows = lists.select("concept", feature=pl.col("features").str.split("; ")).explode("feature")
    return rows.with_columns(count=30 - pl.int_range(pl.len()).over("concept"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("-o", "--output", required=True)
    given = parser.parse_args()
    strudel.fit(given.models, feature_lists()).save(given.output)
