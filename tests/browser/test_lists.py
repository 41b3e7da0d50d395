import pytest
from playwright.sync_api import expect

from tests.support import Installation

pytestmark = pytest.mark.long


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").with_demo()


def test_the_demos_view_is_narrowed_saved_and_downloaded(admin_page):
    page = admin_page
    page.goto("/documents/")
    page.locator(".saved").get_by_text("Ending in 30 days").click()
    expect(page.locator(".business tbody tr")).to_have_count(4)
    expect(page.locator(".saved .count")).to_have_text("4")
    expect(page.locator(".bulk")).to_be_hidden()
    page.locator("tbody input").first.check()
    expect(page.locator(".bulk")).to_be_visible()

    page.locator("#filters > summary").click()
    page.get_by_label("Another field").select_option(label="Number")
    page.locator("[name=is]").fill(page.locator("td[data-label=Number]").first.inner_text())
    page.keyboard.press("Enter")
    expect(page.locator(".business tbody tr")).to_have_count(1)
    page.locator("#save > summary").click()
    page.get_by_label("Name of the new view").fill("One policy")
    page.keyboard.press("Enter")
    expect(page.locator(".saved .count")).to_have_text(["1", "4"])

    page.locator("#download > summary").click()
    with page.expect_download() as download:
        page.locator("#download").get_by_role("button", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2
