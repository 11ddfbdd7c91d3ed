"""Keeps the API working in a forked process.

The core is safe there, but polars is not: it waits forever for threads that only the parent has. So a forked process
hands each call to a fresh interpreter, which it starts once, and gets the result back by pickle.
"""

import io
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, wraps
from importlib import import_module
from itertools import islice
from typing import Any, ParamSpec, TypeVar, cast

from strudel.errors import OptionError, StrudelError

P = ParamSpec("P")
R = TypeVar("R")
C = TypeVar("C", bound=type)

_process = sys.modules.get("multiprocessing")
# A process may also have been forked before it imported Strudel.
_home = None if _process and _process.parent_process() and _process.get_start_method() == "fork" else os.getpid()
_local = threading.local()


def fork_safe(function: Callable[P, R]) -> Callable[P, R]:
    """For a public function."""
    return _forwarding(function, lambda *args, **kwargs: _call(function.__module__, function.__name__, args, kwargs))


def fork_safe_members(cls: C) -> C:
    """For a class with a method `_lend`, which gives a function and the arguments that open its object again."""
    for name in [name for name in dir(cls) if not name.startswith("_")] + ["__contains__"]:
        member = next(vars(base)[name] for base in cls.__mro__ if name in vars(base))
        ask = _asking(name)
        if isinstance(member, cached_property):
            setattr(cls, name, kept := cached_property(_forwarding(member.func, ask)))
            kept.__set_name__(cls, name)
        elif isinstance(member, property) and member.fget:
            setattr(cls, name, property(_forwarding(member.fget, ask)))
        elif callable(member):
            setattr(cls, name, _forwarding(member, ask))
    return cls


def _asking(name: str) -> Callable[..., Any]:
    return lambda owner, *args, **kwargs: _call(owner, name, args, kwargs)


def _forwarding(here: Callable[P, R], there: Callable[..., Any]) -> Callable[P, R]:
    @wraps(here)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        return here(*args, **kwargs) if os.getpid() == _home else cast(R, there(*args, **kwargs))

    return run


class _Request(pickle.Pickler):
    """Sends models by name, and keeps iterators here, to be drawn on as the work goes."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.iterators: list[Iterator[Any]] = []

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, Iterator):
            self.iterators.append(value)
            return len(self.iterators) - 1
        return value._lend() if hasattr(type(value), "_lend") else None


def _call(owner: object, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    request = _Request(content := io.BytesIO())
    try:
        request.dump((os.getcwd(), owner, name, args, kwargs))  # noqa: PTH109
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise OptionError(f"in a forked process, arguments must be picklable ({error}); start it by spawn") from error
    if getattr(_local, "pid", None) != os.getpid():
        _local.helper, _local.pid = _start(), os.getpid()
    process, pipe = _local.helper
    try:
        pipe.send_bytes(content.getvalue())
        while isinstance(reply := pipe.recv(), int):
            pipe.send(list(islice(request.iterators[reply], 256)))
    except BaseException as error:
        _local.pid = None
        pipe.close()
        process.send_signal(signal.SIGINT)
        if isinstance(error, EOFError | ConnectionError):
            raise StrudelError("the interpreter that works for this forked process died; check the memory") from error
        raise
    result, failure, notes = reply
    for message in notes:
        warnings.warn(message, stacklevel=4)
    if failure:
        raise failure
    return result


def _start() -> tuple[Any, Any]:
    import subprocess
    from multiprocessing import Pipe

    ours, theirs = Pipe()
    with theirs:
        code = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as me; me._serve({theirs.fileno()})"
        return subprocess.Popen([sys.executable, "-c", code], pass_fds=[theirs.fileno()]), ours


def _serve(descriptor: int) -> None:
    from multiprocessing.connection import Connection

    pipe, caller = Connection(descriptor), os.getppid()

    def watch() -> None:
        while os.getppid() == caller:
            time.sleep(0.2)
        os._exit(1)

    def draw(iterator: int) -> Iterator[Any]:
        while True:
            pipe.send(iterator)
            if not (items := pipe.recv()):
                return
            yield from items

    @lru_cache(maxsize=16)
    def borrow(make: Callable[..., Any], *arguments: Any) -> Any:
        return make(*arguments)

    class Request(pickle.Unpickler):
        def persistent_load(self, key: Any) -> Any:
            return draw(key) if isinstance(key, int) else borrow(*key)

    threading.Thread(target=watch, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while content := pipe.recv_bytes():
            result = failure = None
            with warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always", UserWarning)
                try:
                    folder, owner, name, args, kwargs = Request(io.BytesIO(content)).load()
                    os.chdir(folder)
                    member = getattr(import_module(owner) if isinstance(owner, str) else owner, name)
                    result = member(*args, **kwargs) if callable(member) else member
                except Exception as error:
                    failure = error
            pipe.send((result, failure, [each.message for each in notes]))
