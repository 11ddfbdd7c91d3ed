"""Sorted runs of counts: spilling them, and making ready to add them up."""

from itertools import count
from pathlib import Path

from strudel import _core
from strudel.resources import Resources, patiently

FEW = 8
"""So many runs are always merged at once."""


def merged(runs: list[_core.Run]) -> _core.Merge:
    return patiently(lambda: _core.Merge(runs))


def spill(runs: list[_core.Run], path: Path, resources: Resources) -> None:
    """Add up runs into one file."""
    resources.trim()
    merged(runs).write(path, resources.part, resources.threads)


def stored_runs(paths: list[Path], folder: Path, resources: Resources) -> list[_core.Run]:
    """Open runs for one merge, which holds the index of each. Too many for that are first added up in `folder`."""
    queue = [(path, _core.Run.open(path).index_size()) for path in paths]
    for turn in count():
        if len(queue) <= FEW or sum(size for _, size in queue) <= resources.runs:
            break
        group: list[Path] = []
        held = 0
        while len(group) < FEW or held + queue[0][1] <= resources.runs:
            path, size = queue.pop(0)
            group.append(path)
            held += size
        spill([_core.Run.open(path) for path in group], total := folder / f"{paths[0].name}-sum-{turn}", resources)
        queue.append((total, _core.Run.open(total).index_size()))
        for path in set(group).difference(paths):
            path.unlink()
    return [_core.Run.open(path) for path, _ in queue]
