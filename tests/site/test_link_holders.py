"""A link gives no row of data and no other object, whatever address its holder tries."""

import io
import re
import zipfile

import pytest
from django.urls import resolve

from tests.site.addresses import addresses, crawl, routes


def is_shareable(path):
    return not path.startswith("/static/") and rule_of(path) == "shareable"


def rule_of(path):
    return getattr(resolve(path).func, "access_rule", None)


def shareable_addresses(world):
    patterns = [route.pattern for route in routes() if route.rule == "shareable"]
    return [address for pattern in patterns for address in addresses(pattern, world)]


def text_of(response):
    content = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as bundle:
            content = b"\n".join(map(bundle.read, bundle.namelist()))
    return content.decode(errors="replace")


def shows_rows(text, table):
    """An identifier, a row whole, or too much of a column to be its quantiles."""
    numbers = {int(each.replace(",", "")) for each in re.findall(r"\b\d{3},?\d{3}\b", text)}
    columns = [table[name] for name in "aby" if not isinstance(table[name][0], str)]
    shown = [[value in numbers for value in column] for column in columns]
    whole_rows = sum(map(all, zip(*shown, strict=True)))
    return "private-" in text or whole_rows > 0 or max(map(sum, shown)) > len(table["a"]) / 5


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_holder_reaches_no_row_and_no_name(world, owner, link_holder, task):
    table = world.tables[task == "classification"]
    experiment = world.experiment if task == "regression" else world.other_experiment
    starts = [experiment.get_absolute_url(), *shareable_addresses(world)]
    members_way = crawl(owner, *starts, within=is_shareable)
    assert any(shows_rows(text_of(owner.get(address)), table) for address in members_way)

    holder = link_holder(experiment)
    opened = 0
    for address in members_way:
        for headers in ({}, {"HX-Request": "true"}):
            response = holder.get(address, headers=headers)
            text = text_of(response)
            assert not shows_rows(text, table), address
            assert "olive" not in text, address
            assert response["X-Robots-Tag"].startswith("noindex")
            assert response["Referrer-Policy"] == "no-referrer"
            opened += response.status_code == 200
    assert opened > 20


def test_every_link_on_a_shared_page_opens(world, link_holder):
    holder = link_holder(world.experiment)
    found = crawl(holder, holder.prefix + world.experiment.get_absolute_url())
    assert len(found) > 10
    for address in found:
        assert address.startswith(holder.prefix)
        assert holder.get(address).status_code in (200, 302), address


def test_changing_an_id_opens_nothing_else(world, link_holder):
    model = world.models[0]
    strangers = {
        world.other_experiment: f"/(experiments/{world.experiment.pk}|runs/{model.run.pk}"
        f"|rule-bases/{model.pk})/",
        model: f"/(?!rule-bases/{model.pk}/|manual/)",
    }
    for shared, pattern in strangers.items():
        holder = link_holder(shared)
        for address in shareable_addresses(world):
            response = holder.get(address)
            assert response.status_code == 404 or not re.match(pattern, address), address
            assert world.experiment.name not in text_of(response), address
