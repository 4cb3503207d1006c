"""Measure a model on its training rows, so that it can be checked on new ones."""
