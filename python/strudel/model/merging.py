"""Saved models as counts again, and the checks that they may be added up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from strudel import _core
from strudel.count.counting import Counted
from strudel.count.runs import stored_runs
from strudel.count.settings import Settings
from strudel.count.words import lines_of
from strudel.errors import ModelError, require
from strudel.model.tables import Tables
from strudel.progress import track
from strudel.resources import Resources


def common_settings(models: Sequence[Tables], threshold: float | None) -> Settings:
    """The settings of the models, which must agree. A `threshold` replaces theirs, since counts do not depend on it."""
    require(len(models) > 0, "there is nothing to merge; name at least one model")
    require(threshold is None or threshold >= 0, f"the threshold is {threshold}, and must be 0 or more")
    for model in models:
        if not model.archive.parts("counts"):
            raise ModelError(
                f"{model.archive.name} is a slim model, which has no counts to merge, add to or score again; "
                "use the full model, or build one from the corpus"
            )
    first, *others = [
        each.settings if threshold is None else replace(each.settings, threshold=threshold) for each in models
    ]
    for model, other in zip(models[1:], others, strict=True):
        if found := list(_differences(first, other)):
            only_scores = replace(other, threshold=first.threshold)
            remedy = (
                "build them with the same settings"
                if any(_differences(first, only_scores))
                else "choose one with --threshold"
            )
            names = f"{models[0].archive.name} and {model.archive.name}"
            raise ModelError(f"{names} differ in {' and in '.join(found)}; {remedy}")
    return replace(first, examples=max(model.settings.examples for model in models))


def _differences(a: Settings, b: Settings) -> Iterator[str]:
    if a.file != b.file:
        # Presets differ in nearly everything, and their names say it all.
        if a.name != b.name:
            yield f"their grammars ({a.name} and {b.name}, at {_some(list(_changed(a.file, b.file)))})"
            return
        yield f"their grammars (at {_some(list(_changed(a.file, b.file)))})"
    if a.window != b.window:
        yield f"the window ({a.window} and {b.window})"
    if a.threshold != b.threshold:
        yield f"the threshold ({a.threshold} and {b.threshold})"
    lists = {"the concept list": (a.concepts, b.concepts), "the stop list": (a.stop, b.stop)}
    lists |= {f"the list {name}": (a.lists.get(name), b.lists.get(name)) for name in sorted(a.lists | b.lists)}
    for title, (one, other) in lists.items():
        if (one is None) != (other is None):
            yield f"{title} (only the {'second' if one is None else 'first'} was given one)"
        elif apart := sorted(set(one or []) ^ set(other or [])):
            yield f"{title} (only one has {_some(apart)})"


def _changed(a: Any, b: Any, place: str = "") -> Iterator[str]:
    """The places at which two parsed grammars differ. A rule goes by its name."""
    if a == b:
        return
    if all(
        isinstance(each, list) and all(isinstance(rule, dict) and "name" in rule for rule in each) for each in (a, b)
    ):
        a, b = ({rule["name"]: rule for rule in each} for each in (a, b))
    if isinstance(a, dict) and isinstance(b, dict) and a != b:
        for key in a | b:
            yield from _changed(a.get(key), b.get(key), f"{place}.{key}".lstrip("."))
    else:
        yield place


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def model_counts(models: Sequence[Tables], folder: Path, resources: Resources) -> Counted:
    """The counts of saved models, as runs in `folder`."""
    counted, paths = Counted([], []), [folder / f"model-{number}" for number in range(len(models))]
    for model, path in zip(track("Unpacking", models, len(models)), paths, strict=True):
        _write_run(model, path, resources)
        counted.models.append((model, len(counted.inputs)))
        counted.inputs += model.manifest["inputs"]
    counted.runs = stored_runs(paths, folder, resources)
    return counted


def _write_run(model: Tables, path: Path, resources: Resources) -> None:
    def columns(part: str) -> tuple[dict[str, Any], Any]:
        rows = {column.name: column.to_numpy() for column in model.archive.table(part)}
        return rows, rows.pop("pattern")

    with model.archive.checked():
        words, types = model.archive.table("words"), model.archive.table("types")["type"]
        vocabulary = lines_of(words), words["frequency"].to_numpy(), "\n".join(types)
        del words
        _core.Run.write(path, vocabulary, resources.map(columns, model.archive.parts("counts")))
