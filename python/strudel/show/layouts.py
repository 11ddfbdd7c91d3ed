"""Tables in the shapes that researchers work with: feature norms, and matrices of features and of similarity."""

import numpy as np
import polars as pl

from strudel.analyse.vectors import Vectors, Weighting, vectors
from strudel.errors import require
from strudel.model.tables import ConceptsLike, Tables

FEATURES = 20
"""How many features of a concept the norms list by default."""
MOST_CELLS = 25_000_000


def norm_rows(model: Tables, concepts: ConceptsLike, top: int | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `best`, and the norms that they give, row for row."""
    rows = model.best(concepts, top)
    # "has a wing" and "has wings" must be one feature, or both would seem more distinctive than they are.
    rows = rows.with_columns(pl.col("number").sort().gather(pl.len() // 2).first().over("property", "pos", "relation"))
    shown = model.shown(rows).with_columns(Feature=pl.col("gloss").str.replace_all(" ", "_"), lemma=rows["concept"])
    first = shown.select(pl.struct("concept", "Feature").is_first_distinct()).to_series()
    # Two spellings of one concept count once.
    once, score = pl.col("lemma").is_first_distinct(), pl.col("score")
    spread = pl.col("lemma").n_unique().over("Feature")
    return rows.filter(first), shown.filter(first).select(
        Concept="concept",
        Feature="Feature",
        Relation="relation",
        Score=score,
        Rank=pl.int_range(1, pl.len() + 1).over("concept"),
        Corpus_Count="count",
        CPF=spread,
        Disting=pl.when(spread <= 2).then(pl.lit("D")).otherwise(pl.lit("ND")),
        Distinct=1 / spread,
        CV=score / (score * once).sum().over("Feature"),
        Num_Feats=pl.len().over("concept"),
        Property="property",
        POS="pos",
        Little_Evidence="little_evidence",
    )


def feature_matrix(model: Tables, concepts: ConceptsLike, top: int | None) -> pl.DataFrame:
    _check_whole(model, concepts)
    norms = norm_rows(model, concepts, top)[1]
    found = Vectors.of(norms.select(concept="Concept", feature="Feature", weight="Score"))
    _check_size(len(found.concepts), len(found.features))
    return _labelled(found.concepts, found.features, found.matrix.toarray(order="F"))


def similarity_matrix(model: Tables, concepts: ConceptsLike, weighting: Weighting | None) -> pl.DataFrame:
    _check_whole(model, concepts)
    found = vectors(model, concepts, weighting)
    _check_size(len(found.concepts), len(found.concepts))
    rows = found.unit().astype(np.float64)
    cosines = rows @ rows.T
    cosines = np.clip(cosines if found.is_dense else cosines.toarray(), -1, 1)
    np.fill_diagonal(cosines, 1)
    return _labelled(found.concepts, found.concepts, cosines.T)


def _check_whole(model: Tables, concepts: ConceptsLike) -> None:
    """A whole model that is too large is refused before it is read."""
    described, most = int((model.concepts["properties"] > 0).sum()), int(MOST_CELLS**0.5)
    require(
        concepts is not None or described <= most,
        f"the model describes {described:,} concepts, and a matrix takes {most:,}; list some with --concepts",
    )


def _check_size(height: int, width: int) -> None:
    require(
        height * width <= MOST_CELLS,
        f"a matrix of {height:,} by {width:,} has more than {MOST_CELLS:,} cells; "
        "list fewer concepts with --concepts, or write a sparse one with strudel vectors",
    )


def _labelled(rows: list[str], columns: list[str], cells: np.ndarray) -> pl.DataFrame:
    corner = "concept"
    while corner in columns:  # "concept" is a noun too.
        corner += "_"
    numbers = (pl.Series(name, column) for name, column in zip(columns, cells.T, strict=True))
    return pl.DataFrame([pl.Series(corner, rows, pl.String), *numbers])
