"""Joins the rule bases to the installation's housekeeping."""

from django.apps import AppConfig

from apps.accounts.signals import sweep


class RuleBasesConfig(AppConfig):
    name = "apps.rulebases"
    verbose_name = "Rule bases"

    def ready(self) -> None:
        from apps.rulebases import batches

        sweep.connect(batches.recover)
