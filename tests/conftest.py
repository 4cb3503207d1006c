"""Fixtures for every test, and the choice and order of the tests."""

import gc

import pytest

gc.set_threshold(50_000)  # as in a web process

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.people",
    "tests.fixtures.server",
    "tests.fixtures.services",
    "tests.fixtures.datasets",
    "tests.fixtures.experiments",
]


# A test that uses one of these starts a browser or a server, or visits every page.
SLOW_FIXTURES = {"browser", "installation", "empty_installation", "postgres", "redis", "world"}
# `--quick` also omits the tests with one of these in their ids, which fit many or large models.
LONG = (
    "as_documented",
    "/cli/test_compare.py",
    "/compact/test_effects.py",
    "/compact/test_learner.py",
    "/server/",
    "/stored/",
    "/test_contract.py",
    "/test_deciding.py",
    "/test_downloads.py",
    "/test_launch_form.py",
    "/test_limits.py",
    "/test_reasons.py",
    "/test_refitting.py",
    "/test_verdicts.py",
    "/test_weighted_rows.py",
    "/test_week.py",
    "/test_without_jit.py",
)


def pytest_addoption(parser):
    parser.addoption(
        "--web-only",
        action="store_true",
        help="only the tests that use the database, and start no server or browser",
    )
    parser.addoption(
        "--quick",
        action="store_true",
        help="no slow test, and only the first case of a test that has several",
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.option.web_only:
        items[:] = filter(is_web, items)
    if config.option.quick:
        items[:] = first_cases(filter(is_quick, items))
    items.sort(key=is_slow, reverse=True)  # or one process would end long after the others


def pytest_collection_finish():
    gc.freeze()  # or the collector would search through every library, again and again


def is_web(item):
    uses = set(item.fixturenames)
    database = uses & {"db", "transactional_db"} or item.get_closest_marker("django_db")
    return database and not uses & {"installation", "browser"}


def is_slow(item):
    return not SLOW_FIXTURES.isdisjoint(item.fixturenames)


def is_quick(item):
    return not is_slow(item) and not any(part in item.nodeid for part in LONG)


def first_cases(items):
    first = {}
    for item in items:
        first.setdefault((item.path, item.originalname), item)
    return list(first.values())
