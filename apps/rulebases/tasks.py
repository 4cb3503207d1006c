"""A large file of predictions is one task, whose message carries only its id."""

from celery import shared_task

from apps.rulebases import batches


@shared_task
def predict_batch(batch_id: int) -> None:
    batches.perform(batch_id)
