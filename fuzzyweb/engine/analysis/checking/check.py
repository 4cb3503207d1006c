"""Compare new rows with what a model learned from, and say whether it still holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.analysis.assumptions import assumptions
from fuzzyweb.engine.analysis.checking import measuring
from fuzzyweb.engine.analysis.checking.inputs import TESTS_AN_INPUT, InputCheck
from fuzzyweb.engine.analysis.checking.outputs import OutputCheck
from fuzzyweb.engine.analysis.checking.results import (
    CheckResult,
    Finding,
    Verdict,
    most_moved,
)
from fuzzyweb.engine.analysis.checking.scoring import FEWEST_ROWS, ScoreCheck, score_words
from fuzzyweb.engine.analysis.checking.significance import Tests
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.cases import read_for
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import counted, listed
from fuzzyweb.engine.tables.matching import require_known_class
from fuzzyweb.engine.tables.reading import Data
from fuzzyweb.engine.tables.table import Column, Table

MOST_IN_HEADLINE, MOST_NOTES = 3, 100
MOST_RULES = 200


def check(model: RuleBase, table: Data) -> CheckResult:
    """Say whether a model still holds on new rows, and what has changed.

    Args:
        model: The model. One with no `reference` is compared with its ranges and categories alone.
        table: The new rows. If they have the target, they are scored too.

    Raises:
        InputError: The table has no rows, lacks an input, or has a cell that cannot be read.
    """
    table = read_for(model, table)
    if not table.n_rows:
        raise InputError("There are no rows to check.")
    columns = model.read(table)
    found = model.infer(columns, with_chances=True)
    n_others = len(model.rules) + len(model.classes) + 4
    tests = Tests(TESTS_AN_INPUT * len(model.used_inputs) + n_others)
    inputs = sorted(_input_checks(model, table, columns, tests), key=_urgency)
    outputs = OutputCheck(model, columns, found, tests)
    target, unreadable = _target(model, table)
    scoring = _score_check(model, target, found, outputs.is_comparable) if target else None
    findings = [
        *(scoring.findings(tests) if scoring else ()),
        *(finding for each in inputs for finding in each.findings),
        *(outputs.target_findings(scoring.target) if scoring else unreadable),
        *outputs.findings(),
    ]
    no_score = [] if scoring or unreadable else [f"No row has “{model.target}” to be scored by."]
    is_compared = all(each.before for each in inputs)
    verdict, headline = _conclusion(table.n_rows, findings, scoring, is_compared)
    return CheckResult(
        headline=headline,
        verdict=verdict,
        n_rows=table.n_rows,
        findings=findings,
        limits=[*no_score, *_limits(inputs, outputs, scoring)],
        score=scoring.score if scoring else None,
        inputs=[each.shift for each in inputs],
        target=outputs.target(scoring.target) if scoring else None,
        answers=outputs.answers,
        chances=outputs.chances,
        rules=most_moved(outputs.rules, MOST_RULES),
        uncovered=outputs.uncovered,
        notes=assumptions(model, table, columns)[:MOST_NOTES],
    )


def _input_checks(
    model: RuleBase, table: Table, columns: Sequence[np.ndarray], tests: Tests
) -> Iterator[InputCheck]:
    known = {each.name: each for each in model.reference.inputs} if model.reference else {}
    for index in model.used_inputs:
        variable, before = model.inputs[index], known.get(model.inputs[index].name)
        if before and (before.edges if variable.labels else before.labels):
            before = None  # It is of another kind of input.
        column = table.find(variable.name, variable.format)
        yield InputCheck(variable, column, columns[index], before, tests)


def _urgency(each: InputCheck) -> tuple[bool, float]:
    return not each.findings, -(each.shift.psi or 0)


def _target(model: RuleBase, table: Table) -> tuple[Column | None, list[Finding]]:
    """The true values, if there are any. Ones that cannot be read do not stop the other checks."""
    name = model.target
    if not model.has_target(table):
        return None, []
    try:
        target = measuring.target_of(model, table)
        require_known_class(target, model.classes)
    except InputError:
        fault = "none of the model’s classes" if model.classes else "cells that it cannot read"
        clause = f"“{name}” holds {fault}"
        return None, [Finding.of(name, "target", clause, ", so there is no score.")]
    return None if target.missing.all() else target, []


def _score_check(
    model: RuleBase, target: Column, found: Prediction, trusts_training: bool
) -> ScoreCheck:
    rows = np.flatnonzero(~target.missing)
    chances = None if found.chances is None else found.chances[rows]
    found = replace(found, answers=found.answers[rows], chances=chances)
    return ScoreCheck(model, target.take(rows), found, trusts_training)


def _limits(
    inputs: Sequence[InputCheck], outputs: OutputCheck, scoring: ScoreCheck | None
) -> Iterator[str]:
    if lacking := [f"“{each.variable.name}”" for each in inputs if not each.before]:
        which = listed(lacking) if len(lacking) < min(len(inputs), 4) else "its inputs"
        yield (
            f"The model does not record how {which} were spread before, so only"
            " ranges and categories are compared."
        )
    if outputs.answers and not outputs.is_comparable:
        yield (
            "With so many rules for its rows, the model may fit those more closely than any others."
            " So its answers and its rules’ shares are shown, but not judged."
        )
    if not scoring:
        return
    if not scoring.has_enough_rows:
        yield "Too few rows have a target, or too few of one class, to judge the score."
    elif not scoring.expected:
        yield "The model records no score to expect."
    elif not scoring.expected.is_held_out:
        judged = "only a large fall counts" if scoring.trusts_training else "it is not judged by it"
        yield f"The model records only its score on rows that it has seen, so {judged}."


def _conclusion(
    n_rows: int, findings: Sequence[Finding], scoring: ScoreCheck | None, is_compared: bool
) -> tuple[Verdict, str]:
    """The verdict, and the one sentence that gives it."""
    score = scoring.score if scoring else None
    scored = score_words(score) if score and score.value is not None else ""
    changes = _changes([each for each in findings if each.cause != "score"])
    if any(each.cause == "score" for each in findings):
        return "fails", f"The model no longer holds: {scored}{'; ' if changes else ''}{changes}."
    if changes:
        return (
            "doubtful",
            f"The model may no longer hold: {changes}{'; ' if scored else ''}{scored}.",
        )
    rows = counted(n_rows, "row")
    if n_rows < FEWEST_ROWS:
        return "unknown", f"With only {rows}, there is no telling whether the model still holds."
    calm = "no input has shifted" if is_compared else "its inputs show no sign of change"
    if score and not score.beats_guessing:
        guessing = f"its {score.metric.title} of {score.value_text} is no better than guessing"
        return "unknown", f"It is unclear whether the model holds: {calm}, but {guessing}."
    if scoring and (scoring.falls_short or scoring.is_far_off):
        scored = score_words(scoring.score)
        return "unknown", f"It is unclear whether the model holds: {calm}, but {scored}."
    if score and score.is_judged:
        return "holds", f"The model still holds on these {rows}: {calm}, and {scored}."
    if scored:
        return "holds", f"The model appears to hold on these {rows}: {calm}, and {scored}."
    return "holds", f"The model appears to hold on these {rows}: {calm}, but there is no score."


def _changes(findings: Sequence[Finding]) -> str:
    """One clause for each subject. What follows from changed inputs is left to the details."""
    causes = [each for each in findings if each.cause not in ("answers", "rules", "interval")]
    clauses: dict[str, str] = {}
    for finding in causes or findings:
        clauses.setdefault(finding.subject, finding.clause)
    named = list(clauses.values())
    if len(named) > MOST_IN_HEADLINE:
        named[MOST_IN_HEADLINE - 1 :] = [f"{len(named) - MOST_IN_HEADLINE + 1} more have changed"]
    return listed(named)
