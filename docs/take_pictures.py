"""Follows the tutorials in a new installation, and saves their screenshots. See `make pictures`.

The pages use the font Inter where it is installed, as by Debian's `fonts-inter`.
"""

import csv
import shutil
from contextlib import chdir
from itertools import chain, islice
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.site import installation

PICTURES = Path(__file__).parent / "pictures"
SCREEN = {"width": 1280, "height": 1300}


def tutorial(page, file):
    """Yields each picture's name, and the element with which it ends, when the page shows it."""
    page.get_by_role("link", name="Upload a table").click()
    page.wait_for_load_state()
    page.locator("input[type=file]").set_input_files(file)
    page.locator("#target").wait_for()
    yield "preview", page.get_by_role("row", name="blood pressure").first
    page.get_by_role("button", name="Save dataset").click()
    page.get_by_role("link", name="Learn rules").click()
    page.get_by_role("button", name="Launch", exact=True).click()
    page.get_by_role("link", name="Read the rules").wait_for()
    page.get_by_role("button", name="Stop").wait_for(state="hidden")
    yield "experiment", page.locator(".card", has=page.get_by_role("table")).first
    page.get_by_role("link", name="Read the rules").click()
    yield "rules", page.locator("#rules .effects tbody").nth(3)
    page.get_by_role("link", name="Try a case").click()
    page.get_by_placeholder("Row").fill("1")
    page.get_by_role("button", name="Pick row").click()
    page.wait_for_url("**/*row=1*")
    yield "case", page.locator("#waterfall")


def learn_rules(page, file):
    """Follow the first tutorial as far as the rules."""
    page.get_by_role("link", name="Datasets").first.click()
    list(islice(tutorial(page, file), 3))


def loans_tutorial(page, folder):
    """As `tutorial`, with the tables that its first block of code writes."""
    text = (PICTURES.parent / "tutorial-loans.md").read_text("utf-8")
    with chdir(folder):
        exec(text.split("```")[1].removeprefix("python"), {})
    learn_rules(page, folder / "loans.csv")
    page.get_by_role("button", name="Threshold").click()
    page.get_by_label("Cost of one miss").fill("5000")
    page.get_by_label("Cost of one false alarm").fill("400")
    page.get_by_role("button", name="Find the best").click()
    yield "threshold", page.get_by_role("dialog")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("button", name="Save as a new version").click()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("heading", name="What was changed").wait_for()
    page.get_by_role("link", name="Check", exact=True).click()
    for month in ("april", "may"):
        page.get_by_label("New rows").set_input_files(folder / f"{month}.csv")
        page.get_by_role("button", name="Check", exact=True).click()
        page.get_by_text(f"from {month}.csv").wait_for()
    yield "check", page.locator(".stats").first


def write_rents(path, rows=2000):
    """Made-up flats, with five effects that any reader can judge."""
    rng = np.random.default_rng(0)
    area = rng.triangular(25, 50, 130, rows).round()
    distance = rng.gamma(2.5, 2, rows).round(1)
    floor, built = rng.integers(0, 8, rows), rng.integers(1900, 2025, rows)
    lift, balcony = rng.choice(["no", "yes"], (2, rows))
    rent = 600 + np.interp(area, [40, 100], [0, 500]) + np.interp(distance, [1, 4], [300, 0])
    rent -= np.interp(floor, [2, 5], [0, 180]) * (lift == "no")
    rent += np.interp(built, [1990, 2010], [0, 150])
    rent += 60 * (balcony == "yes") + rng.normal(0, 90, rows)
    header = ["area in m²", "km to the centre", "floor", "lift", "year built", "balcony", "rent"]
    columns = [area, distance, floor, lift, built, balcony, rent.round(-1)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *zip(*columns, strict=True)])


def readme(page, folder):
    write_rents(folder / "rents.csv")
    learn_rules(page, folder / "rents.csv")
    yield "readme", page.locator("#rules")


def photograph(page, name, last):
    """The README's picture is of that element alone, and twice as fine."""
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)
    path = PICTURES / f"{name}.png"
    if name == "readme":
        last.screenshot(path=path)
    else:
        box = last.bounding_box()
        margin = 0 if name in ("preview", "rules") else 12  # Those two end within a table.
        clip = {
            "x": 0,
            "y": 0,
            "width": SCREEN["width"],
            "height": box["y"] + box["height"] + margin,
        }
        page.screenshot(path=path, clip=clip, scale="css")


def main():
    with installation() as site, sync_playwright() as playwright:
        from apps.datasets.examples import EXAMPLES

        file = site.folder / "diabetes.csv"
        file.write_bytes(EXAMPLES["diabetes"].content())
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        page, url = browser.new_page(viewport=SCREEN, device_scale_factor=2), site.serve().url
        name, _, session = site.headers["Cookie"].partition("=")
        page.context.add_cookies([{"name": name, "value": session, "url": url}])
        page.set_default_timeout(120_000)
        page.goto(url)
        walks = tutorial(page, file), loans_tutorial(page, site.folder), readme(page, site.folder)
        for name, last in chain(*walks):
            photograph(page, name, last)


if __name__ == "__main__":
    main()
