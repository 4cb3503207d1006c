import io

import pytest
from django.urls import reverse
from openpyxl import Workbook

from apps.core.models import Blob
from apps.datasets.models import Dataset, Draft
from tests.datasets.helpers import PLANTS, correct, file_of, reopen, save, upload


def test_an_upload_is_previewed_and_then_saved(owner):
    draft = upload(owner)
    page = owner.get(draft.get_absolute_url()).text
    assert "a row number" in page
    assert "“Red” is read as “red” in 1 cell" in page
    assert "“NA” is read as missing in 1 cell" in page
    assert not Dataset.objects.exists()
    version = save(owner, draft, "Garden")
    assert (version.dataset.name, version.dataset.owner) == ("Garden", owner.user)
    assert version.table().input_names == ["height", "colour", "zone"]
    assert save(owner, draft) == version
    assert Dataset.objects.count() == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "looks like a picture"),
        (b"a\n1\n2\n3\n", "has one column"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8\n1,2,3\n", "Line 4 has 2 fields"),
    ],
)
def test_a_bad_file_gets_one_message_beside_the_field(owner, content, cause):
    response = owner.post(reverse("datasets:upload"), {"file": file_of(content)})
    [message] = response.context["form"].errors["file"]
    assert cause in message
    assert cause in response.text
    assert not Dataset.objects.exists()


def test_target_task_type_and_role_can_be_corrected(owner):
    draft = upload(owner)
    assert (
        "only 3 different whole numbers" in correct(owner, draft, column="zone", role="target").text
    )
    correct(owner, draft, column="zone", task="regression")
    correct(owner, draft, column="id", role="input")
    correct(owner, draft, column="colour", role="unused")
    correct(owner, draft, column="id", kind="category")
    table = save(owner, draft).table()
    assert (table.target, table.task) == ("zone", "regression")
    assert table.input_names == ["id", "height", "kind"]
    assert table["id"].kind == "category"


def test_a_merge_can_be_undone_and_redone(owner):
    draft = upload(owner)
    assert "“Red” is kept as written" in correct(owner, draft, column="colour", keep="Red").text
    assert draft.profile[2]["labels"] == ["green", "Red", "red"]
    correct(owner, draft, column="colour", unkeep="Red")
    assert draft.profile[2]["labels"] == ["green", "red"]


def test_an_impossible_correction_is_refused_with_the_reason(owner):
    draft = upload(owner)
    assert (
        "needs a target of numbers" in correct(owner, draft, column="kind", task="regression").text
    )
    assert save(owner, draft).task == "classification"


def test_stray_words_hold_up_saving_until_they_are_dealt_with(owner):
    draft = upload(owner, PLANTS.replace(b"NA", b"tall"))
    assert "“tall” on line 34" in owner.get(draft.get_absolute_url()).text
    assert save(owner, draft) is None
    correct(owner, draft, column="height", drop_strays="on")
    assert save(owner, draft).table()["height"].missing.sum() == 1


def test_the_layout_can_be_corrected(owner):
    content = "ůl:věk\n1:2\n3:5\n4:4\n".encode("cp1250")
    response = owner.post(reverse("datasets:upload"), {"file": file_of(content)})
    assert "Correct how the file is read" in response.text
    draft = Draft.objects.get()
    correct(owner, draft, separator=":", encoding="windows-1250")
    assert [column["name"] for column in draft.profile] == ["ůl", "věk"]
    correct(owner, draft, column="ůl", role="target")
    correct(owner, draft, separator=":", encoding="windows-1250", header=0)
    assert (draft.n_rows, draft.target) == (4, "column 1")


@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_blank_separator_can_be_chosen(owner, separator):
    draft = upload(owner, PLANTS.replace(b",", separator.encode()))
    correct(owner, draft, separator=separator)
    assert (draft.options, draft.n_columns) == ({"separator": separator}, 5)


def test_another_sheet_can_be_chosen(owner):
    book, file = Workbook(), io.BytesIO()
    for sheet, names in ((book.active, ["a", "b"]), (book.create_sheet("later"), ["c", "d"])):
        for row in (names, [1.5, 2.5], [3.5, 1.5], [2.5, 6.5]):
            sheet.append(row)
    book.save(file)
    draft = upload(owner, file.getvalue(), "book.xlsx")
    assert draft.target == "b"
    correct(owner, draft, sheet="later")
    assert draft.target == "d"


def test_a_correction_makes_a_new_version_and_keeps_the_old(owner):
    first = save(owner, upload(owner))
    draft = reopen(owner, first)
    correct(owner, draft, column="height", role="target")
    second = save(owner, draft)
    first.refresh_from_db()
    assert (second.number, second.dataset.current, second.target) == (2, second, "height")
    assert (first.table().target, first.file_id) == ("kind", second.file_id)
    assert save(owner, reopen(owner, second)) == second


def test_a_new_file_keeps_the_corrections_through_a_rename(owner):
    draft = upload(owner)
    correct(owner, draft, column="height", role="target")
    correct(owner, draft, column="colour", role="unused")
    correct(owner, draft, column="zone", role="unused")
    dataset = save(owner, draft).dataset
    table = save(owner, upload(owner, PLANTS.replace(b"zone", b"area"), dataset=dataset)).table()
    assert (table.target, table.input_names) == ("height", ["kind"])


def test_a_repeated_upload_is_recognised_and_stored_once(owner, teammate):
    first = save(owner, upload(owner))
    draft = upload(teammate, name="copy.csv")
    page = teammate.get(draft.get_absolute_url()).text
    assert "already has this very file" in page
    assert first.get_absolute_url() in page
    second = save(teammate, draft)
    assert second.file_id == first.file_id
    first.dataset.delete()
    assert second.content() == PLANTS
    second.dataset.delete()
    assert not Blob.objects.exists()


def test_a_teammate_corrects_a_copy_of_their_own(owner, teammate):
    first = save(owner, upload(owner))
    copy = save(teammate, reopen(teammate, first))
    assert copy.dataset.owner == teammate.user
    assert first.dataset.versions.count() == 1
    url = reverse("datasets:upload_version", args=[first.dataset_id])
    assert teammate.post(url, {"file": file_of(PLANTS)}).status_code == 403


@pytest.mark.parametrize("action", ["preview", "save", "discard", "start_over"])
def test_a_draft_is_its_owners_alone(owner, teammate, outsider, action):
    url = reverse(f"datasets:{action}", args=[upload(owner).pk])
    assert teammate.post(url).status_code == 404
    assert outsider.post(url).url.startswith("/sign-in/")
    assert owner.post(url).status_code in (200, 302)
