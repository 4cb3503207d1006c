"""A worker process: its one task, and the thread that keeps its heartbeats and limits a job."""

import gc
import logging
import os
import socket
import threading
import time
from typing import Any

import psutil
from celery import signals
from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models.functions import Now

from apps.core.jobs.attempt import Attempt
from apps.core.jobs.dispatch import top_up
from apps.core.models import Queue, State, Worker
from apps.operations.jobs import ATTEMPT_BY_LABEL, JOB_MODELS
from apps.ui.formatting import duration
from fuzzyweb.celery import JOB_TASK, app
from fuzzyweb.engine.evaluation.baselines.training import load_libraries
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.warmup import is_ready, preload

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.4  # This bounds how long a stopped job goes on.
# Tells a pool's processes their queue. Where they are spawned, as on macOS, it is all they get.
QUEUE_VARIABLE = "FUZZYWEB_WORKER_QUEUE"


class WorkerProcess:
    def __init__(self) -> None:
        self.queue = Queue.FITS
        self.attempt: Attempt | None = None
        self.stopping = False
        self._worker_id = 0  # of its `Worker`, once it has one
        self._announced = 0.0

    def perform(self, kind: type[Attempt], pk: int) -> None:
        if self._worker_id and Worker.objects.filter(pk=self._worker_id, stopping=True).exists():
            kind.model.objects.filter(pk=pk, state=State.QUEUED).put_back()
            self.stopping = True
            return
        self.attempt = kind.claim(pk)
        try:
            if self.attempt:
                self.attempt.perform()
        finally:
            self.attempt = None

    def keep_beating(self) -> None:
        parent = os.getppid()
        while os.getppid() == parent:
            try:
                self._beat()
            except Exception as error:  # The thread must outlive any trouble with the database.
                logger.warning("No heartbeat could be written: %s", error)
                connection.close()
            time.sleep(BEAT_SECONDS)
        os._exit(1)  # The worker was killed, and nothing else would ever end this process.

    def _beat(self) -> None:
        if time.monotonic() - self._announced > settings.FUZZYWEB_HEARTBEAT_SECONDS / 8:
            self._announce()
        attempt = self.attempt
        if attempt and attempt.seconds > BEAT_SECONDS / 2:
            attempt.beat()
            if reason := _limit_passed(attempt, self.queue):
                attempt.fail(reason)
                os._exit(1)  # A kernel cannot be interrupted. The pool starts another process.

    def _announce(self) -> None:
        """Tell the database that this process is alive, and on the first time ask for work."""
        methods = METHODS if self.queue == Queue.FITS else {}
        uncompiled = [name for name in methods if not is_ready(name)]
        own_row = Worker.objects.filter(pk=self._worker_id)
        if not own_row.update(heartbeat=Now(), uncompiled=uncompiled):
            self._worker_id = Worker.objects.create(
                queue=self.queue,
                host=socket.gethostname(),
                parent_pid=os.getppid(),
                pid=os.getpid(),
                uncompiled=uncompiled,
            ).pk
            for model in JOB_MODELS:
                top_up(model)
        self._announced = time.monotonic()


def _limit_passed(attempt: Attempt, queue: Queue) -> str | None:
    seconds, megabytes = settings.FUZZYWEB_RUN_SECONDS, settings.FUZZYWEB_RUN_MEGABYTES
    if queue == Queue.FITS and attempt.seconds > seconds:
        return f"It ran past the time limit of {duration(seconds)} (FUZZYWEB_RUN_SECONDS)."
    if psutil.Process().memory_info().rss > megabytes * 10**6:
        return f"It needed more than the memory limit of {megabytes:,} MB (FUZZYWEB_RUN_MEGABYTES)."
    return None


process = WorkerProcess()


@app.task(name=JOB_TASK)
def perform_job(label: str, pk: int) -> None:
    """Perform the job with this id, of the model with this label, such as "experiments.Run"."""
    process.perform(ATTEMPT_BY_LABEL[label], pk)


@signals.worker_init.connect
def _prepare_pool(**_: Any) -> None:
    """Load once, before the pool forks, what most first jobs would otherwise wait for."""
    [queue] = app.amqp.queues.consume_from
    os.environ[QUEUE_VARIABLE] = queue
    if queue == Queue.FITS:
        load_libraries()
        preload()
    gc.freeze()  # or each process's collector would copy the pages that they share


@signals.worker_process_init.connect
def _start_process(**_: Any) -> None:
    process.queue = Queue(os.environ[QUEUE_VARIABLE])
    threading.Thread(target=process.keep_beating, name="heartbeat", daemon=True).start()
    signals.task_prerun.connect(close_old_connections)
    signals.task_postrun.connect(_send_more)


def _send_more(args: tuple[str, int], **_: Any) -> None:
    label, _pk = args
    if not process.stopping:
        top_up(ATTEMPT_BY_LABEL[label].model)


@signals.worker_shutting_down.connect
def _hand_back(**_: Any) -> None:
    """A worker that is shut down returns its jobs to the queue, with no count against them."""
    pool = Worker.objects.filter(host=socket.gethostname(), parent_pid=os.getpid())
    pool.update(stopping=True)
    names = [str(worker) for worker in pool]
    for model in JOB_MODELS:
        model.objects.running().filter(worker__in=names).put_back()
