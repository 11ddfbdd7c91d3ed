"""The command line: a thin shell over the Python API. Importing a module of commands registers them."""

import gc
import io
import os
import sys
import warnings

from strudel.cli import adjectives, analyses, corpus, evaluation, evidence, model, tagging
from strudel.cli.app import app, say
from strudel.errors import StrudelError, StrudelWarning

__all__ = ["adjectives", "analyses", "corpus", "evaluation", "evidence", "main", "model", "tagging"]


def main() -> None:
    # On Windows a pipe or file would get the local code page, which lacks most letters.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # Imports make most of a command's objects and none of its garbage, and the collector would visit them many times.
    gc.freeze()
    gc.set_threshold(100_000)
    # SciPy's idle threads would spin.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    warnings.simplefilter("always", StrudelWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
    try:
        app(prog_name="strudel")
    except (StrudelError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
