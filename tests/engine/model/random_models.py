"""Random rule bases of every kind, and rows to try them on."""

import numpy as np

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.variables import CategoryInput, Gaussian, NumberInput, Output, Triangle

KINDS = [
    ("weighted_average", "number"),
    ("weighted_average", "term"),
    ("weighted_sum", "nothing"),
    ("single_winner", "class"),
    ("weighted_vote", "class"),
    ("centroid", "term"),
    ("centroid", "class"),
]


def random_triangles(rng, count, vertical=0.0):
    peaks = np.sort(rng.random(count))
    widths = rng.uniform(0.1, 0.5, (count, 2)) * (rng.random((count, 2)) >= vertical)
    return tuple(
        Triangle(f"t{i}", peak - widths[i, 0], peak, peak + widths[i, 1])
        for i, peak in enumerate(peaks)
    )


def random_antecedent(rng, depth):
    if depth and rng.random() < 0.8:
        parts = tuple(random_antecedent(rng, depth - 1) for _ in range(rng.integers(2, 4)))
        return Join("and" if rng.random() < 0.75 else "or", parts)
    index, first = rng.integers(4), rng.integers(4)
    if index == 3:
        return Condition(index, tuple(sorted({first, rng.integers(4)})))
    return Condition(index, tuple(range(first, min(4, first + rng.integers(1, 3)))))


def random_model(reasoning, concludes, seed):
    rng = np.random.default_rng(seed)
    bells = tuple(Gaussian(f"g{i}", i / 3, 0.2) for i in range(4))
    inputs = (
        NumberInput("a", 0, 1, 0.4, random_triangles(rng, 4)),
        NumberInput("b", 0, 1, 0.6, random_triangles(rng, 4, vertical=0.3)),
        NumberInput("c", 0, 1, 0.5, bells if seed % 2 else random_triangles(rng, 4)),
        CategoryInput("d", ("p", "q", "r", "s"), 1),
    )
    classes = ("x", "y", "z") if concludes == "class" else ()
    fields = {"classes": classes, "conjunction": ("minimum", "product")[seed // 2 % 2]}
    additive = reasoning in ("weighted_sum", "weighted_vote")
    if additive:
        fields["base"] = tuple(rng.normal(size=len(classes) or 1))
    else:
        fields["otherwise"] = 1 if classes else 0.45
    if concludes == "term" or reasoning == "centroid":
        fields["output"] = Output(0, 1, random_triangles(rng, 3), (0.2, 0.5, 0.8)[: len(classes)])

    def rule():
        consequent = {"number": rng.normal(), "nothing": None}.get(concludes, int(rng.integers(3)))
        weight = rng.normal() if additive else rng.random()
        return Rule(random_antecedent(rng, 2), consequent, weight, enabled=rng.random() < 0.9)

    return RuleBase("target", inputs, tuple(rule() for _ in range(6)), reasoning, **fields)


def random_columns(model, rows, seed):
    """With values out of range, on the terms' peaks, and missing."""
    rng = np.random.default_rng(seed)
    columns = [*rng.uniform(-0.3, 1.3, (3, rows)), rng.integers(4, size=rows).astype(float)]
    for variable, cells in zip(model.inputs[:3], columns, strict=False):
        cells[:4] = [term.peak for term in variable.terms]
    for cells in columns:
        cells[rng.random(rows) < 0.05] = np.nan
    return columns
