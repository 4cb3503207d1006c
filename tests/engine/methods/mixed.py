"""A table that tests kernels hard: many ties, values on corners, categories and several classes."""

import numpy as np

from tests.engine.samples import table_of


def mixed(rows, classes=5, seed=0):
    rng = np.random.default_rng(seed)
    smooth, steps, kind = rng.random(rows), rng.integers(0, 9, rows), rng.integers(0, 4, rows)
    signal = smooth + steps / 8 + (kind == 2) / 2 + rng.normal(0, 0.2, rows)
    y = [f"c{rank * classes // rows:03}" for rank in signal.argsort().argsort()]
    return table_of({"smooth": smooth, "steps": steps, "kind": [f"k{k}" for k in kind], "y": y})
