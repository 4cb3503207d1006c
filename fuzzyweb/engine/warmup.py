"""Compile every kernel ahead of its first use: `python -m fuzzyweb.engine.warmup`."""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from fuzzyweb.engine.compiling import CACHE, ENGINE
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.fitting import learn
from fuzzyweb.engine.methods.registry import DEFAULT, METHODS
from fuzzyweb.engine.tables.table import Column, Table, Task


def is_ready(*methods: str) -> bool:
    """Whether these methods, or else all of them, are compiled for this installation."""
    return all(_marker(name).exists() for name in methods or METHODS if name in METHODS)


def warm_up(*methods: str) -> None:
    """Compile these methods, or else all of them, the default one first.

    A process that finds another compiling the same method waits for it, and then uses its work.
    """
    for name in methods or METHODS:
        if not is_ready(name):
            with FileLock(_marker(name).with_suffix(".lock")):
                if not is_ready(name):
                    _rehearse(name)
                    _marker(name).touch()


def preload() -> None:
    """Load numba and the default method in a process that is about to fork, for its children."""
    if is_ready(DEFAULT):
        _rehearse(DEFAULT)


def _rehearse(name: str) -> None:
    """Fit and use a method on small tables, which compiles its kernels or loads them."""
    method = METHODS[name]
    preset = "quick" if "quick" in method.presets else None
    for table in map(_small_table, method.tasks):
        with suppress(InputError):
            model = learn(table, method, method.configure(preset), seed=1).rule_base
            model.score(table)
            model.degrees(model.read(table))


@cache
def _marker(method: str) -> Path:
    return CACHE / f"ready-{_installation()}" / method


@cache
def _installation() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(ENGINE.rglob("*.py")))
    versions = f"{ENGINE} {sys.version} {_compiler()}".encode()
    return hashlib.sha256(sources + versions).hexdigest()[:16]


def _compiler() -> str:
    """numba and what it compiles for. A cache may be shared by machines, or built into an image."""
    import llvmlite.binding as llvm
    import numba

    config: Any = numba.config
    chosen = (config.CPU_NAME, config.CPU_FEATURES, config.ENABLE_AVX, config.DISABLE_JIT)
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every platform, and numba then goes by the name.
        features = ""
    return f"{numba.__version__} {llvm.get_host_cpu_name()} {features} {chosen}"


def _small_table(task: Task) -> Table:
    """It has every kind of cell, so that no kernel is left out."""
    a, b, c = np.random.default_rng(0).random((3, 120))
    kind = Column("kind", "category", (3 * c).astype(np.int32), ("o", "p", "q"))
    target = Column("y", "number", a + b)
    if task == "classification":
        target = Column("y", "category", (1.5 * (a + b)).astype(np.int32), ("r", "s", "t"))
    with_blanks = Column("b", "number", np.where(b < 0.9, b, np.nan))
    return Table((Column("a", "number", a), with_blanks, kind, target), "y")


if __name__ == "__main__":
    warm_up()
