import csv
import io
import random

import pytest
from playwright.sync_api import expect

# Each kind's code in the federal schedule, its count, and its text.
KINDS = {
    "023.2": (
        45,
        "Requerimento de férias. O servidor pede o gozo do período aquisitivo conforme a escala anual",
    ),
    "045.31": (
        30,
        "Termo de recebimento da obra de reforma do edifício sede, com a planilha de medição da fachada",
    ),
    "031.12": (
        12,
        "Pedido de compra de material de consumo: papel, cartuchos e envelopes para o almoxarifado",
    ),
}
ENDINGS = ("primeiro trimestre", "segundo semestre", "unidade norte", "unidade sul", "via original")
STRANGER = f"{KINDS['023.2'][1]}, suspenso por ordem judicial em mandado de segurança"


def backlog():
    lots, table = random.Random(0), io.StringIO()
    texts = [f"{text}, {lots.choice(ENDINGS)}." for count, text in KINDS.values() for _ in range(count)]
    csv.writer(table).writerows([("id", "html"), *enumerate([*texts, STRANGER])])
    return {"name": "passivo.csv", "mimeType": "text/csv", "buffer": table.getvalue().encode()}


@pytest.mark.long
def test_a_backlog_is_cleared_by_groups_under_the_official_schedule(admin_page, installation, shared_data):
    page = admin_page
    installation.run("schedule", "import", shared_data / "schedules" / "portaria174-2024_an.csv")
    page.goto("/retention/history/")
    page.locator("[name=kind]").select_option(index=1)
    page.locator("[type=file]").set_input_files(backlog())
    page.get_by_role("button", name="Upload and choose columns").click()
    page.get_by_role("button", name="Import 88 rows").click()
    page.get_by_role("link", name="Groups", exact=True).click()
    expect(page.locator("td.num")).to_have_text(["46", "30", "12"])
    page.get_by_role("link", name="Start with the largest").click()

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.wait_for_load_state()

    def give(code):
        page.keyboard.press("/")
        page.keyboard.type(code)
        expect(page.locator("#typed :checked + span")).to_contain_text(code)
        enter()
        if page.get_by_label("Why is the shorter").count():
            page.keyboard.type("Conferido na tabela")
            enter()

    expect(page.locator(".sample li").first).to_contain_text("ordem judicial")
    expect(page.locator("[name=choice]:checked")).to_have_count(0)
    expect(page.locator("#kept")).to_have_text("46")
    page.keyboard.press("Space")
    expect(page.locator("#kept")).to_have_text("19")
    give("023.2")
    expect(page.locator(".decided")).to_contain_text("19 records were confirmed")

    expect(page.locator(".sample li").first).to_contain_text("obra de reforma")
    give("045.31")
    expect(page.locator(".decided")).to_contain_text("30 records were confirmed")
    expect(page.locator("#suggested :checked + span")).to_contain_text("023.2")
    enter()
    expect(page.locator(".decided")).to_contain_text("26 records were confirmed")
    give("031.12")

    expect(page.get_by_text("It was left out of a group")).to_be_visible()
    give("004.22")
    expect(page.get_by_role("heading", name="No record is waiting")).to_be_visible()
    counts = (
        "SELECT code, COUNT(*) FROM retention_record JOIN retention_rule r ON r.id = rule_id GROUP BY code"
    )
    assert dict(installation.query(counts)) == {"004.22": 1} | {code: kind[0] for code, kind in KINDS.items()}
