from types import SimpleNamespace

from playwright.sync_api import expect

from tests.documents.conflicts.invoices import NEW, OLD, invoice


def test_a_slip_is_repaired_in_one_step_which_can_be_undone(admin_page, upload):
    page = admin_page

    def send(path, number, status, remark=""):
        name = f"fatura-{number}.pdf"
        upload(SimpleNamespace(filename=name, data=invoice(path, number, remark)))
        expect(page.get_by_role("row").filter(has_text=name)).to_contain_text(status)
        page.get_by_role("link", name=name).click()
        page.wait_for_load_state()
        return page.url

    def choose(template):
        page.get_by_label("name a new one").fill(template)
        expect(page.locator("#typed :checked")).to_be_visible()
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    send(OLD, 1, "Unknown template")
    choose(OLD)
    send(NEW, 10, "Unknown template")
    choose(OLD)
    filed = send(NEW, 11, "Accepted")
    send(NEW, 12, "Accepted", "urgente")
    choose(NEW)

    expect(page.get_by_role("heading", name="A correction contradicts an example")).to_be_visible()
    expect(page.locator(".pair a")).to_have_text(["fatura-12.pdf", "fatura-10.pdf"])
    expect(page.get_by_text("The example filed 1 other document.")).to_be_visible()
    press("m")
    expect(page.locator(".decided")).to_contain_text("“fatura-10.pdf” was moved to farol / fatura")
    expect(page.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()
    press("u")
    expect(page.get_by_text("The answer was undone.")).to_be_visible()

    page.goto(filed)
    expect(page.locator(".verdict")).to_contain_text("Needs review")
    page.get_by_role("button", name="The example is right where it is").click()
    expect(page.locator(".decided")).to_contain_text("“fatura-10.pdf” was kept in moinho / fatura")
