"""The launch form and the experiment page's controls, in Chromium."""

from playwright.sync_api import expect

from apps.experiments.models import Experiment
from apps.experiments.results.charts.style import styles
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
    page.locator("#metric").focus()
    make_up(experiment)
    for _ in range(2):
        expect(page.locator("#verdict")).to_contain_text("Verdict", timeout=20_000)
        expect(page.locator("#verdict")).to_contain_text("test MAE")
        expect(page.locator("#methods tbody th").first).to_have_text("mean")
        expect(page.locator("#convergence .xtitle")).to_have_text("Seconds", timeout=20_000)
        page.reload()
    chart = page.locator("figure:has(#convergence)")
    expect(chart.locator(".xtitle")).to_be_visible(timeout=20_000)
    page.emulate_media(color_scheme="dark")
    files = []
    for choice in ("as shown", "journal", "log axis"):
        chart.get_by_label("Download the chart").click()
        with page.expect_download() as saved:
            chart.get_by_role("button", name=choice).click()
        files.append(saved.value.path().read_text())
    shown, column, logarithmic = files
    assert all("walm" in file for file in files)
    assert 'width="336"' in column and 'width="336"' not in shown
    assert "fill: rgb(255, 255, 255)" in column
    assert ">0.1<" in logarithmic and ">0.1<" not in column


def test_a_sweep_is_told_apart_and_its_table_fits_a_laptop(
    live_server, new_page, owner, launch, regression_data
):
    sweep = {"method": "singleton-cmaes", "evaluations": "30000-30011"}
    experiment = make_up(launch(regression_data, sweep))
    looks = styles(experiment.plan)
    assert len({(look.color, look.dash) for look in looks}) == 12
    assert len({look.color for look in looks}) == 10
    page = new_page(owner)
    page.set_viewport_size({"width": 1100, "height": 800})
    page.goto(f"{live_server.url}{experiment.get_absolute_url()}")
    page.select_option("#control", "1")
    expect(page.locator("#methods")).to_contain_text("Holm p")
    frame = page.locator(".table-wrap:has(#methods)")
    assert frame.evaluate("frame => frame.scrollWidth <= frame.clientWidth")


def test_the_launch_form_launches_what_it_shows_and_only_when_asked(
    live_server, new_page, owner, regression_data
):
    page = new_page(owner)
    page.goto(f"{live_server.url}/experiments/new/?dataset={regression_data.pk}")
    folds, launch = page.locator("#id_folds"), page.get_by_role("button", name="Launch", exact=True)
    folds.fill("3")
    with page.expect_response("**/new/"):
        folds.press("Enter")
    page.fill("#id_repeats", "2")
    expect(page.locator("#summary")).to_contain_text("19 runs")
    assert not Experiment.objects.exists()
    launch.click()
    expect(page.locator(".subtitle")).to_contain_text("3 folds")
    page.go_back()
    folds.fill("4")
    launch.click()
    expect(page.locator(".subtitle")).to_contain_text("4 folds")
    assert Experiment.objects.count() == 2


def test_the_reason_for_a_refused_launch_stays(
    live_server, new_page, owner, regression_data, monkeypatch
):
    """Only the launch itself loads a large table, so the summary cannot find the reason again."""
    monkeypatch.setattr("apps.experiments.forms.proposals.SMALL_CELLS", 0)
    page = new_page(owner)
    page.goto(f"{live_server.url}/experiments/new/?dataset={regression_data.pk}")
    page.get_by_label("Test file", exact=True).first.check()
    page.locator("#id_test").evaluate(f"list => list.add(new Option('same', {regression_data.pk}))")
    page.select_option("#id_test", label="same")
    with page.expect_navigation(wait_until="networkidle"):
        page.get_by_role("button", name="Launch", exact=True).click()
    assert "it would test nothing" in page.locator("#summary").inner_text()


def test_charts_say_that_plotly_did_not_load_and_then_recover(
    live_server, new_page, owner, launch, regression_data
):
    experiment = make_up(launch(regression_data, "wrl", "mean"))
    page = new_page(owner)
    page.route("**/plotly.min.js*", lambda route: route.abort())
    page.goto(live_server.url + experiment.get_absolute_url())
    expect(page.locator("#convergence")).to_contain_text("could not be loaded", timeout=10_000)
    page.unroute_all()
    expect(page.locator("#convergence .xtitle")).to_have_text("Evaluations")
    expect(page.locator("#convergence")).not_to_contain_text("could not be loaded")
    page.errors.clear()  # The browser logs the failed load.
