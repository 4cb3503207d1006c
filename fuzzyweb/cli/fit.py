"""`fuzzyweb fit`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzyweb.cli.common import (
    EXISTING_FILE,
    NEW_FILE,
    decreasing_option,
    group_option,
    increasing_option,
    leave_out_option,
    parse_settings,
    positive_option,
    print_json,
    save,
    shuffle_option,
    start_options,
    test_option,
    time_option,
)
from fuzzyweb.cli.reading import read_aloud, reading_options, weighting_options

if TYPE_CHECKING:
    from fuzzyweb.engine.fitting import Result
    from fuzzyweb.engine.methods.knowledge.given import Knowledge
    from fuzzyweb.engine.methods.method import Method
    from fuzzyweb.engine.metrics import Scores
    from fuzzyweb.engine.model.rule_base import RuleBase
    from fuzzyweb.engine.tables.table import Table, Task

PARTS = {"train": "training", "test": "test"}


@click.command("fit")
@click.argument("data", type=EXISTING_FILE)
@click.option("--method", default="compact", show_default=True, help="The learning method.")
@click.option("--target", metavar="COLUMN", help="The column to predict.  [default: the last]")
@click.option("--task", type=click.Choice(["regression", "classification"]))
@leave_out_option
@group_option
@time_option
@shuffle_option
@positive_option
@increasing_option
@decreasing_option
@test_option
@click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=parse_settings,
    help="One of the method's settings, or preset=NAME.",
)
@click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True)
@click.option("--out", type=NEW_FILE, help="Save the model.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@start_options
@weighting_options
@reading_options
def command(
    data: Path,
    method: str,
    target: str | None,
    task: Task | None,
    leave_out: tuple[str, ...],
    group: str | None,
    time: str | None,
    shuffle: bool,
    positive: str | None,
    increasing: tuple[str, ...],
    decreasing: tuple[str, ...],
    test: Path | None,
    settings: dict[str, str | None],
    seed: int,
    out: Path | None,
    as_json: bool,
    start: Path | None,
    locks: dict[str, Any],
    weighting: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Learn a rule base from DATA, and print its rules and scores."""
    from fuzzyweb.engine import RuleBase, read_table
    from fuzzyweb.engine.analysis.checking.measuring import with_test_score
    from fuzzyweb.engine.fitting import method_for, needed_inputs
    from fuzzyweb.engine.methods.knowledge.given import Knowledge
    from fuzzyweb.engine.model.inference.assumptions import assumptions
    from fuzzyweb.engine.model.words import counted
    from fuzzyweb.engine.tables.matching import weighted_like
    from fuzzyweb.engine.tables.positive import require_positive, with_positive
    from fuzzyweb.engine.tables.validation.dependence import with_found_dependence

    if out and any(out.exists() and out.samefile(source) for source in (data, test or data)):
        raise click.BadParameter("the model would overwrite the data.", param_hint="--out")
    if out and not out.parent.is_dir():
        raise click.BadParameter(f"there is no folder {out.parent}.", param_hint="--out")
    if given := RuleBase.from_json(start.read_bytes()) if start else None:
        target, task = target or given.target, task or given.task
    chosen = method_for(method, given)
    table = read_aloud(data, target=target, task=task, **weighting, **reading)
    table = replace(table, origin=replace(table.origin, notes=()))  # They have just been said.
    if positive:
        table = with_positive(table, positive)
        require_positive(positive, table.positive)
    tables = {"train": table}
    if test:
        tables["test"] = weighted_like(read_table(test, **reading), table.weight, table.weight_kind)
    knowledge = Knowledge.of(increasing, decreasing)
    # Where the fit itself chooses the class, it says so in a note.
    if knowledge.directions and (known := table.positive or (given and given.positive_class)):
        click.echo(f"Directions refer to the chance of “{known}”.", err=True)
    table = table.without(leave_out).with_dependence(group, time)
    if not shuffle:
        table = with_found_dependence(table, needed_inputs(knowledge, given))
    result = _fit_with_progress(table, chosen, seed, settings | locks, knowledge)
    model, method = result.rule_base, chosen.name
    if out:  # At once, so that a test file that is refused does not cost the fit.
        save(out, model.to_json(indent=1))
    scores = {name: model.score(rows) for name, rows in tables.items()}
    if given:
        _echo_changes(given, model, tables)
    if out and test:
        save(out, with_test_score(model, tables["test"], "a separate test file").to_json(indent=1))
    if test:
        for note in assumptions(model, tables["test"], model.read(tables["test"])):
            click.echo(f"{test.name}: {note}", err=True)
    if as_json:
        figures = {"rules": len(model.rules), "evaluations": result.evaluations}
        summary = {"method": method, "task": model.task, **figures, "seconds": result.seconds}
        print_json(summary | {"test": None} | scores)
    else:
        size = counted(len(model.rules), "rule")
        click.echo(f"{model}\n\n{method}: {size} in {result.seconds:.2f} s")
        click.echo(_score_table(scores))


def _fit_with_progress(
    table: Table, chosen: Method[Any], seed: int, settings: dict[str, Any], knowledge: Knowledge
) -> Result:
    from tqdm import tqdm

    from fuzzyweb.engine.fitting import learn

    configured = chosen.configure(**settings)
    table.require_learnable()
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, desc=chosen.name, bar_format=layout, leave=False, disable=None) as bar:
        return learn(
            table,
            chosen,
            configured,
            seed,
            lambda now: bar.update(now.done - bar.n),
            knowledge,
            on_note=lambda note: bar.write(note, file=sys.stderr),
        )


def _echo_changes(start: RuleBase, model: RuleBase, tables: dict[str, Table]) -> None:
    from fuzzyweb.engine.metrics import metric_for
    from fuzzyweb.engine.model.differences import differences

    for line in differences(start, model) or ["The refit found nothing to improve."]:
        click.echo(line, err=True)
    metric = metric_for(
        model.task, "poisson_deviance" if model.exposure and start.exposure else None
    )
    for part, rows in tables.items():
        before, after = (metric.format(each.score(rows)[metric.name]) for each in (start, model))
        click.echo(f"{PARTS[part].capitalize()} {metric.title}: {before} → {after}", err=True)


def _score_table(scores: dict[str, Scores]) -> str:
    from fuzzyweb.engine.model.words import number

    rows = [["", *(PARTS[part] for part in scores)]]
    rows += [[name, *(number(part[name]) for part in scores.values())] for name in scores["train"]]
    return "\n".join(f"{name:18}" + "".join(f"{c:>12}" for c in cells) for name, *cells in rows)
