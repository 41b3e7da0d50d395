"""A person is found by what a file says apart from its pages."""

import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from reportlab.pdfbase import pdfdoc
from reportlab.pdfgen.canvas import Canvas

from core.jobs import drain
from documents.deletion.people import documents_mentioning, person_terms, unsearched_documents
from documents.fulltext.index import PROPERTIES_PAGE, publish
from documents.intake import receive_document
from documents.models import Passage, SearchEntry
from tests.documents.deletion.traces import run_jobs, zipped

NAME = "Zuleica Brandão"
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" {DC}><dc:creator>{NAME}</dc:creator></x:xmpmeta>'
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
OFFICE = 'xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"'
TEXT = 'xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"'


def pdf(xmp="", comment="", **properties):
    canvas = Canvas(io.BytesIO(), invariant=True)
    canvas.drawString(50, 700, "Apólice de seguro")
    for key, value in properties.items():
        getattr(canvas, f"set{key}")(value)
    if xmp:
        canvas.setCatalogEntry("Metadata", pdfdoc.PDFStream(content=xmp.encode()))
    if comment:
        canvas.textAnnotation(comment)
    return canvas.getpdfdata()


FILES = {
    **{f"{key}.pdf": pdf(**{key: NAME}) for key in ("Author", "Title", "Subject", "Keywords")},
    "xmp.pdf": pdf(XMP),
    "comment.pdf": pdf(comment=NAME),
    "a.docx": zipped(
        {
            "word/document.xml": f"<w:document {WORD}><w:p><w:r><w:t>Ata</w:t></w:r></w:p></w:document>",
            "docProps/core.xml": f"<core {DC}><dc:creator>{NAME}</dc:creator></core>",
        }
    ),
    "a.odt": zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:text {OFFICE} {TEXT}><text:p>Ata</text:p></office:text>",
            "meta.xml": f"<office:meta {OFFICE} {DC}><dc:title>{NAME}</dc:title></office:meta>",
        }
    ),
    "a.html": f'<html><head><meta name="author" content="{NAME}"></head><p>Ata</p></html>'.encode(),
}


def receive(files):
    for name, data in files.items():
        receive_document(ContentFile(data, name), by=None)
    run_jobs()


def mentioning(text):
    return set(documents_mentioning(person_terms(text)).values_list("filename", flat=True))


def test_a_request_finds_a_name_in_any_property(client, admin):
    receive(FILES | {"other.pdf": pdf(Author="Zuleica", Title="Brandão Seguros Ltda.", Subject="Outro")})
    assert mentioning("zuleica brandao") == FILES.keys()
    assert not unsearched_documents()
    client.force_login(admin)
    assert client.post("/person/", {"person": NAME}).text.count(f"<mark>{NAME}</mark>") == len(FILES)


@pytest.mark.django_db
def test_a_file_with_damaged_properties_is_said_to_be_searched_in_part():
    receive({"a.pdf": pdf(XMP[:-5], Author="Ana Prado")})
    assert (mentioning("Ana Prado"), unsearched_documents().count()) == ({"a.pdf"}, 1)


@pytest.mark.django_db
def test_the_upgrade_adds_the_properties_of_documents_indexed_without_them():
    receive({name: FILES[name] for name in ("Author.pdf", "a.docx")})
    Passage.objects.filter(page=PROPERTIES_PAGE).delete()
    for entry in SearchEntry.objects.all():
        publish(entry)
    import_module("documents.migrations.0015_properties").ask_for_properties(apps, None)
    assert (mentioning(NAME), unsearched_documents().count()) == (set(), 2)
    drain("ocr")
    assert (mentioning(NAME), unsearched_documents().count()) == ({"Author.pdf", "a.docx"}, 0)
