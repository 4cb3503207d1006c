"""Definitions, runs, tasks, traces and comparisons."""
