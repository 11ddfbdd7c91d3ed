"""How much of the machine a job may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self, TypeVar

from strudel.errors import require

T = TypeVar("T")
R = TypeVar("R")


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

    @classmethod
    def of(cls, threads: int | None = None) -> Self:
        require(threads is None or 1 <= threads <= 1024, f"threads is {threads}, and must be from 1 to 1024")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(threads or cores or 1)

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Work on the items side by side and give the results in order, with only a few in memory at once."""
        pending: deque[Future[R]] = deque()
        pool = ThreadPoolExecutor(self.threads)
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
