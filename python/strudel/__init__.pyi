from . import baselines, evaluate
from ._core import __version__
from .analyse.adjectives import AdjectiveClasses, AdjectiveCounts, adjectives
from .analyse.property_types import PropertyTypes
from .analyse.vectors import Vectors
from .api.building import add, build, merge
from .api.model import Model, fit, load
from .api.rules import explain, tuples
from .count.settings import grammar
from .errors import (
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
from .read.inputs import Reading
from .read.items import Texts
from .read.tagging import tag
from .show import plots
from .show.notebook import Categories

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
