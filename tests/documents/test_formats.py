"""Images, envelopes and letters on their whole way, through the API where there is one."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from core.jobs import drain
from core.tokens import issue_token
from documents.bundles.splitting import split_bundle
from documents.classification import Extract
from documents.fields.demo import FIELDS
from documents.fields.extraction import parse_value
from documents.fields.teaching import teach_field
from documents.fields.values import public_values
from documents.intake import unlock_document
from documents.models import Document
from documents.reading import Kind, Problem, Reading
from documents.recording import keep_extract
from documents.retention.records import own_text
from documents.review import correct_class
from documents.samples import make_sample, text_pdf
from documents.storage.files import delete_derived
from documents.storage.integrity import Inspection
from models_registry.models import Example
from tests.documents.reading.envelopes import signed, streamed
from tests.documents.reading.letters import ODT, docx, paragraph
from tests.documents.reading.photos import DARK, PALE, PLACE, page_picture, phone_photo, saved
from tests.documents.reading.samples import edited
from tests.factories import HOME, LIFE, POLICY, teach, upload_bytes
from tests.support import program

pytestmark = pytest.mark.django_db


@pytest.fixture
def api(staff):
    return Client(headers={"Authorization": f"Bearer {issue_token(staff)}"})


def settle():
    while drain("read") + drain("ocr"):
        pass


def send(api, data, name):
    address = (
        "/api/v1/documents/" + api.post("/api/v1/documents", {"file": ContentFile(data, name)}).json()["id"]
    )
    settle()
    return api.get(address).json()


def found(api, words):
    return [item["id"] for item in api.get("/api/v1/documents", {"q": words}).json()["items"]]


def teach_values(path):
    document, printed = teach(path, (0, 901, 902))[0], make_sample(path, 0).values
    for name in FIELDS.keys() & printed.keys():
        teach_field(document, name, FIELDS[name].value, printed[name], by=None, convention="br")


def right_values(sample):
    return {n: parse_value(FIELDS[n], sample.values[n], "br") for n in FIELDS.keys() & sample.values.keys()}


@pytest.mark.long
def test_a_phone_photo_gets_the_template_and_values_that_a_pdf_taught(api, client, staff):
    program("tesseract")
    teach_values(POLICY)
    sample = make_sample(POLICY, 1)
    shown = send(api, photo := phone_photo(sample.data), "apolice.pdf")
    document = Document.objects.get(pk=shown["id"])
    assert (shown["kind"], shown["class"], shown["status"]) == ("jpeg", POLICY, "accepted")
    assert {name: value["value"] for name, value in public_values(document).items()} == right_values(sample)
    assert found(api, sample.values["numero"]) == [shown["id"]]
    original = api.get(f"/api/v1/documents/{document.pk}/file")
    assert (original.getvalue(), original["Content-Type"]) == (photo, "image/jpeg")

    correct_class(document, POLICY, by=None, teach=True)
    learned = json.dumps(list(Example.objects.filter(document_id=document.pk).values()), default=str)
    assert "Aurora" in learned
    assert PLACE not in learned and "Telefone Fict" not in learned


@pytest.mark.long
@pytest.mark.parametrize(
    ("path", "scene", "all_read"),
    [
        (HOME, {"table": PALE, "width": 3000}, True),
        (LIFE, {"table": DARK, "fill": 0.65, "turn": 10, "tilt": 0.2}, True),
        (POLICY, {"table": (250, 250, 250), "shadow": 0.5}, True),
        (POLICY, {"width": 1200, "blur": 0.5}, False),
        (HOME, {"blur": 2.2}, False),
        (LIFE, {"width": 900}, False),
    ],
)
def test_a_poor_photo_gives_right_values_or_flags(path, scene, all_read):
    program("tesseract")
    teach_values(path)
    sample = make_sample(path, 3)
    document = upload_bytes(phone_photo(sample.data, 3, **scene), "foto")
    settle()
    document.refresh_from_db()
    assert document.template_class.path == path
    correct_class(document, path, by=None, enrol=False)
    settle()
    sure = {name: value["value"] for name, value in public_values(document).items() if not value["flag"]}
    assert sure == right_values(sample) if all_read else sure.items() <= right_values(sample).items()


def test_each_page_of_a_fax_is_searched_and_it_can_be_split(api, staff):
    program("tesseract")
    pages = (
        page_picture(text_pdf([f"Aviso de sinistro por {cause}"] * 3), 1728) for cause in ("granizo", "furto")
    )
    first, second = (
        page.crop((0, 0, 1728, 500)).resize((1728, 250)).convert("1", dither=0) for page in pages
    )
    fax = saved(first, "TIFF", save_all=True, append_images=[second], compression="group3", dpi=(204, 98))
    shown = send(api, fax, "fax.tif")
    assert found(api, "granizo furto") == [shown["id"]]
    parts = split_bundle(Document.objects.get(), [1, 2], by=staff)
    assert [(part.filename, part.kind) for part in parts] == [
        ("fax (1-1).pdf", "pdf"),
        ("fax (2-2).pdf", "pdf"),
    ]


def test_an_envelope_is_answered_like_its_pdf_and_found_by_its_signer(api, client, staff):
    teach_values(LIFE)
    sample = make_sample(LIFE, 1)
    shown = send(api, envelope := signed(streamed(sample.data)), "apolice.pdf.p7s")
    document = Document.objects.get(pk=shown["id"])
    assert (shown["kind"], shown["class"], shown["status"]) == ("p7s", LIFE, "accepted")
    assert {name: value["value"] for name, value in public_values(document).items()} == right_values(sample)
    assert found(api, "zulmira quintela") == [shown["id"]]
    assert document.search_entry.coverage == "complete"
    assert api.get(f"/api/v1/documents/{document.pk}/file").getvalue() == envelope

    delete_derived(document)  # As after a restore.
    assert not list(Inspection().findings())
    client.force_login(staff)
    assert client.get(reverse("thumbnail", args=[document.pk])).get("Content-Type") == "image/jpeg"


def test_a_locked_pdf_in_an_envelope_can_be_unlocked(staff):
    teach()
    document = upload_bytes(
        streamed(edited(make_sample(POLICY, 1).data, lambda pdf: pdf.encrypt("123"))), "a.p7m"
    )
    assert document.reason == "password_needed"
    unlock_document(document, "123", by=staff)
    drain("read")
    document.refresh_from_db()
    assert (document.template_class.path, document.kind) == (POLICY, "p7s")


def test_a_detached_signature_says_so(api):
    shown = send(api, signed(b"%PDF-", detached=True), "a.p7s")
    assert (shown["status"], shown["reason"]) == ("unreadable", "detached_signature")


def as_an_earlier_release_left_it(document, kind, status, problem):
    keep_extract(document, Extract(Reading(problem=problem), None, 0))
    unpaged = status == "retention_only"
    Document.objects.update(kind=kind, status=status, reason=problem, retention_only=unpaged)


MISTAKEN = {
    "png": (lambda: saved(page_picture(text_pdf(["Aviso"]), 100), "PNG"), "queued"),
    "p7s": (lambda: streamed(text_pdf(["Aviso de sinistro"])), "unknown"),
    "eml": (lambda: b"From: a@example.com\nTo: b@example.com\nSubject: Oi\n\nAviso", "retention_only"),
}


@pytest.mark.parametrize("sent_again", [False, True])
@pytest.mark.parametrize("kind", MISTAKEN)
def test_what_an_earlier_release_took_for_a_bad_pdf_is_read_under_its_kind(client, staff, kind, sent_again):
    make, status = MISTAKEN[kind]
    document = upload_bytes(data := make(), "arquivo")
    as_an_earlier_release_left_it(document, Kind.PDF, "unreadable", Problem.NOT_A_PDF)
    client.force_login(staff)
    if sent_again:
        upload_bytes(data, "arquivo")
    else:
        assert f"/documents/{document.pk}/retry" in client.get(f"/documents/{document.pk}/").text
        client.post(f"/documents/{document.pk}/retry/")
        drain("read")
    document.refresh_from_db()
    assert (document.kind, document.status, document.is_unreadable) == (kind, status, False)


def test_the_command_classifies_an_envelope(tmp_path, capsys):
    teach()
    (path := tmp_path / "a.p7s").write_bytes(streamed(make_sample(POLICY, 1).data))
    call_command("classify", str(path), "--json")
    assert json.loads(capsys.readouterr().out)["class"] == POLICY


def test_the_command_does_not_take_a_message_for_the_pdf_in_it(tmp_path, capsys):
    (path := tmp_path / "a.pdf").write_bytes(MISTAKEN["eml"][0]() + text_pdf(["Aviso"]))
    call_command("classify", str(path), "--json")
    assert json.loads(capsys.readouterr().out)["reason"] == "no_template"


def test_a_locked_pdf_stays_one_when_it_comes_again_under_another_name():
    data = b"junk" + edited(text_pdf(["Aviso"]), lambda pdf: pdf.encrypt("123"))
    assert upload_bytes(data, "a.pdf").reason == upload_bytes(data, "a.txt").reason == "password_needed"


@pytest.mark.long
def test_learn_takes_photos_and_says_which_are_damaged(tmp_path, capsys):
    program("tesseract")
    (folder := tmp_path / "taught/vida").mkdir(parents=True)
    (folder / "foto").write_bytes(photo := phone_photo(make_sample(LIFE).data))
    (folder / "metade.jpg").write_bytes(photo[:9000])
    call_command("learn", str(folder.parent), "--json")
    assert json.loads(capsys.readouterr().out) == {"enrolled": 1, "unreadable": 1, "skipped": 0}


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.odt", ODT), ("a.docx", docx("Carta", footnotes=paragraph("Nota"), header1=paragraph("Ouvidoria")))],
    ids=["odt", "docx"],
)
def test_a_letterhead_is_searched_and_shown_but_suggests_nothing(api, name, data):
    shown, document = send(api, data, name), Document.objects.get()
    assert found(api, "ouvidoria nota carta") == [shown["id"]]
    assert "Ouvidoria" in document.shown_lines()
    assert own_text(document).split() == ["Carta", "Nota"]


def test_the_upgrade_reads_what_earlier_letters_embed(api):
    document = upload_bytes(docx(embedded=b"<p>Recusa por atraso</p>"), "a.docx")
    as_an_earlier_release_left_it(document, Kind.DOCX, "retention_only", Problem.NO_TEXT)
    settle()
    assert found(api, "atraso") == []
    import_module("documents.migrations.0025_letters").ask_for_letters(apps, None)
    settle()
    assert found(api, "atraso") == [str(document.pk)]
    assert not Document.objects.get().is_unreadable


def test_the_tricky_files(api, shared_data):
    def sent(name):
        return send(api, (shared_data / "tricky" / name).read_bytes(), name)

    correct_class(Document.objects.get(pk=sent("teach-a.pdf")["id"]), "form-a", by=None)
    for name in ("signed-streamed-a.pdf.p7s", "signed-base64-a.pdf.p7s"):
        assert sent(name).items() >= {"status": "accepted", "class": "form-a"}.items()
    for name, word in (("embedded-html-a.docx", "atraso"), ("margin-text-a.odt", "ouvidoria")):
        assert sent(name)["id"] in found(api, word)
