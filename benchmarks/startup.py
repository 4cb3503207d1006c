"""What a user waits for besides the search: starting the command, and the very first result."""

import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.site import api, get, installation
from benchmarks.tools import fastest, print_table, timed
from tests.fixtures.server import FUZZYWEB
from tests.processes import wait_for

WALL = time.perf_counter
SETTLING_SECONDS = 10  # in which the workers finish loading


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as cache, installation(FUZZYWEB_CACHE=cache) as site:
        hide_development_packages(site)
        print_table("Starting", ["What", "Figure"], figures(site, Path(cache)))


def hide_development_packages(site):
    """scikit-learn loads these if it finds them, but installing fuzzyweb does not bring them."""
    (folder := site.folder / "hidden").mkdir()
    for name in ("pandas", "rich"):
        (folder / f"{name}.py").write_text("raise ModuleNotFoundError")
    site.env["PYTHONPATH"] = str(folder)


def memory(processes):
    """Bytes, with each page that they share counted once, whoever else has the same libraries."""
    own = 0
    of_files = Counter()
    for process in processes:
        for region in process.memory_maps():
            if region.path.startswith("/"):
                own += region.anonymous * region.pss / max(region.rss, 1)
                of_files[region.path] = max(of_files[region.path], region.rss - region.anonymous)
            else:
                own += region.pss
    return own + of_files.total()


def figures(site, cache):
    from apps.core.models import Worker
    from apps.datasets.examples import add_example
    from apps.experiments.models import Run

    version = add_example(site.user, "iris")

    def first_result():
        server = site.serve()
        api(site, f"{server.url}/api/experiments", versions=[version.pk])
        wait_for(lambda: not Run.objects.active().exists())
        return server

    def first_page():
        server = site.serve()
        get(site, server.url)
        return server

    def compiled():
        return {(path, path.stat().st_mtime) for path in cache.rglob("*.nbc")}

    began = WALL()
    server, seconds = timed(first_result, WALL)
    yield "First start to a finished default experiment, compiling included (s)", seconds
    wait_for(lambda: Worker.objects.alive().filter(uncompiled=[]).exists(), 900)
    yield "First start to every method compiled, in the background (s)", WALL() - began
    server.stop()
    before = compiled()
    server, seconds = timed(first_result, WALL)
    yield "A later start to a finished default experiment (s)", seconds
    yield "Kernels compiled again by then", len(compiled() - before)
    server.stop()
    server, seconds = timed(first_page, WALL)
    yield "A later start to the first page (s)", seconds
    time.sleep(SETTLING_SECONDS)
    processes = [psutil.Process(server.popen.pid), *server.children()]
    yield f"The idle server's {len(processes)} processes (MB)", memory(processes) / 1e6
    server.stop()

    (site.folder / "iris.csv").write_bytes(version.content())
    for line in ("--help", "fit iris.csv --out model.json", "predict model.json iris.csv"):
        options = {"env": site.env, "cwd": site.folder, "check": True, "capture_output": True}
        command = [*FUZZYWEB, *line.split()]
        seconds = fastest(lambda c=command, o=options: subprocess.run(c, **o), clock=WALL)
        yield f"`fuzzyweb {line}` (s)", seconds
