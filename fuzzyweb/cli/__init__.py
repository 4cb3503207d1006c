"""The command line. Each command is a module here, imported only when it runs."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

COMMANDS = {
    "serve": "Start the web server and a worker. This is the default.",
    "inspect": "Show how a data file is read.",
    "fit": "Learn a rule base from a data file.",
    "predict": "Apply a saved model to a data file.",
    "check": "Say whether a saved model still holds on new data.",
    "export": "Write a saved model as text, Python, SQL, C and more.",
    "import": "Make a model of a .fis or .fll file.",
    "compare": "Cross-validate methods and say which is best.",
    "repeat": "Run a downloaded experiment again.",
    "manage": "Run one of Django's commands.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from fuzzyweb.engine.errors import InputError

        # Fits use one thread, and OpenBLAS's others would only spin when numpy is imported.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # The libraries make about 150,000 lasting objects. Collecting among them, while they are
        # imported and again at exit, would take a third of a short command's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fuzzyweb")
def main() -> None:
    """Learn readable fuzzy rule models from tables."""
