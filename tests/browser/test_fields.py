from playwright.sync_api import expect

from documents.samples import text_pdf


def test_a_reviewer_selects_a_value_and_works_the_queue(admin_page, installation, tmp_path):
    page, folder = admin_page, tmp_path / "sorted" / "acme"
    folder.mkdir(parents=True)
    for name, line in (("a", "Segurado: Ana Lima"), ("b", "Segurado: Rui Souza Neto"), ("c", "Sem titular")):
        heading = "Recibo de pagamento do seguro contratado"
        (folder / f"{name}.pdf").write_bytes(text_pdf([heading, line, "Guarde este recibo com a apólice"]))
    installation.run("learn", str(folder.parent))

    def visit(name):
        page.goto("/documents/")
        page.get_by_role("link", name=name).first.click()

    def reload_until(locator):
        for _ in range(200):
            if locator.count():
                break
            page.wait_for_timeout(200)
            page.reload()
        expect(locator).to_be_visible()

    def move_to(x, y):
        """In points of the A4 page."""
        leaf = page.locator(".leaf").bounding_box()
        page.mouse.move(leaf["x"] + x / 595 * leaf["width"], leaf["y"] + y / 842 * leaf["height"])

    visit("a.pdf")
    page.get_by_text("Teach or correct a field").click()
    expect(page.locator(".selecting")).to_be_visible()
    move_to(112, 72)
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_label("Value, as printed")).to_have_value("Ana")
    move_to(102, 65)
    page.mouse.down()
    move_to(200, 79)
    page.mouse.up()
    expect(page.get_by_label("Value, as printed")).to_have_value("Ana Lima")
    page.keyboard.type("segurado")
    page.get_by_label("Field type").select_option("date")
    page.get_by_role("button", name="Save the value").click()
    expect(page.locator("#field-refusal")).to_contain_text("not a valid value")
    page.get_by_label("Field type").select_option("text")
    page.get_by_label("Field name").press("Enter")
    expect(page.get_by_text("The value was saved.")).to_be_visible()

    visit("b.pdf")
    reload_until(page.get_by_role("button", name="Rui Souza Neto"))
    expect(page.locator(".value-box")).to_be_visible()

    page.get_by_role("link", name="Fields to review").click()
    page.get_by_role("link", name="Correct it").click()
    page.get_by_role("button", name="Not in this document").click()
    expect(page.get_by_text("No values wait for review")).to_be_visible()
