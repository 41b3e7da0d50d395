"""The sidebar's counts, the search box, the phone's menu and the bars of actions, on the demo's data."""

import pytest
from playwright.sync_api import expect

from tests.support import Installation


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").with_demo()


@pytest.fixture
def site(installation):
    """Without a worker, so that only the user changes the counts."""
    with installation.serve("--workers", 0) as site:
        yield site


def test_a_day_at_the_desk(admin_page):
    page = admin_page
    box, count = page.get_by_label("Search the documents"), page.locator("#menu [data-count=inbox]")

    page.get_by_role("link", name="Inbox").click()
    waiting = int(page.locator(".kinds strong").first.inner_text())
    expect(count).to_have_text(str(waiting))
    page.get_by_role("link", name="Unreadable files").click()
    page.wait_for_url("**/?kind=unreadable")
    with page.expect_navigation():
        page.keyboard.press("r")
    page.get_by_role("button", name="Move to the bin").click()
    expect(count).to_have_text(str(waiting - 1))

    # Typing in the box presses none of the desk's keys, and Esc gives them back.
    page.goto("/review/")
    question = page.url
    page.locator("main > .notice").evaluate_all("notices => notices.forEach(one => one.hidden = true)")
    assert page.locator(".desk").bounding_box()["height"] >= 680
    page.keyboard.press("f")
    page.keyboard.type("s1/e?")
    expect(box).to_have_value("s1/e?")
    assert page.url == question
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_label("name a new one")).to_be_focused()

    page.goto("/documents/?status=accepted")
    page.keyboard.press("f")
    page.keyboard.type("aurora\n")
    page.wait_for_url("**/documents/?q=aurora&status=accepted")
    expect(box).to_have_value("aurora")

    for address, action in [
        ("/bin/", "Restore"),
        ("/retention/due/", "Draft a disposal batch"),
        ("/retention/records/", "Confirm the suggestions"),
    ]:
        page.goto(address)
        button, tick = page.get_by_role("button", name=action), page.locator("tbody [type=checkbox]").first
        expect(button).to_be_hidden()
        tick.check()
        expect(button).to_be_in_viewport()

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/")
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    assert page.get_by_role("main").bounding_box()["y"] < 60
    page.get_by_role("button", name="Menu").click()
    page.locator(".account summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
