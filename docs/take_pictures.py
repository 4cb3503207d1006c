"""Follows the tutorial in a new installation, and saves its screenshots. See `make pictures`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.site import installation

PICTURES = Path(__file__).parent / "pictures"


def tutorial(page, file):
    """Yields each picture's name and height when the page shows it."""
    page.get_by_role("link", name="Upload a table").click()
    page.wait_for_load_state()
    page.locator("input[type=file]").set_input_files(file)
    page.locator("#target").wait_for()
    yield "preview", 640
    page.get_by_role("button", name="Save dataset").click()
    page.get_by_role("link", name="Learn rules").click()
    page.get_by_role("button", name="Launch", exact=True).click()
    page.get_by_role("link", name="Read the rules").wait_for()
    page.get_by_role("button", name="Stop").wait_for(state="hidden")
    yield "experiment", 710
    page.get_by_role("link", name="Read the rules").click()
    yield "rules", 930
    page.get_by_role("link", name="Try a case").click()
    yield "case", 1165


def main():
    with installation() as site, sync_playwright() as playwright:
        from apps.datasets.examples import EXAMPLES

        file = site.folder / "diabetes.csv"
        file.write_bytes(EXAMPLES["diabetes"].content())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, url = browser.new_page(), site.serve().url
        name, _, session = site.headers["Cookie"].partition("=")
        page.context.add_cookies([{"name": name, "value": session, "url": url}])
        page.set_default_timeout(120_000)
        page.goto(url)
        for name, height in tutorial(page, file):
            page.set_viewport_size({"width": 1200, "height": height})
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            page.screenshot(path=PICTURES / f"{name}.png")


if __name__ == "__main__":
    main()
