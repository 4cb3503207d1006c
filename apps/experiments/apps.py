"""Joins the experiments to the installation's housekeeping."""

from django.apps import AppConfig

from apps.accounts.signals import health_check, sweep


class ExperimentsConfig(AppConfig):
    name = "apps.experiments"

    def ready(self) -> None:
        from apps.experiments import dispatch, progress

        sweep.connect(dispatch.recover)
        health_check.connect(progress.queue_figures)
