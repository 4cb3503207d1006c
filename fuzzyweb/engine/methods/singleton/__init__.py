"""Singleton systems whose terms and consequents are tuned by evolution."""

from fuzzyweb.engine.methods.singleton import covariance, genetic, strategy

METHODS = (strategy.METHOD, genetic.METHOD, covariance.METHOD)
