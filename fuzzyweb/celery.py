"""The Celery app. It finds each app's `tasks` module."""

import logging
import os
import warnings

from celery import Celery, Task
from celery.exceptions import SecurityWarning
from kombu.exceptions import ChannelError, OperationalError
from kombu.transport import TRANSPORT_ALIASES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fuzzyweb.settings")

# Celery's advice to root is about pickled messages, which are refused, and an option that we lack.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
TRANSPORT_ALIASES["filesystem"] = "fuzzyweb.server.folder_broker:Transport"

app = Celery("fuzzyweb")
app.set_default()
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def send(task: Task, pk: int) -> bool:
    """Whether the broker took the message. If not, the work waits in the database for the sweep."""
    try:
        task.delay(pk)
    except (OperationalError, ChannelError, OSError) as error:
        logging.getLogger(__name__).warning("The broker cannot be reached: %s", error)
        return False
    return True
