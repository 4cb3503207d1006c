"""The experiment page's controls, in Chromium."""

from playwright.sync_api import expect

from tests.experiments.made_up import make_up


def test_choices_go_into_the_address_and_outlive_live_updates(
    live_server, new_page, owner, launch, regression_data
):
    experiment = make_up(launch(regression_data, "wrl", "walm", "mean"), share=0.8)
    page, address = new_page(owner), live_server.url + experiment.get_absolute_url()
    page.goto(address)
    expect(page.locator("#verdict")).to_contain_text("So far")
    page.select_option("#metric", "mae")
    page.wait_for_url("**metric=mae")
    page.click("#sort-rank")
    page.wait_for_url("**sort=-rank")
    page.click("#by-seconds")
    page.wait_for_url(f"{address}?metric=mae&sort=-rank&x=seconds")
    make_up(experiment)
    for _ in range(2):
        expect(page.locator("#verdict")).to_contain_text("Verdict", timeout=20_000)
        expect(page.locator("#verdict")).to_contain_text("test MAE")
        expect(page.locator("#methods tbody th").first).to_have_text("mean")
        expect(page.locator("#convergence .xtitle")).to_have_text("Seconds", timeout=20_000)
        page.reload()
    chart = page.locator("figure:has(#convergence)")
    expect(chart.locator(".xtitle")).to_be_visible(timeout=20_000)
    with page.expect_download() as saved:
        chart.locator(".chart-download").click()
    assert "walm" in saved.value.path().read_text()
