"""A ready document, its likely duplicate and an export, for the tests that crawl every page."""

from django.core.files.base import ContentFile
from django.urls import reverse

from core.jobs import drain
from documents.fields.teaching import teach_field
from documents.handover.exporting import export_new, exports_for
from documents.handover.listing import likely_duplicates
from documents.handover.profiles import first_profile, save_profile
from documents.intake import Details, receive_document
from documents.review import correct_class
from documents.samples import text_pdf

WORDING = [f"Protocolo {n} de entrega do malote, assinado pelo portador ao chegar." for n in "abcdefgh"]


def plant_copies(by, file, value):
    for copy in ("Primeira", "Segunda"):
        data = text_pdf([*WORDING, f"Entregue: {value}", f"{copy} via"])
        document = receive_document(ContentFile(data, f"{file}.pdf"), Details(), by=by)[0]
        drain("read")
        correct_class(document, "protocolo", by=by)
        teach_field(document, "entregue", "text", value, by=by)
    drain("read")


def plant_profile(name, title):
    profile = first_profile(None)
    profile.name, profile.columns[0]["title"] = name, title
    save_profile(profile, by=None)


def plant_export(by):
    export = export_new(first_profile(None), by=by).export
    export.fetched = True  # Or its page would change as the minutes pass.
    export.save()


def handover_pages(user):
    export = exports_for(user)[0].pk
    return [
        reverse("duplicate", args=[likely_duplicates(user)[0].pk]),
        *(reverse(name, args=[export]) for name in ("export-download", "api:get_export_file")),
    ]
