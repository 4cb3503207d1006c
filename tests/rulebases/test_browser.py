"""What only a browser can show: sliders, keys, dialogs and charts."""

import re

from playwright.sync_api import expect

from tests.rulebases.pages import url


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
    expect(page.locator("#selection")).to_contain_text("a is medium and b is medium")

    page.get_by_role("button", name="Edit rule 5").click()
    page.get_by_label("Weight").fill("7")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 1")
    page.get_by_label("Weight").fill("0.25")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("td:has(#cell-1-1)")).to_contain_text("0.25")
    page.get_by_role("button", name="Save as a new version").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("weight 1 → 0.25")).to_be_visible()

    page.get_by_role("link", name="Response").click()
    expect(page.locator("#surface .contour")).to_be_visible()
    page.get_by_label("Second input").select_option(
        label="a" if page.locator("#along").input_value() == "0" else "b"
    )
    expect(page).to_have_url(re.compile("along=(0&against=1|1&against=0)"))
