"""Fixtures for every test."""

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.people",
    "tests.fixtures.server",
    "tests.fixtures.services",
    "tests.fixtures.datasets",
    "tests.fixtures.experiments",
]


def pytest_addoption(parser):
    parser.addoption(
        "--web-only",
        action="store_true",
        help="only the tests that use the database, and start no server or browser",
    )


def pytest_collection_modifyitems(config, items):
    def is_web(item):
        uses = set(item.fixturenames)
        database = uses & {"db", "transactional_db"} or item.get_closest_marker("django_db")
        return database and not uses & {"installation", "browser"}

    if config.option.web_only:
        items[:] = filter(is_web, items)
