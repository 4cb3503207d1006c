"""`make test-install`: the product as users install it. It downloads, so `make test` omits it."""

import compileall
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.server import Installation
from tests.server.using import FIRST_MEMBER, Script
from tests.test_docs import blocks

PROJECT = Path(__file__).parents[1]
PINNED = ["--constraint", PROJECT / "constraints.txt"]


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def wheel(folder):
    uv("build", PROJECT, "--out-dir", folder)  # By way of the source archive.
    return [*PINNED, *folder.glob("*.whl")]


def git(folder):
    return [*PINNED, f"git+{PROJECT.as_uri()}"]


def oldest_dependencies(folder):
    return ["--resolution=lowest-direct", "--requirements", PROJECT / "pyproject.toml", PROJECT]


def the_manuals_plugin(folder):
    folder.mkdir()
    code = dict(blocks("docs/adding-a-method.md", "python", "toml"))
    (folder / "one_input.py").write_text(code["python"])
    (folder / "pyproject.toml").write_text(code["toml"])
    return folder


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("source", [wheel, git, oldest_dependencies])
def test_an_installed_copy_works_and_writes_nothing_into_itself(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, *source(tmp_path))
    uv("pip", "install", "--python", venv, the_manuals_plugin(tmp_path / "plugin"))
    (package,) = venv.glob("lib/*/site-packages/fuzzyweb")
    compileall.compile_dir(package, quiet=1)  # as pip would, but not for every dependency too
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    before = files(package)

    command, cache = [venv / "bin/fuzzyweb"], os.fspath(tmp_path / "cache")
    with Installation(tmp_path, command, FUZZYWEB_CACHE=cache) as installation:
        server = installation.serve()
        script = Script(server.url, installation.shell(FIRST_MEMBER))
        assets = re.findall(r'"(/static/[^"#]+)', script.read("/sign-in/").decode())
        assert {"app.css", "plotly.min.js"} <= {Path(each.split("?")[0]).name for each in assets}
        assert all(map(script.read, assets))
        assert (package / "docs/pictures/readme.png").exists()
        assert script.finish_experiment()
        server.stop()
        (tmp_path / "table.csv").write_bytes(csv_bytes(smooth("regression")))
        report = json.loads(installation.run("fit", "table.csv", "--method=wm", "--json"))
        plugged = installation.run(
            "compare", "table.csv", "--method=one-input", "--method=neighbours"
        )
    assert "one-input" in plugged
    assert "neighbours" in plugged
    assert report["train"]["r2"] > 0.7
    assert files(package) == before
    subprocess.run(["chmod", "-R", "u+w", package], check=True)


@pytest.mark.parametrize("python", ["3.11.0", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
)
def test_the_pins_install_on_every_system_that_the_readme_names(python, platform, tmp_path):
    system = ["--python-version", python, "--python-platform", platform]
    no_compiler = ["--only-binary", ":all:"]
    output = ["--no-header", "--no-annotate", "--output-file", tmp_path / "needed.txt"]
    wanted = [PROJECT / "pyproject.toml", "--extra", "dev", *PINNED]
    uv("pip", "compile", *wanted, *system, *no_compiler, *output)
    pins = (PROJECT / "constraints.txt").read_text().splitlines()
    assert set((tmp_path / "needed.txt").read_text().splitlines()) <= set(pins)
