"""Strudel's exceptions. Each message is one line that names the cause and the way out."""

import warnings


class StrudelError(Exception):
    """The base of every error that is the input's fault, or the machine's."""


class InputError(StrudelError, ValueError):
    """A corpus, word list or other input is missing or cannot be read."""


class OptionError(StrudelError, ValueError):
    """An option has a value that it cannot take."""


class GrammarError(StrudelError, ValueError):
    """A grammar has a mistake."""


class ModelError(StrudelError):
    """A model is missing, damaged, too new, or lacks what was asked of it."""


class UnknownConceptError(StrudelError, LookupError):
    """The model has no such concept."""


class DiskError(StrudelError, OSError):
    """A result or a working file cannot be written."""


class ClusterError(StrudelError):
    """A scheduler or its workers cannot be reached, or cannot do the work."""


class StrudelWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


def note(message: str) -> None:
    warnings.warn(message, StrudelWarning, stacklevel=3)


def require(condition: bool, message: str) -> None:
    """Check an option."""
    if not condition:
        raise OptionError(message)
