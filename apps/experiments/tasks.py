"""A run is one task, whose message carries only its id."""

from celery import shared_task

from apps.experiments.presence import presence


@shared_task
def perform_run(run_id: int) -> None:
    presence.perform(run_id)
