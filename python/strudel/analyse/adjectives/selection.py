"""Choosing the number of classes, and the priors."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from strudel.analyse.adjectives.base import Progress
from strudel.analyse.adjectives.evaluation import evaluate_adjectives, read_triples
from strudel.analyse.adjectives.topics import TopicModel, fit_together
from strudel.analyse.clustering import Matrix, Seed, unit_rows
from strudel.files import PathLike

CANDIDATES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 150, 200, 250, 300, 400, 500)
PRIOR_GRID = dict.fromkeys(("alpha", "beta", "gamma"), (0.001, 0.01, 0.1))


def gap_statistic(
    X: Matrix,
    ks: Sequence[int] | None = None,
    *,
    n_references: int = 5,
    n_components: int = 50,
    random_state: Seed = 0,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """The gap statistic of Tibshirani, Walther and Hastie (2001), for k-means on the unit rows of X.

    The rows are reduced to `n_components` dimensions, and the reference sets are uniform in the box around their
    principal components. The result has the columns `k`, `gap`, `error` and `chosen`, which marks the first k whose
    gap is within one error of the highest. By default `ks` runs from 1 to 500, or to half the number of rows.
    """
    rows, random = unit_rows(X), check_random_state(random_state)
    ks = sorted(ks or [k for k in CANDIDATES if k <= max(1, rows.shape[0] // 2)])
    logs = np.zeros((len(ks), 1 + n_references))
    # One thread, so that sums are taken in one order.
    with threadpool_limits(1):
        left, values, _ = randomized_svd(rows, min(n_components, *rows.shape), random_state=random)
        points = left * values
        left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        points = left * values
        references = random.uniform(points.min(axis=0), points.max(axis=0), (n_references, *points.shape))
        distinct = len(np.unique(points.round(9), axis=0))
        for row, k in enumerate(ks):
            for column, data in enumerate([points, *references]):
                exact = k >= distinct and (column == 0 or distinct == 1)
                spread = 0 if exact else KMeans(k, n_init=1, random_state=random).fit(data.astype(np.float32)).inertia_
                logs[row, column] = np.log(max(spread, 1e-12))
            if progress:
                progress(row + 1, len(ks))
    gaps = logs[:, 1:].mean(axis=1) - logs[:, 0]
    errors = logs[:, 1:].std(axis=1) * np.sqrt(1 + 1 / n_references)
    chosen = np.argmax(gaps >= gaps.max() - errors[gaps.argmax()])
    return pl.DataFrame({"k": ks, "gap": gaps, "error": errors, "chosen": np.arange(len(ks)) == chosen})


def grid_search(
    model: TopicModel,
    X: Matrix,
    adjectives: Sequence[str] | pl.Series,
    gold: PathLike | pl.DataFrame,
    grid: Mapping[str, Sequence[float]] = PRIOR_GRID,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """Fits the model at each point of a grid of priors, one point on each of its threads, and ranks the points.

    The result has a column for each prior, then the adjusted Rand indices `by_triple` and `by_adjective`, with the
    best by triple first. This is a little supervision: report results on other triples than `gold`.

    Args:
        X: Counts of shape (adjectives, nouns).
        adjectives: The names of its rows.
    """
    triples, points, rows = read_triples(gold), list(ParameterGrid(dict(grid))), []
    # A few at a time, because a fitted model holds a value for every pair.
    batch = 2 * effective_n_jobs(model.n_jobs)
    for start in range(0, len(points), batch):
        models = [clone(model).set_params(**point) for point in points[start : start + batch]]
        fit_together(models, X, model.n_jobs)
        for point, fitted in zip(points[start:], models, strict=False):
            found = pl.DataFrame({"adjective": adjectives, "cluster": fitted.labels_}).filter(pl.col("cluster") >= 0)
            by_triple, by_adjective = evaluate_adjectives(found, triples)["ari"]
            rows.append(point | {"by_triple": by_triple, "by_adjective": by_adjective})
        if progress:
            progress(len(rows), len(points))
    return pl.DataFrame(rows).sort("by_triple", descending=True, maintain_order=True)
