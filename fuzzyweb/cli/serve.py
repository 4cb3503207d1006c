"""`fuzzyweb serve`."""

import os
import socket
from functools import partial
from ipaddress import ip_address
from pathlib import Path

import click
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import DatabaseError, connection

from fuzzyweb.home import remember_address
from fuzzyweb.server import programs
from fuzzyweb.server.supervisor import Child, Supervisor

PARTS = ("web", "worker", "sweep")


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option(
    "--workers",
    type=click.IntRange(1),
    envvar="FUZZYWEB_WORKERS",
    help="How many runs to work on at once.  [default: one a core]",
)
@click.option("--only", type=click.Choice(PARTS), help="Start one part of a team's server.")
def command(host: str, port: int, workers: int | None, only: str | None) -> None:
    """Set up the database, then run the web server, a worker and the sweep until Ctrl-C."""
    parts = [only] if only else PARTS
    listener = _listen(host, port) if "web" in parts else None
    os.environ.update(programs.ONE_THREAD, DJANGO_SETTINGS_MODULE="fuzzyweb.settings")
    address = _address(listener) if listener else ""
    try:
        _leave_working_folder()
    except (ImproperlyConfigured, OSError) as error:
        raise click.ClickException(str(error)) from None
    django.setup()  # once, for all the children
    cores = programs.cores()
    with Supervisor() as supervisor:
        if only != "sweep":
            supervisor.start(Child("warm-up", programs.warm_up, restarts=False))
        if listener:
            _prepare(address)
            supervisor.start(Child("web server", partial(programs.web, listener, min(cores, 4))))
        if "worker" in parts:
            fits = partial(programs.worker, "fits", workers or cores)
            files = partial(programs.worker, "files", programs.FILE_PROCESSES)
            supervisor.start(Child("worker", fits))
            supervisor.start(Child("file worker", files))
        if "sweep" in parts:
            supervisor.start(Child("sweep", programs.sweep))
        supervisor.watch()


def _leave_working_folder() -> None:
    """Celery imports from the working folder first, so it gets an empty one."""
    os.environ["FUZZYWEB_HOME"] = str(settings.FUZZYWEB_HOME)
    for name in ("FUZZYWEB_CACHE", "PYTHONPATH", "TMPDIR"):
        if value := os.environ.get(name):
            paths = (str(Path(path).absolute()) for path in value.split(os.pathsep))
            os.environ[name] = os.pathsep.join(paths)
    if connection.vendor == "sqlite" and os.environ.get("DATABASE_URL"):
        database = connection.settings_dict
        database["NAME"] = str(Path(database["NAME"]).absolute())
        os.environ["DATABASE_URL"] = f"sqlite:///{database['NAME']}"
    empty = settings.FUZZYWEB_HOME / "empty"
    empty.mkdir(exist_ok=True)
    os.chdir(empty)


def _listen(host: str, port: int) -> socket.socket:
    """The socket outlives gunicorn, so requests wait while it starts rather than fail."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another with --host or --port."
        ) from None


def _address(listener: socket.socket) -> str:
    """Where people reach the server. Beyond loopback, it becomes the allowed host as well."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if host not in ("127.0.0.1", "::1") and not os.environ.get("FUZZYWEB_URL"):
        os.environ["FUZZYWEB_URL"] = address
    return os.environ.get("FUZZYWEB_URL", "").rstrip("/") or address


def _prepare(address: str) -> None:
    from django.contrib.auth.models import User

    from apps.accounts.membership import admin_invitation_path
    from apps.operations.backups import upgrade

    try:
        if backup := upgrade():
            click.echo(f"The database was upgraded. Its earlier state is in {backup}")
    except (DatabaseError, CommandError) as error:
        raise click.ClickException(f"The database cannot be used: {error}") from None
    remember_address(settings.FUZZYWEB_HOME, address)
    click.echo(f"fuzzyweb is running at {address}/")
    if not User.objects.exists():
        click.echo(f"Open this link to create the first admin: {address}{admin_invitation_path()}")
    connection.close()
