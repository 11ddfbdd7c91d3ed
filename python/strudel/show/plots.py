"""Figures, as PNG, SVG or PDF. Each function returns matplotlib's `Figure`, and writes it if it is given a path."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from strudel.analyse.categories import Categories
from strudel.errors import ModelError, OptionError, require
from strudel.files import PathLike, replacing
from strudel.model.tables import Tables, main_types
from strudel.score.pairs import Array
from strudel.score.types import notation
from strudel.show.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["concept_map", "confusion", "dendrogram", "properties"]

ENDINGS = (".png", ".svg", ".pdf")
MOST_ROWS = 200
MOST_POINTS = 5000
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56a4d9", "#6a3d9a", "#8c564b", "#555555", "#7a9a01"]
RELATIONS = ["category", "part", "location", "function", "quality", "behaviour", "action", "material", "related"]
STYLE: dict[Any, Any] = {
    # A corpus's words are never read as TeX, stay text in the file, and the file is the same on every run.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "strudel",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def colour_of(relation: str) -> str:
    return COLOURS[RELATIONS.index(relation) if relation in RELATIONS else -1]


def check_plot_name(path: PathLike | None) -> None:
    known = path is None or Path(path).suffix.lower() in ENDINGS
    require(known, f"{path}: the name must end in one of {', '.join(ENDINGS)}")


@contextmanager
def _figure(path: PathLike | None, width: float, height: float) -> Iterator["Figure"]:
    check_plot_name(path)
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError as error:
        raise OptionError("plots need matplotlib; run: pip install 'strudel-semantics[plot]'") from error
    with rc_context(STYLE):
        figure = Figure((width, height), layout="constrained")
        yield figure
        if path is not None:
            undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(Path(path).suffix.lower())
            with replacing(path) as draft:
                figure.savefig(draft, dpi=150, metadata=undated)


def _labels(texts: Any) -> list[str]:
    return [printable(text if len(text) <= 60 else f"{text[:59]}…") for text in map(str, texts)]


def properties(model: Tables, concept: str, path: PathLike | None = None, *, top: int = 15) -> "Figure":
    """A concept's best properties: their scores, coloured by relation, beside their type sketches."""
    require(top <= MOST_ROWS, f"top is {top}, and a plot has room for {MOST_ROWS}")
    rows = model.best(concept, top)
    if rows.is_empty():
        raise ModelError(f"{concept} has no properties to plot; choose a concept with more evidence")
    with _figure(path, 10, 1.4 + 0.27 * len(rows)) as figure:
        scores, sketches = figure.subplots(1, 2, sharey=True, width_ratios=[2, 3])
        for (relation,), part in rows.with_row_index("row").group_by("relation", maintain_order=True):
            scores.barh(part["row"], part["score"], color=colour_of(relation), label=printable(relation))
        scores.set_yticks(range(len(rows)), _labels(rows["property"] + " (" + rows["pos"] + ")"))
        scores.set(xlabel="score", ylim=(len(rows) - 0.4, -0.6))
        shares = main_types(rows).with_columns(notation(pl.col("type")), end=pl.col("share").cum_sum().over("row"))
        sketches.barh(np.flatnonzero(rows["types"].list.len()), 100, color="#f3f3f3")
        for row, name, share, end in shares.select("row", "type", "share", "end").iter_rows():
            sketches.barh(row, 100 * share, left=100 * (end - share), color="#c9d9e8", edgecolor="white", linewidth=2)
            size = min(8.0, 560 * share / len(name))
            sketches.text(100 * (end - share / 2), row, printable(name), ha="center", va="center", size=size)
        sketches.set(xlabel="type sketch: share of occurrences (%)", xlim=(0, 100))
        sketches.tick_params(left=False)
        figure.legend(loc="outside lower center", ncols=9)
        figure.suptitle(printable(concept), weight="bold", size=12)
    return figure


def dendrogram(categories: Categories, path: PathLike | None = None) -> "Figure":
    """The hierarchy of the clusters. A fork stands at the mean pairwise cosine of its two sides."""
    k, forks = categories.k, {node: rest for node, *rest in categories.hierarchy.iter_rows()}
    require(2 <= k <= MOST_ROWS, f"a dendrogram needs from 2 to {MOST_ROWS} clusters, and there are {k}")
    order, closest = categories.leaves, max(fork[2] for fork in forks.values())
    places = {leaf: (1.15 * closest or 1, float(row)) for row, leaf in enumerate(order)}
    with _figure(path, 8, 1 + 0.3 * k) as figure:
        axes, titles = figure.subplots(), categories.titles()
        for node, (left, right, similarity, _) in forks.items():
            (x1, y1), (x2, y2) = places[left], places[right]
            axes.plot([x1, similarity, similarity, x2], [y1, y1, y2, y2], color=COLOURS[0], linewidth=1.3)
            places[node] = similarity, (y1 + y2) / 2
        axes.set_yticks(range(k), _labels(titles[leaf - 1] for leaf in order))
        axes.tick_params(left=False, labelleft=False, labelright=True)
        axes.spines["left"].set_visible(False)
        axes.set(xlabel="mean pairwise cosine", ylim=(k - 0.5, -0.5), xlim=(None, places[1][0]))
    return figure


def concept_map(categories: Categories, path: PathLike | None = None) -> "Figure":
    """The concepts laid out by t-SNE and coloured by cluster. Where labels would overlap, the more typical is shown."""
    members = categories.members
    require(3 <= len(members) <= MOST_POINTS, f"a map takes from 3 to {MOST_POINTS:,} concepts, not {len(members):,}")
    side = float(np.clip(0.75 * len(members) ** 0.5, 6.5, 14))
    with _figure(path, side + 2, side) as figure:
        axes, points = figure.subplots(), _layout(categories.vectors.unit())
        for cluster, name in categories.clusters.select("cluster", "name").iter_rows():
            style = {"color": COLOURS[(cluster - 1) % 10], "marker": "os^Dv"[(cluster - 1) // 10 % 5], "s": 16}
            own = points[members["cluster"] == cluster]
            axes.scatter(own[:, 0], own[:, 1], label=_labels([f"{cluster} {name}"])[0], **style)
        axes.margins(0.08)
        axes.set_axis_off()
        if categories.k <= 50:
            figure.legend(loc="outside right upper", ncols=1 + categories.k // 35)
        figure.draw_without_rendering()
        _label_points(axes, points, members)
    return figure


def _layout(rows: Any) -> Array:
    from sklearn.manifold import TSNE
    from sklearn.metrics.pairwise import cosine_distances

    count = rows.shape[0]
    method = "exact" if count <= 200 else "barnes_hut"
    tsne = TSNE(perplexity=min(30, count / 3), metric="precomputed", init="random", method=method, random_state=0)
    # t-SNE squares its distances. The root keeps near concepts far enough apart for their labels.
    return np.asarray(tsne.fit_transform(np.sqrt(cosine_distances(rows))))


def _label_points(axes: Any, points: Array, members: pl.DataFrame) -> None:
    """Put each label on the first side of its point where it covers no point and no other label."""
    pixels, pad = axes.transData.transform(points), 2.5
    taken = np.hstack([pixels - pad, pixels + pad])
    sides = [((4, 0), "left", "center"), ((-4, 0), "right", "center"), ((0, 3), "center", "bottom")]
    sides += [((0, -4), "center", "top"), ((3, 3), "left", "bottom"), ((-3, -3), "right", "top")]
    ranked = members.with_row_index().sort("typicality", descending=True, maintain_order=True).head(600)
    for at, name, cluster in ranked.select("index", "concept", "cluster").iter_rows():
        style = {"size": 8, "color": COLOURS[(cluster - 1) % 10], "textcoords": "offset points", "in_layout": False}
        for offset, across, down in sides:
            label = axes.annotate(_labels([name])[0], points[at], offset, ha=across, va=down, **style)
            box = label.get_window_extent().extents
            if box.min() > 0 and not ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any():
                taken = np.vstack([taken, box])
                break
            label.remove()


def confusion(table: pl.DataFrame, path: PathLike | None = None) -> "Figure":
    """A table from `Evaluation.confusion`, with its clusters put in the order of their majority classes."""
    counts, classes = table.drop("cluster").to_numpy(), table.columns[1:]
    require(max(counts.shape) <= MOST_ROWS, f"a plot has room for {MOST_ROWS} clusters and as many classes")
    order = np.lexsort((-counts.max(axis=1), counts.argmax(axis=1), table["cluster"].to_numpy() == 0))
    counts = counts[order]
    with _figure(path, 2 + 0.36 * len(classes), 1.8 + 0.32 * len(counts)) as figure:
        axes = figure.subplots()
        axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
        for row, column in zip(*np.nonzero(counts), strict=True):
            colour = "white" if counts[row, column] > 0.55 * counts.max() else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
        axes.set_xticks(range(len(classes)), _labels(classes), rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(counts)), [str(cluster or "missing") for cluster in table["cluster"][order]])
        axes.set(xlabel="gold class", ylabel="cluster")
        axes.spines[:].set_visible(True)
    return figure
