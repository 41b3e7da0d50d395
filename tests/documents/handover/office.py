"""Small policies, and the steps that tests of the hand-over share."""

import csv
import io

from django.core.files.base import ContentFile
from django.test import RequestFactory

from core.jobs import drain
from core.models import Role, User
from core.units import unit_named
from documents.fields.answers import typed_answer
from documents.fields.desk.approving import approve
from documents.fields.desk.screen import other_marks, rows_of
from documents.fields.desk.weighing import give_answer
from documents.fields.doctypes.models import DocumentType
from documents.fields.teaching import teach_field
from documents.handover.assessing import assess
from documents.handover.exporting import download, export_new
from documents.handover.models import Standing
from documents.handover.profiles import new_profile, save_profile
from documents.intake import Details, receive_document
from documents.review import correct_class
from documents.samples import text_pdf

PATH = "Acme Seguros/Apólice/v1"
TYPES = {"Número": "text", "Vencimento": "date", "Prêmio": "money"}


def work():
    while drain("read") + drain("ocr"):
        pass


def policy(number="A-100", due="25/03/2026", premium="1.200,50", *, note="", unit="", path=PATH, done=True):
    """A confirmed document. `note` changes its bytes and none of its values."""
    lines = [
        "Apólice do seguro",
        f"Número: {number}",
        f"Vencimento: {due}",
        f"Prêmio: {premium}",
        note or "Fim",
    ]
    file = ContentFile(text_pdf(lines), f"{number} {note}".strip() + ".pdf")
    document = receive_document(file, Details(unit=unit), by=None)[0]
    work()
    correct_class(document, path, by=None)
    if done:
        work()
    return document


def taught(names=tuple(TYPES), **options):
    """The first policy, which teaches its template's fields."""
    document = policy(**options)
    printed = {"Número": "A-100", "Vencimento": "25/03/2026", "Prêmio": "1.200,50"}
    for name in names:
        teach_field(document, name, TYPES[name], printed[name], by=None, convention="br")
    work()
    return document


def policy_type():
    return DocumentType.objects.get(key="apolice")


def correct(document, name, value, by=None):
    """For this document only."""
    document.refresh_from_db()
    return give_answer(typed_answer(document, name, TYPES[name], value, alone=True), by=by)


def approve_all(document, by):
    document.refresh_from_db()
    approve(document, {row.mark for row in rows_of(document)} | other_marks(document), by=by)


def reasons(document):
    return [reason.code for reason in assess([document.pk])[document.pk].reasons]


def state(document):
    """What lists show once the workers are done, which must be what its page says."""
    work()
    stored = Standing.objects.get(pk=document.pk).state
    assert stored == assess([document.pk])[document.pk].state
    return stored


def confined(unit):
    user = User.objects.create_user(unit.lower(), role=Role.STAFF)
    user.units.add(unit_named(unit, by=None))
    return user


def csv_profile(document_type=None, table="", *, from_now=False, **settings):
    profile = new_profile(document_type, table)
    vars(profile).update({"format": "csv", **settings})
    return save_profile(profile, by=None, from_now=from_now)


def file_of(export, user):
    request = RequestFactory().get("/")
    request.user = user
    response = download(request, export, user)
    data = response.getvalue()
    response.file_to_stream.close()
    return data


def rows_in(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=";"))


def exported(profile, user, *columns):
    """Export what is new, and give the named columns of each row."""
    export = export_new(profile, by=user).export
    rows = rows_in(file_of(export, user)) if export else []
    return [tuple(row[name] for name in columns or ("New or corrected", "Número")) for row in rows]
