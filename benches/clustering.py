"""I2 clustering beside scikit-learn's KMeans with as many restarts: python benches/clustering.py"""

import os
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from strudel.analyse.clustering import I2Clustering, purity

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))


def cases():
    path = DATA / "paper/categorization-matrix.txt"
    if path.exists():
        table = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
        rows = table[:, 3:].cast(pl.Float64).to_numpy()
        yield "82 published, sparse", sparse.csr_matrix(rows), table["TRUECLASS"], 10, 100
    else:
        print("skipped the published matrix: set STRUDEL_DATA")
    random = np.random.default_rng(0)
    classes = random.integers(50, size=10_000)
    # Columns follow Zipf's law, and half of a row's 100 entries are shifted to its class's own. Rare ones weigh more.
    row = np.repeat(np.arange(10_000), 100)
    column = (100_000 ** random.random(len(row))).astype(int) + (random.random(len(row)) < 0.5) * classes[row] * 1000
    yield "10,000 planted, sparse", sparse.csr_matrix((np.log(column), (row, column))).sqrt(), classes, 50, 2
    dense = random.normal(size=(50, 200))[classes] + 3 * random.normal(size=(10_000, 200))
    yield "10,000 planted, dense", dense.astype(np.float32), classes, 50, 10


for name, X, classes, k, restarts in cases():
    X = normalize(X)
    seconds = []
    for estimator in I2Clustering(k, n_init=restarts), KMeans(k, n_init=restarts, random_state=0):
        start = time.perf_counter()
        labels = estimator.fit_predict(X)
        seconds.append(time.perf_counter() - start)
        print(f"{name:24}{type(estimator).__name__:14}{seconds[-1]:7.3f} s  purity {purity(classes, labels):.3f}")
    print(f"{name:24}k = {k}, {restarts} restarts: {seconds[1] / seconds[0]:.1f} times as fast as KMeans")
