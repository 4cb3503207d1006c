"""One attempt at a job: claim it, do the work, and write what came of it."""

import logging
import os
import socket
import time
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models.functions import Now

from apps.core.jobs.dispatch import top_up
from apps.core.models import Job, State
from fuzzyweb.engine.errors import InputError

logger = logging.getLogger(__name__)

AnyJob = TypeVar("AnyJob", bound=Job)
Result = TypeVar("Result")

DATABASE_DOWN = (OperationalError, InterfaceError)
RECONNECT_SECONDS = 30  # After that the sweep gives the job to another attempt.


class Superseded(Exception):
    """The job was stopped, deleted or given to another attempt."""


class Attempt(Generic[AnyJob]):
    """The lease on a job. Every write is conditional on the job still being at this attempt.

    A kind of job is a subclass that names its `model` and defines `work`, and that is listed in
    `apps.operations.jobs`.
    """

    model: type[AnyJob]

    def __init__(self, job: AnyJob) -> None:
        self.job = job
        self.superseded = False  # as of the last heartbeat
        self._row = self.model.objects.running().filter(pk=job.pk, attempt=job.attempt)
        self._began = time.monotonic()

    def work(self) -> None:
        """Do the job and call `finish`. An `InputError` fails the job with its message."""
        raise NotImplementedError

    def progress(self) -> dict[str, Any]:
        """The job's fields to write with each heartbeat. Another thread calls this."""
        return {}

    @classmethod
    def start(cls, job: AnyJob, **at_hand: Any) -> None:
        """Hand a waiting job to a worker or, if it needs none, perform it now.

        Only in the second case does `work` receive `at_hand`: what it would otherwise load again.
        """
        if job.needs_worker:
            transaction.on_commit(lambda: top_up(cls.model), robust=True)
        elif attempt := cls.claim(job.pk):
            attempt.perform(**at_hand)
        job.refresh_from_db()

    @classmethod
    def claim(cls, pk: int) -> Self | None:
        """None if the job is gone, over or taken, as when its message comes twice."""
        free = cls.model.objects.unstarted().filter(pk=pk)
        previous = free.values_list("attempt", flat=True).first()
        if previous is None:
            return None
        lease = {"attempt": previous + 1, "worker": f"{socket.gethostname()}:{os.getpid()}"}
        times = {"started": Now(), "heartbeat": Now()}
        if not free.filter(attempt=previous).update(state=State.RUNNING, **lease, **times):
            return None
        # Read only now, so that the attempt sees every change that was made before its claim.
        job = cls.model.objects.filter(pk=pk, **lease).first()
        return cls(job) if job else None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def perform(self, **at_hand: Any) -> None:
        try:
            self.work(**at_hand)
        except Superseded:
            return
        except InputError as error:
            self.fail(str(error))
        except ObjectDoesNotExist:
            self.fail("Data that it needs was deleted while it ran.")
        except MemoryError:
            self.fail("The server ran out of memory. Try fewer rows or smaller settings.")
        except DATABASE_DOWN:
            raise
        except Exception as error:
            self.fail(f"fuzzyweb met a fault of its own: {type(error).__name__}: {error}")
            # A job that was deleted meanwhile can meet any error, and is no fault.
            if self.model.objects.filter(pk=self.job.pk).exists():
                logger.exception("%s %s failed", self.model.__name__, self.job.pk)

    def beat(self) -> None:
        """Renew the lease, and find out whether it was taken away."""
        self.superseded = not self._row.update(heartbeat=Now(), **self.progress())

    def stop_if_superseded(self) -> None:
        if self.superseded:
            raise Superseded

    def update(self, **fields: Any) -> None:
        """Write to the job. If the lease is lost, this raises, which undoes its transaction."""
        if not self._row.update(heartbeat=Now(), **(self.progress() | fields)):
            raise Superseded

    def finish(self, **fields: Any) -> None:
        self.update(state=State.FINISHED, finished=Now(), **fields)

    def fail(self, reason: str, **fields: Any) -> bool:
        """Returns whether the job was still this attempt's to fail."""
        return bool(reconnecting(lambda: self._row.fail(reason, **(self.progress() | fields))))


def reconnecting(action: Callable[[], Result]) -> Result:
    """Wait out a restart of the database, so that long work is not lost to it."""
    for _ in range(RECONNECT_SECONDS):
        try:
            return action()
        except DATABASE_DOWN:
            connection.close()
            time.sleep(1)
    return action()
