"""A progress bar on stderr, for work that takes more than a moment and is watched in a terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
PATIENCE = 0.5


class Bar:
    """Use it in a `with` statement, and call `update` as often as is handy."""

    def __init__(self, title: str, total: float | None) -> None:
        self._title, self._total = title, total
        self._start = time.monotonic()
        self._shown: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._shown.stop()

    def update(self, done: float, tokens: int | None = None) -> None:
        elapsed = time.monotonic() - self._start
        if elapsed < PATIENCE or not (sys.stderr and sys.stderr.isatty()):
            return
        shown = self._shown = self._shown or self._show()
        rate = "" if tokens is None else f"{tokens / 1e6:,.0f}M tokens, {tokens / elapsed / 1e6:.1f}M a second"
        shown.update(shown.task_ids[0], completed=done, rate=rate)

    def _show(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        columns, rate = Progress.get_default_columns(), "{task.fields[rate]}"
        shown = Progress(*columns, rate, console=Console(stderr=True), transient=True, redirect_stdout=False)
        shown.add_task(self._title, total=self._total, rate="")
        shown.start()
        return shown


def track(title: str, items: Iterable[T], total: int) -> Iterator[T]:
    with Bar(title, total) as bar:
        for done, item in enumerate(items, 1):
            bar.update(done)
            yield item
