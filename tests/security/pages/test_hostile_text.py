"""Whatever a user writes stays text: in pages, headers, archives, spreadsheets and the terminal."""

import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import reverse

from tests.security.pages.crawling import Markup, ask, patterns
from tests.security.pages.planting import PLANTED, hostile, line, pdf, table

ONLY_REDIRECT = {"api-root", "review", "retention", "sign-in", "setup", "values-next", "record-group-next"}
ONLY_REDIRECT |= {"inbox-next", "mailbox-authorise", "mailbox-callback"}
# These serve someone who is not signed in, and tests/core/signin visits them.
ONLY_REDIRECT |= {
    "sign-in-code",
    "provider-start",
    "provider-callback",
    "password-reset",
    "password-reset-link",
}
ACTING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markup_faults(markup):
    for tag, attrs in markup.tags:
        inline = tag == "script" and "src" not in attrs and attrs.get("type") != "application/json"
        if inline or tag in ("zq", "style"):
            yield f"<{tag}>"
        for name, value in attrs.items():
            if (
                name.startswith(("on", "hx-on", "style"))
                or "zq" in name
                or value.lower().startswith("javascript:")
            ):
                yield f"<{tag} {name}>"


def cells_faults(name, data):
    if name.endswith(".xlsx"):
        rows = [row for sheet in openpyxl.load_workbook(io.BytesIO(data)) for row in sheet.iter_rows()]
        yield from (cell.value for row in rows for cell in row if cell.data_type == "f")
    elif name.endswith(".csv"):
        rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
        yield from (cell for row in rows for cell in row if cell.lstrip().startswith(("=", "@")))
    elif name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for path in archive.namelist():
            if {"", ".", ".."} & set(path.split("/")) or re.search(r'[\\<>:"]', path) or ACTING.search(path):
                yield path
            yield from cells_faults(path, archive.read(path))


def faults(answer):
    policy = answer.headers.get("Content-Security-Policy", "")
    rules = {rule.split()[0]: rule.split()[1:] for rule in policy.split(";") if rule.strip()}
    if rules.get("script-src", rules.get("default-src")) not in (["'self'"], ["'none'"]):
        yield f"the policy {policy!r}"
    if answer.status >= 500 or answer.headers.get("X-Content-Type-Options") != "nosniff":
        yield f"status {answer.status}, or sniffing allowed"
    yield from (name for name, value in answer.headers.items() if "Zq" in name or not value.isprintable())
    if answer.markup:
        yield from markup_faults(answer.markup)
        yield from ACTING.findall(answer.body.decode().replace("\r\n", "\n"))
        yield from re.findall(
            r"zq&gt;(?!\{\{7\|add)7?(?:%\(|\{%)", answer.body.decode()
        )  # Run as a template.
    elif answer.name == "upload-zip-run" and answer.status == 200:  # The page's script inserts these.
        run = json.loads(answer.body)
        yield from markup_faults(
            Markup(run["card"] + "".join(row.get("html", "") for row in run["rows"]), "")
        )
    yield from cells_faults(answer.headers.get("Content-Disposition", "").rstrip('"'), answer.body)


def described(answers):
    return "\n".join(f"{answer.url}: {found!r}" for answer in answers if (found := set(faults(answer))))


def test_every_route_is_reached(site):
    reached = {answer.name for answer in site.answers if answer.status in (200, 204, 405)}
    missed = {name for name, _pattern in patterns()} - reached - ONLY_REDIRECT
    assert not missed, f"Plant what these need, or add them to unlinked_pages: {missed}"


def test_every_planted_text_is_shown_somewhere(site):
    shown = b"".join(
        answer.body for answer in site.answers if answer.markup or answer.name == "upload-zip-run"
    )
    assert {place for place in PLANTED if not re.search(rf"=zq{place}\b".encode(), shown)} == set()


def test_it_stays_text_on_every_page_and_in_every_download(site):
    files = {a.headers.get("Content-Disposition", "").rstrip('"')[-4:]: a.body for a in site.answers}
    assert {".csv", "xlsx", ".zip"} <= set(files)
    assert not (found := described(site.answers)), found


def test_it_stays_text_in_what_an_upload_answers(site):
    schedule = table(["Code", "Subject", "Current phase", "Destination", line("file")], [line("file")] * 5)
    sent = {
        "upload": {"file": pdf(30)},
        "schedule-import": {"file": ContentFile(schedule, f"{line('file')}.csv")},
        "history": {"file": ContentFile(b"%PDF-", line("file")), "kind": "history_import"},
        "person": {"person": "zqpdftext"},
    }
    answers = [ask(site.client, "POST", reverse(name), data) for name, data in sent.items()]
    assert all(b"=zqfile" in answer.body for answer in answers)
    assert not (found := described(answers)), found


@pytest.mark.parametrize("command", ["classify", "learn", "evaluate", "schedule", "history"])
def test_it_cannot_act_on_a_terminal(db, tmp_path, capsys, command):
    name = hostile("file", "\x1b[2J\r\u202e")
    for number in range(8):
        (folder := tmp_path / "in" / f"{name}{number % 2}").mkdir(parents=True, exist_ok=True)
        (folder / f"{name}{number}.pdf").write_bytes(pdf(number).read() if number else b"no PDF")
    filler = ["1", "Ata de reunião " * 40, "1 ano", ""]
    rows = table(["Code", "Subject", "Current phase", "Destination"], [name] * 4, filler)
    (file := tmp_path / f"{name}.csv").write_bytes(rows)
    arguments = {
        "schedule": ["schedule", "import", file],
        "history": ["retention", "import", file, "--text-column=Subject", "--label-column=Code"],
    }
    call_command(*map(str, arguments.get(command, [command, tmp_path / "in"])))
    printed = "".join(capsys.readouterr())
    assert "zqfile" in printed
    assert not ACTING.findall(printed)
