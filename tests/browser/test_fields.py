import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from documents.samples import text_pdf
from tests.support import eventually

SERIOUS = ("serious", "critical")
RECEIPTS = {
    "a": ("Segurado: Ana Lima", "Prêmio líquido: 1.100,00", "Valor total: 1.181,18"),
    "b": ("Segurado: Rui Souza Neto", "Prêmio líquido: 200,00", "Valor total: 214,76"),
    "c": ("Sem titular", "Prêmio líquido: 300,00", "Valor total: 322,14"),
}


def test_a_clerk_teaches_corrects_and_approves(admin_page, installation, tmp_path):
    page, folder, keys = admin_page, tmp_path / "sorted" / "acme", admin_page.keyboard
    folder.mkdir(parents=True)
    for name, lines in RECEIPTS.items():
        heading, foot = "Recibo de pagamento do seguro contratado", "Guarde este recibo com a apólice"
        (folder / f"{name}.pdf").write_bytes(text_pdf([heading, *lines, foot]))
    installation.run("learn", str(folder.parent))
    name, premium = (page.get_by_role("textbox", name=label, exact=True) for label in ("Segurado", "Premio"))

    def visit(file):
        page.goto("/documents/")
        with page.expect_navigation():
            page.get_by_role("link", name=file).first.click()

    def move_to(x, y):
        """In points of the A4 page."""
        leaf = page.locator(".leaf").bounding_box()
        page.mouse.move(leaf["x"] + x / 595 * leaf["width"], leaf["y"] + y / 842 * leaf["height"])

    def drag(start, end):
        move_to(*start)
        page.mouse.down()
        move_to(*end)
        page.mouse.up()

    def serious_findings():
        violations = Axe().run(page).response["violations"]
        return [(one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in SERIOUS]

    # New fields, by selecting and by typing.
    visit("a.pdf")
    keys.press("t")
    expect(page.locator(".selecting")).to_be_visible()
    drag((112, 72), (112, 72))
    expect(page.get_by_label("Value, as printed")).to_have_value("Ana")
    drag((102, 65), (200, 79))
    expect(page.get_by_label("Value, as printed")).to_have_value("Ana Lima")
    keys.type("segurado")
    page.get_by_label("Field type").select_option("date")
    page.get_by_role("button", name="Save the value").click()
    expect(page.locator("#field-refusal")).to_contain_text("not a valid value")
    page.get_by_label("Field type").select_option("text")
    with page.expect_navigation():
        page.get_by_label("Field name").press("Enter")
    keys.press("t")
    expect(page.get_by_label("Value, as printed")).to_be_focused()
    keys.type("1.100,00")
    page.get_by_label("Field name").fill("premio")
    page.get_by_label("Field type").select_option("money")
    with page.expect_navigation():
        page.get_by_label("Field name").press("Enter")
    expect(premium).to_have_value("R$ 1.100,00")
    expect(page.get_by_label("Highlight redactions")).not_to_be_checked()
    eventually(lambda: not installation.query("SELECT 1 FROM core_job WHERE kind LIKE '%fields'"))

    # A mistake stays in its box and stops the approval. A click on the page replaces it.
    keys.press("Tab")
    expect(name).to_be_focused()
    keys.press("Tab")
    keys.type("muito")
    keys.press("Tab")
    expect(page.get_by_role("alert").filter(has_text="not a valid value")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_be_focused()
    keys.press("Enter")
    expect(premium).to_be_focused()
    expect(premium).to_have_value("muito")
    drag((125, 103), (125, 103))
    expect(premium).to_have_value("1.181,18")
    keys.press("Enter")
    expect(page.locator(".asking")).to_contain_text("in 2 other documents")
    expect(page.locator(".asking tr", has_text="b.pdf")).to_contain_text("R$ 214,76")
    assert serious_findings() == []
    with page.expect_navigation():
        keys.press("o")
    with page.expect_navigation():
        keys.press("z")
    expect(premium).to_have_value("R$ 1.100,00")

    # The queue: a missing value, and one with candidates.
    eventually(lambda: not installation.query("SELECT 1 FROM core_job WHERE kind LIKE '%fields'"))
    candidates = [
        {"value": value, "printed": value.replace(".", ","), "page": 1, "box": box, "page_size": [595, 842]}
        for value, box in (("300.00", [124, 82, 159, 93]), ("322.14", [105, 97, 140, 109]))
    ]
    installation.query(
        f"UPDATE fields_value SET value = '', flag = 'conflict', candidates = '{json.dumps(candidates)}' "
        "WHERE value = '300.00'"
    )
    page.goto("/")
    with page.expect_navigation():
        page.get_by_role("link", name="Start working").click()
    expect(name).to_be_focused()
    keys.press("Enter")
    expect(page.locator("#unanswered")).to_be_visible()
    keys.press("Tab")
    expect(page.locator(".value-box[data-number]")).to_have_count(2)
    assert serious_findings() == []
    keys.press("1")
    expect(premium).to_have_value("R$ 300,00")
    expect(name).to_be_focused()
    keys.press("Delete")
    keys.press("Enter")
    expect(page.get_by_text("“c.pdf” was approved.")).to_be_visible()
    expect(page.get_by_text("No values wait for review")).to_be_visible()

    # A slip of the fingers is shown before it is approved, however fast the keys come.
    visit("b.pdf")
    expect(name).to_have_value("Rui Souza Neto")
    premium.click()
    premium.fill("2000,00")
    keys.press("Enter")
    keys.press("Enter")
    expect(page.locator(".warned")).to_contain_text("not in the document's text")
    expect(premium).to_be_focused()

    # The template's keys still act.
    keys.press("Escape")
    keys.type("/outra")
    keys.press("Escape")
    keys.press("Enter")
    expect(page.locator(".decided")).to_contain_text("is now outra.")
