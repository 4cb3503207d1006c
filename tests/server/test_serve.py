"""`fuzzyweb serve`, as a real process."""

import json
import re
import signal
import socket
import stat
import subprocess
import sys
from collections import Counter
from urllib.request import urlopen

import httpx
import psutil
from click.testing import CliRunner

from apps.accounts.models import ApiToken
from apps.core.models import Worker
from fuzzyweb.cli import main
from fuzzyweb.engine.warmup import warm_up
from tests.fixtures.people import PASSWORD
from tests.fixtures.server import PYTHON
from tests.processes import wait_for
from tests.server.using import Script


def health(server):
    with urlopen(f"{server.url}/health/", timeout=120) as response:
        return json.load(response)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def names(processes):
    """`serve` names each child, and their own children keep that name."""
    return Counter(process.name() for process in processes)


def wait_until_whole(server):
    def has_workers():
        figures = health(server)
        return figures["workers"] == figures["file_workers"] == 2

    wait_for(has_workers, explain=server.explain)


def assert_nothing_outlives(server, ending):
    children = server.children()
    assert {"web server", "worker", "file worker", "sweep"} <= set(names(children))
    server.popen.send_signal(ending)
    wait_for(lambda: not server.running and not any(map(alive, children)), seconds=10)
    assert not re.search("Traceback|Warning", server.output)


def test_a_first_and_a_second_start(empty_installation):
    site = empty_installation
    for name in ("statistics.py", "celeryconfig.py", "gunicorn.conf.py"):
        (site.folder / name).write_text("raise SystemExit('The wrong file was imported.')")
    site.env["FUZZYWEB_HOME"] = "home"  # A relative path still means the working folder.
    server = site.serve()
    link = server.printed(r"first admin: (\S+)")[1]
    visitor = site.enter_context(httpx.Client(base_url=server.url, timeout=120))
    welcome = visitor.get("/sign-in/").text
    assert "Welcome to fuzzyweb" in welcome
    assert link.split("/")[-2] not in welcome

    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', visitor.get(link).text)[1]
    account = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    visitor.post(link, data=account | {"csrfmiddlewaretoken": token})
    assert visitor.get("/people/").status_code == 200
    assert visitor.get(link).status_code == 404
    assert stat.S_IMODE(site.home.stat().st_mode) == 0o700
    assert (site.home / "fuzzyweb.sqlite3").exists()
    assert site.manage("invite").startswith(f"{server.url}/join/")
    wait_until_whole(server)
    assert "wrong file" not in server.output

    assert_nothing_outlives(server, signal.SIGINT)
    assert server.popen.returncode == 0
    server.start()
    assert visitor.get("/people/").status_code == 200
    assert "first admin" not in server.output
    assert_nothing_outlives(server, signal.SIGKILL)


def test_children_load_only_what_they_need_and_are_started_again(server):
    supervisor = psutil.Process(server.popen.pid)

    def serving():
        return {child for child in supervisor.children() if child.name() not in ("sh", "warm-up")}

    def libraries(process):
        paths = " ".join(each.path for each in process.memory_maps())
        return set(re.findall(r"/(numba|scipy|sklearn)/", paths))

    wait_until_whole(server)
    first = serving()
    loaded = {process.name(): libraries(process) for process in first}
    assert libraries(supervisor) == loaded["sweep"] == loaded["file worker"] == set()
    assert {each.num_threads() for each in first if each.name() == "sweep"} == {1}  # not BLAS's
    assert "sklearn" not in loaded["web server"]
    assert loaded["worker"] == {"numba", "scipy", "sklearn"}

    for child in first:
        child.kill()
    wait_for(lambda: set(names(serving() - first)) == set(loaded))
    assert health(server)["database"]
    assert "The worker ended with status -9" in server.output
    assert_nothing_outlives(server, signal.SIGTERM)


AS_ON_MACOS = """
import billiard
from fuzzyweb.cli import main
from fuzzyweb.server import programs, supervisor

billiard.set_start_method("spawn", force=True)
supervisor.START_METHOD = "spawn"
if __name__ == "__main__":
    programs.FILE_PROCESSES = 1
    main()
"""


def test_spawned_processes_serve_their_own_queues(installation, owner, regression_data):
    (installation.folder / "start.py").write_text(AS_ON_MACOS)
    installation.fuzzyweb = [*PYTHON, "start.py"]
    server = installation.serve("--workers=1")
    wait_for(lambda: Worker.objects.count() == 2, explain=server.explain)
    assert sorted(Worker.objects.values_list("queue", flat=True)) == ["files", "fits"]
    script = Script(server.url, ApiToken.issue(user=owner.user))
    assert script.finish_experiment(regression_data.pk)
    assert_nothing_outlives(server, signal.SIGTERM)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["--port", str(port)])
    assert result.exit_code == 1
    assert f"port {port}: Address already in use" in result.output


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "fuzzyweb", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "serve" in done.stdout
    assert not re.search(r"\b(numpy|django|celery|pydantic)\b", done.stderr)


def test_another_processor_is_not_taken_for_compiled(empty_installation):
    warm_up("wm")
    code = "from fuzzyweb.engine.warmup import is_ready; print(is_ready('wm'))"
    answers = [
        subprocess.check_output([sys.executable, "-c", code], env=empty_installation.env | cpu)
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    ]
    assert [answer.strip() for answer in answers] == [b"True", b"False"]
