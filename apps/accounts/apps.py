"""The app that all the others build on."""

from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "apps.accounts"

    def ready(self) -> None:
        # The usual place, fuzzyweb/__init__.py, would load Celery with the engine.
        import_module("fuzzyweb.celery")
        import_module("apps.accounts.membership")
