"""The models that the article compares Strudel with. Each answers `describe` and `vectors` as a Strudel model does."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from strudel import _core
from strudel.analyse.baseline import Baseline
from strudel.analyse.vectors import Vectors, highest
from strudel.count import counting
from strudel.count.listing import list_tuples
from strudel.count.settings import DATA, Settings
from strudel.errors import InputError, require
from strudel.files import PathLike
from strudel.forking import fork_safe
from strudel.read.gold import read_norms
from strudel.read.inputs import CorpusLike, Input, Reading, find_inputs
from strudel.read.wordlists import WordsLike, note_missing, read_words, spellings
from strudel.resources import Resources
from strudel.score.pairs import Array, log_likelihood

__all__ = ["Baseline", "av", "dv", "load", "norms", "svd"]

KEPT = 100
"""How many properties SVD and DV keep for a concept."""
MOST_CELLS = 400_000_000

load = Baseline.load


@fork_safe
def svd(
    corpus: CorpusLike,
    concepts: WordsLike | None = None,
    *,
    window: int = 20,
    contexts: int = 5000,
    least: int = 1000,
    dimensions: int = 300,
    threads: int | None = None,
    **reading: Any,
) -> Baseline:
    """Raw co-occurrence of content words, reduced by SVD. A concept's properties are its nearest words.

    Args:
        corpus: As for `strudel.build`.
        concepts: By default, the nouns among the rows.
        window: How many tokens apart two words of a sentence may be.
        contexts: How many of the most frequent words are columns.
        least: Beside the concepts, the rows are the words seen this often, less the 10 most frequent.
        dimensions: How many singular vectors are kept.
    """
    require(1 <= window <= 1000, f"the window is {window}, and must be from 1 to 1000")
    resources = Resources.of(threads)
    with _rereadable(corpus, Reading(**reading)) as inputs:
        words = _frequencies(inputs, resources)
        common = words[10:].filter(pl.col("frequency") >= least)["word"]
        require(len(common) > 0, f"too few words are seen {least:,} times to be properties; lower --least")
        nouns = _nouns(common if concepts is None else words["word"], concepts)
        rows = pl.concat([nouns, common]).unique(maintain_order=True)
        counts = _contexts(inputs, resources, rows, words["word"][:contexts], window)
    space = Vectors.latent(rows.to_list(), counts.astype(np.float32)).reduced(dimensions)
    unit, lemmas, found = space.unit(), rows.str.head(-2), []
    for at in range(len(nouns)):
        cosines = np.where((lemmas == lemmas[at]).to_numpy(), 0, unit @ unit[at])
        found.append((nearest := highest(cosines, KEPT), cosines[nearest]))
    names = nouns.str.head(-2)
    return Baseline("SVD", _properties(names, rows, found), Vectors.latent(names.to_list(), space.matrix[: len(nouns)]))


@fork_safe
def dv(
    corpus: CorpusLike,
    concepts: WordsLike | None = None,
    *,
    contexts: int = 10_000,
    threads: int | None = None,
    **reading: Any,
) -> Baseline:
    """Dependency vectors: the words up to three edges away in parsed CoNLL-U, weighted by log-likelihood.

    A path counts 1/length. The dimensions are the `contexts` most frequent content words, and by default the
    concepts are the nouns among them.
    """
    from scipy import sparse

    resources = Resources.of(threads)
    with _rereadable(corpus, Reading(**reading)) as inputs:
        words = _frequencies(inputs, resources)["word"]
        features = words[:contexts]
        nouns = _nouns(features if concepts is None else words, concepts)
        # The other frequent words are counted too, or a short list of concepts would be its own yardstick.
        rows = pl.concat([nouns, features]).unique(maintain_order=True)
        counts = _contexts(inputs, resources, rows, features, None)
    across, down = (counts.sum(axis, dtype=np.float64) / 6 for axis in (1, 0))
    row, column = np.nonzero(counts[: len(nouns)])
    llr = log_likelihood(counts[row, column] / 6, across[row], down[column], across.sum())
    kept = (llr > 0) & (nouns.str.head(-2).gather(row) != features.str.head(-2).gather(column)).to_numpy()
    matrix = sparse.csr_array((llr[kept], (row[kept], column[kept])), (len(nouns), len(features)))
    found = [(best := highest(cells, KEPT), cells[best]) for cells in (each.toarray() for each in matrix)]
    names = nouns.str.head(-2)
    return Baseline("DV", _properties(names, features, found), Vectors(names.to_list(), features.to_list(), matrix))


@fork_safe
def av(
    corpus: CorpusLike, concepts: WordsLike | None = None, *, threads: int | None = None, **reading: Any
) -> Baseline:
    """Attributes (*the A of the C is*) and values (*a V C is*), weighted by t-score. By default, of every noun."""
    settings = Settings.of(grammar=DATA / "av.toml")
    rows = list_tuples(find_inputs(corpus, Reading(**reading)), settings, Resources.of(threads))
    kind, count = pl.col("type").str.split("+").list.first(), pl.col("count").cast(pl.Float64)
    rows = rows.group_by("concept", "property", kind).agg(pl.col("count").sum())
    chance = count.sum().over("concept") * count.sum().over("type", "property") / count.sum()
    rows = rows.with_columns(weight=(count - chance) / count.sqrt(), feature=pl.format("{}_{}", "type", "property"))
    nouns = _nouns((rows["concept"] + "-n").unique().sort(), concepts).str.head(-2)
    rows = rows.filter(pl.col("concept").is_in(nouns.implode()), pl.col("weight") > 0)
    rows = rows.sort("concept", "weight", "feature", descending=[False, True, False])
    word = pl.col("property").str
    listed = rows.select("concept", property=word.head(-2), pos=word.tail(1), score="weight")
    listed = listed.unique(["concept", "property", "pos"], keep="first", maintain_order=True)
    return Baseline("AV", listed, Vectors.of(rows.filter(pl.col("weight").max().over("feature") > 1.28)))


@fork_safe
def norms(path: PathLike) -> Baseline:
    """Human feature norms as a model: features are dimensions, and production frequencies their values."""
    rows = read_norms(path).sort("concept", "count", "feature", descending=[False, True, False])
    said = pl.col("feature").str.replace_all("_", " ")
    listed = rows.select("concept", property=said, pos=pl.lit(""), score="count")
    return Baseline("NORMS", listed, Vectors.of(rows.rename({"count": "weight"})))


@contextmanager
def _rereadable(corpus: CorpusLike, reading: Reading) -> Iterator[list[Input]]:
    """The inputs, with streams copied to disk: the first pass chooses the words that the second counts."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [each.prepared for each in find_inputs(corpus, reading)]
        for number, each in enumerate(inputs):
            if not isinstance(each.source, Path):
                with (copy := Path(folder, str(number))).open("wb") as file:
                    shutil.copyfileobj(each.source, file)
                inputs[number] = replace(each, source=copy)
        yield inputs


def _frequencies(inputs: list[Input], resources: Resources) -> pl.DataFrame:
    with counting.reading("Counting words", inputs, resources) as (corpus, progress):
        words = pl.DataFrame(
            _core.count_words(corpus, resources.threads, progress), schema_overrides={"word": pl.String}
        )
    return words.group_by("word").sum().sort("frequency", "word", descending=[True, False])


def _nouns(words: pl.Series, concepts: WordsLike | None) -> pl.Series:
    """The nouns among the words, or those that the listed concepts stand for."""
    nouns = words.filter(words.str.ends_with("-n"))
    if concepts is not None:
        known = set(nouns)
        found = {
            word: [f"{each}-n" for each in spellings(word) if f"{each}-n" in known] for word in read_words(concepts)
        }
        note_missing([word for word, forms in found.items() if not forms], "the baseline never met")
        nouns = pl.Series(list(dict.fromkeys(form for forms in found.values() for form in forms)), dtype=pl.String)
    if nouns.is_empty():
        raise InputError("the corpus has too little on any concept for this baseline; list concepts, or give more text")
    return nouns


def _contexts(
    inputs: list[Input], resources: Resources, rows: pl.Series, columns: pl.Series, window: int | None
) -> Array:
    shape = len(rows), len(columns)
    require(
        0 < shape[0] * shape[1] <= MOST_CELLS,
        f"{shape[0]:,} words by {shape[1]:,} columns must make from 1 to {MOST_CELLS:,} cells; change either number",
    )
    with counting.reading("Counting contexts", inputs, resources) as (corpus, progress):
        cells = _core.count_contexts(corpus, rows.to_list(), columns.to_list(), window, resources.threads, progress)
    return cells.reshape(shape)


def _properties(concepts: pl.Series, words: pl.Series, found: list[tuple[Array, Array]]) -> pl.DataFrame:
    """The table of properties, from each concept's places among the words and their scores."""
    best = words.gather(np.concatenate([places for places, _ in found]))
    owners = concepts.gather(np.repeat(np.arange(len(found)), [len(places) for places, _ in found]))
    scores = np.concatenate([scores for _, scores in found]).astype(np.float64)
    return pl.DataFrame({"concept": owners, "property": best.str.head(-2), "pos": best.str.tail(1), "score": scores})
