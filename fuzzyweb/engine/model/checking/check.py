"""Compare new rows with what a model learned from, and say whether it still holds."""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.cases import read_for
from fuzzyweb.engine.model.checking.inputs import TESTS_AN_INPUT, InputCheck
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.outputs import OutputCheck, TargetCheck, is_comparable
from fuzzyweb.engine.model.checking.results import CheckResult, Finding, Verdict, most_moved
from fuzzyweb.engine.model.checking.scoring import FEWEST_ROWS, ScoreCheck, score_words
from fuzzyweb.engine.model.checking.significance import Tests
from fuzzyweb.engine.model.inference.assumptions import assumptions
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.record.system import RecordedSystem
from fuzzyweb.engine.model.words import counted, listed
from fuzzyweb.engine.tables.matching import require_known_class
from fuzzyweb.engine.tables.reading import Data
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.validation.dependence import with_found_group
from fuzzyweb.engine.tables.wording import listed_names

MOST_IN_HEADLINE, MOST_NOTES = 3, 100
MOST_RULES = 200


def check(model: RecordedSystem, table: Data) -> CheckResult:
    """Say whether a model still holds on new rows, and what has changed.

    Args:
        model: The model. One with no `reference` is compared with its ranges and categories alone.
        table: The new rows. If they have the target, they are scored too.

    Raises:
        InputError: The table has no rows, lacks an input, or has a cell that cannot be read.
    """
    table = _rows_that_count(model, read_for(model, table))
    columns, rows = model.read(table), Observations.of(table)
    found = model.infer(columns, with_chances=True)
    n_others = len(model.rules) + len(model.classes) + 4
    tests = Tests(TESTS_AN_INPUT * len(model.used_inputs) + n_others)
    inputs = sorted(_input_checks(model, table, columns, rows, tests), key=_urgency)
    # Other months bring other answers and other outcomes, with nothing having gone wrong.
    is_other_season = any(each.is_of_another_season for each in inputs)
    is_judged = is_comparable(model) and not is_other_season
    outputs = OutputCheck(model, columns, found, rows, tests, is_judged)
    target, unreadable = _target(model, table)
    scoring = _score_check(model, table, target, columns, found, rows) if target else None
    truths = _target_check(scoring, tests) if scoring else None
    findings = [
        *(scoring.findings(tests) if scoring else unreadable),
        *(finding for each in inputs for finding in each.findings),
        *(truths.findings() if truths and not is_other_season else ()),
        *outputs.findings(),
    ]
    seasonal = [each for each in inputs if is_other_season and each.has_only_shifted]
    raises_doubt = len(findings) > len(seasonal)
    verdict, headline = _conclusion(model, rows.n_observed, findings, raises_doubt, scoring, inputs)
    return CheckResult(
        headline=headline,
        verdict=verdict,
        n_rows=rows.n_observed,
        findings=findings,
        limits=[
            *_input_limits(model, inputs),
            *(_score_limits(scoring, target) if scoring and target else ()),
        ],
        score=scoring.score if scoring else None,
        inputs=[each.shift for each in inputs],
        target=truths.shift if truths else None,
        answers=outputs.answers,
        chances=outputs.chances,
        rules=most_moved(outputs.rules, MOST_RULES),
        uncovered=outputs.uncovered,
        notes=[*_other_outcomes(model, target), *assumptions(model, table, columns)][:MOST_NOTES],
    )


def _rows_that_count(model: RecordedSystem, table: Table) -> Table:
    """With their weights and their group, and without those that weigh nothing."""
    if not table.n_rows:
        raise InputError("There are no rows to check.")
    table = model.weighted(table)
    if not table.weights.values.all():
        table = table.take(np.flatnonzero(table.weights.values))
    return with_found_group(table, {model.target, *(each.name for each in model.variables)})


def _input_checks(
    model: RecordedSystem, table: Table, columns: Sequence[Floats], rows: Observations, tests: Tests
) -> Iterator[InputCheck]:
    known = {each.name: each for each in model.reference.inputs} if model.reference else {}
    for index in model.used_inputs:
        variable = model.inputs[index]
        before = known.get(variable.name)
        if before and not before.suits(variable.labels):
            before = None
        column = table.find(variable.name, variable.format)
        yield InputCheck(variable, column, columns[index], rows, before, tests)


def _urgency(each: InputCheck) -> tuple[bool, float]:
    return not each.findings, -(each.shift.psi or 0)


def _target(model: RecordedSystem, table: Table) -> tuple[Column | None, list[Finding]]:
    """The true values, if there are any. Ones that cannot be read do not stop the other checks."""
    name = model.target
    if not model.has_target(table):
        return None, []
    try:
        target = model.target_of(table)
        require_known_class(target, model.classes)
    except InputError:
        fault = "none of the model’s classes" if model.classes else "cells that it cannot read"
        clause = f"“{name}” holds {fault}"
        return None, [Finding.of(name, "target", clause, ", so there is no score.")]
    return None if target.missing.all() else target, []


def _score_check(
    model: RecordedSystem,
    table: Table,
    target: Column,
    columns: Sequence[Floats],
    found: Prediction,
    rows: Observations,
) -> ScoreCheck:
    """An outcome that is none of the model's classes, such as "pending", is not scored."""
    is_scored = ~target.missing
    if model.classes:
        is_scored &= target.values < len(model.classes)
    at = np.flatnonzero(is_scored)
    exposures = model.exposure.filled(columns[-1][at]) if model.exposure else None
    are_learned = model.has_learned_from(table)
    return ScoreCheck(model, target.take(at), found.take(at), exposures, rows.take(at), are_learned)


def _target_check(scoring: ScoreCheck, tests: Tests) -> TargetCheck | None:
    model = scoring.model
    before = model.reference.target if model.reference else None
    if not (before and before.suits(model.classes)) or scoring.rows.n_observed < FEWEST_ROWS:
        return None
    return TargetCheck(before, scoring.target.values, model.classes, scoring.rows, tests)


def _other_outcomes(model: RecordedSystem, target: Column | None) -> Iterator[str]:
    if target and (others := target.labels[len(model.classes) :]):
        yield f"The outcomes that are not scored are written {listed_names(others)}."


def _input_limits(model: RecordedSystem, inputs: Sequence[InputCheck]) -> Iterator[str]:
    if lacking := [f"“{each.variable.name}”" for each in inputs if not each.before]:
        which = listed(lacking) if len(lacking) < min(len(inputs), 4) else "its inputs"
        yield (
            f"The model does not record how {which} were spread before, so only"
            " ranges and categories are compared."
        )
    if moved := [f"“{each.variable.name}”" for each in inputs if each.is_of_another_season]:
        yield (
            f"The rows are from another part of the calendar ({', '.join(moved)}), so the answers"
            " and the target may well differ, and their histograms are not judged."
        )
    elif model.reference and model.reference.answers and not is_comparable(model):
        yield (
            "With so many rules for its rows, the model may fit those more closely than any others."
            " So its answers and its rules’ shares are shown, but not judged."
        )


def _score_limits(scoring: ScoreCheck, target: Column) -> Iterator[str]:
    if n_others := int((~target.missing).sum()) - len(scoring.target.values):
        yield f"Rows not scored, as “{target.name}” is none of the known classes: {n_others:,}."
    if scoring.are_learned:
        yield "The model has learned from some of these rows, so their score flatters it."
    if not scoring.has_enough_rows:
        yield "Too few rows have a target, or none has one of the classes, to judge the score."
    elif not scoring.expected:
        yield "The model records no score to expect."
    elif not scoring.expected.is_held_out:
        counted_falls = "only a harmful fall" if is_comparable(scoring.model) else "no fall"
        yield (
            "The model records only its score on rows that it has seen, which flatters it, so"
            f" {counted_falls} from that counts as failing."
        )


def _conclusion(
    model: RecordedSystem,
    n_rows: int,
    findings: Sequence[Finding],
    raises_doubt: bool,
    scoring: ScoreCheck | None,
    inputs: Sequence[InputCheck],
) -> tuple[Verdict, str]:
    """The verdict, and the one sentence that gives it.

    A good score does not outweigh a finding that `raises_doubt`. An AUC, for one, can stay as it
    is while a changed unit triples the rows that are flagged.
    """
    rows, verdict = counted(n_rows, "row"), scoring.verdict if scoring else "unknown"
    scored = score_words(scoring.score) if scoring and scoring.score.value is not None else ""
    changes = _changes([each for each in findings if each.cause != "score"])
    if verdict == "fails":
        return verdict, f"The model no longer holds: {'; '.join(filter(None, [scored, changes]))}."
    if verdict == "holds" and not raises_doubt:
        though = f", though {changes}" if changes else ""
        return verdict, f"The model still holds on these {rows}{though}: {scored}."
    if changes:
        reasons = "; ".join(filter(None, [changes, scored]))
        return "doubtful", f"The model may no longer hold: {reasons}."
    if n_rows < FEWEST_ROWS:
        return verdict, f"With only {rows}, there is no telling whether the model still holds."
    if not scoring or not scored:
        is_compared = all(each.before for each in inputs)
        calm = "No input has shifted" if is_compared else "The inputs show no sign of change"
        lack = f"no row has “{model.target}”" if not scoring else "they give no score"
        return verdict, f"{calm} in these {rows}, but {lack}, so the answers cannot be judged."
    if scoring.lacks_rows or not scoring.has_enough_rows:
        return verdict, f"There are too few rows to tell whether the model still holds: {scored}."
    guessing = "" if scoring.score.beats_guessing else ", and no better than guessing"
    return verdict, f"It is unclear whether the model still holds: {scored}{guessing}."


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
