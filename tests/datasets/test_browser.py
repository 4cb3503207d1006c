"""What only a browser does: dropping a file, and corrections that show at once."""

from playwright.sync_api import expect

from apps.datasets.models import DatasetVersion
from tests.datasets.helpers import PLANTS, upload

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_drop_correct_and_save(live_server, new_page, owner):
    page = new_page(owner)
    page.goto(f"{live_server.url}/datasets/upload/")
    page.evaluate(DROP, ["one.csv", "a\n1\n2\n"])
    expect(page.get_by_role("alert")).to_contain_text("has one column")
    page.evaluate(DROP, ["plants.csv", PLANTS.replace(b"NA", b"tall").decode()])
    page.get_by_label("Name", exact=True).fill("Garden")
    page.get_by_role("button", name="Count them as missing").click()
    page.get_by_role("button", name="Undo for Red in colour").click()
    expect(page.get_by_text("“Red” is kept as written")).to_be_visible()
    page.get_by_label("What do you want to predict?").select_option(label="zone")
    expect(page.get_by_text("only 3 different whole numbers")).to_be_visible()
    page.get_by_label("A quantity").check()
    expect(page.get_by_text("A quantity (regression)")).to_be_visible()
    page.get_by_label("Role of kind").select_option(label="not used")
    expect(page.get_by_text("2 of 5 are used as inputs")).to_be_visible()
    page.get_by_label("Separator").select_option(label="Tabs")
    expect(page.get_by_role("alert")).to_contain_text("has one column")
    page.get_by_label("Separator").select_option(label="Commas")
    page.get_by_role("button", name="Save dataset").click()
    expect(page.locator("#relations .main-svg").first).to_be_visible()
    version = DatasetVersion.objects.get()
    assert (str(version), version.target, version.task) == ("Garden", "zone", "regression")
    assert version.table().input_names == ["height", "colour"]


def test_nothing_is_lost_on_a_bad_network(live_server, new_page, owner):
    page, address = new_page(owner), live_server.url + upload(owner).get_absolute_url()
    page.goto(address)
    page.route(address, lambda route: route.abort())
    page.get_by_label("Role of zone").select_option(label="not used")
    expect(page.get_by_text("your last change was not made")).to_be_visible()
    expect(page.get_by_label("Role of zone")).to_have_value("input")
    page.errors.clear()

    held = []
    page.route(address, lambda route: held.append(route))
    page.get_by_label("Role of colour").select_option(label="not used")
    page.get_by_label("Type of zone").select_option("category")
    page.get_by_label("Also count as missing").press_sequentially("1.")
    page.unroute(address)  # which lets the held request go on
    expect(page.get_by_text("2 of 5 are used as inputs")).to_be_visible()
    page.keyboard.type("7")
    page.get_by_role("button", name="Save dataset").click()
    page.wait_for_url("**/datasets/*/")
    assert DatasetVersion.objects.get().options == {
        "use": {"colour": False},
        "kinds": {"zone": "category"},
        "missing": ["1.7"],
    }


def test_passing_through_a_closed_list_with_the_keys_corrects_nothing(live_server, new_page, owner):
    page, draft = new_page(owner), upload(owner)
    page.goto(live_server.url + draft.get_absolute_url())
    page.get_by_label("Role of zone").focus()
    for key in ("ArrowDown", "ArrowDown", "Tab"):  # from input, past target, to not used
        page.keyboard.press(key)
    expect(page.get_by_text("2 of 5 are used as inputs")).to_be_visible()
    draft.refresh_from_db()
    assert draft.options == {"use": {"zone": False}}
