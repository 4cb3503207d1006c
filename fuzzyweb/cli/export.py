"""`fuzzyweb export`."""

from pathlib import Path

import click

from fuzzyweb.cli.common import EXISTING_FILE
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.exports import FORMATS, export


@click.command("export")
@click.argument("model", type=EXISTING_FILE)
@click.option("--format", type=click.Choice(list(FORMATS)), required=True, help="What to write.")
@click.option("--prefix", metavar="NAME", help="For C, what its names start with.")
def command(model: Path, format: str, prefix: str | None) -> None:
    """Print MODEL in another format, which gives the same predictions."""
    text = export(RuleBase.from_json(model.read_bytes()), format, prefix=prefix)
    click.echo(text.encode(), nl=False)  # as bytes, so that it is UTF-8 in any locale
