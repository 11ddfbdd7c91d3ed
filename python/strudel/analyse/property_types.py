"""Groups (concept, noun property) pairs by their type sketches, as the article does to find kinds of relation."""

from dataclasses import dataclass

import polars as pl

from strudel.analyse.partition import cluster
from strudel.analyse.vectors import Vectors
from strudel.model.tables import ConceptsLike, Tables
from strudel.score.types import notation

NEAR = 0.7


@dataclass(frozen=True, repr=False)
class PropertyTypes:
    """The result of `Model.property_types`. Groups are numbered from 1."""

    pairs: pl.DataFrame
    """concept, property, group, and the relation that the model gives the pair."""
    groups: pl.DataFrame
    """group, size, its commonest relation with that relation's share, its five most descriptive types, and examples."""
    centres: pl.DataFrame
    """Each group's mean sketch: group, type and share."""

    def classify(self, sketches: pl.DataFrame) -> pl.DataFrame:
        """Average the sketches (types, type_counts) of each `row`, and give it the `relation` of the nearest group.

        Below a cosine of 0.7 the relation is `related`.
        """
        means = mean_sketches(sketches, "row")
        one, other = (
            rows.with_columns(pl.col("share") / pl.col("share").pow(2).sum().over(key).sqrt())
            for rows, key in ((means, "row"), (self.centres, "group"))
        )
        cosine = (pl.col("share") * pl.col("share_right")).sum().round(9)
        near = one.join(other, on="type").group_by("row", "group").agg(cosine=cosine).filter(pl.col("cosine") >= NEAR)
        near = near.sort("cosine", "group").unique("row", keep="last").join(self.groups, on="group")
        every = means.select("row").unique().sort("row").join(near, on="row", how="left", maintain_order="left")
        return every.select("row", pl.col("relation").fill_null("related"))

    def __repr__(self) -> str:
        return f"<strudel.PropertyTypes: {len(self.pairs):,} pairs>\n{self.groups}"


def property_types(model: Tables, concepts: ConceptsLike, k: int | None, top: int | None, seed: int) -> PropertyTypes:
    return group_pairs(sketched_nouns(model.best(concepts, top)), k, seed)


def sketched_nouns(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("pos") == "n", pl.col("types").list.len() > 0)


def mean_sketches(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """For each value of `key`, the mean `share` of each `type` in its rows' sketches."""
    rows = rows.filter(pl.col("types").list.len() > 0)
    shares = pl.col("type_counts") / pl.col("type_counts").list.sum() / pl.len().over(key)
    cells = rows.select(key, type="types", share=shares).explode("type", "share", empty_as_null=False)
    return cells.group_by(key, "type").agg(pl.col("share").sum()).sort(key, "type")


def sketch_vectors(rows: pl.DataFrame) -> Vectors:
    """A row of counts by type for each stored property, named by its place."""
    cells = rows.select(concept=pl.int_range(pl.len()).cast(pl.String), feature="types", weight="type_counts")
    return Vectors.of(cells.explode("feature", "weight", empty_as_null=False))


def group_pairs(rows: pl.DataFrame, k: int | None, seed: int) -> PropertyTypes:
    """Cluster rows of `Tables.best` that have a sketch."""
    from strudel.analyse.clustering import descriptive_features

    sketches = sketch_vectors(rows)
    labels = cluster(sketches.unit(), k, seed, "noun properties")
    pairs = rows.select(pl.col("given").alias("concept"), "property", pl.Series("group", labels + 1), "relation")
    types = descriptive_features(sketches.matrix, labels, sketches.features)
    types = types.group_by(group=pl.col("cluster") + 1).agg(types=notation(pl.col("feature")))
    commonest = pl.col("relation").mode().sort().first()
    groups = pairs.with_columns(rows["count"]).group_by("group")
    examples = pl.format("{}: {}", "concept", "property").sort_by("count", descending=True, maintain_order=True).head(3)
    summary = groups.agg(
        size=pl.len(), relation=commonest, share=(pl.col("relation") == commonest).mean(), examples=examples
    )
    summary = summary.join(types, on="group").sort("group")
    summary = summary.select("group", "size", "relation", "share", "types", "examples")
    return PropertyTypes(pairs, summary, mean_sketches(rows.with_columns(pairs["group"]), "group"))
