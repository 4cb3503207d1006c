"""Keep a few messages in the broker, and send again what was lost. The database has the truth."""

from datetime import timedelta
from typing import Any

from django.db.models import F, Max
from django.db.models.functions import Now

from apps.experiments.models import Run, State, Worker, silent_since
from fuzzyweb.celery import send

MAX_LOSSES = 3
DELIVERY = timedelta(seconds=3)
LOST = (
    f"Its worker process ended or fell silent on each of {MAX_LOSSES} attempts. The usual cause is"
    " that the machine ran out of memory."
)


def top_up() -> int:
    """Send the next runs in turn, so that each worker process has one ready. Returns how many."""
    from apps.experiments.tasks import perform_run

    room = Worker.objects.alive().count() + 1 - Run.objects.filter(state=State.QUEUED).count()
    waiting, sent = Run.objects.filter(state=State.WAITING), 0
    for pk in list(waiting.order_by("turn").values_list("pk", flat=True)[: max(room, 0)]):
        # Several processes top up at once; whichever changes the state sends the message.
        if not waiting.filter(pk=pk).update(state=State.QUEUED, sent=Now()):
            continue
        if not send(perform_run, pk):
            Run.objects.filter(pk=pk, state=State.QUEUED).update(state=State.WAITING)
            break
        sent += 1
    return sent


def recover(**_: Any) -> None:
    """The periodic sweep: take back the runs whose worker or message was lost."""
    silent = Run.objects.filter(state=State.RUNNING, heartbeat__lt=silent_since())
    silent.filter(losses__lt=MAX_LOSSES - 1).put_back(losses=F("losses") + 1)
    silent.filter(losses__gte=MAX_LOSSES - 1).update(state=State.FAILED, error=LOST, finished=Now())
    _take_back_undelivered()
    Worker.objects.filter(heartbeat__lt=Now() - timedelta(hours=1)).delete()
    top_up()


def _take_back_undelivered() -> None:
    """A message is lost if a worker is idle, or has started one that was sent after it."""
    running = Run.objects.filter(state=State.RUNNING)
    idle = Worker.objects.alive().count() > running.count()
    if reached := Now() if idle else running.aggregate(latest=Max("sent"))["latest"]:
        Run.objects.filter(state=State.QUEUED, sent__lt=reached - DELIVERY).put_back()
