"""`fuzzyweb compare`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fuzzyweb.cli.batch import FILE_OR_FOLDER, jobs_option, json_option, perform_with_progress
from fuzzyweb.cli.common import (
    decreasing_option,
    group_option,
    increasing_option,
    leave_out_option,
    positive_option,
    print_json,
    shuffle_option,
    start_options,
    test_option,
    time_option,
)
from fuzzyweb.cli.reading import reading_options, weighting_options
from fuzzyweb.engine.tables.readers.compression import table_name

if TYPE_CHECKING:
    from fuzzyweb.engine.evaluation.bundles.manifest import Source
    from fuzzyweb.engine.model.rule_base import RuleBase
    from fuzzyweb.engine.tables.table import Table, Task


class File(NamedTuple):
    source: Source
    content: bytes
    table: Table


@click.command("compare")
@click.argument("data", type=FILE_OR_FOLDER, nargs=-1, required=True)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="M",
    help="A method or baseline, with any settings: “walm-cc labels=3,5,7” tries each value."
    " “all” is all that suit the data.  [default: those, without the slow variants]",
)
@click.option("--target", metavar="COLUMN", help="The column to predict.  [default: the last]")
@click.option("--task", type=click.Choice(["regression", "classification"]))
@leave_out_option
@click.option("--folds", type=int, metavar="K", help="[default: the published folds, or else 5]")
@click.option("--repeats", type=int, help="How often the rows are split afresh.  [default: 1]")
@group_option
@time_option
@shuffle_option
@click.option("--holdout", type=float, metavar="SHARE", help="Test on this share of the rows.")
@test_option
@click.option("--seed", type=int, default=1, show_default=True, help="For the folds and the fits.")
@click.option("--seeds", type=int, default=1, show_default=True, help="Fits of each fold.")
@click.option(
    "--metric",
    help="The score to compare by.  [default: rmse or accuracy; where a class is rare, auc or"
    " balanced_accuracy; with an exposure, poisson_deviance]",
)
@positive_option
@increasing_option
@decreasing_option
@click.option("--control", metavar="LABEL", help="Test each method against this one, by Holm.")
@click.option(
    "--format", "layout", type=click.Choice(["text", "csv", "markdown", "latex"]), default="text"
)
@click.option(
    "--bundle",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also fit all rows, and save the data, scores and models as a zip file.",
)
@start_options
@weighting_options
@reading_options
@jobs_option
@json_option
def command(
    data: tuple[Path, ...],
    target: str | None,
    task: Task | None,
    test: Path | None,
    control: str | None,
    layout: str,
    bundle: Path | None,
    start: Path | None,
    weighting: dict[str, Any],
    reading: dict[str, Any],
    jobs: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Cross-validate methods on each DATA file, and say which is best and whether that is real.

    A zip file or folder of training and test pairs is one dataset, with its published folds.
    """
    from fuzzyweb.engine import RuleBase
    from fuzzyweb.engine.evaluation.bundles.manifest import Manifest
    from fuzzyweb.engine.evaluation.bundles.writing import Rows, bundle_pieces
    from fuzzyweb.engine.evaluation.comparing import NamedTable, plan
    from fuzzyweb.engine.evaluation.experiments.contenders import Start
    from fuzzyweb.engine.evaluation.reports.formats import REPORTS
    from fuzzyweb.engine.evaluation.statistics.comparison import control_position
    from fuzzyweb.engine.evaluation.statistics.held_out import with_validated_models

    if bundle and (bundle.exists() or not bundle.parent.is_dir()):
        raise click.BadParameter("name a new file in a folder that exists.", param_hint="--bundle")
    if given := RuleBase.from_json(start.read_bytes()) if start else None:
        target, task = target or given.target, task or given.task
    roles = {"target": target, "task": task, **weighting}
    files = [_read(path, data, given, **roles, **reading) for path in data]
    test_file = _read(test, data, None, **reading) if test else None
    all_files = [*files, test_file] if test_file else files
    if len({file.source.sha256 for file in all_files}) < len(all_files):
        raise click.BadParameter("the same data is given twice.", param_hint="DATA")
    definition, datasets, warnings = plan(
        [NamedTable(file.source.name, file.source.filename, file.table) for file in files],
        test_file.table if test_file else None,
        start=Start.of(start.stem, given) if start and given else None,
        **choices,
    )
    control_position(definition, control)
    for remark in (*definition.remarks, *warnings):
        click.echo(remark, err=True)
    manifest = Manifest(
        definition=definition,
        datasets=[file.source for file in files],
        test=test_file.source if test_file else None,
        control=control,
    )
    cells = [cell for cell in definition.cells(len(files)) if bundle or cell.fold is not None]
    records = perform_with_progress(manifest, datasets, cells, jobs)
    comparison = manifest.compare(records)
    if as_json:
        print_json(comparison.as_json())
    else:
        click.echo(REPORTS[layout](comparison), nl=False)
    if bundle:
        records = list(with_validated_models(records, comparison, datasets))
        rows = Rows([[file.content] for file in all_files], datasets)
        try:
            with bundle.open("wb") as out:
                out.writelines(bundle_pieces(manifest, records, records, rows))
        except OSError as error:
            raise click.FileError(str(bundle), error.strerror) from None
    if not comparison.ranking.places:
        raise click.ClickException("No method could be scored.")


def _read(path: Path, among: Sequence[Path], start: RuleBase | None, **options: Any) -> File:
    from fuzzyweb.engine import InputError, read_table
    from fuzzyweb.engine.evaluation.bundles.manifest import Source, checksum
    from fuzzyweb.engine.evaluation.comparing import with_weighting_of
    from fuzzyweb.engine.tables.options import Options
    from fuzzyweb.engine.tables.readers.sources import load

    try:
        table = with_weighting_of(start, read_table(content := load(path), **options))
        if "target" in options:  # A test file may have a single row.
            table.require_learnable()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for note in table.origin.notes:
        click.echo(f"{path.name}: {note}", err=True)
    if start:  # A bundle's data is read by its options alone.
        kind = table.weight_kind if table.weight else None
        options |= {"weight": table.weight, "weight_kind": kind, "exposure": table.exposure}
    has_namesake = sum(table_name(other.name) == table_name(path.name) for other in among) > 1
    source = Source(
        name=str(path) if has_namesake else table_name(path.resolve().name),
        filename=f"{path.resolve().name}.zip" if path.is_dir() else path.name,
        sha256=checksum(content),
        task=table.task or "regression",
        options=Options(**options),
    )
    return File(source, content, table)
