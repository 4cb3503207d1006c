"""`fuzzyweb import`."""

from pathlib import Path

import click

from fuzzyweb.cli.common import EXISTING_FILE, NEW_FILE, save
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.serialization.document import MAX_BYTES


@click.command("import")
@click.argument("file", type=EXISTING_FILE)
@click.option("--output", metavar="NAME", help="Which output to take, if the system has several.")
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1251.")
@click.option("--out", type=NEW_FILE, required=True, help="Where to save the model's JSON.")
def command(file: Path, output: str | None, encoding: str | None, out: Path) -> None:
    """Make a model of the fuzzy system in FILE, a .fis or .fll file, and print its rules."""
    if out.exists() and out.samefile(file):
        raise click.BadParameter("the model would overwrite the system.", param_hint="--out")
    with file.open("rb") as source:
        system = SystemFile(source.read(MAX_BYTES + 1), encoding)
    if output is None and len(system.outputs) > 1:
        names = ", ".join(system.outputs)
        raise click.UsageError(f"A model has one output. Choose it with --output, from: {names}.")
    model, notes = system.model(output)
    save(out, model.to_json(indent=1))
    click.echo(model)
    for note in notes:
        click.echo(note, err=True)
