"""Keeps a few child processes running, and leaves none behind."""

import logging
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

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


def supervise(children: list[Child]) -> None:
    """Run the children until this process is interrupted or terminated."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, _: signals.append(received))
    # The children form a process group that Ctrl-C does not reach. Its leader kills the group when
    # its input closes, which happens however this process ends.
    guard = ["sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0) as leader:
        while not signals:
            for child in children:
                child.keep_running(leader.pid)
            time.sleep(0.1)
        running = [child.process for child in children if child.process]
        _stop(running)
        os.killpg(leader.pid, signal.SIGKILL)
        for process in running:
            process.wait()


def _stop(processes: list[subprocess.Popen]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        process.terminate()
    with suppress(subprocess.TimeoutExpired):
        for process in processes:
            process.wait(deadline - time.monotonic())
