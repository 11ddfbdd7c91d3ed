"""How much of the machine a job may use."""

import ctypes
import math
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from strudel.errors import OptionError, note, require

T = TypeVar("T")
R = TypeVar("R")
Memory = int | str | None
"""Bytes, or a size such as `512M` or `1.5G`."""

MB = 1 << 20
SMALLEST = 256 * MB
FIXED = 128 * MB
"""What Python and the libraries take before any work."""
TAGGER = 56 * MB
"""What each thread's tagger takes."""
THREAD = 112 * MB
"""The least that a thread can work in."""
GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


@dataclass(frozen=True)
class Resources:
    """Threads, and sizes of the pieces of work. Results never depend on them."""

    threads: int
    block: int | None = None
    """Bytes of corpus that a thread reads at a time."""
    lexicon: int | None = None
    """Bytes that a thread's table of tokens may take."""
    buffer: int = 1 << 21
    """Tuples that a thread sorts at a time."""
    runs: int = 1 << 30
    """Bytes of sorted counts that are held in memory, over all threads."""
    part: int = 1 << 19
    """Tuples that a thread merges and scores at a time."""
    memory: int = 1 << 40
    """The budget that the sizes are derived from."""
    checkpoint: float = 30
    """The most seconds of counting that a killed build loses."""

    @classmethod
    def of(cls, threads: int | None = None, memory: Memory = None) -> Self:
        """By default all cores and half the memory of the machine, or of the container or cluster job."""
        require(threads is None or 1 <= threads <= 1024, f"threads is {threads}, and must be from 1 to 1024")
        budget = max(machine_memory() // 2, SMALLEST) if memory is None else parse_memory(memory)
        fed = min(threads or machine_cores(), (budget - FIXED) // THREAD)
        if threads and fed < threads:
            note(f"{budget // MB:,}M of memory feeds only {fed} of the {threads} threads; raise --memory for more")
        return cls.within(budget, budget - FIXED, fed)

    @classmethod
    def within(cls, memory: int, room: int, threads: int) -> Self:
        """Share `room` bytes among threads. The defaults are the largest sizes, past which nothing gets faster."""
        counting = room // threads - TAGGER
        return cls(
            threads,
            lexicon=min(counting * 30 // 100, 256 * MB),
            # A tuple takes 32 bytes, and twice that while it is sorted.
            buffer=min(counting * 20 // 100 // 64, cls.buffer),
            runs=min(threads * counting * 35 // 100, max(cls.runs, threads * 256 * MB)),
            part=min(room // threads // 800, cls.part),
            memory=memory,
        )

    def expect(self, held: int) -> None:
        """Tell the user if what must be held whole will not fit."""
        if (needed := FIXED + held) > self.memory:
            note(f"scoring this corpus needs about {needed // MB:,}M, more than --memory; going on all the same")

    def free(self) -> int:
        """What the process has left of the budget."""
        import psutil

        self.trim()
        return self.memory - int(psutil.Process().memory_info().rss)

    def trim(self) -> None:
        """Near the budget, give freed memory back to the system. The GNU C library would keep hundreds of MB."""
        if sys.platform == "linux":
            with suppress(OSError, AttributeError):
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                if pages * os.sysconf("SC_PAGE_SIZE") > self.memory * 0.7:
                    ctypes.CDLL(None).malloc_trim(0)

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Work on the items side by side and give the results in order, with only a few in memory at once."""
        pending: deque[Future[R]] = deque()
        pool = ThreadPoolExecutor(self.threads)
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > self.threads:
                    yield pending.popleft().result()
                    self.trim()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
            self.trim()


_blas_lock, _blas_limits = threading.Lock(), list[Any]()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS would add threads of its own to ours. On a busy machine they spin, and an SVD takes ten times as long."""
    import scipy.linalg  # noqa: F401  Only libraries that are loaded get the limit.
    from threadpoolctl import threadpool_limits

    # The limit holds for the whole process, so the last of several builds lifts what the first one set.
    with _blas_lock:
        _blas_limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


def patiently(work: Callable[[], R]) -> R:
    """Make one long call into the core on another thread, so that Ctrl-C need not wait for it."""
    result: Future[R] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)
    return result.result()


def allow_open_files(files: int) -> None:
    """Make room for so many more. The usual limit of 1,024, or 256 on macOS, is less than a job array's models."""
    if sys.platform != "win32" and files > 64:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < files + 256:
            require(not 0 <= hard < files + 64, f"this system opens only {hard:,} files at once; merge in groups")
            resource.setrlimit(resource.RLIMIT_NOFILE, (files + 256 if hard < 0 else min(files + 256, hard), hard))


def parse_memory(memory: int | str) -> int:
    """The bytes in a budget. Its units are powers of 1,024, as in Slurm and Docker."""
    parts = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])i?)?b?\s*", str(memory), re.IGNORECASE)
    if not parts or not math.isfinite(size := float(parts[1]) * 1024 ** " kmgt".index((parts[2] or " ").lower())):
        raise OptionError(f"the memory budget is {memory!r}, and must be a size such as 512M or 4G")
    given = memory if parts[2] else f"{memory} bytes"
    require(size >= SMALLEST, f"a memory budget of {given} is too small; give at least {SMALLEST // MB}M")
    return int(size)


def machine_memory() -> int:
    import psutil

    limits = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    return min([int(psutil.virtual_memory().total), *(int(limit) for limit in limits if limit.isdigit())])


def machine_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [each.split() for each in _limits("", "cpu.max")]
    return min([cores or 1, *(math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdigit())])


def _limits(controller: str, name: str) -> list[str]:
    """A limit of this process's control group and of those above it. Version 2 has the controller ""."""
    limits = []
    with suppress(OSError):
        for _, controllers, group in (line.split(":", 2) for line in OWN_GROUPS.read_text().splitlines()):
            own = Path(group.lstrip("/"))
            for folder in [own, *own.parents] if controller in controllers.split(",") else []:
                with suppress(OSError):
                    limits.append((GROUPS / controller / folder / name).read_text().strip())
    return limits
