"""From a file to a shared model, in Chromium, against the real server and worker."""

import re

import psycopg
from django.urls import reverse
from playwright.sync_api import expect

from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.people import PASSWORD
from tests.processes import wait_for


def test_upload_launch_watch_compare_read_and_share(server, new_page, owner, tmp_path):
    page = new_page(owner)
    (tmp_path / "heights.csv").write_bytes(csv_bytes(smooth("regression")))
    (tmp_path / "empty.csv").touch()

    page.goto(server.url)
    page.get_by_role("link", name="Upload a table").click()
    page.wait_for_load_state()
    page.locator("input[type=file]").set_input_files(tmp_path / "empty.csv")
    expect(page.locator("#upload-answer")).to_contain_text("empty")
    page.locator("input[type=file]").set_input_files(tmp_path / "heights.csv")
    expect(page.locator("#target option:checked")).to_have_text("y")
    page.get_by_role("button", name="Save dataset").click()
    page.get_by_role("link", name="Learn rules").click()

    page.wait_for_load_state()
    page.get_by_text("Baselines, which have").click()
    page.get_by_text("A full decision table").click()
    page.locator("[name=forest-chosen]").uncheck()
    page.locator("[name=compact-chosen]").uncheck()
    page.locator("[name=walm-cc-chosen]").check()
    page.get_by_label("Settings of walm-cc").click()
    page.locator("[name=walm-cc-labels]").fill("1")
    page.get_by_role("button", name="Launch", exact=True).click()
    expect(page.locator(".errorlist")).to_contain_text("greater than or equal to 2")
    page.locator("[name=walm-cc-labels]").fill("3")
    page.locator("[name=walm-cc-generations]").fill("20000")
    page.get_by_label("Folds", exact=True).last.fill("3")
    page.keyboard.press("Tab")
    expect(page.locator("#summary")).to_contain_text("7 runs")
    page.get_by_role("button", name="Launch", exact=True).click()

    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    expect(page.locator("#convergence .scatterlayer .trace").first).to_be_attached()
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    expect(page.locator("#verdict")).to_contain_text("walm-cc")
    page.locator("#sort-rules").click()
    expect(page).to_have_url(re.compile("sort="))
    expect(page.locator("#methods tbody tr")).to_have_count(2)

    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Create a link").click()
    link = page.get_by_role("textbox", name="Share link").input_value()

    visitor = new_page()
    visitor.goto(link)
    expect(visitor.locator("#convergence .scatterlayer .trace").first).to_be_attached()
    visitor.get_by_role("link", name="Runs", exact=True).first.click()
    visitor.get_by_role("link", name="fold 2").first.click()
    expect(visitor.locator("#predicted-against-actual .heatmaplayer image")).to_be_visible()
    visitor.get_by_role("link", name="Read the rules").click()
    expect(visitor.locator("#rule-1 .clause")).to_contain_text(["a is low", "b is"])
    visitor.get_by_role("link", name="Decision table").click()
    visitor.wait_for_load_state()
    visitor.locator("label:has(#cell-1-1)").click()
    expect(visitor.locator("#selection .clause")).to_contain_text(["a is medium", "b is medium"])

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("button", name="Create a link")).to_be_visible()
    assert visitor.request.get(link).status == 404


def test_a_team_on_postgresql_and_redis(empty_installation, postgres, redis, new_page, tmp_path):
    site = empty_installation
    site.env |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "FUZZYWEB_WORKERS": "1"}
    server = site.web()
    for part in ("worker", "worker", "sweep"):
        site.start([*site.fuzzyweb, "serve", f"--only={part}"])
    page = new_page()
    database = site.enter_context(psycopg.connect(postgres.url, autocommit=True))

    def count(what):
        return database.execute(f"SELECT count(*) FROM {what}").fetchone()[0]

    create_account_and_sign_in_again(page, server)
    wait_for(lambda: count("core_worker WHERE queue = 'fits'") == 2)
    small = tmp_path / "small.csv"
    small.write_bytes(csv_bytes(smooth("regression")))
    upload(page, server, small)
    page.get_by_role("link", name="Learn rules").click()
    page.get_by_role("button", name="Launch", exact=True).click()
    wait_for(
        lambda: count("experiments_run WHERE state = 'finished'") == count("experiments_run") > 0
    )
    expect(page.locator("#verdict")).to_contain_text("compact")
    assert count("(SELECT DISTINCT worker FROM experiments_run) AS workers") == 2

    large = tmp_path / "large.csv"
    large.write_bytes(csv_bytes(smooth("regression", rows=60_000)))
    upload(page, server, large)
    expect(page.get_by_role("link", name="Learn rules")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("60,000")

    [model] = database.execute("SELECT id FROM rulebases_storedmodel WHERE NOT is_fold").fetchone()
    page.goto(server.url + reverse("rulebases:use", args=[model]))
    page.locator("input[type=file]").first.set_input_files(large)
    page.get_by_role("button", name="Predict", exact=True).click()
    result = page.locator(".batches").get_by_role("link", name="Download")
    address = server.url + result.get_attribute("href")
    assert len(page.request.get(address).body().splitlines()) == 60_001
    assert count("datasets_draft WHERE is_large") == count("rulebases_batch WHERE is_large") == 1

    database.execute("UPDATE rulebases_batch SET submitted = now() - interval '8 days'")
    wait_for(lambda: count("rulebases_batch") == 0)
    assert page.request.get(address).status == 404

    for kind in ("experiments/experiment", "datasets/dataset"):
        delete_all_in_the_admin(page, f"{server.url}/admin/{kind}/")
    assert count("experiments_run") == count("rulebases_storedmodel") == 0
    wait_for(lambda: count("core_chunk") == 0)


def create_account_and_sign_in_again(page, server):
    page.goto(server.printed(r"first admin: (\S+)")[1])
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").dblclick()
    page.get_by_label("Account menu").click()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("Account menu")).to_be_visible()


def upload(page, server, file):
    page.goto(f"{server.url}/datasets/upload/")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Save dataset").click()


def delete_all_in_the_admin(page, address):
    page.goto(address)
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option("delete_selected")
    page.get_by_role("button", name="Go").click()
    page.get_by_role("button", name="Yes, I’m sure").click()
    expect(page.locator(".messagelist")).to_contain_text("Successfully deleted")
