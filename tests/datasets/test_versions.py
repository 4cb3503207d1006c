"""What a new version says and keeps, and when a draft may be saved."""

import pytest
from django.urls import reverse

from apps.datasets.models import Dataset
from tests.datasets.helpers import PLANTS, correct, file_of, reopen, save, upload
from tests.engine.tables.helpers import workbook

ROWS = [["x", "y"], *([n / 2, n % 4 + 0.5] for n in range(9))]


@pytest.fixture
def plants(owner):
    return save(owner, upload(owner)).dataset


@pytest.mark.parametrize(
    ("content", "said", "target"),
    [
        (PLANTS.replace(b"kind", b"Kind"), "“kind” is now “Kind”", "Kind"),
        (PLANTS.replace(b"zone", b"area"), "“zone” is now “area”", "kind"),
        (b"height,zone\n1.5,1\n2.5,2\n", "The target “kind” of version 1 is gone", "zone"),
        (
            b"height,kind\n1.5,herb\n2.5,tree\n",
            "“id”, “colour”, “zone” of version 1 are gone",
            "kind",
        ),
    ],
    ids=["case", "renamed", "target", "columns"],
)
def test_a_new_file_says_what_is_gone_or_renamed(owner, plants, content, said, target):
    draft = upload(owner, content, dataset=plants)
    assert said in owner.get(draft.get_absolute_url()).text
    assert draft.target == target


def test_a_new_file_keeps_the_task_that_its_numbers_would_not_imply(owner):
    def file(counts):
        return b"x,y\n" + b"".join(b"%d.5,%d\n" % (n % 7, y) for n, y in enumerate(counts * 5))

    dataset = save(owner, upload(owner, file([0, 0, 0, 1, 1, 2, 3]))).dataset
    assert dataset.current.task == "regression"
    assert upload(owner, file([0, 0, 1, 2]), dataset=dataset).task == "regression"


def test_a_new_workbook_keeps_the_sheet_or_says_that_it_is_gone(owner):
    draft = upload(owner, workbook(a=ROWS, b=ROWS))
    correct(owner, draft, sheet="b")
    dataset = save(owner, draft).dataset
    assert upload(owner, workbook(c=ROWS, b=ROWS), dataset=dataset).origin["sheet"] == "b"
    lacking = upload(owner, workbook(c=ROWS), dataset=dataset)
    assert lacking.cautions[0]["title"] == "The sheet “b” of version 1 is gone."
    assert not upload(owner, b"x,y\n1,2.5\n2,1\n", dataset=dataset).error


def test_an_old_draft_replaces_a_newer_file_only_once_that_was_shown(owner, plants):
    old = reopen(owner, plants.current)
    correct(owner, old, column="zone", role="unused")
    newer = save(owner, upload(owner, PLANTS + b"34,2.5,red,1,tree\n", "june.csv", plants))
    assert save(owner, old) is None
    assert "(june.csv) is newer" in owner.get(old.get_absolute_url()).text
    owner.post(reverse("datasets:save", args=[old.pk]), {"replaces": newer.pk})
    assert Dataset.objects.get().current.number == 3


def test_saving_checks_the_owner_again(owner, teammate, plants):
    draft = upload(owner, PLANTS + b"34,2.5,red,1,tree\n", dataset=plants)
    Dataset.objects.update(owner=teammate.user)
    assert save(owner, draft) is None
    assert save(owner, draft, "Mine").dataset.owner == owner.user
    assert plants.versions.count() == 1
    assert owner.get(plants.get_absolute_url()).context["upload"].author == owner.user


def test_a_page_that_shows_another_reading_cannot_save(owner):
    draft = upload(owner)
    shown = owner.get(draft.get_absolute_url()).context["shown"]
    correct(owner, draft, column="zone", role="unused")
    owner.post(reverse("datasets:save", args=[draft.pk]), {"name": "Old", "shown": shown})
    assert not Dataset.objects.exists()


def test_undoing_all_corrections_keeps_the_name_and_description(owner):
    draft = upload(owner)
    correct(owner, draft, column="zone", role="unused")
    owner.post(reverse("datasets:start_over", args=[draft.pk]), {"name": "A", "description": "B"})
    draft.refresh_from_db()
    assert (draft.options, draft.name, draft.description) == ({}, "A", "B")


def test_marks_may_hold_a_comma_and_lines_may_be_skipped(owner):
    draft = upload(
        owner, b"x;y\nnote;\n<0,5;5\n" + b"".join(b"%d,5;5,%d\n" % (n, n) for n in range(20))
    )
    correct(owner, draft, missing="<0,5\r\n-1, -2")
    correct(owner, draft, skip="2, 22-23")
    assert draft.options == {"missing": ["<0,5", "-1", "-2"], "skip": [2, 22, 23]}
    assert (draft.n_rows, [column["missing"] for column in draft.profile]) == (19, [1, 0])


def test_a_tick_makes_an_input_of_a_date(owner):
    draft = upload(
        owner, b"day,y\n" + b"".join(b"2024-03-%02d,%d.5\n" % (n, n) for n in range(1, 9))
    )
    assert draft.profile[0]["date_parts"] == ["trend", "day of year", "weekday"]
    correct(owner, draft, column="day", date_part="weekday", checked="on")
    assert save(owner, draft).table().input_names == ["day (weekday)"]


def test_the_preview_shows_the_words_in_each_encoding_and_a_new_file_keeps_the_choice(owner):
    text = "город,y\nОмск,1.5\nТула,2\nОмск,3\n"
    draft = upload(owner, text.encode("cp1251"))
    assert "город, Омск, Тула" in owner.get(draft.get_absolute_url()).text
    correct(owner, draft, encoding="cp1251")
    dataset = save(owner, draft).dataset
    for encoding in ("cp1251", "utf-8"):
        later = upload(owner, f"{text}Тула,4\n".encode(encoding), dataset=dataset)
        assert later.profile[0]["name"] == "город"


def test_the_admin_says_when_it_already_has_a_file(staff):
    for _ in range(2):
        page = staff.post(
            "/admin/datasets/dataset/add/", {"file": file_of(PLANTS)}, follow=True
        ).text
    assert "You already have this file as “plants”" in page
    assert "successfully" not in page
