"""Celery's filesystem transport, whose reader takes no lock, made to outlive a partial message."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:
            raise Empty from None  # The message is lost, and the sweep sends it again.


class Transport(filesystem.Transport):
    Channel = Channel
