"""A model, and all that can be asked of it."""

import os
from collections.abc import Iterable
from typing import Any, Literal

import polars as pl

from strudel.analyse import categories, fitting, inference, similarity, vectors
from strudel.analyse.adjectives.classes import by_attribute
from strudel.analyse.property_types import PropertyTypes, property_types
from strudel.analyse.senses import senses
from strudel.analyse.vectors import Vectors, Weighting
from strudel.api.building import made
from strudel.count.settings import DATA
from strudel.errors import ModelError, require
from strudel.files import PathLike
from strudel.forking import fork_safe, fork_safe_members
from strudel.model import evidence
from strudel.model.archive import Archive
from strudel.model.slimming import write_slim
from strudel.model.tables import ConceptsLike, Tables
from strudel.read.gold import read_norms
from strudel.read.inputs import CorpusLike
from strudel.resources import Resources, allow_open_files
from strudel.score.salience.ranker import Ranker
from strudel.show import layouts, notebook, report
from strudel.show.export import Layout, export
from strudel.show.notebook import Categories, Description
from strudel.show.vectors import save_vectors


@fork_safe_members
class Model(Tables):
    """What a corpus says about its concepts. Get one from `build` or `load`."""

    _temporary = False

    def _lend(self) -> tuple[Any, ...]:
        return _reopen, self.archive.path, self.manifest["fingerprint"]

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved model is pickled as its path. A temporary file may be gone by the time of unpickling."""
        if self._temporary:
            return _unpack, ({name: self.archive.read(name) for name in self.archive.names()},)
        return _reopen, self._lend()[1:]

    def __repr__(self) -> str:
        totals = self.manifest["totals"]
        return f"<strudel.Model: {totals['concepts']:,} concepts from {totals['tokens']:,} tokens>"

    def describe(
        self,
        concepts: ConceptsLike = None,
        top: int | None = 10,
        *,
        relation: str | None = None,
        order: Literal["score", "llr"] = "score",
        inferred: bool = False,
    ) -> pl.DataFrame:
        """The best `top` properties of each concept, best first, with the concepts in the order and spelling given.

        `concepts` is one concept, an iterable of them, the `Path` of a list, or `None` for all.
        `relation` keeps only the properties with that relation, such as `part`.
        `inferred` adds properties that only the concept's neighbours have, and a column that marks them.
        """
        if not inferred:
            return Description(super().describe(concepts, top, relation=relation, order=order))
        require(order == "score", "inferred properties have no log-likelihood ratio to order by")
        rows = self.narrowed(inference.with_inferred(self, self.best(concepts, None)), top, relation)
        return self.shown(rows).with_columns(rows["inferred"])

    def examples(self, concepts: ConceptsLike, property: str | None = None, *, top: int | None = 10) -> pl.DataFrame:
        """The corpus sentences that the model keeps for a property, or for each concept's best `top`.

        Each has its `file` and `line`, and the characters that the concept and the property take in it.
        """
        return evidence.examples(self, concepts, property, top)

    def concordance(
        self,
        concept: str,
        property: str,
        corpus: CorpusLike | None = None,
        *,
        threads: int | None = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """Every match of a pair in a corpus, by default the model's own, where there are as many as its `count`."""
        return evidence.concordance(self, concept, property, corpus, Resources.of(threads), reading)

    def slim(
        self,
        path: PathLike,
        concepts: ConceptsLike = None,
        top: int | None = None,
        *,
        most: int | None = None,
        about: str | None = None,
        level: int = 9,
    ) -> None:
        """Save a small copy with no counts, sentences or paths: the `most` frequent of `concepts`, with `top` each.

        `level` is that of its compression: 19 makes it a seventh smaller, in several times as long.
        """
        write_slim(self, path, concepts, most, top, about, level)

    def _repr_html_(self) -> str:
        return notebook.model_html(self)

    def shown(self, rows: pl.DataFrame) -> Description:
        return Description(super().shown(rows))

    def attributes(self, concepts: ConceptsLike = None, top: int | None = 10) -> pl.DataFrame:
        """Each concept's best `top` adjectives, grouped by the adjective classes that are saved in the model.

        The columns are `concept`, `attribute` (null for a class with no name), `adjectives` and their best `score`.
        """
        return by_attribute(self, concepts, top)

    def norms(self, concepts: ConceptsLike = None, top: int | None = layouts.FEATURES) -> pl.DataFrame:
        """Each concept's best `top` features, in the manner of McRae et al. (2005), with how distinctive each one is
        among these concepts.
        """
        return layouts.norm_rows(self, concepts, top)[1]

    def feature_matrix(self, concepts: ConceptsLike = None, top: int | None = layouts.FEATURES) -> pl.DataFrame:
        """The scores of `norms` with a row for each concept and a column for each feature, after the names."""
        return layouts.feature_matrix(self, concepts, top)

    def similarity_matrix(self, concepts: ConceptsLike = None, *, weighting: Weighting | None = None) -> pl.DataFrame:
        """The cosines of the concepts, with a row and a column for each, after the names."""
        return layouts.similarity_matrix(self, concepts, weighting)

    def export(
        self,
        path: PathLike,
        concepts: ConceptsLike = None,
        top: int | None = None,
        *,
        layout: Layout = "properties",
        examples: int = 0,
        weighting: Weighting | None = None,
    ) -> int:
        """Write a table as .tsv, .csv, .xlsx, .parquet or .jsonl, and return the number of rows.

        The `layout` is `properties` as in `describe`, `norms`, the matrix of `features` or of `similarity`, or
        `authors`, the model file of Baroni et al. (2010), whatever the name's ending.
        `examples` adds that many sentences of the corpus to each row of `properties` or `norms`.
        """
        return export(self, path, concepts, top, layout, examples, weighting)

    def report(
        self,
        path: PathLike,
        concepts: ConceptsLike = None,
        top: int = report.TOP,
        *,
        most: int = report.CONCEPTS,
        examples: int = 3,
        k: int | None = None,
        title: str | None = None,
    ) -> int:
        """Write the explorer, one HTML page that works offline, and return the number of its concepts.

        Without `concepts` it takes the `most` frequent ones. Each has its best `top` properties, and each of those up
        to `examples` sentences of the corpus. `k` is the number of categories.
        """
        return report.write_report(self, path, concepts, top, most, examples, k, title)

    def vectors(
        self, concepts: ConceptsLike = None, *, weighting: Weighting = "score", dimensions: int | None = None
    ) -> Vectors:
        """The labelled concept by typed-property matrix, reduced by SVD if `dimensions` is given.

        `weighting` is `score`, `log` or `ppmi`, or `embedding` for the model's own dense rows.
        """
        return vectors.vectors(self, concepts, weighting).reduced(dimensions)

    def space(self, concepts: ConceptsLike = None) -> Vectors:
        """The rows in which likeness is measured by default: the embedding, or if there is none, the scores."""
        return vectors.vectors(self, concepts, None)

    def export_vectors(self, path: PathLike, concepts: ConceptsLike = None, **options: Any) -> Vectors:
        """Write `vectors(concepts, **options)` as .npz, or as word2vec text (.txt or .vec), and return them."""
        return save_vectors(self.vectors(concepts, **options), path)

    def similar(
        self, concept: str, top: int = 10, *, among: ConceptsLike = None, weighting: Weighting | None = None
    ) -> pl.DataFrame:
        """The nearest concepts: the columns concept, similarity (a cosine) and shared, their best common properties."""
        return similarity.similar(self, concept, top, among, weighting)

    def similarity(self, first: str, second: str, *, weighting: Weighting | None = None) -> float:
        """The cosine of two concepts."""
        return similarity.similarity(self, first, second, weighting)

    def compare(self, first: str, second: str, top: int | None = 10) -> pl.DataFrame:
        """Properties by `section`: `shared`, `distinct` to one concept, or a `link`, where one is the other's property.

        The columns `first` and `second` hold each concept's score.
        """
        return similarity.compare(self, first, second, top)

    def having(
        self, property: str, top: int | None = 20, *, relation: str | None = None, among: ConceptsLike = None
    ) -> pl.DataFrame:
        """The concepts that have a property, such as `stripe`, `fly-v` or `not fly`, in the columns of `describe`."""
        return similarity.having(self, property, top, relation, among)

    def senses(
        self,
        concepts: ConceptsLike,
        top: int | None = 10,
        *,
        relation: str | None = None,
        order: Literal["score", "llr"] = "score",
    ) -> pl.DataFrame:
        """`describe` for each sense of a concept, with the `sense`'s number and three nouns that it is `like`."""
        return senses(self, concepts, top, relation, order)

    def categorize(
        self,
        concepts: ConceptsLike,
        k: int | None = None,
        *,
        weighting: Weighting | None = None,
        types: PropertyTypes | None = None,
        seed: int = 0,
    ) -> Categories:
        """Cluster concepts into `k` named categories, with their properties and hierarchy. `k` can be left to it.

        With `types`, from `property_types`, noun properties are typed as in the article: by the nearest group.
        """
        return Categories(**vars(categories.categorize(self, concepts, k, weighting, types, seed)))

    def property_types(
        self, concepts: ConceptsLike = None, k: int | None = 4, *, top: int | None = 50, seed: int = 0
    ) -> PropertyTypes:
        """Cluster the nouns among each concept's `top` properties by their type sketches, into `k` groups."""
        return property_types(self, concepts, k, top, seed)


def load(path: PathLike | None = None) -> Model:
    """Open a saved model, or with no path the one that ships with Strudel."""
    return Model(DATA / "english.strudel" if path is None else path)


@fork_safe
def fit(
    models: Iterable[Model | PathLike] | Model | PathLike, norms: PathLike | pl.DataFrame, *, threads: int | None = None
) -> Ranker:
    """Fit a salience ranker to feature norms: a file, or a table with the columns concept, feature and count.

    It learns from the counts of one model or several. Save it, and name its file as `ranker` in `build` or `merge`.
    """
    table = norms if isinstance(norms, pl.DataFrame) else read_norms(norms)
    return fitting.fit(all_opened(models), table, Resources.of(threads))


def all_opened(models: Iterable[Model | PathLike] | Model | PathLike) -> list[Model]:
    listed = [models] if isinstance(models, Model | str | os.PathLike) else list(models)
    allow_open_files(len(listed))
    return [each if isinstance(each, Model) else Model(each) for each in listed]


def _reopen(path: PathLike, fingerprint: str) -> Model:
    model = Model(path)
    if model.manifest["fingerprint"] != fingerprint:
        raise ModelError(f"{model.archive.name} has been replaced since it was opened; load it again")
    return model


def _unpack(members: dict[str, bytes]) -> Model:
    def write(path: PathLike) -> None:
        with Archive(path, "w") as archive:
            for name, content in members.items():
                archive.write(name, content)

    return made(None, write)
