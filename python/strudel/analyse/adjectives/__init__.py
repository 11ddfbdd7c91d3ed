"""Adjective classes: groups of adjectives that are values of one attribute. docs/adjectives.md describes them.

The estimators are in the modules `linkage`, `topics`, `bidir` and `base`, which import scikit-learn.
"""

from strudel.analyse.adjectives.classes import AdjectiveClasses
from strudel.analyse.adjectives.counts import AdjectiveCounts
from strudel.analyse.adjectives.induce import Method, adjectives

__all__ = ["AdjectiveClasses", "AdjectiveCounts", "Method", "adjectives"]
