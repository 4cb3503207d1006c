"""`fuzzyweb repeat`."""

from pathlib import Path

import click

from fuzzyweb.cli.batch import FILE_OR_FOLDER, jobs_option, json_option, perform_with_progress
from fuzzyweb.cli.common import EXISTING_FILE, print_json


@click.command("repeat")
@click.argument("path", metavar="BUNDLE", type=EXISTING_FILE)
@click.argument("data", type=FILE_OR_FOLDER, nargs=-1)
@click.option(
    "--missing",
    multiple=True,
    metavar="WORD",
    help="A mark of a missing cell, which a bundle from a share link withholds.",
)
@jobs_option
@json_option
def command(
    path: Path, data: tuple[Path, ...], missing: tuple[str, ...], jobs: int | None, as_json: bool
) -> None:
    """Perform the finished runs of BUNDLE again, and check that the results are the same.

    A bundle from a share link holds no data, so name its DATA files too.
    """
    from fuzzyweb.engine.evaluation.bundles.manifest import software
    from fuzzyweb.engine.evaluation.bundles.reading import read_bundle
    from fuzzyweb.engine.evaluation.bundles.repeating import discrepancies, prepare
    from fuzzyweb.engine.evaluation.reports.formats import as_text
    from fuzzyweb.engine.model.words import counted
    from fuzzyweb.engine.tables.readers.sources import load

    bundle = read_bundle(path)
    manifest = bundle.manifest
    # A refit that had seen a fold's test rows fitted nothing there. A link's bundle does not say
    # which rows it had seen, so a repeat would score it.
    finished = [r.cell for r in bundle.runs if r.figures and "has_seen_test_rows" not in r.figures]
    if not finished:
        raise click.ClickException("The bundle has no finished run to repeat.")
    obstacles = [contender.obstacle for contender in manifest.definition.contenders]
    cells = [cell for cell in finished if not obstacles[cell.contender]]
    datasets = prepare(manifest, bundle.contents([load(each) for each in data]), missing)
    again = perform_with_progress(manifest, datasets, cells, jobs)
    comparison = manifest.compare({run.cell: run for run in [*bundle.runs, *again]}.values())
    found = discrepancies(bundle, datasets, again)
    same = f"{counted(len(again), 'run')} gave the same results as in the bundle."
    if skipped := len(finished) - len(cells):
        found = [*(found or [same]), f"{counted(skipped, 'run')} could not be repeated."]
        found += filter(None, dict.fromkeys(obstacles))
    if as_json:
        print_json(comparison.as_json() | {"same": not found})
    else:
        click.echo(as_text(comparison))
    if found:
        changes = [
            f"The bundle was made with {name} {then}, and this is {now}."
            for name, now in software().items()
            if (then := manifest.software.get(name, now)) != now
        ]
        raise click.ClickException(" ".join(found + changes))
    click.echo(same, err=as_json)
