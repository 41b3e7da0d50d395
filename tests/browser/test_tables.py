import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.documents.fields.tables.statements import HEADINGS, STEP, TOP, lines, table_pdf

COVERS = ("Cobertura", "Limite", "Franquia", "Prêmio")


def policy(seed):
    rows = [
        ["Colisão, incêndio e roubo", f"{seed}5.000,00", f"{seed}.200,00", f"{seed}.431,10"],
        ["Danos materiais", f"{seed}00.000,00", "500,00", f"{seed}12,40"],
        ["Danos corporais", f"{seed}50.000,00", "", f"{seed}8,15"],
        ["Vidros", f"{seed}.000,00", "150,00", f"{seed}9,90"],
    ]
    return table_pdf("Apólice de seguro de automóvel", COVERS, rows, closing="Condições gerais no verso.")


@pytest.mark.long
def test_a_reviewer_teaches_two_tables_by_marking_and_edits_rows(admin_page, installation, tmp_path):
    page = admin_page
    files = {
        "apolice/p1.pdf": policy(1),
        "apolice/p2.pdf": policy(2),
        "extrato/e1.pdf": table_pdf("Extrato de comissões", HEADINGS, lines(1, 8)),
        "extrato/e2.pdf": table_pdf("Extrato de comissões", HEADINGS, lines(2, 120)),
    }
    for name, data in files.items():
        (file := tmp_path / "sorted" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    installation.run("learn", str(tmp_path / "sorted"))
    card, keys = page.locator("#tables"), page.keyboard

    def barriers():
        return [
            (one["id"], one["nodes"][0]["html"]) for one in Axe().run(page, "#tables").response["violations"]
        ]

    def visit(name):
        page.goto("/documents/")
        page.get_by_role("link", name=name).first.click()

    def mark(top, bottom):
        """Drags across the page, between two heights in points."""
        for x, y, button in ((40, top, page.mouse.down), (555, bottom, page.mouse.up)):
            leaf = page.locator(".leaf").first.bounding_box()
            page.mouse.move(leaf["x"] + x / 595 * leaf["width"], leaf["y"] + y / 842 * leaf["height"])
            button()

    def start_teaching(name):
        visit(name)
        page.get_by_text("Teach a table").click()
        expect(page.locator(".marking-rows")).to_be_visible()

    def cell(row, column):
        return card.locator("tbody tr").nth(row).get_by_label(column)

    def texts(label):
        return [box.input_value() for box in card.get_by_label(label, exact=True).all()]

    start_teaching("p1.pdf")
    mark(300, 330)
    expect(page.locator("#table-hint")).to_contain_text("There is no row there")
    mark(TOP - 10, TOP + STEP + 4)
    expect(card.get_by_label("Table name")).to_be_focused()
    assert (texts("Column name"), texts("Column type")) == ([*COVERS], ["text", "money", "money", "money"])
    keys.type("coberturas")
    card.get_by_label("Take this column").nth(1).uncheck()
    card.get_by_label("Column type").last.select_option("date")
    card.get_by_role("button", name="Save the table").click()
    expect(page.locator("#table-refusal")).to_contain_text("“Prêmio” needs a valid value")
    assert barriers() == []
    card.get_by_label("Column type").last.select_option("money")
    card.get_by_label("Table name").press("Enter")
    expect(card.get_by_text("4 rows")).to_be_visible()
    assert (texts("Franquia"), texts("Limite")) == (["1.200,00", "500,00", "", "150,00"], [])

    start_teaching("e1.pdf")
    mark(TOP - 10, TOP + STEP + 4)
    expect(card.get_by_label("Table name")).to_be_focused()
    keys.type("comissões\n")
    expect(card.get_by_text("8 rows")).to_be_visible()

    visit("p2.pdf")
    expect(cell(3, "Prêmio")).to_have_value("29,90")
    cell(0, "Prêmio").fill("muito")
    keys.press("Enter")
    expect(card.get_by_role("alert")).to_contain_text("needs a valid value")
    cell(0, "Prêmio").fill("1234,5")
    keys.press("Enter")
    expect(cell(0, "Prêmio")).to_have_value("1.234,50")
    keys.press("Shift+Enter")
    keys.type("Carro reserva")
    for text in ("", "45"):
        keys.press("Tab")
        keys.type(text)
    keys.press("Enter")
    keys.press("Alt+Delete")
    card.get_by_role("button", name="Put it back").click()
    expect(cell(3, "Cobertura")).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Alt+Delete")
    expect(card.get_by_text("The row was removed")).to_be_visible()
    assert barriers() == []
    page.reload()
    assert texts("Prêmio") == ["1.234,50", "212,40", "45,00", "28,15"]

    other = page.context.new_page()
    other.goto(page.url)
    other.locator("#tables td input").first.fill("Casco")
    with other.expect_response("**/tables/edit/"):
        other.keyboard.press("Enter")
    cell(0, "Cobertura").fill("Compreensiva")
    keys.press("Enter")
    card.get_by_role("button", name="Load the rows again").click()
    expect(cell(0, "Cobertura")).to_have_value("Casco")

    visit("e2.pdf")
    expect(card.get_by_text("120 rows")).to_be_visible()
    card.get_by_role("button", name="Wide view").click()
    card.get_by_label("Go to row").fill("100")
    keys.press("Enter")
    expect(cell(49, "Apólice")).to_be_focused()
    keys.press("ArrowDown")
    expect(cell(0, "Apólice")).to_have_value("AP-2100")
    expect(page.locator(".leaf").nth(3).locator(".row-box")).to_be_in_viewport()
