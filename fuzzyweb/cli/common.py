"""Arguments and output that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from None


def only_test_file(
    context: click.Context, parameter: click.Parameter, paths: tuple[Path, ...]
) -> Path | None:
    """`--test FILE`. Click would keep the last of several in silence."""
    if len(paths) > 1:
        raise click.BadParameter(
            "give one test file. `fuzzyweb compare` takes a folder or zip file of several pairs."
        )
    return paths[0] if paths else None


test_option = click.option(
    "--test",
    type=EXISTING_FILE,
    multiple=True,
    callback=only_test_file,
    help="Test on the rows of this file.",
)

positive_option = click.option(
    "--positive",
    metavar="CLASS",
    help="Of two classes, the one to find.  [default: the rarer, or a near-even yes]",
)


increasing_option = click.option(
    "--increasing",
    metavar="COLUMN",
    multiple=True,
    help="An input in which the answer, or the positive class's chance, may never fall.",
)
decreasing_option = click.option(
    "--decreasing", metavar="COLUMN", multiple=True, help="An input in which it may never rise."
)
leave_out_option = click.option(
    "--leave-out", metavar="COLUMN", multiple=True, help="An input not to use."
)
group_option = click.option(
    "--group",
    metavar="COLUMN",
    help="Hold out rows with one value here together.  [default: an identifier that repeats]",
)
time_option = click.option(
    "--time",
    metavar="COLUMN",
    help="Train on earlier rows and test on later ones."
    "  [default: a date along which the target wanders]",
)
shuffle_option = click.option(
    "--shuffle", is_flag=True, help="Choose no group or time column by default."
)


def start_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--start MODEL` and its locks, which the command gets as `start` and `locks`."""

    @click.option("--start", type=EXISTING_FILE, metavar="MODEL", help="Refit this model.")
    @click.option(
        "--lock-rule",
        type=int,
        metavar="N",
        multiple=True,
        help="A rule of that model, from 1, that stays as it is with its terms.",
    )
    @click.option(
        "--lock-term",
        metavar="TERM",
        multiple=True,
        help="A term that stays, as in “level is high”, or a column for all its terms.",
    )
    @wraps(command)
    def with_locks(lock_rule: tuple[int, ...], lock_term: tuple[str, ...], **given: Any) -> Any:
        named = {"lock_rules": lock_rule, "lock_terms": lock_term}
        locks = {name: value for name, value in named.items() if value}
        if locks and not given["start"]:
            raise click.UsageError("A lock needs the model that it is in: give --start MODEL.")
        return command(locks=locks, **given)

    return with_locks


def parse_settings(
    context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str | None]:
    """`--set KEY=VALUE`. The method's settings class gives each value its type."""
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"“{malformed[0]}” must be written KEY=VALUE.")
    return {key: value or None for key, value in (pair.split("=", 1) for pair in pairs)}


def print_json(value: object) -> None:
    """Valid JSON, in which an undefined score is null."""
    from pydantic_core import to_json

    click.echo(to_json(value, indent=2, inf_nan_mode="null"))
