"""Joins the sweep, and thereby gives workers the task that reads uploads."""

from django.apps import AppConfig

from apps.accounts.signals import sweep


class DatasetsConfig(AppConfig):
    name = "apps.datasets"

    def ready(self) -> None:
        from apps.datasets.drafts import tidy_up

        sweep.connect(tidy_up)
