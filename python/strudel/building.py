"""Makes a model file from new text, saved models or both, on this machine or on a cluster."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from strudel.count.counting import Counted, count
from strudel.count.journal import job_key, journalling
from strudel.count.repeats import note_repeats, refuse_repeats
from strudel.count.settings import Settings
from strudel.errors import require
from strudel.files import KEPT, PathLike, locate, remote_folder, replacing
from strudel.read.inputs import Input
from strudel.resources import Resources

if TYPE_CHECKING:
    from strudel.model.tables import Tables
    from strudel.workers import ClientLike


def make_model(
    target: PathLike,
    settings: Settings,
    resources: Resources,
    inputs: list[Input] | None = None,
    models: "Sequence[Tables]" = (),
    *,
    client: "ClientLike | None" = None,
    allow_repeats: bool = False,
    resumable: bool = True,
) -> None:
    """Count the `inputs`, add the counts of the `models`, score the sum, and only then replace `target`."""
    place = locate(target)
    if isinstance(place, Path) and place.exists():
        files = [each.source for each in inputs or [] if isinstance(each.source, Path)]
        require(not any(map(place.samefile, files)), f"{place} is one of the inputs; name another file for the model")
    sources = [(f" in {model.archive.name}", model.manifest["inputs"]) for model in models if not allow_repeats]
    refuse_repeats(sources)
    sentences = settings.examples > 0
    first = sum(len(model.manifest["inputs"]) for model in models)
    with replacing(target, patience=1) as draft, ExitStack() as stack:
        folder, counted = draft.parent, Counted([], [])
        if inputs is not None and client is not None:
            from strudel.workers import Job, counting_on

            shared = f"{remote_folder(place) if isinstance(place, str) else folder}/{KEPT}"
            job = Job(settings, resources, sentences, shared, resumable)
            counted = stack.enter_context(counting_on(client, job, inputs, folder))
        elif inputs is not None:
            key = job_key(settings, resources, sentences, first)
            journal = stack.enter_context(journalling(folder, inputs, key)) if resumable else None
            # The later stages and their libraries are imported while the core counts.
            load = partial(import_module, "strudel.api.model")
            counted = count(
                inputs, settings, resources, folder, sentences=sentences, journal=journal, first=first, meanwhile=load
            )
        note_repeats(counted.inputs)
        refuse_repeats([*sources, ("", counted.inputs)])
        from strudel.model.merging import model_counts
        from strudel.model.writing import write_model

        if models:
            old = model_counts(models, folder, resources)
            counted = Counted(old.runs + counted.runs, old.inputs + counted.inputs, counted.spools, models=old.models)
        write_model(draft, counted, settings, resources)
        for model in models:
            # Windows replaces no file that is open.
            if os.name == "nt" and isinstance(place, Path) and model.archive.path == place.absolute():
                model.archive.close()
