"""Every page in a real browser: accessible, free of errors, and no wider than a phone."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.site.addresses import addresses, routes

DRAWN = "[...document.querySelectorAll('.chart-plot')].every(plot => plot.querySelector('svg'))"


def pages(world, client):
    """One address for each route that is a whole page of ours."""
    for route in routes():
        for address in addresses(route.pattern, world):
            if route.rule != "token" and b'id="main"' in (page := client.get(address)).getvalue():
                yield address, page.status_code
                break


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_no_page_has_a_serious_fault(world, owner, live_server, new_page, scheme, width):
    owner.user.is_staff = True
    owner.user.save()
    page, axe, faults, loaded = new_page(owner, color_scheme=scheme), Axe(), [], []
    page.set_viewport_size({"width": width, "height": 860})
    page.on("request", lambda request: loaded.append(request.url))
    for address, status in list(pages(world, owner)):
        loaded.clear()
        page.goto(live_server.url + address)
        page.wait_for_function(f"() => !document.querySelector('.htmx-request') && {DRAWN}")
        has_plotly = any(re.search(r"/plotly\.min\.js", url) for url in loaded)
        assert has_plotly == bool(page.locator(".chart").count()), address
        assert all(url.startswith((live_server.url, "blob:")) for url in loaded), address
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((address, "wider than the window"))
        for fault in axe.run(page).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults.append((address, fault["id"], fault["nodes"][0]["html"][:200]))
        if status != 200:
            page.errors[:] = [each for each in page.errors if str(status) not in str(each)]
    assert not faults, "\n".join(map(str, faults))
