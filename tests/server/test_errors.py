"""What people see when a request or the set-up is wrong."""

import subprocess

import pytest
from django.db import OperationalError, connection
from django.test import Client
from pytest_django.asserts import assertContains

from tests.processes import free_port


def test_refusals_are_pages_of_the_product(owner):
    assertContains(owner.get("/nowhere/"), "There is no such page", status_code=404)
    assertContains(owner.get("/people/"), "This page is for staff", status_code=403)
    assertContains(owner.get("/", headers={"Host": "other.test"}), "FUZZYWEB_URL", status_code=400)
    forged = Client(enforce_csrf_checks=True).post("/sign-in/")
    assertContains(forged, "That form has expired", status_code=403)


def test_without_a_database_pages_apologise_and_the_health_check_fails(owner):
    def down(*_):
        raise OperationalError("private detail")

    owner.raise_request_exception = False
    with connection.execute_wrapper(down):
        page, health = owner.get("/"), owner.get("/health/")
    assertContains(page, "Something went wrong", status_code=500)
    assert "private detail" not in page.text
    assert (health.status_code, health.json()) == (503, {"database": False})


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("FUZZYWEB_URL", "lab-pc:8000", "FUZZYWEB_URL must be like"),
        ("DATABASE_URL", f"postgres://ada@127.0.0.1:{free_port()}/x", "database cannot be used"),
    ],
    ids=["url", "database"],
)
def test_a_wrong_setting_ends_in_one_message(empty_installation, name, value, cause):
    command, env = [*empty_installation.fuzzyweb, "--port=0"], empty_installation.env
    done = subprocess.run(command, env=env | {name: value}, capture_output=True, text=True)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
