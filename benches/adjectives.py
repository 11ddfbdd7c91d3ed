"""Adjective classes: python benches/adjectives.py [speed] [table] [evidence] [priors] [gap]

speed     a sweep beside tomotopy's LDA (pip install tomotopy), and each method on a million pairs: about a minute
table     the article's table, and the default method: about three minutes
evidence  what each kind of evidence adds to the default, and its spread over samples of the gold data
priors    a grid search on half of the gold attributes, measured on the other half
gap       the gap statistic on the gold adjectives
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import strudel
from strudel.analyse.adjectives.base import UnitKMeans
from strudel.analyse.adjectives.bidir import BidirClus
from strudel.analyse.adjectives.evaluation import read_triples
from strudel.analyse.adjectives.linkage import AttributeLinkage
from strudel.analyse.adjectives.selection import gap_statistic, grid_search
from strudel.analyse.adjectives.topics import LexLDA, RoothLDA

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
PAIRS = ("modifier",)
UNINFORMED = {"alpha": 0.01, "beta": 0.01, "gamma": 0.01}
PUBLISHED = [
    ("k-means", "kmeans", {}, 0.9352, 0.1778),
    ("Rooth-LDA, uninformed", "rooth", UNINFORMED, 0.9668, 0.3007),
    ("Rooth-LDA, tuned", "rooth", {}, 0.9669, 0.3208),
    ("Lex-LDA, uninformed", "lex", UNINFORMED, 0.9719, 0.3097),
    ("Lex-LDA, tuned", "lex", {}, 0.9715, 0.3150),
    ("BidirClus, leaf", "bidir-leaf", {}, 0.9762, 0.3472),
    ("BidirClus, topmost", "bidir-topmost", {}, 0.9688, 0.3215),
]


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def matrix(counts, only=None):
    adjectives, nouns = (counts.frequent(PAIRS, column, 5)[column] for column in ("adjective", "word"))
    adjectives = adjectives if only is None else adjectives.filter(adjectives.is_in(only))
    X = counts.matrix(PAIRS, adjectives, nouns)
    return X[:, np.unique(X.indices)], adjectives


def speed(counts, gold):
    import tomotopy

    pairs = counts.table.filter(link="modifier").sort("adjective", "word")
    thinned = np.random.default_rng(0).binomial(pairs["count"], 1.15e6 / pairs["count"].sum())
    X, adjectives = matrix(strudel.AdjectiveCounts(pairs.with_columns(count=thinned).filter(pl.col("count") > 0)))
    print(f"{X.sum():,.0f} pairs, {X.nnz:,} distinct, of {X.shape[0]:,} adjectives and {X.shape[1]:,} nouns")
    peer, sweeps = tomotopy.LDAModel(k=250, alpha=0.001, eta=0.1, seed=1), 50
    peer.optim_interval = 0
    for row in np.split(np.arange(X.nnz), X.indptr[1:-1]):
        if len(row):
            peer.add_doc(np.repeat(X.indices[row], X.data[row].astype(int)).astype(str).tolist())
    peer.train(0, workers=1)
    theirs = timed(peer.train, sweeps, workers=1)
    print(f"tomotopy ({tomotopy.isa}): {sweeps * X.sum() / theirs / 1e6:.1f} million draws a second")
    # These first sweeps are our slowest, and our time includes setting up and summing up.
    for model in RoothLDA, LexLDA:
        ours = timed(model(burn_in=0, n_samples=1, lag=sweeps, n_jobs=1).fit, X)
        print(f"{model.__name__}: {sweeps * X.sum() / ours / 1e6:.1f} million, {theirs / ours:.1f} times as fast")
    for estimator in UnitKMeans(), RoothLDA(), LexLDA(), BidirClus(), AttributeLinkage():
        seconds = timed(estimator.fit, X)
        found = pl.DataFrame({"adjective": adjectives, "cluster": estimator.labels_}).filter(pl.col("cluster") >= 0)
        scores = strudel.evaluate.adjectives(found, gold)["ari"].to_numpy().round(3)
        print(f"{type(estimator).__name__}: a whole fit takes {seconds:.1f} s; ARI {scores}", flush=True)


def table(counts, gold):
    words = gold["adjective"].to_list()
    rows = [(*row, words) for row in [*PUBLISHED, ("default", "default", {}, "", "")]]
    print(
        f"{'':24}{'published':16}{'by triple':24}by adjective\n{'':24}Rand    ARI     " + "Rand    ARI     cover   " * 2
    )
    for name, method, options, rand, ari, only in [*rows, ("default, all adjectives", "default", {}, "", "", None)]:
        scores = strudel.evaluate.adjectives(strudel.adjectives(counts, method, words=only, **options), gold)
        cells = scores.select("rand", "ari", "coverage").to_numpy().ravel()
        print(f"{name:24}{rand:<8}{ari:<8}" + "".join(f"{cell:<8.3f}" for cell in cells), flush=True)
    print(f"{'singletons':40}" + "".join(f"{rand:<8.3f}{ari:<16.3f}" for rand, ari in scores[:, -2:].rows()))


def ari(counts, gold, method="default", **options):
    found = strudel.adjectives(counts, method, words=gold["adjective"].to_list(), **options)
    return strudel.evaluate.adjectives(found, gold)["ari"].to_numpy().round(3)


def evidence(counts, gold):
    print("ARI by triple and by adjective")
    for link in "nothing", "outer", "predicate", "sentence", "alternative", "stacked":
        print("without", link, ari(strudel.AdjectiveCounts(counts.table.filter(pl.col("link") != link)), gold))
    for threshold in 0.8, 0.9, 1.1, 1.2:
        print("threshold", threshold, ari(counts, gold, threshold=threshold))
    scores = np.array([ari(counts, gold.sample(fraction=0.9, seed=seed)) for seed in range(10)])
    print("ten samples of 90% of the triples: mean", scores.mean(axis=0).round(3), "SD", scores.std(axis=0).round(3))


def priors(counts, gold):
    tuning, held_out = gold.with_columns(half=pl.col("attribute").rank("dense") % 2).partition_by("half")
    for method, model in ("rooth", RoothLDA), ("lex", LexLDA):
        ranked = grid_search(model(125, n_samples=2), *matrix(counts, tuning["adjective"].to_list()), tuning)
        best = ranked.select("alpha", "beta", "gamma").row(0, named=True)
        for name, options in ("uninformed", UNINFORMED), ("the article's", {}), (best, best):
            print(method, name, ari(counts, held_out, method, k=125, **options), flush=True)


def gap(counts, gold):
    print(*gap_statistic(matrix(counts, gold["adjective"].to_list())[0]).rows(), sep="\n")


if __name__ == "__main__":
    if not (DATA / "corpus").is_dir():
        sys.exit("no reference data: set STRUDEL_DATA")
    warnings.simplefilter("ignore", strudel.StrudelWarning)
    counted = strudel.AdjectiveCounts.from_corpus(DATA / "corpus")
    parts = {part.__name__: part for part in (speed, table, evidence, priors, gap)}
    for name in sys.argv[1:] or ["speed", "table"]:
        parts[name](counted, read_triples(DATA / "gold/heiplas-dev.txt"))
