"""Fixtures for every test."""

pytest_plugins = ["tests.fixtures.people", "tests.fixtures.datasets"]
