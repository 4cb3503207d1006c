"""The slow, obvious twin of the inference. It reads a model's JSON and imports nothing of it."""

import math

import numpy as np


def triangle(x, term):
    if x < term["peak"]:
        return (x - term["left"]) / (term["peak"] - term["left"]) if x > term["left"] else 0.0
    if x > term["peak"]:
        return (term["right"] - x) / (term["right"] - term["peak"]) if x < term["right"] else 0.0
    return 1.0


def membership(x, term):
    if "sigma" in term:
        return math.exp(-0.5 * ((x - term["peak"]) / term["sigma"]) ** 2)
    return triangle(x, term)


def condition_degree(variable, named, x):
    x = variable["fill"] if math.isnan(x) else x
    if "categories" in variable:
        return float(x in named)
    terms = variable["terms"]
    first, last = terms[named[0]], terms[named[-1]]
    if x < first["peak"] and named[0] > 0:
        return membership(x, first)
    if x > last["peak"] and named[-1] < len(terms) - 1:
        return membership(x, last)
    return 1.0


def degree(model, antecedent, row):
    if "input" in antecedent:
        index = antecedent["input"]
        return condition_degree(model["inputs"][index], antecedent["terms"], row[index])
    parts = [degree(model, part, row) for part in antecedent["parts"]]
    if antecedent["operator"] == "or":
        return max(parts)
    return math.prod(parts) if model.get("conjunction") == "product" else min(parts, default=1.0)


def centroid(output, fired):
    axis = np.linspace(output["low"], output["high"], 20_001)
    outline = np.zeros_like(axis)
    for term, height in fired:
        corners = [output["terms"][term][corner] for corner in ("left", "peak", "right")]
        outline = np.maximum(outline, np.minimum(height, np.interp(axis, corners, [0, 1, 0])))
    return np.trapezoid(axis * outline, axis) / np.trapezoid(outline, axis)


def answer(model, row):
    """A number or a class's position, and whether a rule fired."""
    rules = [rule for rule in model["rules"] if rule.get("enabled", True)]
    strengths = [degree(model, rule["antecedent"], row) * rule.get("weight", 1) for rule in rules]
    fired = [(rule.get("consequent"), s) for rule, s in zip(rules, strengths, strict=True) if s]
    output, reasoning = model.get("output"), model["reasoning"]
    if reasoning == "weighted_sum":
        return model["base"][0] + sum(s for _, s in fired), bool(fired)
    if reasoning == "weighted_vote":
        votes = [b + sum(s for c, s in fired if c == k) for k, b in enumerate(model["base"])]
        return votes.index(max(votes)), bool(fired)
    if not fired:
        return model["otherwise"], False
    if reasoning == "single_winner":
        return min(fired, key=lambda pair: (-pair[1], pair[0]))[0], True
    if reasoning == "weighted_average":
        if output:
            centres = [(t["left"] + t["peak"] + t["right"]) / 3 for t in output["terms"]]
            fired = [(centres[term], s) for term, s in fired]
        return sum(value * s for value, s in fired) / sum(s for _, s in fired), True
    point = centroid(output, fired)
    if "classes" in model:
        return int(np.argmin([abs(point - place) for place in output["class_positions"]])), True
    return point, True
