"""The served manual, and the way to it from each page."""

from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup
from django.urls import get_resolver

from apps.manual import pages
from apps.manual.sections import SECTIONS


def soup(response):
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


def assert_exists(address):
    file, _, anchor = address.removeprefix("/manual/").partition("#")
    assert file in pages.files(), address
    assert not anchor or f'id="{anchor}"' in pages.page(file).html, address


def test_every_link_and_picture_in_the_manual_is_served(owner):
    for file in (name for name in pages.files() if name.endswith(".md")):
        for tag in soup(owner.get(f"/manual/{file}")).select("article a, article img"):
            if not (target := tag.get("href", tag.get("src"))).startswith("http"):
                assert_exists(urljoin(f"/manual/{file}", target))
    assert owner.get("/manual/docs/pictures/readme.png")["Content-Type"] == "image/png"


def test_each_section_and_each_view_that_is_named_exists():
    apps = get_resolver().namespace_dict
    for name, section in SECTIONS.items():
        assert_exists(f"docs/{section}")
        app, _, view = name.partition(":")
        assert not view or view in apps[app][1].reverse_dict, name


def test_a_page_links_to_its_section_for_a_link_holder_too(experiment, owner, link_holder):
    holder, section = link_holder(experiment), "/manual/docs/comparing.md#read-the-verdict"
    for client, prefix in ((owner, ""), (holder, holder.prefix)):
        link = soup(client.get(experiment.get_absolute_url())).select_one("#help")["href"]
        assert link == prefix + section
        assert soup(client.get(link)).select_one("#read-the-verdict")


@pytest.mark.parametrize("file", ["pyproject.toml", "docs/take_pictures.py", "docs/../README.md"])
def test_nothing_but_the_manual_is_served(owner, file):
    assert owner.get(f"/manual/{file}").status_code == 404
