"""Keeps a few child processes running, and leaves none behind."""

import gc
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Self

log = logging.getLogger(__name__)

GRACE_SECONDS = 7
SECONDS_BETWEEN_STARTS = 3

# A forked child shares what the supervisor has imported. macOS's libraries are not safe to fork.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


@dataclass
class Child:
    name: str
    program: Callable[[], None]
    restarts: bool = True
    process: BaseProcess | None = None
    started: float = 0

    def keep_running(self, group: int) -> None:
        if self.process:
            too_soon = time.monotonic() - self.started < SECONDS_BETWEEN_STARTS
            if self.process.is_alive() or too_soon or not self.restarts:
                return
            status = self.process.exitcode
            log.warning("The %s ended with status %s. Starting it again.", self.name, status)
        self.started = time.monotonic()
        gc.freeze()  # or the child's collector would copy the pages that it shares
        context: Any = multiprocessing.get_context(START_METHOD)
        process = context.Process(target=_run, args=(self.name, self.program, group))
        process.start()
        self.process = process


def _run(name: str, program: Callable[[], None], group: int) -> None:
    """The life of a child process."""
    os.setpgid(0, group)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(OSError):  # On Linux, this is the name that `top` shows.
        Path("/proc/self/comm").write_text(name)
    program()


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
        assert self._leader.stdin
        os.register_at_fork(after_in_child=self._leader.stdin.close)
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
        while any(each.is_alive() for each in processes) and time.monotonic() < deadline:
            time.sleep(0.02)
        self._leader.communicate()
        for process in processes:
            process.kill()  # in case it had yet to join the group
            process.join()
