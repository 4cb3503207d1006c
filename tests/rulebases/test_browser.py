"""What only a browser can show: sliders, keys, dialogs and charts."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from fuzzyweb.engine import fit
from tests.engine.model.test_dates import dated_model
from tests.engine.samples import loans
from tests.rulebases.pages import shown, url


def test_sliders_keys_and_edits(stored, live_server, new_page, owner):
    page = new_page(owner)

    page.goto(live_server.url + url("case", stored))
    page.get_by_label("Number of a row").fill("5")
    page.get_by_role("button", name="Pick row").click()
    expect(page.get_by_text("In row 5 it really is")).to_be_visible()
    page.get_by_role("slider", name="b", exact=True).press("End")
    expect(page).to_have_url(re.compile(r"\?row=5&v1=[\d.]+&down=0&across=1$"))
    expect(page.locator("td.case:last-child")).to_have_count(1)
    row = {"a": stored.dataset.table()["a"].values[4], "b": page.locator("#v1").input_value()}
    expect(page.locator(".answer")).to_have_text(f"{stored.rule_base.explain(row).answer:.3f}")

    page.get_by_role("link", name="Decision table").click()
    page.wait_for_load_state()
    page.get_by_label("Edit the terms of b").press("Tab")
    for key, cell in (("ArrowDown", "1-0"), ("End", "1-2"), ("ArrowLeft", "1-1")):
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"cell={cell}"))
        expect(page.locator(f"#cell-{cell}")).to_be_focused()
    expect(page.locator("#selection .clause")).to_contain_text(["a is medium", "b is medium"])

    page.get_by_role("button", name="Edit rule 5").click()
    page.get_by_label("Weight").fill("7")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 1")
    page.get_by_label("Weight").fill("0.25")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("td:has(#cell-1-1)")).to_contain_text("0.25")
    page.get_by_role("button", name="Save as a new version").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", name="What was changed")).to_be_visible()
    expect(page.get_by_text("weight 1 → 0.25")).to_be_visible()
    page.go_back()
    expect(page.locator("#decision")).to_be_visible()
    expect(page.get_by_label("Unsaved edits")).to_have_count(0)

    page.get_by_role("link", name="Response").click()
    expect(page.locator("#surface .contour")).to_be_visible()
    page.get_by_label("Second input").select_option(
        label="a" if page.locator("#along").input_value() == "0" else "b"
    )
    expect(page).to_have_url(re.compile("along=(0&against=1|1&against=0)"))


def test_a_switch_stays_in_place_and_a_corner_is_dragged(
    stored, keep, live_server, new_page, owner
):
    model, page = stored.rule_base, new_page(owner)
    inputs = (replace(model.inputs[0], name="long_name_" * 9), model.inputs[1])
    stored = keep(replace(model, inputs=inputs))

    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(live_server.url + url("detail", stored))
    switch = page.get_by_role("switch", name="Rule 2 is on")
    switch.evaluate("element => element.scrollIntoView({block: 'center'})")
    place = switch.bounding_box()
    assert place["x"] + place["width"] < 390
    switch.click()
    expect(switch).not_to_be_checked()
    expect(switch).to_be_focused()
    assert switch.bounding_box() == pytest.approx(place, abs=1)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    last, bar = page.get_by_label("Edit the default"), page.get_by_label("Unsaved edits")
    assert last.bounding_box()["y"] + last.bounding_box()["height"] < bar.bounding_box()["y"]

    page.goto(live_server.url + url("terms", stored))
    page.get_by_label("Edit the terms of b").click()
    handle = page.get_by_role("slider", name="Peak of medium")
    curve = page.locator(".curve").first
    before = curve.get_attribute("d")
    handle.drag_to(page.locator(".corner-board"), target_position={"x": 100, "y": 50})
    expect(curve).not_to_have_attribute("d", before)
    dragged = float(page.locator("#edit-peak-1").input_value())
    handle.press("ArrowRight")
    page.get_by_role("button", name="Apply").click()
    expect(bar).to_contain_text("Unsaved edits: 4")
    low, medium, high = shown(owner, stored).inputs[1].terms
    assert low.right == medium.peak == high.left == pytest.approx(dragged + 0.01)
    assert 0.1 < dragged < 0.4


def test_the_threshold_follows_its_slider_and_the_costs(keep, store, live_server, new_page, owner):
    version = store(loans(1000))
    stored, page = keep(fit(version.table()).rule_base, dataset=version), new_page(owner)
    page.goto(live_server.url + url("detail", stored))
    page.get_by_role("button", name="Threshold").click()
    percent, found = page.get_by_label("where its chance is above"), page.locator(".outcomes .stat")
    page.get_by_role("slider").press("Home")
    expect(percent).to_have_value("0.1")
    expect(found.first).to_contain_text("recall 100%")

    page.get_by_label("Cost of one miss").fill("10")
    page.get_by_label("Cost of one false alarm").fill("1")
    page.keyboard.press("Enter")
    expect(percent).not_to_have_value("0.1")
    chosen = float(percent.input_value())
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Unsaved edits: 2")).to_be_visible()  # the threshold and the costs
    edited = shown(owner, stored)
    assert edited.threshold == pytest.approx(chosen / 100)
    assert (edited.reference.costs.miss, edited.reference.costs.false_alarm) == (10, 1)


def test_the_report_and_a_link_say_that_they_lack_unsaved_edits(
    stored, live_server, new_page, owner
):
    page, asked = new_page(owner), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.goto(live_server.url + url("detail", stored))
    page.click("#switch-1")
    expect(page.get_by_label("Unsaved edits")).to_be_visible()
    page.get_by_role("link", name="Report").click()
    assert "unsaved edits" in asked[0]
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#share")).to_contain_text("unsaved edits")


def test_a_date_is_typed_and_dragged_as_a_date(keep, live_server, new_page, owner):
    page, stored = new_page(owner), keep(dated_model())
    page.goto(live_server.url + url("case", stored))
    page.get_by_role("slider", name="sold (trend)").press("Home")
    expect(page.locator("#v0")).to_have_value("1 January 2022")
    page.locator("#v0").fill("2025-01-01")
    expect(page.locator(".answer")).to_have_text("150.0")
    expect(page.get_by_text("The trend continues until 1 July 2024")).to_be_visible()
    page.locator("#v0").fill("1 July 2025")
    expect(page.locator(".answer")).to_have_text("170.0")

    page.goto(live_server.url + url("edit_terms", stored, 1))
    page.locator(".handle").first.press("ArrowRight")
    expect(page.locator("#edit-left-0")).to_have_value(re.compile(r"\d+ March"))
    page.locator("#edit-left-0").fill("1 April")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#rules, .effects").first).to_contain_text("1 April")


def test_on_a_phone_a_cells_panel_comes_into_view(stored, owner, new_page, live_server):
    page = new_page(owner)
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto(live_server.url + url("table", stored))
    page.locator("#cell-0-0").click()
    expect(page.get_by_role("heading", name="This cell")).to_be_in_viewport()
