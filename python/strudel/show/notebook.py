"""How a model, a description and a categorization show in Jupyter. Colours suit a light and a dark theme alike."""

from collections.abc import Iterable
from html import escape

import polars as pl

from strudel.analyse import categories
from strudel.model.tables import Tables
from strudel.show.plots import COLOURS, colour_of
from strudel.show.text import printable

MOST_ROWS = 60
ROW = 28
"""The height in pixels of a cluster's row, which the tree beside it must match."""


class Description(pl.DataFrame):
    """A polars frame that Jupyter shows with whole glosses and with bars for the scores."""

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        needed = ["concept", "property", "gloss", "relation", "score", "count", "sketch", "little_evidence"]
        # A frame that the user has reshaped is theirs, and shows as polars shows it.
        if set(self.columns) != {*needed, "pos", "llr", "patterns"} or self.schema["score"] != pl.Float64:
            return super()._repr_html_(_from_series=_from_series)
        rows = self.head(MOST_ROWS).select(*needed, share=pl.col("score") / pl.col("score").max().over("concept"))
        if rows.null_count().sum_horizontal().item():
            return super()._repr_html_(_from_series=_from_series)
        lines, last = [], None
        for concept, property, gloss, relation, score, count, sketch, little, share in rows.iter_rows():
            colour = colour_of(relation)
            name = "" if concept == last else f"<b>{_text(concept)}</b>{_faint(' little evidence') * little}"
            bar = f"{_bar(share, colour)} {score:#.3g}" if score < 100 else f"{_bar(share, colour)} {score:,.0f}"
            lines.append([name, _text(property), _text(gloss), _text(relation), bar, f"{count:,}", _faint(sketch)])
            last = concept
        return _view(_table(needed[:-1], lines), _more(len(self), "rows"))


class Categories(categories.Categories):
    """The result of `Model.categorize`. Jupyter shows its clusters as a table beside their tree."""

    def _repr_html_(self) -> str:
        clusters, tree = self.clusters.head(MOST_ROWS), ""
        if 2 <= self.k <= MOST_ROWS:
            order, forks = tree_layout(self)
            clusters = clusters[[leaf - 1 for leaf in order]]
            tree = (
                f'<svg width="90" height="{ROW * self.k}" viewBox="-0.02 -0.5 1.02 {self.k}" '
                f'preserveAspectRatio="none" style="flex:none"><path d="{forks}" fill="none" stroke="{COLOURS[5]}" '
                'stroke-width="1.5" vector-effect="non-scaling-stroke"/></svg>'
            )
        lines = [
            [str(cluster), f"<b>{_text(name)}</b>", f"{size:,}", _words(members, 8), _faint(", ".join(properties))]
            for cluster, name, size, _, properties, members in clusters.iter_rows()
        ]
        table = _table(["cluster", "name", "size", "members", "properties"], lines)
        return _view(
            f"<p><b>{len(self.members):,} concepts in {self.k:,} clusters</b></p>",
            f'<div style="display:flex;align-items:flex-end">{tree}{table}</div>',
            _more(self.k, "clusters"),
        )


def tree_layout(found: categories.Categories) -> tuple[list[int], str]:
    """The clusters from top to bottom, and their tree as an SVG path: the root is at x = 0, leaf i at (1, i)."""
    merges, order, path = found.hierarchy.rows(), found.leaves, []
    places = {leaf: (1.0, float(row)) for row, leaf in enumerate(order)}
    for node, left, right, similarity, _ in merges:
        (x1, y1), (x2, y2), lowest = places[left], places[right], merges[-1][3]
        x = 0.9 * (similarity - lowest) / ((merges[0][3] - lowest) or 1)
        path.append(f"M{x1:.3f} {y1:.2f}H{x:.3f}V{y2:.2f}H{x2:.3f}")
        places[node] = x, (y1 + y2) / 2
    return order, "".join(path)


def model_html(model: Tables) -> str:
    totals, described = model.manifest["totals"], model.concepts.filter(pl.col("properties") > 0)
    commonest = described.top_k(8, by=["frequency", "concept"], reverse=[False, True])
    commonest = commonest.sort("frequency", "concept", descending=[True, False])
    best = model.stored("properties", commonest["concept"], ["concept", "property"])
    best = best.group_by("concept").agg(pl.col("property").unique(maintain_order=True).head(8))
    rows = commonest.join(best, on="concept", maintain_order="left").select("concept", "frequency", "property")
    lines = [[f"<b>{_text(name)}</b>", f"{count:,}", _words(words, 8)] for name, count, words in rows.iter_rows()]
    facts = f"grammar {model.settings.name}, fingerprint {model.manifest['fingerprint']}"
    return _view(
        f"<p><b>Strudel model</b>: {totals['concepts']:,} concepts and {totals['properties']:,} properties from "
        f"{totals['tokens']:,} tokens<br>{_faint(facts + ', holds sentences of the corpus' * model.has_examples)}</p>",
        _table(["commonest concepts", "frequency", "best properties"], lines),
    )


def _text(text: str) -> str:
    return escape(printable(str(text)))


def _words(words: list[str], most: int) -> str:
    return _text(", ".join(words[:most]) + ", …" * (len(words) > most))


def _faint(text: str) -> str:
    return f'<span style="opacity:.65">{_text(text)}</span>'


def _bar(share: float, colour: str) -> str:
    style = f"display:inline-block;height:8px;width:{60 * share:.0f}px;margin-right:{60 - 60 * share:.0f}px"
    return f'<span style="{style};background:{colour}"></span>'


def _more(count: int, things: str) -> str:
    return f"<p>{_faint(f'The first {MOST_ROWS} of {count:,} {things}.')}</p>" * (count > MOST_ROWS)


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    """Of cells that are HTML already."""
    sides = ["right" if heading in ("count", "size", "frequency") else "left" for heading in headings]

    def line(tag: str, cells: list[str]) -> str:
        style = f"height:{ROW}px;padding:0 10px;border:0;white-space:nowrap;max-width:none;text-align:"
        each = (f'<{tag} style="{style}{side}">{cell}</{tag}>' for cell, side in zip(cells, sides, strict=True))
        return f"<tr>{''.join(each)}</tr>"

    body = "".join(line("td", cells) for cells in rows)
    style = "border-collapse:collapse;margin:0;table-layout:auto"
    return f'<table style="{style}"><thead>{line("th", headings)}</thead><tbody>{body}</tbody></table>'


def _view(*parts: str) -> str:
    """The classes keep Jupyter from reading what stands between two dollar signs as TeX."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{"".join(parts)}</div>'
