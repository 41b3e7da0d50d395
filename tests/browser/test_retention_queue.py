import pytest
from playwright.sync_api import expect

from documents.samples import make_sample
from tests.support import eventually


def test_an_archivist_works_the_queue_by_keyboard(admin_page, upload):
    page = admin_page
    upload(*(make_sample("duna/apolice-auto/v1", seed) for seed in range(3)))
    expect(page.get_by_text("Unknown template", exact=True)).to_have_count(3)

    def press(key):
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto("/retention/records/")
    expect(page.get_by_role("cell", name="own wording")).to_have_count(3)
    page.goto("/retention/queue/")
    first = page.url
    expect(page.get_by_text("Unlike anything decided")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No rule is marked")
    page.keyboard.press("1")
    press("Enter")
    expect(page.locator(".decided")).to_contain_text("is kept under")
    press("u")
    assert page.url == first

    page.keyboard.press("/")
    page.keyboard.type("2 anos")
    expect(page.locator("#typed :checked + span")).to_contain_text("2 anos")
    press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    expect(page.get_by_label("Why is the shorter")).to_be_focused()
    page.keyboard.type("Cópia de trabalho")
    press("Enter")
    expect(page.locator(".decided")).to_contain_text("kept under 2 anos")

    expect(page.locator("#suggested :checked + span")).to_contain_text("2 anos")

    page.get_by_role("link", name="2 waiting").click()
    expect(page.get_by_role("cell", name="Similar confirmed records")).to_have_count(2)
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Confirm the suggestions").click()
    expect(page.locator(".decided")).to_contain_text("2 records were confirmed")
    page.goto("/retention/queue/")
    expect(page.get_by_role("heading", name="No record is waiting")).to_be_visible()


@pytest.mark.long
@pytest.mark.parametrize("choosing", [False, True])
def test_a_late_suggestion_appears_by_itself_unless_the_archivist_has_begun(
    admin_page, upload, installation, choosing
):
    page = admin_page
    upload(make_sample("duna/apolice-auto/v1", 0))
    eventually(lambda: installation.query("SELECT 1 FROM retention_record WHERE source <> ''"))
    installation.query("UPDATE retention_record SET source = '', suggested_id = NULL, closeness = NULL")
    page.goto("/retention/queue/")
    expect(page.get_by_text("A suggestion is on its way")).to_be_visible()
    page.evaluate("window.notReloaded = true")
    if choosing:
        page.keyboard.press("/")
        page.keyboard.type("7 anos")
        expect(page.locator("#typed :checked + span")).to_contain_text("7 anos")

    with page.expect_response(lambda answer: answer.url.endswith("/suggestion/") and answer.status == 200):
        installation.query("UPDATE retention_record SET suggested_at = NULL")
    if not choosing:
        expect(page.locator("#suggested")).to_contain_text("SUSEP 605")
        page.keyboard.press("1")
    assert page.evaluate("window.notReloaded")
    page.keyboard.press("Enter")
    expect(page.locator(".decided")).to_contain_text("7 anos" if choosing else "SUSEP 605")
