"""The Celery app. It finds each app's `tasks` module."""

import os
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fuzzyweb.settings")

# Celery's advice to root is about pickled messages, which are refused, and an option that we lack.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)

app = Celery("fuzzyweb")
app.set_default()
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
