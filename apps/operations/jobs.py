"""Every kind of background job."""

from apps.core.jobs.attempt import Attempt
from apps.datasets.drafts import ReadAttempt
from apps.experiments.runs.attempt import RunAttempt
from apps.rulebases.checks.jobs import CheckAttempt
from apps.rulebases.predictions.jobs import BatchAttempt
from apps.rulebases.refitting.jobs import RefitAttempt

ATTEMPTS: list[type[Attempt]] = [RunAttempt, ReadAttempt, BatchAttempt, CheckAttempt, RefitAttempt]

JOB_MODELS = [attempt.model for attempt in ATTEMPTS]
ATTEMPT_BY_LABEL = {attempt.model._meta.label: attempt for attempt in ATTEMPTS}
