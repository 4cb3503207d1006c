"""The slow, obvious twin of the inference. It reads a model's JSON and imports nothing of it."""

import math
from functools import reduce

import numpy as np


def line(x, foot, top):
    return np.clip((x - foot) / (top - foot), 0, 1)


def parabolas(x, foot, top):
    share = line(x, foot, top)
    return np.where(share < 0.5, 2 * share**2, 1 - 2 * (1 - share) ** 2)


def side(x, term, is_left):
    """The degree by the left or the right side alone, which is 1 on the term's other side."""
    kind, way = term["kind"], -1 if is_left else 1
    if kind == "sigmoid":
        is_there = (term["slope"] > 0) == is_left
        return 1 / (1 + np.exp(-term["slope"] * (x - term["middle"]))) if is_there else 1 + 0 * x
    top = term.get("peak", term.get("first" if is_left else "last"))
    name = "left" if is_left else "right"
    if top is None or term.get(f"{name}_shoulder") or term.get(name, 0) is None:
        return 1 + 0 * x
    beyond = np.maximum(way * (x - top), 0)
    if kind == "bell":
        return 1 / (1 + (beyond / term["width"]) ** (2 * term["steepness"]))
    if "gaussian" in kind:
        return np.exp(-0.5 * (beyond / term.get("sigma", term.get(f"{name}_sigma"))) ** 2)
    if term[name] == top:
        return 1.0 * (beyond == 0)
    return (line if kind in ("triangle", "trapezoid") else parabolas)(x, term[name], top)


def membership(x, first, last):
    with np.errstate(over="ignore"):
        return np.minimum(side(x, first, True), side(x, last, False))


def condition_degree(variable, named, x):
    if math.isnan(x) or ("categories" in variable and x < 0):
        if not variable["fills_blanks"]:
            return 0.0
        x = variable["fill"]
    if "categories" in variable:
        return float(x in named)
    first, last = variable["terms"][named[0]], variable["terms"][named[-1]]
    return float(membership(clamped(variable, x), first, last))


def clamped(variable, x):
    return min(max(x, variable["low"]), variable["high"]) if variable.get("clamps") else x


def degree(model, antecedent, row):
    if antecedent["kind"] == "missing":
        return float(math.isnan(row[antecedent["input"]]))
    if antecedent["kind"] == "terms":
        index = antecedent["input"]
        return condition_degree(model["inputs"][index], antecedent["terms"], row[index])
    if antecedent["kind"] == "not":
        rest = 1 - degree(model, antecedent["part"], row)
        return rest if rest > 1e-9 else 0.0
    parts = [degree(model, part, row) for part in antecedent["parts"]]
    if antecedent["operator"] == "and":
        return math.prod(parts) if model["conjunction"] == "product" else min(parts, default=1.0)
    if model["disjunction"] == "maximum":
        return max(parts)
    return reduce(lambda a, b: a + b - a * b, parts)


def centroid(output, fired, implication="minimum", aggregation="maximum", steps=20_000):
    axis = output["low"] + (np.arange(steps) + 0.5) / steps * (output["high"] - output["low"])
    outline = np.zeros_like(axis)
    for position, height in fired:
        term = membership(axis, output["terms"][position], output["terms"][position])
        shape = np.minimum(height, term) if implication == "minimum" else height * term
        outline = np.maximum(outline, shape) if aggregation == "maximum" else outline + shape
    return (axis * outline).sum() / outline.sum() if outline.any() else None


def value(model, consequent, row):
    """The number that a consequent stands for, or else its position."""
    if consequent["kind"] == "linear":
        filled = [
            v["fill"] if math.isnan(x) else clamped(v, x)
            for v, x in zip(model["inputs"], row, strict=True)
        ]
        return consequent["intercept"] + sum(filled[i] * s for i, s in consequent["slopes"])
    if consequent["kind"] == "term" and model["reasoning"]["kind"] == "weighted_average":
        term = model["output"]["terms"][consequent["position"]]
        return (term["left"] + term["peak"] + term["right"]) / 3
    return consequent.get("number", consequent.get("position"))


def choose(model, evidence):
    chances = np.array(evidence) / sum(evidence)
    if model["threshold"] is not None:
        positive = model["positive"]
        return positive if chances[positive] > model["threshold"] else 1 - positive
    return int(np.argmax(chances * (model["class_weights"] or 1)))


def neutral_degree(model, rule):
    typical = [variable["fill"] for variable in model["inputs"]]
    return degree(model, rule["antecedent"], typical) if rule["is_centred"] else 0.0


def answer(model, row):
    """A number or a class's position, and whether a rule fired."""
    fired = [
        (value(model, rule["consequent"], row), strength)
        for rule in model["rules"]
        if rule["enabled"] and (strength := degree(model, rule["antecedent"], row) * rule["weight"])
    ]
    fired += [
        (value(model, rule["consequent"], row), -strength)
        for rule in model["rules"]
        if rule["enabled"] and (strength := neutral_degree(model, rule) * rule["weight"])
    ]
    reasoning, classes = model["reasoning"], range(len(model["classes"]))
    if reasoning["kind"] in ("weighted_sum", "weighted_product"):
        if reasoning["kind"] == "weighted_sum":
            total = reasoning["start"] + sum(amount * strength for amount, strength in fired)
        else:
            total = reasoning["start"] * math.prod(factor**strength for factor, strength in fired)
        if reasoning["lowest"] is not None:
            total = max(total, reasoning["lowest"])
        return total if reasoning["highest"] is None else min(total, reasoning["highest"]), bool(
            fired
        )
    if reasoning["kind"] == "weighted_vote":
        votes = [reasoning["start"][k] + sum(s for c, s in fired if c == k) for k in classes]
        return choose(model, np.exp(votes)), bool(fired)
    if not fired:
        return reasoning["otherwise"], False
    if reasoning["kind"] == "single_winner":
        return choose(model, [max([0, *(s for c, s in fired if c == k)]) for k in classes]), True
    if reasoning["kind"] == "poll":
        return choose(model, [sum(s for c, s in fired if c == k) for k in classes]), True
    if reasoning["kind"] == "weighted_average":
        return sum(number * s for number, s in fired) / sum(s for _, s in fired), True
    point = centroid(model["output"], fired, reasoning["implication"], reasoning["aggregation"])
    if point is None:
        return reasoning["otherwise"], False
    if not classes:
        return point, True
    place = np.interp(point, model["output"]["class_positions"], classes)
    return choose(model, [max(0, 1 - abs(place - k)) for k in classes]), True
