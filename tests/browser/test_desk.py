"""The review desk's keys, on a slow network too."""

import pytest
from playwright.sync_api import expect

from documents.samples import make_sample
from tests.factories import POLICY

SEARCH = "**/classes/search/*"


@pytest.fixture
def desk(admin_page, upload):
    """Three alike documents wait, on a page from which the first is taught."""
    upload(*(make_sample(POLICY, seed) for seed in range(3)))
    expect(admin_page.get_by_text("Unknown template", exact=True)).to_have_count(3)
    admin_page.goto("/review/")
    return admin_page


def decided(page, template):
    expect(page.locator(".decided")).to_contain_text(f"now {template}.")


def type_ahead(page, text, *keys):
    """Press the keys while the list for the text is held back, and then let it through."""
    held = []
    page.route(SEARCH, lambda route: held.append(route))
    with page.expect_request(SEARCH):
        page.keyboard.press("/")
        page.keyboard.insert_text(text)
        for key in keys:
            page.keyboard.press(key)
    page.unroute(SEARCH)


def test_marks_versions_and_enter_straight_after_typing(desk, installation):
    page = desk
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No template is marked")
    page.keyboard.press("Escape")
    type_ahead(page, "Aurora / Auto / v09", "Enter")
    decided(page, "Aurora / Auto / v09")

    # The others, as the matcher would show a template's new edition.
    page.goto("/documents/?status=accepted")
    while page.locator("tbody .file a").count() < 2:
        page.reload()
    address = page.locator("tbody .file a").first.get_attribute("href")
    installation.query(
        "UPDATE documents_document SET status = 'review', reason = 'weak_match', confidence = 0, \"group\" = "
        "'00000000000000000000000000000001' WHERE status = 'accepted'"
    )
    for shown in (address, f"{address}group/"):
        page.goto(shown)
        expect(page.get_by_role("radio", name="Unlikely")).not_to_be_checked()
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Press a suggestion’s number")
        page.keyboard.press("e")
        expect(page.get_by_label("name a new one")).to_have_value("Aurora / Auto / v10")
        expect(page.get_by_role("radio", name="v10 New template")).to_be_checked()
    page.keyboard.type("v0")
    page.keyboard.press("Enter")
    decided(page, "Aurora / Auto / v0")

    # A template is marked here, and no key that follows typing may confirm it.
    page.goto(address)
    expect(page.get_by_role("radio", name="Auto / v0", checked=True)).to_have_count(1)
    page.route(SEARCH, lambda route: route.abort())
    page.keyboard.type("/Boreal\n")
    expect(page.locator("#request-error")).to_be_visible()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    page.unroute(SEARCH)
    page.keyboard.press("Enter")
    decided(page, "Boreal")

    page.goto(address)
    type_ahead(page, "auto / v09x", "Backspace", "ArrowDown", "Escape", "Enter")
    decided(page, "Aurora / Auto / v09")
