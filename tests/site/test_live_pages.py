"""What `app.js` does for live regions and forms, on an experiment that no worker advances."""

from playwright.sync_api import expect

from apps.accounts.models import ApiToken
from tests.fixtures.experiments import work


def test_a_page_goes_on_updating_after_a_dropdown_is_used(half_done, live_server, new_page, owner):
    page = new_page(owner)
    page.goto(live_server.url + half_done.get_absolute_url())
    page.locator("#metric").click()
    page.keyboard.press("Escape")
    expect(page.locator("#metric")).to_be_focused()
    work()
    expect(page.get_by_role("button", name="Stop")).to_be_hidden(timeout=30_000)
    expect(page.locator("#metric")).to_be_focused()


def test_a_refused_request_is_shown_until_it_is_closed(half_done, live_server, new_page, owner):
    page = new_page(owner)
    page.goto(live_server.url + half_done.get_absolute_url())
    type(half_done).objects.update(owner=None)
    page.get_by_role("button", name="Share").click()
    notice = page.locator("#trouble")
    expect(notice).to_contain_text("Only its owner or staff", timeout=30_000)
    with page.expect_response(lambda response: response.ok):  # A poll that works leaves it there.
        pass
    notice.get_by_role("button", name="Close").click()
    expect(notice).to_be_hidden()
    page.errors.clear()  # The browser logs the refusal.


def test_a_double_click_sends_a_form_once(live_server, new_page, owner):
    page = new_page(owner)
    page.goto(f"{live_server.url}/account/tokens/")
    page.get_by_label("Name").fill("job")
    sent = page.get_by_role("button", name="Make token").evaluate("""(button) => {
        const sent = []
        addEventListener("submit", (event) => sent.push(!event.defaultPrevented))
        button.click()
        button.click()
        return sent
    }""")
    assert sent == [True, False]
    expect(page.get_by_label("API token")).to_be_visible()
    assert ApiToken.objects.count() == 1


def test_deactivating_asks_first_and_a_second_click_does_nothing(
    live_server, new_page, staff, owner, teammate
):
    page, asked = new_page(staff), []
    page.goto(f"{live_server.url}/people/")
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.locator("tr", has_text="theo").get_by_role("button", name="Deactivate").click()
    expect(page.get_by_text("theo is signed out")).to_be_visible()
    # The notice has moved the table, so the rest of a double click lands on somebody else.
    page.get_by_role("button", name="Deactivate").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert len(asked) == 1 and "theo" in asked[0]
