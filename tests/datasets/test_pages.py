import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.core.models import Blob
from apps.datasets.charts import Relations
from apps.datasets.models import Dataset
from apps.datasets.storage import add_dataset
from apps.ui.charts import level_color
from tests.datasets.helpers import PLANTS, reopen
from tests.engine.samples import smooth

MARKUP = "<img src=x onerror=alert(1)>"


def pages(version):
    both = [version.dataset_id, version.number]
    return [
        reverse("datasets:list"),
        reverse("datasets:upload"),
        version.dataset.get_absolute_url(),
        *(reverse(f"datasets:{name}", args=both) for name in ("version", "relations", "download")),
    ]


def test_members_see_every_page_and_others_none(
    regression_data, owner, teammate, outsider, link_holder
):
    holder = link_holder(regression_data.dataset)
    for url in pages(regression_data):
        assert owner.get(url).status_code == teammate.get(url).status_code == 200
        assert outsider.get(url).url.startswith("/sign-in/")
        assert holder.get(url).status_code == 404


def test_only_the_owner_renames(regression_data, owner, teammate):
    url = reverse("datasets:rename", args=[regression_data.dataset_id])
    assert teammate.post(url, {"name": "Mine"}).status_code == 403
    page = owner.post(url, {"name": "Towers", "description": "In metres."}, follow=True).text
    assert "Towers" in page
    assert "In metres." in page


def test_the_original_comes_back_byte_for_byte(owner):
    content = PLANTS.decode().replace("\n", "\r\n").replace("red", "=röd").encode("utf-16")
    response = owner.get(pages(add_dataset(owner.user, "växter.csv", content))[-1])
    assert b"".join(response.streaming_content) == content
    assert "attachment" in response["Content-Disposition"]


def test_the_list_searches_in_few_queries_that_load_no_contents(owner, store):
    for name in ("rain", "wind", "snow"):
        store(smooth("regression"), name)
    with CaptureQueriesContext(connection) as queries:
        assert len(owner.get("/datasets/").context["page"]) == 3
    assert len(queries) <= 5
    assert not any("blob" in query["sql"] or "profile" in query["sql"] for query in queries)
    assert [d.name for d in owner.get("/datasets/?q=WIN").context["page"]] == ["wind"]


def test_the_page_warns_of_a_giveaway(owner, store):
    columns = smooth("regression")
    version = store({"double": 2 * columns["y"], **columns})
    assert "“double” gives the target away" in owner.get(version.get_absolute_url()).text


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_markup_in_names_and_labels_stays_text(owner, staff, store, task):
    columns = smooth(task, labels=(MARKUP, "=1+1"))
    columns = {
        MARKUP: [MARKUP, "%{x}"] * 75,
        f"{MARKUP}a": columns["a"],
        f"{MARKUP}y": columns["y"],
    }
    version = store(columns, MARKUP)
    admin = reverse("admin:datasets_dataset_change", args=[version.dataset_id])
    for url in [*pages(version)[:-1], reopen(staff, version).get_absolute_url(), admin]:
        page = staff.get(url).text
        assert "<img src=x" not in page
        assert "\\u003Cimg" not in page  # which Plotly would take for a tag


def test_a_chart_counts_every_row(owner):
    version = add_dataset(owner.user, "plants.csv", PLANTS)
    for _, column, figure in owner.get(pages(version)[-2]).context["plots"]:
        assert sum(sum(trace["y"]) for trace in figure["data"]) == 33 - column["missing"]


def test_a_wide_table_is_shown_a_page_at_a_time(owner, store):
    columns = smooth("regression", rows=20)
    version = store({f"x{n}": columns["a"] * n for n in range(120)} | columns)
    response = owner.get(version.get_absolute_url(), {"page": 3})
    assert len(response.context["columns"]) == len(response.context["rows"][0]) == 23


def test_deleting_removes_the_contents_without_loading_them(owner, regression_data):
    url = reverse("core:delete", args=["dataset", regression_data.dataset_id])
    reopen(owner, regression_data)
    assert "1 version" in owner.get(url).text
    with CaptureQueriesContext(connection) as queries:
        owner.post(url)
    assert not any('."data"' in query["sql"] for query in queries)
    assert not Dataset.objects.exists()
    assert not Blob.objects.exists()


def test_deleting_a_person_keeps_their_datasets(owner, teammate, regression_data):
    owner.user.delete()
    assert "a former member" in teammate.get(regression_data.get_absolute_url()).text


def test_an_example_is_one_click_away(owner):
    page = owner.post(reverse("datasets:example", args=["sinc"]), follow=True)
    assert page.context["version"].table().input_names == ["x1", "x2"]


def test_the_rarer_of_two_classes_has_the_colour_that_it_has_in_a_model(store):
    table = store({"a": range(40), "y": ["bad"] * 10 + ["good"] * 30}).table()
    colors = {group.name: group.color for group in Relations(table).classes}
    assert colors == {"bad": level_color(1), "good": level_color(0)}


def test_a_trend_is_described_by_dates(store, owner):
    days = (np.datetime64("2023-01-01") + np.arange(301)).astype(str)
    version = store({"day": days, "y": np.arange(301) / 2})
    page = " ".join(owner.get(version.get_absolute_url()).text.split())
    assert "2023-01-01 to 2023-10-28" in page and "median 2023-05-31" in page
