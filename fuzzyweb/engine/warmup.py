"""Compile every kernel ahead of its first use: `python -m fuzzyweb.engine.warmup`."""

import hashlib
import sys
from functools import cache
from pathlib import Path

import numba
import numpy as np

from fuzzyweb.engine.compiling import CACHE, ENGINE
from fuzzyweb.engine.fitting import fit
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.tables.table import Column, Table, Task


def is_ready(*methods: str) -> bool:
    """Whether these methods, or else all of them, are compiled for this installation."""
    return all(_marker(name).exists() for name in methods or METHODS if name in METHODS)


def warm_up() -> None:
    """Fit each method that is not compiled yet on a small table, the default one first."""
    for name, method in METHODS.items():
        if is_ready(name):
            continue
        for table in map(_small_table, method.tasks):
            model = fit(
                table, name, preset="quick" if "quick" in method.presets else None
            ).rule_base
            model.score(table)
            model.degrees(model.read(table))
        _marker(name).parent.mkdir(parents=True, exist_ok=True)
        _marker(name).touch()


@cache
def _marker(method: str) -> Path:
    return CACHE / f"ready-{_installation()}" / method


@cache
def _installation() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(ENGINE.rglob("*.py")))
    versions = f"{ENGINE} {sys.version} {numba.__version__}".encode()
    return hashlib.sha256(sources + versions).hexdigest()[:16]


def _small_table(task: Task) -> Table:
    a, b, c = np.random.default_rng(0).random((3, 120))
    kind = Column("kind", "category", (c > 0.5).astype(np.int32), ("p", "q"))
    target = Column("y", "number", a + b)
    if task == "classification":
        target = Column("y", "category", (1.5 * (a + b)).astype(np.int32), ("r", "s", "t"))
    return Table((Column("a", "number", a), Column("b", "number", b), kind, target), "y")


if __name__ == "__main__":
    warm_up()
