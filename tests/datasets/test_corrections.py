"""A correction belongs to a column's name, and a new version inherits it."""

import pytest
from django.urls import reverse

from tests.datasets.helpers import PLANTS, correct, file_of, save, upload
from tests.datasets.test_api import script_of
from tests.engine.tables.test_weighting import CLAIMS, TALLY


def prices(*cells, separator=";", above=""):
    rows = (f"{'ab'[n % 2]}{separator}{cell}\n" for n, cell in enumerate(cells))
    return f"{above}shop{separator}price\n{''.join(rows)}".encode()


def next_version(owner, first, second, **corrections):
    draft = upload(owner, first)
    correct(owner, draft, **corrections)
    return save(owner, upload(owner, second, dataset=save(owner, draft).dataset))


def titles(reading):
    return " ".join(f"{each['title']} {each['detail']}" for each in reading.cautions)


@pytest.mark.parametrize(
    ("first", "chosen"), [(prices("1.250", "2.500"), ","), (prices("1.250,50", "2,5"), "")]
)
def test_a_new_version_keeps_the_decimal_mark(owner, first, chosen):
    version = next_version(owner, first, prices("1.750", "3.125", "2.250"), decimal=chosen)
    assert version.table()["price"].values.tolist() == [1750, 3125, 2250]


def test_a_new_version_keeps_the_separator_the_header_and_the_skipped_lines(owner):
    first = prices(1.5, 99.5, 2.5, 3.5, separator=":", above="from:to\n")
    second = first + b"a:4.5\n"
    version = next_version(owner, first, second, separator=":", header=2, skip="4")
    assert version.table()["price"].values.tolist() == [1.5, 2.5, 3.5, 4.5]
    assert "is not read with" not in titles(version)


def test_a_layout_that_does_not_fit_the_new_file_is_dropped_with_a_word(owner):
    first = prices("1,5", "2,5", "3,5", above="Prices\n") + b"b;about 9\n"
    second = prices(1.5, 2.5, 3.5, 4.5, 5.5, 6.5, separator=",")
    version = next_version(owner, first, second, separator=";", header=2, decimal=",", skip="6")
    assert version.table()["price"].values.tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]
    assert "separator or header line or skipped lines or decimal mark" in titles(version)


def test_a_choice_from_a_stale_page_still_means_its_column(owner):
    rows = b"".join(b"2024-03-%02d,%d.5,%d.5\n" % (n, n % 3, n % 5) for n in range(1, 9))
    draft = upload(owner, b"day,a,b\n" + rows)
    correct(owner, draft, column="day", date_part="weekday", checked="on")
    correct(owner, draft, column="a", role="target")
    assert draft.target == "a"
    assert "no longer has the column “c”" in correct(owner, draft, column="c", role="target").text


@pytest.mark.parametrize(
    "detour",
    [
        [{"encoding": "windows-1251"}],
        [{"header": 0}],
        [{"header": 5}],
        [{"separator": ";"}],
        [{"encoding": "windows-1251"}, {"encoding": "utf-8"}],
    ],
)
def test_trying_another_reading_and_going_back_loses_nothing(owner, detour):
    draft = upload(owner, PLANTS.replace(b"height", "höhe".encode("cp1252")))
    correct(owner, draft, column="höhe", role="target")
    correct(owner, draft, column="zone", kind="category")
    chosen = draft.options
    for change in detour:
        correct(owner, draft, **change)
    correct(owner, draft, **dict.fromkeys(detour[0], ""))
    assert (draft.target, draft.options) == ("höhe", chosen)


def test_a_column_that_was_the_target_for_a_moment_is_still_left_out(owner):
    draft = upload(owner)
    correct(owner, draft, column="zone", role="unused")
    correct(owner, draft, column="zone", role="target")
    correct(owner, draft, column="kind", role="target")
    assert save(owner, draft).table().input_names == ["height", "colour"]


def test_a_renamed_column_keeps_its_corrections_and_other_changes_are_told(owner):
    draft = upload(owner)
    correct(owner, draft, column="height", role="target")
    correct(owner, draft, column="zone", kind="category")
    dataset = save(owner, draft).dataset
    rows = "".join(f"{n},{n / 4},{n % 4}.5,{n % 3},{'ab'[n % 2]},{n % 7}\n" for n in range(1, 30))
    later = upload(owner, f"id,size,colour,area,kind,age\n{rows}".encode(), dataset=dataset)
    version = save(owner, later)
    assert (version.target, version.table()["area"].kind) == ("size", "category")
    assert "“age” is new" in titles(version)
    assert "“colour” was category and is now number" in titles(version)


def test_corrections_of_a_lost_column_are_not_saved(owner):
    draft = upload(owner)
    correct(owner, draft, column="zone", role="unused")
    later = upload(owner, b"height,kind\n1.5,a\n2.5,b\n", dataset=save(owner, draft).dataset)
    assert "is set aside" in owner.get(later.get_absolute_url()).text
    assert save(owner, later).options == {"target": "kind"}


def test_a_stray_word_becomes_missing_only_in_its_column(owner):
    draft = upload(owner, PLANTS.replace(b"NA", b"green"))
    correct(owner, draft, column="height", drop_strays="on")
    table = save(owner, draft).table()
    assert (table["height"].missing.sum(), table["colour"].missing.sum()) == (1, 0)
    assert table["height"].format.missing == ("green",)


def test_a_table_of_counts_gets_its_weight_with_one_click_and_keeps_it(owner):
    draft = upload(owner, TALLY.encode())
    assert "Make it the weight" in owner.get(draft.get_absolute_url()).text
    assert "was taken as counts" in correct(owner, draft, column="people", role="weight").text
    correct(owner, draft, column="people", weight_kind="survey")
    dataset = save(owner, draft).dataset
    assert "Survey weights" in owner.get(dataset.get_absolute_url()).text
    later = upload(owner, TALLY.replace("people", "persons").encode(), dataset=dataset)
    table = save(owner, later).table()
    assert (table.target, table.weight, table.weight_kind) == ("saved", "persons", "survey")
    lacking = upload(owner, b"deck,sex,saved\nfirst,f,no\nthird,m,yes\n", dataset=dataset)
    assert "The weight “persons” of version 2 is gone" in titles(lacking)


def test_a_refused_exposure_leaves_the_table_in_view_and_can_be_taken_back(owner):
    draft = upload(owner, f"{CLAIMS}60,1,\n".encode())
    page = correct(owner, draft, column="years", role="exposure").text
    assert "“years” is blank on line 8" in page
    assert "Use no exposure" in page
    assert save(owner, draft) is None
    correct(owner, draft, column="years", role="unused")
    assert save(owner, draft).table().exposure is None


def test_the_api_takes_and_tells_the_roles(owner):
    fields = {
        "file": file_of(b"x,age,claims,years\na,3,0,1.5\nb,4,2,3\n"),
        "exposure": "years",
        "weight": "age",
    }
    script = script_of(owner)
    version = script.post("/api/datasets", fields | {"weight_kind": "counts"}).json()["version"]
    found = script.get(f"/api/datasets/{version['dataset_id']}/versions/1").json()
    assert (found["weight"], found["weight_kind"], found["exposure"]) == ("age", "counts", "years")


def test_a_stale_tab_replaces_own_terms_only_once_it_has_shown_the_newer(owner):
    dataset = save(owner, upload(owner)).dataset
    url = reverse("datasets:terms", args=[dataset.pk]) + "?column=height"

    def post(name, seen):
        row = {"form-0-name": name, "form-0-left": 2, "form-0-first": 3}
        page = owner.post(url, {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 0, **row, **seen})
        dataset.refresh_from_db()
        return page

    stale = {"seen": owner.get(url).context["seen"]}
    post("tall", stale)
    refused = post("high", stale)
    assert "Now “tall” is fully from 3" in refused.text
    assert list(dataset.terms["height"]) == ["tall"]
    post("high", {"seen": refused.context["seen"]})
    assert list(dataset.terms["height"]) == ["high"]
