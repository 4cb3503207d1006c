"""Scores, baselines and the statistics of a comparison."""
