"""Strudel reads a corpus and tells what things are like."""

from strudel import baselines, evaluate
from strudel._core import __version__
from strudel.analyse.adjectives import AdjectiveClasses, AdjectiveCounts, adjectives
from strudel.analyse.property_types import PropertyTypes
from strudel.analyse.vectors import Vectors
from strudel.api import Model, add, build, explain, fit, load, merge, tuples
from strudel.count.settings import preset_text as grammar
from strudel.errors import (
    ClusterError,
    DiskError,
    GrammarError,
    InputError,
    ModelError,
    OptionError,
    StrudelError,
    StrudelWarning,
    UnknownConceptError,
)
from strudel.read.inputs import Reading
from strudel.read.items import Texts
from strudel.read.tagging import tag
from strudel.show import plots
from strudel.show.notebook import Categories

__all__ = [
    "AdjectiveClasses",
    "AdjectiveCounts",
    "Categories",
    "ClusterError",
    "DiskError",
    "GrammarError",
    "InputError",
    "Model",
    "ModelError",
    "OptionError",
    "PropertyTypes",
    "Reading",
    "StrudelError",
    "StrudelWarning",
    "Texts",
    "UnknownConceptError",
    "Vectors",
    "__version__",
    "add",
    "adjectives",
    "baselines",
    "build",
    "evaluate",
    "explain",
    "fit",
    "grammar",
    "load",
    "merge",
    "plots",
    "tag",
    "tuples",
]
