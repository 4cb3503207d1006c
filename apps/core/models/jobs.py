"""Background jobs, and the worker processes that perform them.

Every time here is on the database's clock, since the hosts' clocks differ.
"""

from datetime import timedelta
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import Now

AnyJob = TypeVar("AnyJob", bound="Job")

# A job that was due to start this long ago has been missed by whoever was to start it.
OVERDUE = timedelta(seconds=3)


def silent_since() -> Combinable:
    """A heartbeat before this moment has stopped."""
    return Now() - timedelta(seconds=settings.FUZZYWEB_HEARTBEAT_SECONDS)


class Queue(models.TextChoices):
    """Each has worker processes of its own, so that a file never waits for a long fit."""

    FITS = "fits"
    FILES = "files"


class State(models.TextChoices):
    WAITING = "waiting"
    QUEUED = "queued"  # Its message has been sent.
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    STOPPED = "stopped"


UNSTARTED = (State.WAITING, State.QUEUED)
ACTIVE = (*UNSTARTED, State.RUNNING)


class JobQuerySet(QuerySet[AnyJob]):
    """The changes of state. Each is one conditional UPDATE, and returns how many jobs it met."""

    def active(self) -> Self:
        return self.filter(state__in=ACTIVE)

    def unstarted(self) -> Self:
        return self.filter(state__in=UNSTARTED)

    def running(self) -> Self:
        return self.filter(state=State.RUNNING)

    def silent(self) -> Self:
        return self.running().filter(heartbeat__lt=silent_since())

    def stop(self) -> int:
        """A worker learns of it at its next heartbeat, and can no longer write a result."""
        return self.active().update(state=State.STOPPED)

    def fail(self, reason: str, **fields: Any) -> int:
        reason = reason.replace("\0", "")  # PostgreSQL refuses NUL in text.
        return self.update(state=State.FAILED, error=reason, finished=Now(), **fields)

    def put_back(self, **fields: Any) -> int:
        """Make the jobs wait for another attempt."""
        return self.update(state=State.WAITING, **self.no_progress(), **fields)

    def resubmit(self, **fields: Any) -> int:
        """Make the jobs wait as if they were new, whatever came of them before."""
        return self.put_back(submitted=Now(), finished=None, losses=0, error="", **fields)

    def no_progress(self) -> dict[str, Any]:
        """The values that undo an attempt's progress."""
        return {
            field.name: field.get_default()
            for field in self.model._meta.fields
            if field.name in self.model.progress_fields
        }


class Job(models.Model):
    """Work that one process at a time holds a lease on. An `Attempt` subclass does the work."""

    queue: ClassVar[Queue] = Queue.FITS
    kept_for: ClassVar[timedelta | None] = None  # from its submission; None is for ever
    progress_fields: ClassVar[tuple[str, ...]] = ()  # reset to their defaults for a new attempt

    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempt = models.PositiveIntegerField(default=0)  # Only the latest may write.
    losses = models.PositiveSmallIntegerField(default=0)  # attempts whose process fell silent
    worker = models.CharField(max_length=280, blank=True)
    submitted = models.DateTimeField(db_default=Now())
    sent = models.DateTimeField(null=True)
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # It may quote the data, so it is for members only.

    objects = JobQuerySet.as_manager()

    class Meta:
        abstract = True

    @classmethod
    def next_to_send(cls) -> QuerySet:
        """The jobs that wait for a worker, in the order in which they should start."""
        return cls._default_manager.filter(state=State.WAITING).order_by("submitted", "pk")

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def shown_state(self) -> str:
        """Whether its message has been sent is nothing to a user."""
        return State.WAITING if self.state == State.QUEUED else self.state

    @property
    def needs_worker(self) -> bool:
        return True


class FileJob(Job):
    """A job on an uploaded file. For a small file, the request that brought it does the work."""

    queue = Queue.FILES

    is_large = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @classmethod
    def next_to_send(cls) -> QuerySet:
        return super().next_to_send().filter(Q(is_large=True) | Q(submitted__lt=Now() - OVERDUE))

    @property
    def needs_worker(self) -> bool:
        return self.is_large


class WorkerQuerySet(QuerySet["Worker"]):
    def alive(self, queue: Queue = Queue.FITS) -> Self:
        return self.filter(queue=queue, heartbeat__gt=silent_since(), stopping=False)


class Worker(models.Model):
    """One process of a Celery worker's pool, which performs one job at a time."""

    queue = models.CharField(max_length=10, choices=Queue, default=Queue.FITS)
    host = models.CharField(max_length=255)
    parent_pid = models.PositiveIntegerField()
    pid = models.PositiveIntegerField()
    started = models.DateTimeField(db_default=Now())
    heartbeat = models.DateTimeField(db_default=Now())
    stopping = models.BooleanField(default=False)
    uncompiled = models.JSONField(default=list)  # the methods whose kernels are not ready there

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"
