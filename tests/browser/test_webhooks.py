import pytest
from playwright.sync_api import expect

from documents.webhooks.sending import signature
from tests.documents.webhooks.receivers import receiving
from tests.support import Installation


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation", TRIAGEM_WEBHOOK_ALLOW_PRIVATE="true").migrated()


def test_an_administrator_adds_tests_and_removes_a_webhook(admin_page):
    page = admin_page
    page.on("dialog", lambda dialog: dialog.accept())
    with receiving() as receiver:
        page.goto("/webhooks/")
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Add the webhook").click()
        first = page.locator("#secret").inner_text()
        page.get_by_role("button", name="Replace the secret").click()
        expect(page.locator("#secret")).not_to_have_text(first)
        secret = page.locator("#secret").inner_text()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("HTTP 204")).to_be_visible()
    (request,) = receiver.requests
    id, timestamp, signed = (request.headers[f"webhook-{name}"] for name in ("id", "timestamp", "signature"))
    assert signed == signature(secret, id, timestamp, request.body)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("The webhook was removed.")).to_be_visible()
