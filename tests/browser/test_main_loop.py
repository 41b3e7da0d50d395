from playwright.sync_api import expect

from documents.samples import make_sample

TEMPLATE = "Aurora / Apólice auto / v1"


def test_one_correction_makes_the_next_upload_right(admin_page, upload):
    page = admin_page
    first, second, third = (make_sample("aurora/apolice-auto/v1", seed) for seed in range(3))

    upload(first)
    expect(page.get_by_role("row").filter(has_text=first.filename)).to_contain_text("Unknown template")

    page.get_by_role("link", name="Start reviewing").click()
    page.get_by_text("What is redacted from the example").click()
    expect(page.locator("#terms")).to_contain_text(first.values["segurado"], ignore_case=True)
    page.get_by_label("name a new one").fill(TEMPLATE)
    expect(page.get_by_role("radio", name="New template")).to_be_checked()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    # The first attempt loses its connection.
    page.route("**/upload/", lambda r: r.abort() if r.request.method == "POST" else r.continue_())
    upload(second)
    expect(page.get_by_text("The file did not arrive")).to_be_visible()
    page.unroute("**/upload/")
    page.get_by_role("button", name="Try again").click()
    row = page.get_by_role("row").filter(has_text=second.filename)
    expect(row).to_contain_text("Accepted")
    expect(row).to_contain_text(TEMPLATE)

    upload(third)
    expect(page.get_by_text("Accepted", exact=True)).to_be_visible()
    page.get_by_role("link", name=third.filename).click()
    expect(page.get_by_role("link", name=first.filename)).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("Enter")
    expect(page.locator(".decided")).to_contain_text(f"“{third.filename}” is now {TEMPLATE}.")
