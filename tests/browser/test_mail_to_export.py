"""A brokerage's whole day, in Portuguese: from a real mailbox to the file for its management system."""

import datetime
import io

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from documents.samples import make_sample
from tests.documents.reading.photos import phone_photo
from tests.factories import POLICY
from tests.mail_servers import imap_server, message
from tests.support import Installation, eventually, program

FIELDS = {
    "Apólice": ("text", "numero"),
    "Segurado": ("text", "segurado"),
    "Fim de vigência": ("date", "fim_vigencia"),
    "Prêmio total": ("money", "premio_total"),
}


@pytest.fixture
def installation(tmp_path):
    program("tesseract")
    return Installation(tmp_path / "installation", TRIAGEM_MAILBOX_ALLOW_PRIVATE="true").migrated()


def teach(installation, site, sample):
    token = installation.run("token", "integração", "--role", "staff").stdout.strip()
    file = io.BytesIO(sample.data)
    file.name = "exemplo.pdf"
    address = "/documents/" + site.api(token, "/documents?wait=60", form={"file": file})[1]["id"]
    assert (
        site.api(token, f"{address}/review", body={"class": "Aurora Seguros/Apólice de auto/2025"})[0] == 200
    )
    for name, (type, key) in FIELDS.items():
        lesson = {"name": name, "type": type, "value": sample.values[key], "convention": "br"}
        assert site.api(token, f"{address}/fields", body=lesson)[0] == 200


def row_of(sample):
    values = sample.values
    return {
        "Emissor": "Aurora Seguros",
        "Apólice": values["numero"],
        "Segurado": values["segurado"],
        "Fim de vigência": datetime.datetime.strptime(values["fim_vigencia"], "%d/%m/%Y"),
        "Prêmio total": float(values["premio_total"].strip("R$ ").replace(".", "").replace(",", ".")),
    }


@pytest.mark.long
def test_mail_becomes_one_export_and_a_correction_brings_back_its_row(admin_page, installation, site):
    page = admin_page
    taught, first, second, pictured = (make_sample(POLICY, seed) for seed in range(4))
    teach(installation, site, taught)
    page.context.add_cookies([{"name": "django_language", "value": "pt-br", "url": site.url}])

    def settle():
        eventually(
            lambda: not installation.query("SELECT 1 FROM core_job WHERE queue IN ('read', 'ocr')"), 180
        )

    def open_exports():
        settle()
        page.get_by_role("navigation", name="Principal").get_by_role("link", name="Exportações").click()
        return page.get_by_role("button", name="Exportar as novidades")

    def download(control):
        with page.expect_download() as started:
            control.click()
        header, *rows = load_workbook(io.BytesIO(started.value.path().read_bytes())).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]

    def essence(rows):
        return {row["Arquivo"]: {name: row[name] for name in row_of(taught)} for row in rows}

    page.goto("/")
    assert essence(download(open_exports())) == {"exemplo.pdf": row_of(taught)}

    with imap_server() as dovecot:
        account = dovecot.account("apolices@example.com")
        account.deliver(
            message(("apólice 1.pdf", first.data), ("apólice 2.pdf", second.data), subject="Renovações"),
            message(("IMG_0042.jpg", phone_photo(pictured.data)), subject="Foto da apólice"),
        )
        page.goto("/mailboxes/")
        page.get_by_role("link", name="Adicionar caixa de e-mail").first.click()
        page.get_by_text("Certificado próprio").click()
        for name in ("username", "secret", "host", "port", "unit", "authority"):
            page.locator(f"main [name={name}]").fill(str(account.form()[name]))
        page.get_by_role("button", name="Salvar").click()
        eventually(lambda: all("Triagem" in flags for flags in account.flags()))
        assert len(account.flags()) == 2

    exported = download(open_exports())
    assert essence(exported) == {
        "apólice 1.pdf": row_of(first),
        "apólice 2.pdf": row_of(second),
        "IMG_0042.jpg": row_of(pictured),
    }

    open_exports().click()
    expect(page.get_by_text("nenhum arquivo foi gerado")).to_be_visible()

    page.get_by_role("searchbox").fill(second.values["numero"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="apólice 2.pdf").first.click()
    page.get_by_role("textbox", name="Segurado", exact=True).fill("Fulana de Tal")
    page.keyboard.press("Enter")
    expect(page.locator(".warned")).to_be_visible()  # It is not on the page, so it teaches nothing.

    corrected = download(open_exports())
    assert essence(corrected) == {"apólice 2.pdf": row_of(second) | {"Segurado": "Fulana de Tal"}}
    assert corrected[0]["Novo ou corrigido"] == "corrigido"
    assert download(page.get_by_role("link", name="Baixar de novo").nth(1)) == exported
