"""The default learner: a few short rules that add up."""

from fuzzyweb.engine.methods.compact.learner import COMPACT

METHODS = (COMPACT,)
