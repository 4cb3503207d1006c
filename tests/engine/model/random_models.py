"""Random rule bases of every kind, and rows to try them on.

`random_model` has the parts that the published methods use. `varied_model` has every other kind.
"""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.consequents import ClassLabel, Constant, Linear, OutputTerm
from fuzzyweb.engine.model.inference.calibration import Calibration
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule
from fuzzyweb.engine.model.terms import shapes
from fuzzyweb.engine.model.terms.partitions import even_triangles, with_outer_shoulders
from fuzzyweb.engine.model.terms.shapes import Gaussian, Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput, FlagInput, OrderedInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.tables.table import UNSEEN

KINDS = [
    ("weighted_average", "number"),
    ("weighted_average", "term"),
    ("weighted_sum", "number"),
    ("single_winner", "class"),
    ("weighted_vote", "class"),
    ("centroid", "term"),
    ("centroid", "class"),
    ("poll", "class"),
    ("weighted_product", "number"),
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


def as_product(model, *limits):
    """A sum's amounts, taken as the logarithms of factors."""
    rules = (replace(r, consequent=np.exp(r.consequent.typical_answer(model))) for r in model.rules)
    return replace(model, rules=tuple(rules), reasoning=Product(2.0, *limits))


def random_model(reasoning, concludes, seed):
    if reasoning == "weighted_product":
        return as_product(random_model("weighted_sum", concludes, seed))
    rng = np.random.default_rng(seed)
    bells = tuple(Gaussian(f"g{i}", i / 3, 0.2) for i in range(4))
    rows_of_terms = [
        random_triangles(rng, 4),
        random_triangles(rng, 4, vertical=0.3),
        bells if seed % 2 else random_triangles(rng, 4),
    ]
    a, b, c = map(with_outer_shoulders, rows_of_terms)
    inputs = (
        NumberInput("a", 0, 1, 0.4, a),
        NumberInput("b", 0, 1, 0.6, b),
        NumberInput("c", 0, 1, 0.5, c),
        CategoryInput("d", ("p", "q", "r", "s"), 1),
    )
    classes = ("x", "y", "z") if concludes == "class" else ()
    fields = {"classes": classes, "conjunction": ("minimum", "product")[seed // 2 % 2]}
    if reasoning in ("weighted_sum", "weighted_vote"):
        start = rng.normal(size=len(classes) or 1)
        how = Vote(tuple(start)) if classes else Sum(start[0])
    else:
        kinds = {
            "weighted_average": Average,
            "single_winner": SingleWinner,
            "poll": Poll,
            "centroid": Mamdani,
        }
        how = kinds[reasoning](1 if classes else 0.45)
    if concludes == "term" or reasoning == "centroid":
        fields["output"] = Output(0, 1, random_triangles(rng, 3), (0.2, 0.5, 0.8)[: len(classes)])

    def rule():
        number, position = rng.normal(), int(rng.integers(3))
        weight = rng.normal() if isinstance(how, Sum | Vote) else rng.random()
        if reasoning == "weighted_sum":
            number, weight = weight, 1.0
        consequent = Constant(number)
        if concludes != "number":
            consequent = OutputTerm(position) if "output" in fields else ClassLabel(position)
        return Rule(random_antecedent(rng, 2), consequent, weight, enabled=rng.random() < 0.9)

    return RuleBase("target", inputs, tuple(rule() for _ in range(6)), how, **fields)


def every_shape(rng):
    """One term of each kind, in no order, and some with a shoulder."""

    def corners(count):
        return (rng.uniform(-0.1, 0.5) + np.cumsum(rng.uniform(0.03, 0.2, count))).tolist()

    def width():
        return rng.uniform(0.05, 0.3)

    return (
        Triangle("triangle", *corners(3)),
        Triangle("", None, *corners(2)),
        shapes.Trapezoid("trapezoid", *corners(4)),
        shapes.Trapezoid("open", *corners(2), None, None),
        Gaussian("gaussian", rng.random(), width()),
        shapes.TwoSidedGaussian("two-sided", width(), *corners(2), width()),
        shapes.Bell("bell", rng.random(), width(), rng.uniform(0.7, 4)),
        shapes.Sigmoid("sigmoid", rng.random(), rng.choice([-1, 1]) * rng.uniform(5, 30)),
        shapes.SShape("s", *corners(2)),
        shapes.ZShape("z", *corners(2)),
        shapes.PiShape("pi", *corners(4)),
    )


def varied_antecedent(rng, inputs, depth):
    if depth and (chance := rng.random()) < 0.8:
        parts = tuple(varied_antecedent(rng, inputs, depth - 1) for _ in range(2))
        return Not(parts[0]) if chance < 0.15 else Join("and" if chance < 0.6 else "or", parts)
    index = int(rng.integers(len(inputs)))
    if rng.random() < 0.12:
        return IsMissing(index)
    count = 1 if inputs[index].scale else 2
    terms = rng.integers(len(inputs[index].term_names), size=count)
    return Condition(index, tuple(sorted(set(terms.tolist()))))


def varied_model(reasoning, concludes, seed):
    """Seeds 0 to 3 between them have every norm, implication, aggregation and decision."""
    if reasoning == "weighted_product":
        limits = (0.2, 3.0) if seed % 2 else ()
        return as_product(varied_model("weighted_sum", concludes, seed), *limits)
    model, rng = random_model(reasoning, concludes, seed), np.random.default_rng(seed)
    inputs = (
        NumberInput("a", 0, 1, 0.4, every_shape(rng), deciles=tuple(np.arange(1, 10) / 10)),
        NumberInput("b", 0, 1, 0.6, every_shape(rng), fills_blanks=False),
        NumberInput("c", 0, 1, 0.5, every_shape(rng), clamps=seed == 3),
        CategoryInput("d", ("p", "q", "r", "s"), 1, fills_blanks=bool(seed % 2)),
        OrderedInput("e", ("mild", "moderate", "severe"), 0),
        FlagInput("f", ("no", "yes"), 0, mark="x" if seed % 2 else ""),
    )
    fields = {"disjunction": ("maximum", "probabilistic_sum")[seed % 2]}
    classes, how = model.classes[: 2 + seed % 2], model.reasoning
    if reasoning == "weighted_sum":
        how = Sum(0.1, *((0.0, None), (-0.3, 0.4), (None, None))[seed % 3])
    elif reasoning == "weighted_vote":
        how = Vote(how.start[: len(classes)])
    elif reasoning == "centroid":
        how = Mamdani(
            how.otherwise, ("minimum", "product")[seed % 2], ("maximum", "sum")[seed // 2 % 2]
        )
        fields["output"] = Output(0, 1, every_shape(rng), (0.35, 0.5, 0.65)[: len(classes)])
    if classes:
        decisions = ({"threshold": 0.3, "positive": 0}, {"class_weights": (1.0, 3.0, 0.5)}, {}, {})
        fields |= decisions[seed % 4]
    elif seed % 2 == 0:
        answers = rng.normal(size=300)
        fields["calibration"] = Calibration.of(answers, answers * rng.normal(1, 0.2, 300))

    def consequent():
        if reasoning == "centroid" or concludes == "term":
            return OutputTerm(rng.integers(len(fields.get("output", model.output).terms)))
        if classes:
            return ClassLabel(rng.integers(len(classes)))
        if rng.random() < 0.5:
            return Linear(rng.normal(), ((0, rng.normal()), (2, rng.normal())))
        return Constant(rng.normal())

    rules = tuple(
        replace(rule, antecedent=varied_antecedent(rng, inputs, 2), consequent=consequent())
        for rule in model.rules * 2
    )
    if isinstance(how, Sum | Vote):
        for index, term in ((0, 4), (1, 7), (2, 1)):
            concluded = ClassLabel(index % 2) if classes else Constant(0.3 * index - 0.4)
            rules += (Rule(Condition(index, (term,)), concluded, 0.8, is_centred=True),)
    return replace(model, inputs=inputs, rules=rules, reasoning=how, classes=classes, **fields)


def random_columns(model, rows, seed):
    """With values out of range, on the terms' peaks, missing and unseen."""
    rng = np.random.default_rng(seed)
    columns = list(rng.uniform(-0.3, 1.3, (3, rows)))
    for variable, cells in zip(model.inputs[:3], columns, strict=True):
        cells[:4] = variable.centres[:4]
    for variable in model.inputs[3:]:
        columns.append(rng.integers(len(variable.categories), size=rows).astype(float))
    for variable, cells in zip(model.inputs, columns, strict=True):
        cells[rng.random(rows) < 0.05] = getattr(variable, "blank", np.nan)
    for cells in columns[3:] if len(columns) > 4 else ():
        cells[rng.random(rows) < 0.05] = UNSEEN
    return columns


def even_input(name, low, high, fill, count, **fields):
    terms = with_outer_shoulders(even_triangles(low, high, count))
    return NumberInput(name, low, high, fill, terms, **fields)
