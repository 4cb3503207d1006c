"""Public benchmark data, which is kept outside the project."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("FUZZYWEB_SHARED", Path(__file__).parents[2] / "shared"))


def shared(name):
    """The path of a file such as "data/iris/iris.dat". The test is skipped where it is absent."""
    if not (SHARED / name).exists():
        pytest.skip(f"{SHARED / name} is absent; FUZZYWEB_SHARED names the folder of public data")
    return SHARED / name
