"""One person's week with a dated, weighted table, in Chromium, against the real server and worker.

It asserts what the table was made to hold, and not the rules that are found.
"""

import re

import numpy as np
from playwright.sync_api import expect

from apps.rulebases.models import StoredModel
from tests.fixtures.datasets import csv_bytes

DIRECTION = "never falls as debt rises"


def write_loans(path, first_day, rows):
    """Debt and youth raise the risk. A survey asked few in the north, who so weigh more."""
    rng = np.random.default_rng(rows)
    debt, age = rng.integers(5, 60, rows), rng.integers(20, 70, rows)
    region = rng.choice(["north", "south"], rows)
    evidence = np.interp(debt, [25, 45], [-3, 1]) + np.interp(age, [24, 32], [2.5, 0])
    columns = {
        "applied": np.datetime64(first_day) + np.sort(rng.integers(0, 300, rows)),
        "debt": debt,
        "age": age,
        "region": region,
        "weight": np.where(region == "north", 2.5, 1),
        "outcome": np.where(rng.logistic(size=rows) < evidence - 0.5, "default", "repaid"),
    }
    path.write_bytes(csv_bytes(columns))
    return path


def test_a_week_from_an_upload_to_a_refit_on_the_next_version(server, new_page, owner, tmp_path):
    page = new_page(owner)
    later = write_loans(tmp_path / "later.csv", "2024-01-01", 900)

    page.goto(f"{server.url}/datasets/upload/")
    upload_with_weights(page, write_loans(tmp_path / "loans.csv", "2023-01-01", 1000))
    dataset = page.url
    define_young(page)
    learn_with_a_direction(page)
    learned = shown_model(page)
    assert learned.record.directions == {"debt": 1} and "age" in learned.record.own_terms

    lock_the_first_rule(page)
    compare_with_learned_rules(page)
    choose_a_threshold(page)
    decided, model_page = shown_model(page), page.url
    assert 0.1 < decided.threshold < 0.4  # The costs of 4 to 1 call for 0.2.
    check(page, later)
    read_the_report(page)
    share(page, new_page())

    page.goto(f"{dataset}upload/")
    page.locator("input[type=file]").set_input_files(later)
    expect(page.get_by_label("Role of weight")).to_have_value("weight")
    click(page, "Save version")
    expect(page.locator("#own-terms")).to_contain_text("young")

    page.goto(model_page)
    refit_on_the_next_version(page)
    refitted = shown_model(page)
    assert refitted.rules[0] == learned.rules[0] and refitted != decided
    assert (refitted.record.directions, refitted.threshold) == ({"debt": 1}, decided.threshold)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def shown_model(page):
    return StoredModel.objects.get(pk=re.search(r"rule-bases/(\d+)", page.url)[1]).rule_base


def upload_with_weights(page, file):
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("Role of weight").select_option("weight")
    expect(page.get_by_label("Survey weights")).to_be_checked()
    page.get_by_label("weekday").check()
    expect(page.get_by_label("Role of applied (weekday)")).to_have_value("input")
    click(page, "Save dataset")
    expect(page.locator(".stats")).to_contain_text("Weighted by")


def define_young(page):
    page.get_by_label("The input that gets its own terms").select_option("age")
    click(page, "Define terms")
    for label, text in (("Name", "young"), ("Full up to", "24"), ("Ends at", "32")):
        page.get_by_role("group", name="Term 1").get_by_label(label).fill(text)
    click(page, "Save")


def launch(page):
    page.get_by_text("Baselines, which have").click()
    page.locator("[name=forest-chosen]").uncheck()
    page.locator("[name=linear-chosen]").uncheck()
    page.get_by_label("Folds", exact=True).last.fill("2")
    click(page, "Launch")
    expect(page.locator("#verdict")).to_contain_text("The model to use is compact")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()


def learn_with_a_direction(page):
    follow(page, "Learn rules")
    page.get_by_text("Give inputs a direction").click()
    page.get_by_role("combobox", name="debt").select_option(label="↑ Raises")
    launch(page)
    follow(page, "Read the rules")
    expect(page.locator("#rules")).to_contain_text("young")
    expect(page.get_by_role("main")).to_contain_text(DIRECTION)


def lock_the_first_rule(page):
    follow(page, "Refit")
    page.locator("[name=lock_rules]").first.check()


def compare_with_learned_rules(page):
    click(page, "Compare with learned models…")
    expect(page.locator("#summary")).to_contain_text("gets no test score")
    launch(page)
    expect(page.locator("#verdict")).to_contain_text("gets no test score or rank")
    page.locator("#methods tr", has_text="(1 lock)").get_by_role("link", name="Read").click()
    expect(page.get_by_role("main")).to_contain_text("Rule 1, with its terms")


def choose_a_threshold(page):
    click(page, "Threshold")
    page.get_by_label("Cost of one miss").fill("4000")
    page.get_by_label("Cost of one false alarm").fill("1000")
    click(page, "Find the best")
    expect(page.locator("#threshold-slider")).not_to_have_value("50")
    expect(page.get_by_role("dialog")).to_contain_text("These errors cost")
    expect(page.get_by_role("dialog")).to_contain_text("of 1,000 rows")
    click(page, "Apply")
    page.get_by_role("button", name="Save as a new version").click()
    click(page, "Save")
    expect(page.get_by_role("heading", name="What was changed")).to_be_visible()


def check(page, file):
    follow(page, "Check")
    page.get_by_label("New rows").set_input_files(file)
    click(page, "Check")
    expect(page.get_by_role("main")).to_contain_text("still holds on these 900 rows")


def read_the_report(page):
    report = page.request.get(page.locator("#report").evaluate("link => link.href")).text()
    for words in ("the weight of each row", DIRECTION, "young", "cost 4,000", "still holds"):
        assert words in " ".join(report.split())


def share(page, visitor):
    click(page, "Share")
    click(page, "Create a link")
    visitor.goto(page.get_by_role("textbox", name="Share link").input_value())
    expect(visitor.get_by_role("main")).to_contain_text(DIRECTION)
    follow(visitor, "Try a case")
    visitor.get_by_role("spinbutton", name="debt").fill("55")
    visitor.keyboard.press("Tab")
    expect(visitor.get_by_role("main")).to_contain_text("debt is 55")


def refit_on_the_next_version(page):
    follow(page, "Refit")
    follow(page, "attach version 2")
    click(page, "Attach")
    follow(page, "Refit")
    expect(page.locator("[name=lock_rules]").first).to_be_checked()
    click(page, "Refit")
    expect(page.locator("#validated")).to_contain_text("On held-out rows")
    follow(page, "Read the rules")
