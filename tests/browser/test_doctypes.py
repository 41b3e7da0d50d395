from uuid import UUID

import pytest
from playwright.sync_api import expect

from tests.support import Installation, eventually

pytestmark = pytest.mark.long


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").with_demo()


def test_a_second_layout_is_confirmed_once_and_a_failing_sum_is_accepted(admin_page, installation):
    page = admin_page

    def open_first(rows):
        pk = installation.query(f"SELECT document_id FROM {rows}")[0][0]
        page.goto(f"/documents/{UUID(str(pk))}/")

    def count(rows):
        return installation.query(f"SELECT count(*) FROM {rows}")[0][0]

    def approve():
        with page.expect_navigation():
            page.get_by_role("button", name="Approve and go on").click()

    assert count("fields_value WHERE flag = 'proposed'") > 4
    open_first("fields_value WHERE flag = 'proposed'")
    approve()
    eventually(lambda: not count("fields_value WHERE flag = 'proposed'"))

    page.goto("/document-types/")
    page.get_by_role("link", name="Apólice auto").click()
    page.get_by_text("Check that some fields make another").click()
    form = page.locator("form:has(#fields-total)")
    form.locator("[name=add][value=premio_liquido]").check()
    form.get_by_label("Must give").select_option("premio_liquido")
    form.get_by_role("button", name="Add the check").click()
    expect(form.get_by_role("alert")).to_contain_text("only once")
    form.get_by_label("Must give").select_option("premio_total")
    with page.expect_navigation():
        form.get_by_role("button", name="Add the check").click()
    eventually(lambda: count("doctypes_result WHERE status = 'failed'"))

    open_first("doctypes_result WHERE status = 'failed'")
    expect(page.locator("#checks")).to_contain_text("A sum is off by")
    approve()
    assert count("doctypes_result WHERE status = 'accepted'") == 1
