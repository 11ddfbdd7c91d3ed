"""The command line: a thin shell over the Python API. Importing a module of commands registers them."""

import gc
import io
import os
import sys
import warnings
from importlib import import_module
from typing import TYPE_CHECKING

from strudel.errors import StrudelError, StrudelWarning

if TYPE_CHECKING:
    from typer import Typer

MODULES = ("building", "model", "evidence", "analyses", "rules", "tagging", "adjectives", "evaluation")


def commands(wanted: str | None = None) -> "Typer":
    """The program with all its commands, or with no more than must be imported to find the `wanted` one."""
    from strudel.cli.app import app

    for module in MODULES:
        import_module(f"{__name__}.{module}")
        if any(command.callback and command.callback.__name__ == wanted for command in app.registered_commands):
            break
    return app


def main() -> None:
    # On Windows a pipe or file would get the local code page, which lacks most letters.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # Imports make most of a command's objects and none of its garbage, and the collector would visit them many times.
    gc.set_threshold(200_000)
    # The idle threads of NumPy and SciPy would spin.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    from strudel.cli.app import say

    warnings.simplefilter("always", StrudelWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
    try:
        commands("".join(sys.argv[1:2]))(prog_name="strudel")
    except (StrudelError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
