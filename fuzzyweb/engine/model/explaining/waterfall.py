"""One case as steps from the average training row to its answer."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.contributions import moves
from fuzzyweb.engine.model.explaining.facts import Facts
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.words import number

MOST_STEPS = 12  # of single inputs


class Step(NamedTuple):
    """`before` and `after` are in the units in which rules add up."""

    title: str  # "rate is 29, far above the usual 12"
    change: str  # an amount or a factor, or nothing for the first and the last step
    result: str  # what the answer, or the chance, has come to
    before: float
    after: float
    input: int | None = None


class Waterfall(NamedTuple):
    changes: str  # what the steps change: "odds of bad"
    results: str  # what they come to: "chance of bad"
    steps: list[Step]  # from the row that is measured from to the case itself


def origin_words(model: InferenceSystem) -> str:
    """What the model's reasons are measured from."""
    is_measured = model.attribution and model.attribution.is_measured
    return "the average training row" if is_measured else "the typical case"


def origin_notes(model: InferenceSystem) -> list[str]:
    """The note that goes with reasons, if they are not measured from the average training row."""
    if not model.lacks_averages:
        return []
    return [
        "This model has no averages of its training rows for these rules, so its reasons are"
        " measured from the case in which every input has its typical value."
    ]


def waterfall(model: InferenceSystem, case: Case, answer: float) -> Waterfall:
    """The inputs that move the case most come first."""
    wording, columns = model.wording, case.columns()
    found = moves(model, columns, np.array([answer]))
    line, pushes = found.line, found.pushes
    label, level = int(line.labels[0]), float(line.starts[0])
    order = np.argsort(-np.abs(pushes[:, 0]), kind="stable").tolist()
    n_single = len(order) if len(order) <= MOST_STEPS else MOST_STEPS - 1
    pieces: list[tuple[str, float, int | None]] = []
    facts = Facts(model)
    for at in order[:n_single]:
        fact = facts.book.text(facts.of_input(columns, found, at, np.arange(1))[:, 0])
        pieces.append((fact, pushes[at, 0], model.used_inputs[at]))
    if rest := order[n_single:]:
        pieces.append((f"{len(rest):,} other inputs", pushes[rest, 0].sum(), None))

    steps = [Step(origin_words(model).capitalize(), "", wording.level_words(level), level, level)]
    for title, push, input in pieces:
        before, level = level, level + float(push)
        steps.append(
            Step(title, wording.push_words(push), wording.level_words(level), before, level, input)
        )
    result = steps[-1].result
    if limit := wording.limit_at(level):
        result = limit
        steps.append(Step(f"It is never {wording.limits}", "", result, level, level))
    if model.exposure:
        exposure = float(model.exposure.filled(case.exposure))
        title = f"{model.exposure.name} is {model.exposure.value_words(case.exposure)}"
        result = model.answer_words(answer * exposure)
        steps.append(Step(title, f"× {number(exposure)}", result, level, level))
    steps.append(Step("This case", "", result, level, level))
    return Waterfall(wording.moved(label), wording.level_title(label), steps)
