"""The team's server. Without Docker, the compose file's own commands are run on loopback."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml
from redis import AuthenticationError
from redis import Redis as RedisClient

from tests.fixtures.server import Installation
from tests.fixtures.services import PASSWORD, Postgres, Redis, postgres_program
from tests.processes import free_port, program, wait_for
from tests.server.using import FIRST_MEMBER, Script

DOCKER = Path(__file__).parents[2] / "docker"
SECRETS = {
    "FUZZYWEB_SECRET_KEY": PASSWORD * 2,
    "POSTGRES_PASSWORD": PASSWORD,
    "REDIS_PASSWORD": PASSWORD,
}
HTTPS = "https://rules.example.org"


@pytest.fixture
def configure(tmp_path):
    """The services as Compose's `config` resolves them, given the contents of .env."""
    folder = shutil.copytree(DOCKER, tmp_path / "docker")

    def services(variables, *more_files):
        (folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        files = [f"--file={name}" for name in ("compose.yaml", *more_files)]
        command = [program("docker-compose"), *files, "config"]
        bare = {"PATH": os.environ["PATH"]}
        done = subprocess.run(command, cwd=folder, env=bare, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(done.stderr)
        return yaml.safe_load(done.stdout)["services"]

    return services


def published(services):
    return {name: str(service["ports"]) for name, service in services.items() if "ports" in service}


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(configure, missing):
    with pytest.raises(ValueError, match=r"see docs/server\.md"):
        configure({name: value for name, value in SECRETS.items() if name != missing})


def test_only_the_web_port_is_published_unless_workers_are_let_in(configure):
    assert list(published(configure(SECRETS))) == ["web"]
    with pytest.raises(ValueError, match=r"see docs/server\.md"):
        configure(SECRETS, "compose.workers.yaml")
    ports = published(configure(SECRETS | {"PRIVATE_ADDRESS": "127.0.0.2"}, "compose.workers.yaml"))
    assert "127.0.0.2" in ports["postgres"]
    assert "127.0.0.2" in ports["redis"]


def test_any_builder_gets_what_the_package_needs_and_not_the_secrets():
    """Every builder reads the `.dockerignore` at the root of the context."""
    lines = (DOCKER.parent / ".dockerignore").read_text().splitlines()
    first, *others = [line for line in lines if not line.startswith("#")]
    let_in = {line.removeprefix("!") for line in others if line.startswith("!")}
    project = tomllib.loads((DOCKER.parent / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {path.split("/")[0] for path in [*wheel["packages"], *wheel["force-include"]]}
    assert first == "*"
    assert let_in == needed | {"constraints.txt", "pyproject.toml", project["project"]["readme"]}


def test_the_deployment_check_is_clean_behind_https(empty_installation):
    empty_installation.env["FUZZYWEB_URL"] = HTTPS
    assert "no issues" in empty_installation.manage("check", "--deploy", "--fail-level=WARNING")


def test_the_services_finish_an_experiment(configure, empty_installation):
    services = configure(SECRETS | {"FUZZYWEB_URL": HTTPS, "FUZZYWEB_WORKERS": 1})
    enter = empty_installation.enter_context
    postgres = enter(Postgres(services["postgres"]["command"][1:]))
    redis = enter(Redis(services["redis"]["command"][1:]))
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {services['postgres']['environment']['POSTGRES_DB']}")
    with pytest.raises(AuthenticationError):
        RedisClient("127.0.0.1", redis.port).ping()

    web_port = free_port()
    on_loopback = {
        "@postgres:": "@127.0.0.1:",
        "@redis:": "@127.0.0.1:",
        "0.0.0.0": "127.0.0.1",
        "pg_isready": postgres_program("pg_isready"),
    }
    ports = {"5432": postgres.port, "6379": redis.port, "8000": web_port}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def local(text):
        for theirs, ours in on_loopback.items():
            text = text.replace(theirs, ours)
        return re.sub(r"\b\d{4}\b", lambda port: str(ports.get(port[0], port[0])), text)

    def container(name):
        """Each has a home of its own, as on another host."""
        variables = {k: local(v) for k, v in services[name]["environment"].items() if v}
        (folder := empty_installation.folder / name).mkdir()
        return enter(Installation(folder, PATH=path, **variables))

    def is_healthy(name):
        check = map(local, services[name]["healthcheck"]["test"][1:])
        return subprocess.call(list(check), env=containers[name].env) == 0

    def start(name, *options, ready=""):
        return containers[name].start([*map(local, services[name]["command"]), *options], ready)

    containers = {name: container(name) for name in services}
    assert is_healthy("postgres")
    assert is_healthy("redis")
    web = start("web", f"--port={web_port}", ready=f"first admin: {HTTPS}/join/")
    assert is_healthy("web")
    assert not is_healthy("worker")
    others = [start("worker"), start("sweep")]

    proxy = {"Host": "rules.example.org", "X-Forwarded-Proto": "https"}
    token = containers["web"].shell(FIRST_MEMBER)
    url = f"http://127.0.0.1:{web_port}"
    assert Script(url, token, **proxy).finish_experiment()
    headers = httpx.get(f"{url}/sign-in/", headers=proxy).headers
    assert headers["Strict-Transport-Security"] == "max-age=604800"  # and no other host
    wait_for(lambda: is_healthy("worker"))
    assert RedisClient.from_url(redis.url).info("commandstats")["cmdstat_lpush"]["calls"]
    assert [service.stop() for service in (*others, web)] == [0, 0, 0]
