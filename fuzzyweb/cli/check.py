"""`fuzzyweb check`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzyweb.cli.common import EXISTING_FILE, print_json
from fuzzyweb.cli.reading import reading_options

if TYPE_CHECKING:
    from fuzzyweb.engine.model.checking.results import CheckedScore, CheckResult

MOST_LISTED = 30


@click.command("check")
@click.argument("model", type=EXISTING_FILE)
@click.argument("data", type=EXISTING_FILE)
@click.option(
    "--training",
    type=EXISTING_FILE,
    help="The rows that it learned from, for a model that does not record how they were spread.",
)
@click.option("--json", "as_json", is_flag=True, help="Print all the figures as JSON.")
@reading_options
def command(
    model: Path, data: Path, training: Path | None, as_json: bool, reading: dict[str, Any]
) -> None:
    """Say whether MODEL still holds on the rows of DATA, and what has changed in them.

    If DATA has the target, the score is compared with the expected one. The exit status is 0
    whatever the verdict.
    """
    from fuzzyweb.engine import RuleBase
    from fuzzyweb.engine.analysis.checking.measuring import measured
    from fuzzyweb.engine.model.cases import read_for

    rule_base = RuleBase.from_json(model.read_bytes())
    if training:
        rule_base = measured(rule_base, read_for(rule_base, training, **reading))
    result = rule_base.check(read_for(rule_base, data, **reading))
    if as_json:
        print_json(result)
        return
    findings = [f"- {each.sentence}" for each in result.findings[:MOST_LISTED]]
    scores = _score_lines(result.score) if result.score else ()
    parts = [result.headline], findings, scores, _input_lines(result), _rule_lines(result)
    click.echo("\n\n".join(filter(None, map("\n".join, (*parts, result.limits)))))
    if not (rule_base.reference or training):
        click.echo("Give its training rows with --training to compare more.", err=True)


def _score_lines(score: CheckedScore) -> Iterator[str]:
    from fuzzyweb.engine.model.words import counted

    yield f"{score.metric.heading} on {counted(score.n_rows, 'row')}: {score.value_text}"
    if score.range_text:
        yield f"  {score.range_text}, allowing for chance"
    if score.harmful_text:
        yield f"  {score.harmful_text} would be a harmful fall"
    if expected := score.expected:
        yield f"  {score.expected_text} {'by' if expected.is_held_out else 'on'} {expected.source}"
    yield f"  {score.guess_text} by guessing"
    if score.interval_coverage is not None:
        yield f"The 90% interval holds {score.interval_coverage:.1%} of them."
    if now := score.outcomes:
        yield f"Found {now.found:,}, missed {now.missed:,}, false alarms {now.false_alarms:,}."


def _input_lines(result: CheckResult) -> Iterator[str]:
    changed = {each.subject for each in result.findings}
    rows = [["", "PSI", "blank", "unseen", "out of range", ""]]
    for each in result.inputs[:MOST_LISTED]:
        counts = (f"{count:,}" for count in (each.blanks, each.unseen, each.out_of_range))
        new = ", ".join(f"“{label}”" for label in each.new_categories)
        remark = _changed(each.name in changed) + (f" (new: {new})" if new else "")
        rows.append([each.name, _index(each.psi), *counts, remark])
    for name, shift in (("(answers)", result.answers), ("(chances)", result.chances)):
        if shift:
            rows.append([name, _index(shift.psi), "", "", "", _changed(shift.has_shifted)])
    yield from _table(rows)
    if (more := len(result.inputs) - MOST_LISTED) > 0:
        yield f"and {more:,} more"


def _rule_lines(result: CheckResult) -> Iterator[str]:
    from fuzzyweb.engine.model.checking.results import most_moved

    shown = most_moved(result.rules, MOST_LISTED)
    rows = [["Share of the rows", "training", "now", ""]]
    for name, share in [*((f"rule {e.rule}", e) for e in shown), ("no rule", result.uncovered)]:
        before = "–" if share.before is None else f"{share.before:.1%}"
        rows.append([name, before, f"{share.now:.1%}", _changed(share.has_moved)])
    return _table(rows)


def _changed(has_changed: bool) -> str:
    return "changed" if has_changed else ""


def _index(psi: float | None) -> str:
    return "–" if psi is None else f"{psi:.2f}"


def _table(rows: list[list[str]]) -> Iterator[str]:
    """A name, figures and a remark in each line."""
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures, remark in rows:
        cells = (figure.rjust(width) for figure, width in zip(figures, widths, strict=True))
        yield "  ".join([name.ljust(first), *cells, remark.strip()]).rstrip()
