"""I2 clustering with checked options, and the choice of the number of clusters."""

from typing import Any

import numpy as np

from strudel.errors import require
from strudel.score.pairs import Array

MOST_CLUSTERS = 2000


def cluster(rows: Any, k: int | None, seed: int = 0, items: str = "concepts") -> Array:
    """Labels from 0 for unit rows. Without `k`, the number of clusters is the one with the best silhouette."""
    from strudel.analyse.clustering import I2Clustering

    count = rows.shape[0]
    require(
        count >= 2,
        f"clustering needs two {items} with vectors and has {count}; name more concepts that the model describes",
    )
    require(0 <= seed < 2**32, f"the seed is {seed}, and must be from 0 to {2**32 - 1}")
    most = min(count, MOST_CLUSTERS)
    if k is None:
        tried = np.unique(np.geomspace(2, max(2, min(count / 2, 2 * count**0.5)), 24).round().astype(int))
        trials = int(np.clip(20_000 // count, 1, 100))
        fits = (I2Clustering(each, n_init=trials, random_state=seed).fit_predict(rows) for each in tried)
        k = int(tried[np.argmax([silhouette(rows, labels) for labels in fits])])
    require(1 <= k <= most, f"k is {k}, and for {count:,} {items} with vectors it must be from 1 to {most:,}")
    return I2Clustering(k, random_state=seed).fit(rows).labels_


def cluster_products(rows: Any, labels: Array) -> tuple[Array, Array]:
    """The dot products of each row with each cluster's sum, and of those sums with each other."""
    from strudel.analyse.clustering import cluster_sums

    products = rows @ cluster_sums(rows, labels).T
    products = np.asarray(products if isinstance(products, np.ndarray) else products.toarray(), np.float64)
    return products, cluster_sums(products, labels)


def silhouette(rows: Any, labels: Array) -> float:
    """The mean silhouette by cosine distance. Cluster sums give it without comparing every two rows."""
    products, sizes, own = cluster_products(rows, labels)[0], np.bincount(labels), (np.arange(len(labels)), labels)
    within = 1 - (products[own] - 1) / np.maximum(sizes[labels] - 1, 1)
    products[own] = -np.inf
    between = 1 - (products / sizes).max(axis=1)
    return float(np.mean((between - within) / np.maximum(np.maximum(between, within), 1e-9) * (sizes[labels] > 1)))
