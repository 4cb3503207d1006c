"""What each process of a server does. Each imports its own libraries, after it is forked."""

import gc
import os
import socket
from typing import Any

import django

FILE_PROCESSES = 2  # So that one member's large file does not hold up another's.

# Runs are the unit of parallelism, so a library's own threads would only compete with them.
# numpy reads these when it is imported.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def cores() -> int:
    """Within a container's limit."""
    from joblib import cpu_count

    return cpu_count()


def web(listener: socket.socket, processes: int) -> None:
    """gunicorn, on a socket that is already listening."""
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": 4,
        "preload_app": True,
        "timeout": 300,
        "graceful_timeout": 3,
        "control_socket_disable": True,
        "loglevel": "warning",
    }

    class Gunicorn(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            from fuzzyweb.wsgi import application

            return application

    Gunicorn().run()


def worker(queue: str, processes: int) -> None:
    """A Celery worker for one of the queues, "fits" or "files"."""
    from fuzzyweb.celery import app

    os.environ["CELERY_SKIP_CHECKS"] = "true"  # Django's checks would import every page.
    gc.set_threshold(700)  # Python's default, which frees one job's arrays before the next.
    quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(queues=[queue], concurrency=processes, quiet=True, **quiet).start()


def sweep() -> None:
    from django.core.management import call_command

    django.setup()
    call_command("sweep", every=2)


def warm_up() -> None:
    """Compile the kernels, with whatever processor time the other processes leave."""
    from fuzzyweb.engine import warmup

    os.nice(10)
    warmup.warm_up()
