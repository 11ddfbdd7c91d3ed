"""Categories: clusters of concepts, what describes and names each one, and their hierarchy."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from strudel.analyse.partition import cluster, cluster_products
from strudel.analyse.property_types import PropertyTypes
from strudel.analyse.vectors import Vectors, Weighting, choose_weighting, typed_properties, vectors
from strudel.model.tables import ConceptsLike, Tables
from strudel.score.pairs import Array
from strudel.score.types import notation

DESCRIPTIVE = 20
NAMING = 0.25
"""The least share of a cluster that must have a category for it to be the name."""
IS_CATEGORY = (pl.col("relation") == "category") & ~pl.col("property").str.starts_with("not ")


@dataclass(frozen=True, repr=False)
class Categories:
    """The result of `Model.categorize`. Clusters are numbered from 1, in order of their first concept."""

    members: pl.DataFrame
    """In the order given: concept, cluster, name, and typicality, the cosine with the cluster's centre."""
    clusters: pl.DataFrame
    """cluster, name, size, cohesion (the mean pairwise cosine), best properties, and members, most typical first."""
    properties: pl.DataFrame
    """Each cluster's descriptive features: cluster, property, pos, type, relation, share, and how many have it."""
    hierarchy: pl.DataFrame
    """The merges, in order: the new node, its left and right parts, their mean pairwise cosine, and its size."""
    vectors: Vectors
    """The rows that were clustered."""

    def __repr__(self) -> str:
        return f"<strudel.Categories: {len(self.members):,} concepts in {self.k:,} clusters>\n{self.tree()}"

    @property
    def k(self) -> int:
        return len(self.clusters)

    @property
    def leaves(self) -> list[int]:
        """The clusters in the order in which the hierarchy has them, from top to bottom."""
        below = {node: [node] for node in range(1, self.k + 1)}
        for node, left, right, *_ in self.hierarchy.iter_rows():
            below[node] = below.pop(left) + below.pop(right)
        return below[2 * self.k - 1]

    def titles(self, examples: int = 3) -> list[str]:
        """For each cluster its number, its name and its most typical members."""
        return [
            f"{cluster} {name or '(no name)'}: {', '.join(members[:examples])}{', ...' * (len(members) > examples)}"
            for cluster, name, members in self.clusters.select("cluster", "name", "members").iter_rows()
        ]

    def tree(self) -> str:
        """The hierarchy as indented text, with the similarity at each fork."""
        titles, lines = self.titles(), []
        forks = {node: rest for node, *rest in self.hierarchy.iter_rows()}
        pending = [(2 * self.k - 1, "", "")]
        while pending:
            node, branch, indent = pending.pop()
            lines.append(branch + (f"{forks[node][2]:.3f}" if node in forks else titles[node - 1]))
            if node in forks:
                pending += [(forks[node][1], f"{indent}└─ ", f"{indent}   ")]
                pending += [(forks[node][0], f"{indent}├─ ", f"{indent}│  ")]
        return "\n".join(lines)


def categorize(
    model: Tables,
    concepts: ConceptsLike,
    k: int | None,
    weighting: Weighting | None,
    types: PropertyTypes | None,
    seed: int,
) -> Categories:
    weighting = choose_weighting(model, weighting)
    found = vectors(model, concepts, weighting)
    rows = found.unit()
    labels = cluster(rows, k, seed)
    products, sums = cluster_products(rows, labels)
    members = pl.DataFrame({"concept": found.concepts, "cluster": labels + 1})
    sizes, squares = np.bincount(labels), sums.diagonal()
    members = members.with_columns(typicality=products[np.arange(len(labels)), labels] / np.sqrt(squares[labels]))
    named = members.select("cluster", given="concept").join(model.resolve(found.concepts), on="given")
    properties = _descriptive(model, named, weighting)
    if types is None:
        names = _names(model, named)
    else:
        properties = _retyped(model, named, properties, types)
        names = properties.filter(IS_CATEGORY).group_by("cluster").agg(name=pl.col("property").first())
    members = members.join(names, on="cluster", how="left", maintain_order="left")
    members = members.select("concept", "cluster", pl.col("name").fill_null(""), "typicality")
    best = properties.group_by("cluster").agg(properties=pl.col("property").unique(maintain_order=True).head(5))
    clusters = members.sort("typicality", descending=True, maintain_order=True).group_by("cluster", "name")
    listed = clusters.agg(size=pl.len(), members="concept").join(best, on="cluster", how="left").sort("cluster")
    cohesion = np.divide(squares - sizes, sizes * (sizes - 1), out=np.ones(len(sizes)), where=sizes > 1)
    listed = listed.with_columns(pl.col("properties").fill_null([]), cohesion=cohesion)
    listed = listed.select("cluster", "name", "size", "cohesion", "properties", "members")
    return Categories(members, listed, properties, hierarchy(sums, sizes), found)


def hierarchy(products: Array, sizes: Array) -> pl.DataFrame:
    """Merge clusters pairwise by mean cosine, from the dot products of their sums. New nodes count from k + 1."""
    k, sizes, merges = len(sizes), sizes.copy(), []
    means, nodes = products / np.outer(sizes, sizes), list(range(1, k + 1))
    np.fill_diagonal(means, -np.inf)
    for node in range(k + 1, 2 * k):
        left, right = sorted(divmod(int(means.argmax()), k))
        size = sizes[left] + sizes[right]
        merges.append((node, nodes[left], nodes[right], float(means[left, right]), int(size)))
        means[left] = means[:, left] = (sizes[left] * means[left] + sizes[right] * means[right]) / size
        means[right] = means[:, right] = -np.inf
        nodes[left], sizes[left] = node, size
    schema = {"node": int, "left": int, "right": int, "similarity": float, "size": int}
    return pl.DataFrame(merges, schema=schema, orient="row")


def _descriptive(model: Tables, members: pl.DataFrame, weighting: Weighting) -> pl.DataFrame:
    """The typed properties with the largest sum over a cluster's unit rows, and the relation that most members give."""
    rows = typed_properties(model, members["concept"], weighting)
    rows = rows.with_columns(pl.col("weight") / pl.col("weight").pow(2).sum().over("concept").sqrt())
    rows = rows.join(members, on="concept")
    pair, total = ["cluster", "property", "pos"], pl.col("weight").sort().sum()
    votes = rows.group_by(*pair, "relation").agg(total, members=pl.len()).sort("weight", "relation")
    votes = votes.group_by(pair).agg(pl.col("relation").last(), pl.col("members").sum())
    sums = rows.group_by(*pair, "type").agg(share=total**2).sort("cluster", -pl.col("share"), "property", "type")
    sums = sums.with_columns(pl.col("share") / pl.col("share").sum().over("cluster"), type=notation(pl.col("type")))
    best = sums.filter(pl.int_range(pl.len()).over("cluster") < DESCRIPTIVE).join(votes, pair, maintain_order="left")
    return best.select(*pair, "type", "relation", "share", "members")


def _retyped(model: Tables, members: pl.DataFrame, properties: pl.DataFrame, types: PropertyTypes) -> pl.DataFrame:
    """The article's typing: a noun takes the relation of the group nearest to its mean sketch over the cluster."""
    pair = ["cluster", "property", "pos"]
    nouns = properties.filter(pl.col("pos") == "n").select(pair).unique(maintain_order=True).with_row_index("row")
    rows = model.stored("properties", members["concept"]).join(members, on="concept").join(nouns, on=pair)
    relations = nouns.join(types.classify(rows), on="row").select(*pair, nearest="relation")
    typed = properties.join(relations, on=pair, how="left", maintain_order="left")
    return typed.with_columns(relation=pl.coalesce("nearest", "relation")).drop("nearest")


def _names(model: Tables, members: pl.DataFrame) -> pl.DataFrame:
    """A cluster's name is the category that its members have most, and those of other clusters least."""
    rows = model.stored("properties", members["concept"], ["concept", "property", "score", "relation"])
    rows = rows.with_columns(pl.col("score") / pl.col("score").max().over("concept")).filter(IS_CATEGORY)
    rows = rows.join(members.with_columns(size=pl.len().over("cluster")), on="concept")
    strength = pl.col("strength")
    held = rows.group_by("cluster", "property", "size").agg(pl.len(), strength=pl.col("score").sqrt().sum())
    held = held.with_columns((strength / pl.col("size")).round(9))
    held = held.with_columns(fit=(strength**2 / strength.sum().over("property")).round(9))
    held = held.filter(pl.col("len") >= pl.col("size").clip(upper_bound=2), pl.col("len") >= NAMING * pl.col("size"))
    return held.sort(-pl.col("fit"), "property").group_by("cluster").agg(name=pl.col("property").first())
