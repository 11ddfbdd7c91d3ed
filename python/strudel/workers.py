"""Counting and merging on a Dask cluster.

Each task counts a piece of the corpus into a run, in a folder that all machines share. Other tasks then add up all
the runs for a span of concepts each, and read only those rows. A lost worker costs only the tasks that it had in hand.
"""

import json
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, Self, TypeAlias

from strudel import _core
from strudel.count.counting import Counted, Share, Span, add_notes, count
from strudel.count.journal import address, digest, job_key, stamp
from strudel.count.runs import spill
from strudel.count.settings import Settings
from strudel.errors import ClusterError, DiskError, InputError, OptionError, note, require
from strudel.progress import Bar
from strudel.read.inputs import Input, Reading, find_inputs
from strudel.read.summary import review
from strudel.resources import THREAD, Resources
from strudel.urls import failing, filesystem, is_url, shown

try:
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError:
    raise OptionError("a cluster needs Dask; pip install 'strudel-semantics[dask]'") from None

ClientLike: TypeAlias = "distributed.Client | str"
"""A client, or the address of a scheduler."""

LARGEST_PIECE = 4 << 30
"""Bytes. A piece is what a lost worker costs, but each adds a vocabulary to the merge."""


@dataclass(frozen=True)
class Part:
    """Some blocks of an input, as a worker finds them."""

    address: str
    name: str
    size: int | None
    reading: Reading
    if_text: bool
    share: Share


@dataclass(frozen=True)
class Job:
    """What all the pieces of a build have in common."""

    settings: Settings
    resources: Resources
    sentences: bool
    folder: str
    """A path or a URL."""
    resumable: bool


@contextmanager
def counting_on(client: ClientLike, job: Job, inputs: list[Input], folder: Path) -> Iterator[Counted]:
    """Count on a cluster, which then serves the merge. `folder` is the working folder on this machine."""
    for each in inputs:
        require(address(each) is not None, f"workers cannot read {each.name}, a stream; give them files or URLs")
    with ExitStack() as stack:
        dask = stack.enter_context(_connect(client)) if isinstance(client, str) else client
        stack.enter_context(_reporting(dask))
        system, path = filesystem(job.folder)
        try:
            yield _count(dask, job, inputs, folder)
        except BaseException:
            with suppress(Exception):
                system.invalidate_cache()
                if job.resumable and system.glob(f"{path}/*.json"):
                    note(f"the counts so far are kept in {shown(job.folder)}, and the same command goes on from them")
                else:
                    system.rm(path, recursive=True)
            raise


def _connect(scheduler: str) -> Any:
    try:
        return distributed.Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"no Dask scheduler answers at {scheduler}; check the address, and start one there"
        ) from error


@contextmanager
def _reporting(client: Any) -> Iterator[None]:
    """The cluster's failures as one line."""
    try:
        yield
    except distributed.KilledWorker as error:
        raise ClusterError("every worker that tried one task died; give them more memory, or lower --memory") from error
    except (distributed.CancelledError, CommClosedError) as error:
        raise ClusterError("the connection to the scheduler was lost; start it again and repeat the command") from error
    except ImportError as error:
        raise ClusterError(f"a worker lacks a package ({error}); install strudel-semantics[dask] on all") from error


def _slots(client: Any) -> int:
    """How many tasks the workers run at once. Workers that wait in a cluster's queue are waited for."""
    if not client.nthreads():
        note("waiting for a worker to join the scheduler")
        client.wait_for_workers(1)
    return max(sum(client.nthreads().values()), 1)


def _count(client: Any, job: Job, inputs: list[Input], local: Path) -> Counted:
    system, path = filesystem(job.folder)
    slots = _slots(client)
    with failing(DiskError, job.folder, "cannot be written"):
        system.makedirs(path, exist_ok=True)
        system.invalidate_cache()
        found = {name.rpartition("/")[2] for name in system.ls(path, detail=False)}
        # A resumed build must cut the same pieces, however many workers it has.
        planned = next((int(name[6:]) for name in found if name.startswith("slots-")), slots)
        system.pipe_file(f"{path}/slots-{planned}", _core.__version__.encode())
        key, stamps = (
            job_key(job.settings, job.resources, job.sentences),
            [stamp(each) or uuid.uuid4() for each in inputs],
        )
        pieces = {
            digest(key, [(part.share, stamps[part.share[0]]) for part in piece]): piece
            for piece in cut_pieces(inputs, planned)
        }
        done = {name: result for name in pieces if f"{name}.json" in found and (result := _finished(job, name))}
        for name in found - {f"slots-{planned}"}:
            if name[:32] not in done:
                system.rm(f"{path}/{name}", recursive=True)
    if done:
        note(f"going on from an unfinished build, after {len(done):,} of {len(pieces):,} pieces")
    elif any(name.endswith(".json") for name in found):
        note("starting afresh, not from the unfinished build: its settings or inputs were different")
    done |= _count_pieces(client, job, {name: piece for name, piece in pieces.items() if name not in done}, planned)

    records: list[dict[str, Any]] = [{} for _ in inputs]
    for name, piece in pieces.items():
        for part, record in zip(piece, done[name]["inputs"], strict=True):
            number = part.share[0]
            if records[number].get("checksum", record["checksum"]) != record["checksum"]:
                raise InputError(f"{part.name} is not the same on all workers, or changed as it was read; try again")
            records[number] = add_notes(records[number], record) | {"bytes": part.size}
    review(records)
    runs = SharedRuns(job.folder, [next(iter(done[name]["files"].items())) for name in pieces])
    spools = [spool for name in pieces for spool in list(done[name]["files"])[1:]]
    counted = Counted(runs.open(), records, [_fetch(job.folder, spool, local) for spool in spools])
    return replace(counted, elsewhere=partial(_merge_spans, client, runs))


def cut_pieces(inputs: list[Input], slots: int) -> list[list[Part]]:
    """Pieces of about one size, two or more for each slot. Small inputs share a piece, and a large one is split."""
    sizes = [LARGEST_PIECE if each.size is None else each.size for each in inputs]
    limit = max(min(ceil(sum(sizes) / (2 * slots)), LARGEST_PIECE), 1)
    split: list[list[Part]] = []
    whole: list[list[Part]] = []
    held = limit
    for number, (each, size) in enumerate(zip(inputs, sizes, strict=True)):
        # All who share an input read all of it, though each counts only its turn of the blocks.
        turns = min(ceil(size / limit), slots) if each.size else 1
        part = partial(Part, address(each) or "", each.name, each.size, each.reading, each.if_text)
        if turns > 1:
            split += [[part((number, turn, turns))] for turn in range(turns)]
            continue
        if held + size > limit or not whole:
            whole.append([])
            held = 0
        whole[-1].append(part((number, 0, 1)))
        held += size
    return split + whole


def _finished(job: Job, name: str) -> dict[str, Any] | None:
    """What an earlier build made of a piece, if it is whole."""
    system, path = filesystem(job.folder)
    with suppress(ValueError, OSError):
        result: dict[str, Any] = json.loads(system.cat_file(f"{path}/{name}.json"))
        if all(system.size(f"{path}/{file}") == size for file, size in result["files"].items()):
            return result
    return None


def _count_pieces(client: Any, job: Job, pieces: dict[str, list[Part]], slots: int) -> dict[str, dict[str, Any]]:
    futures = [client.submit(count_piece, job, name, piece, slots, pure=False) for name, piece in pieces.items()]
    try:
        with Bar("Counting", len(futures)) as bar:
            tokens = 0
            for number, future in enumerate(distributed.as_completed(futures, loop=client.loop), 1):  # type: ignore[no-untyped-call]
                tokens += sum(each["tokens"] for each in future.result()["inputs"])
                bar.update(number, tokens)
        return dict(zip(pieces, client.gather(futures), strict=True))
    finally:
        for future in futures:
            future.release()


def count_piece(job: Job, name: str, piece: list[Part], slots: int) -> dict[str, Any]:
    """On a worker: count a piece, and put its run and spools in the shared folder."""
    worker, (system, path) = distributed.get_worker(), filesystem(job.folder)
    where = f"the worker at {worker.address}"
    try:
        version = system.cat_file(f"{path}/slots-{slots}").decode()
    except OSError as error:
        raise ClusterError(
            f"{where} cannot see {shown(job.folder)}; write the model to a shared file system, or to a URL"
        ) from error
    if version != _core.__version__:
        raise ClusterError(f"{where} has Strudel {_core.__version__}, not {version}; install the same one everywhere")
    inputs = [_find(part, where) for part in piece]
    # Dask pauses a worker well before its limit.
    memory = min(job.resources.memory, (worker.memory_manager.memory_limit or 1 << 60) * 6 // 10)
    resources = Resources.within(memory, max(memory * 3 // 4 // worker.state.nthreads, THREAD), 1)
    resources = replace(resources, block=job.resources.block)
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as scratch:
        shares, run = [part.share for part in piece], Path(scratch, "run")
        counted = count(inputs, job.settings, resources, Path(scratch), sentences=job.sentences, shares=shares)
        spill(counted.runs, run, resources)
        # A worker that was given up for lost may still be at this piece, so each attempt has names of its own.
        attempt = uuid.uuid4().hex
        files = {f"{name}-{attempt}-{file.name}": file for file in [run, *counted.spools]}
        result = {"files": {new: file.stat().st_size for new, file in files.items()}, "inputs": counted.inputs}
        with failing(DiskError, job.folder, "cannot be written"):
            for new, file in files.items():
                system.put_file(str(file), f"{path}/{new}")
            system.pipe_file(f"{path}/{name}.json", json.dumps(result).encode())
    return result


def _find(part: Part, where: str) -> Input:
    with suppress(InputError):
        found = find_inputs(part.address, part.reading)
        if [each.size for each in found] == [part.size]:
            return replace(found[0], name=part.name, if_text=part.if_text)
    raise InputError(f"{shown(part.address)}: {where} has no such file, or another; use a shared file system or URLs")


def _fetch(folder: str, name: str, local: Path) -> Path:
    if not is_url(folder):
        return Path(folder, name)
    system, path = filesystem(folder)
    with failing(DiskError, folder, "cannot be read"):
        system.get_file(f"{path}/{name}", str(local / name))
    return local / name


class SharedRuns:
    """The runs in a shared folder. Dask keeps a copy on each worker, which reads their indexes once."""

    def __init__(self, folder: str, files: list[tuple[str, int]]) -> None:
        self._folder, self._files = folder, files
        self._lock = threading.Lock()
        self._merge: _core.Merge | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self._folder, self._files)

    def open(self) -> list[_core.Run]:
        if not is_url(self._folder):
            return [_core.Run.open(Path(self._folder, name)) for name, _ in self._files]
        system, path = filesystem(self._folder)

        def read(name: str, start: int, end: int) -> bytes:
            with failing(DiskError, self._folder, "cannot be read"):
                return bytes(system.cat_file(f"{path}/{name}", start=start, end=end))

        return [_core.Run.remote(name, size, partial(read, name)) for name, size in self._files]

    def work_on(self, work: Callable[[_core.Merge, Span], Any], span: Span) -> Any:
        with self._lock:
            if self._merge is None:
                self._merge = _core.Merge(self.open())
        return work(self._merge, span)


def _merge_spans(client: Any, runs: SharedRuns, work: Callable[..., Any], spans: list[Span]) -> Iterator[Any]:
    # As the result of a task, and not scattered, the runs can be made again if all who hold them die.
    held, ahead = client.submit(SharedRuns, *runs.__reduce__()[1], pure=False), 2 * _slots(client)
    pending: deque[Any] = deque()
    for span in spans:
        pending.append(client.submit(SharedRuns.work_on, held, work, span, pure=False))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
