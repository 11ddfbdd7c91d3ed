"""The calls that make a model. They import no table library, so that counting need not wait for one."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import strudel
from strudel.building import make_model
from strudel.count.settings import Settings
from strudel.errors import ModelError, note, require
from strudel.files import PathLike
from strudel.forking import fork_safe
from strudel.read.inputs import CorpusLike, Reading, find_inputs
from strudel.read.wordlists import WordsLike, note_missing, read_words
from strudel.resources import Memory, Resources

if TYPE_CHECKING:
    from strudel.api.model import Model
    from strudel.workers import ClientLike

SHORT_LIST = 100


@fork_safe
def build(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    preset: str = "default",
    grammar: PathLike | None = None,
    concepts: WordsLike | None = None,
    window: int | None = None,
    threshold: float | None = None,
    lists: Mapping[str, WordsLike] | None = None,
    stop: WordsLike | None = None,
    examples: int | None = None,
    ranker: PathLike | None = None,
    threads: int | None = None,
    memory: Memory = None,
    client: "ClientLike | None" = None,
    **reading: Any,
) -> "Model":
    """Read a corpus once and make its model.

    Args:
        corpus: Paths of files or folders.
        output: Where to save the model. Without it the model lives in a temporary file until `save` is called.
        preset: `default`, or `paper` for the article's method.
        grammar: A grammar file, in place of the preset.
        concepts: A word list or its path. Under `paper` only these are counted.
        window: The most tokens between a concept and a property.
        threshold: The log-likelihood ratio that a pair must pass.
        lists: Replacements for the grammar's word lists, such as `kept_verbs`.
        stop: Words that are never a property, each as `thing` or `thing-n`.
        examples: How many corpus sentences the model keeps for a property: by default 3, and 0 under `paper`.
        ranker: A file made by `fit`, in place of the ranker that ships with Strudel.
        threads: By default, all cores.
        memory: A budget such as `2G`, past which counts go to disk. By default, half of what there is.
        client: A Dask client, or a scheduler's address, to count and merge on a cluster.
        reading: The fields of `strudel.Reading`.
    """
    concepts = None if concepts is None else read_words(concepts)
    settings = Settings.of(
        preset,
        grammar=grammar,
        concepts=concepts,
        window=window,
        threshold=threshold,
        lists=lists,
        stop=stop,
        examples=examples,
    )
    settings = _ranked(settings, ranker)
    resources, inputs = Resources.of(threads, memory), find_inputs(corpus, Reading(**reading))
    if settings.concepts is not None and len(settings.concepts) < SHORT_LIST:
        note(f"scores compare the listed concepts with each other, and {len(settings.concepts)} are few for that")
    make = partial(make_model, settings=settings, resources=resources, inputs=inputs, resumable=output is not None)
    model = made(output, partial(make, client=client))
    if concepts is not None and settings.concepts is None:
        note_missing([word for word, found in model.find(concepts).items() if not found], "never occur in the corpus")
    return model


@fork_safe
def merge(
    models: "Iterable[Model | PathLike] | Model | PathLike",
    output: PathLike | None = None,
    *,
    threshold: float | None = None,
    ranker: PathLike | None = None,
    threads: int | None = None,
    memory: Memory = None,
    allow_repeats: bool = False,
) -> "Model":
    """The model of all the corpora of some models, from their counts.

    Their grammars and settings must agree. A `threshold` or `ranker` replaces theirs, which also scores a single model
    again. An input that is in two of them is refused, unless `allow_repeats`. The other options are as for `build`.
    """
    opened, settings = _agreeing(models, threshold)
    if ranker is None and len({model.settings.ranker for model in opened}) > 1:
        raise ModelError("the models differ in their rankers; choose one with --ranker")
    settings, resources = _ranked(settings, ranker), Resources.of(threads, memory)
    return made(output, lambda to: make_model(to, settings, resources, None, opened, allow_repeats=allow_repeats))


@fork_safe
def add(
    model: "Model | PathLike",
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    threshold: float | None = None,
    threads: int | None = None,
    memory: Memory = None,
    allow_repeats: bool = False,
    **reading: Any,
) -> "Model":
    """A model with new text added, which is counted with its settings. Options are as for `merge` and `build`."""
    opened, settings = _agreeing([model], threshold)
    resources, inputs = Resources.of(threads, memory), find_inputs(corpus, Reading(**reading))
    make = partial(make_model, settings=settings, resources=resources, inputs=inputs, resumable=output is not None)
    return made(output, partial(make, models=opened, allow_repeats=allow_repeats))


def _ranked(settings: Settings, ranker: PathLike | None) -> Settings:
    if ranker is None:
        return settings
    from strudel.score.salience.ranker import Ranker

    require(settings.scoring["ranking"] == "salience", f"{settings.name} ranks by log-likelihood, and takes no ranker")
    return replace(settings, ranker=Ranker.load(ranker).dumps().decode())


def _agreeing(
    models: "Iterable[Model | PathLike] | Model | PathLike", threshold: float | None
) -> "tuple[list[Model], Settings]":
    from strudel.api.model import all_opened
    from strudel.model.merging import common_settings

    opened = all_opened(models)
    return opened, common_settings(opened, threshold)


def made(output: PathLike | None, write: Callable[[PathLike], object]) -> "Model":
    """The model that `write` makes. With no `output`, its file lasts as long as it does."""
    if output is not None:
        write(output)
        return strudel.load(output)
    folder, owner = tempfile.mkdtemp(prefix="strudel-"), os.getpid()

    def delete(close: Callable[[], object] = lambda: None) -> None:
        close()  # Windows deletes no file that is open.
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    try:
        model = made(Path(folder, "model.strudel"), write)
    except BaseException:
        delete()
        raise
    weakref.finalize(model.archive, delete, model.archive.close)
    model._temporary = True
    return model
