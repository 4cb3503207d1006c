"""Keeps a few child processes running, and leaves none behind."""

import logging
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

log = logging.getLogger(__name__)

GRACE_SECONDS = 7
SECONDS_BETWEEN_STARTS = 3


@dataclass
class Child:
    name: str
    command: list[str]
    files: tuple[int, ...] = ()
    restarts: bool = True
    process: subprocess.Popen | None = None
    started: float = 0

    def keep_running(self, group: int) -> None:
        if self.process:
            too_soon = time.monotonic() - self.started < SECONDS_BETWEEN_STARTS
            if self.process.poll() is None or too_soon or not self.restarts:
                return
            status = self.process.returncode
            log.warning("The %s ended with status %s. Starting it again.", self.name, status)
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            self.command, stdin=subprocess.DEVNULL, pass_fds=self.files, process_group=group
        )


class Supervisor:
    def __enter__(self) -> Self:
        self._children: list[Child] = []
        self._ending = False
        signal.signal(signal.SIGINT, self._end)
        signal.signal(signal.SIGTERM, self._end)
        # The children form a process group that Ctrl-C does not reach. Its leader kills the group
        # when its input closes, which happens however this process ends.
        guard = ["sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]
        self._leader = subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0)
        return self

    def start(self, child: Child) -> None:
        self._children.append(child)
        child.keep_running(self._leader.pid)

    def watch(self) -> None:
        """Return when this process is interrupted or terminated."""
        while not self._ending:
            for child in self._children:
                child.keep_running(self._leader.pid)
            time.sleep(0.1)

    def _end(self, *_: object) -> None:
        self._ending = True

    def __exit__(self, *_: object) -> None:
        processes = [child.process for child in self._children if child.process]
        deadline = time.monotonic() + GRACE_SECONDS
        for process in processes:
            process.terminate()
        with suppress(subprocess.TimeoutExpired):
            for process in processes:
                process.wait(deadline - time.monotonic())
        self._leader.communicate()
        for process in processes:
            process.wait()
