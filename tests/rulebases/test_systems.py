"""A controller from nothing: its form, its table, its terms and its way to other tools."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

from apps.rulebases.library.systems import cruise_control
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.terms.shapes import Triangle
from tests.rulebases.pages import form_fields, opened, shown, submit, url, words_of

NEW = "/rule-bases/system/"


def fields(**changes):
    variables = {"1": ("heat", 0, 40, 3), "2": ("trend", -1, 1, 2), "output": ("fan", 0, 100, 3)}
    given = {"name": "Attic fan", "kind": "sugeno"}
    for key, values in variables.items():
        names = (f"{key}-{name}" for name in ("name", "low", "high", "n_terms"))
        given |= dict(zip(names, values, strict=True))
    return given | changes


@pytest.fixture
def fan(owner):
    owner.post(NEW, fields())
    return StoredModel.objects.get()


def answer(model, **row):
    return model.explain(row).prediction


def test_a_sugeno_table_is_filled_emptied_and_given_other_numbers(fan, owner):
    assert fan.rule_base.inputs[1].term_names == ("negative", "positive")
    cells = {f"cell_{heat}_{trend}": heat + 1 for heat, trend in product(range(3), range(2))}
    submit(owner, "edit_table", fan, **cells)
    assert answer(shown(owner, fan), heat=30, trend=0.3) == pytest.approx(75)
    assert answer(shown(owner, fan), heat=90, trend=-5) == 100

    submit(owner, "edit_table", fan, cell_0_0="", cell_0_1=2, number_2=40)
    model = shown(owner, fan)
    assert len(model.rules) == 5
    assert answer(model, heat=0, trend=1) == answer(model, heat=20, trend=0) == 40
    assert "MF2='medium':'constant',[40.0]" in export(model, "fis")
    assert "Name='Attic fan'" in export(model, "fis")


@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_every_page_of_a_new_system_opens(owner, kind):
    owner.post(NEW, fields(kind=kind))
    stored = StoredModel.objects.get()
    for cells in ({}, {"cell_0_0": 3}):
        submit(owner, "edit_table", stored, **cells)
        for name in ("detail", "table", "case", "terms", "response", "use", "check"):
            opened(owner, name, stored)


def test_a_third_input_gives_a_table_for_each_of_its_terms(owner):
    more = owner.post(NEW, fields(more=1))
    assert 'name="3-name"' in more.text and 'value="heat"' in more.text
    owner.post(NEW, fields(**{"3-name": "wind", "3-low": 0, "3-high": 9, "3-n_terms": 2}))
    stored = StoredModel.objects.get()
    captions = words_of(opened(owner, "edit_table", stored), "caption")
    assert captions == ["Where wind is low", "Where wind is high"]
    submit(owner, "edit_table", stored, cell_2_0_1=3)
    assert answer(shown(owner, stored), heat=40, trend=-1, wind=9) == 100


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"1-high": 0}, "must run from low to high"),
        ({"2-name": "heat"}, "a name of its own"),
        ({"2-low": ""}, "required"),
        ({"1-n_terms": 1}, "greater than or equal to 2"),
        ({"1-low": -1e308, "1-high": 1e308}, "finite"),
    ],
)
def test_a_system_that_cannot_be_is_refused(owner, changes, refusal):
    assert refusal in owner.post(NEW, fields(**changes)).text
    assert not StoredModel.objects.exists()


def test_a_stale_table_changes_nothing(fan, owner):
    stale = form_fields(opened(owner, "edit_table", fan))
    submit(owner, "edit_table", fan, cell_0_0=1)
    assert "another tab" in owner.post(url("edit_table", fan), stale | {"cell-1-1": 2}).text
    assert len(shown(owner, fan).rules) == 1


def test_a_new_term_goes_anywhere_passes_others_and_drags_none(keep, owner):
    stored, case = keep(model := cruise_control()), {"excess speed": 13, "acceleration": -0.4}
    submit(owner, "edit_terms", stored, 0, action="add", place=-10)  # on another's peak
    terms = shown(owner, stored).inputs[0].terms
    at = [term.name for term in terms].index("term 6")
    assert terms[at].peak == -10
    submit(owner, "edit_terms", stored, 0, **{f"peak_{at}": 15, f"right_{at}": 19})
    moved = shown(owner, stored)
    *lower, new, highest = moved.inputs[0].terms
    assert (new.name, new.peak) == ("term 6", 15)
    assert (*lower, highest) == model.inputs[0].terms
    assert answer(moved, **case) == answer(model, **case)


def test_the_ends_of_a_run_cannot_pass_each_other():
    model = editing.add_term(cruise_control(), 0, Triangle("calm", 1, 2, 3))
    model = editing.add_rule(model, {0: [2, 3]}, 0)
    with pytest.raises(InputError, match="“zero” and “calm” must stay in order"):
        editing.change_terms(model, 0, {3: {"left": -6, "peak": -5}})


def test_a_round_trip_keeps_the_names(fan, owner):
    submit(owner, "edit_table", fan, cell_0_0=3, cell_1_0=3)
    for model, format in product((shown(owner, fan), cruise_control()), ("fis", "fll")):
        text = export(model, format)
        assert export(SystemFile(text.encode()).model().model, format) == text


def test_the_download_in_c_takes_a_prefix(keep, owner):
    stored = keep(cruise_control())
    assert "double car_predict(" in opened(owner, "export", stored, "c", prefix="car").text
    assert "double fuzzy_predict(" in opened(owner, "export", stored, "c", prefix="").text


def test_the_example_steers_back_and_is_made_once(owner):
    assert owner.post("/rule-bases/example/").url == owner.post("/rule-bases/example/").url
    model = StoredModel.objects.get().rule_base
    slow, right, fast = (answer(model, **{"excess speed": x}, acceleration=0) for x in (-8, 0, 8))
    assert slow > 0 > fast and right == pytest.approx(0, abs=1e-9)


def test_a_table_takes_a_key_or_a_click_for_each_cell(fan, live_server, new_page, owner):
    page = new_page(owner)
    page.goto(live_server.url + url("table", fan))
    expect(page.locator(".fill button").first).to_be_focused()
    page.keyboard.type("11203")
    page.get_by_role("radio", name="high").check()
    page.get_by_role("button", name="heat is high and trend is positive").click()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Unsaved edits: 5")).to_be_visible()
    expect(page.locator("#decision")).to_be_visible()
    assert [rule.consequent.number for rule in shown(owner, fan).rules] == [0, 0, 50, 100, 100]

    page.get_by_label("Edit the terms of heat").click()
    page.get_by_label("Where it lies").fill("5")
    page.keyboard.press("Enter")
    page.get_by_role("slider", name="Place of term 4").press("End")
    page.get_by_role("slider", name="Place of term 4").press("PageDown")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#decision")).to_contain_text(re.compile("medium.*term 4", re.DOTALL))
    term = next(each for each in shown(owner, fan).inputs[0].terms if each.name == "term 4")
    assert term.right - term.peak == term.peak - term.left and term.peak > 20
