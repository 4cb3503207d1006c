"""Real processes for tests to start, freeze and kill."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def program(name, folders=None):
    """A program's path. Without it the test is skipped, except in CI, where it fails."""
    if found := shutil.which(name, path=folders):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120, explain=lambda: ""):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s. {explain()}"
        time.sleep(0.05)
    return value


class Process:
    """A command that can be started more than once. As a context, it is started and killed."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, ready="", **options):
        """`ready` is a pattern for what it prints once it is up. The options are Popen's."""
        self.command, self.ready, self.options = command, ready, options
        self.popen = self.log = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        print(self.output)  # pytest shows it if the test failed.

    def start(self):
        self.log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            process_group=0,
            **self.options,
        )
        try:
            self.printed(self.ready)
        except BaseException:
            self.kill()
            raise
        return self

    @property
    def output(self):
        return Path(self.log.name).read_text()

    @property
    def running(self):
        return self.popen.poll() is None

    def printed(self, pattern):
        """Wait until the output matches, and return the match."""
        wait_for(lambda: re.search(pattern, self.output) or not self.running, 120, self.explain)
        match = re.search(pattern, self.output)
        assert match, self.explain()
        return match

    def explain(self):
        return f"{self.command} printed:\n{self.output}"

    def children(self):
        """Every descendant, as a `psutil.Process`."""
        return psutil.Process(self.popen.pid).children(recursive=True) if self.running else []

    def stop(self, seconds=30):
        """Ask the first process alone to end, as a service manager does. Returns its status."""
        self.popen.send_signal(self.stop_signal)
        return self.popen.wait(seconds)

    def kill(self):
        self._signal_all(signal.SIGKILL)
        self.popen.wait()

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def _signal_all(self, number):
        children = self.children()
        self.popen.send_signal(number)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)
