"""Fixtures for every test."""

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.people",
    "tests.fixtures.server",
    "tests.fixtures.services",
    "tests.fixtures.datasets",
    "tests.fixtures.experiments",
]
