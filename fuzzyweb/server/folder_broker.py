"""Celery's filesystem transport, made to outlive a partial message and a killed process."""

from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """The reader takes no lock, so it can meet a message that is half written."""
        try:
            return super()._get(queue)
        except ValueError:
            raise Empty from None  # The message is lost, and the sweep sends it again.


class Transport(filesystem.Transport):
    """It runs in Celery's event loop, where each of a pool's processes has a pipe of its own.

    Otherwise they would share one, and an idle process that is killed would keep it locked.
    """

    Channel = Channel
    implements = filesystem.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(self.polling_interval, self._deliver_waiting)

    def _deliver_waiting(self) -> None:
        assert self.cycle
        with suppress(Empty):
            while True:
                self.cycle.get(self._deliver)
