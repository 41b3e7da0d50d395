"""Sample documents for a first look."""

import datetime
from itertools import cycle
from pathlib import Path

from django.core.files.base import ContentFile
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import ConflictError
from core.jobs import drain
from documents.inflow.folders import learn_document
from documents.intake import Details, receive_document
from documents.models import Document
from documents.review import correct_class
from documents.samples import TEMPLATES, Sample, make_sample
from models_registry.classes import ensure_class
from models_registry.models import TemplateClass

UNTAUGHT = ("aurora/apolice-auto/v2", "duna/apolice-fianca/v1")
UNITS = ("Matriz", "Filial Norte", "Filial Sul")
ENDING_IN = (7, 12, 18, 24, 45, 70)  # Days from today, give or take five, on which further policies end.


def fill_demo(to_upload: Path) -> None:
    """Teach most templates, leave two for the user to teach, and write further PDFs into `to_upload`."""
    if Document.objects.exists() or TemplateClass.objects.exists():
        message = _("The demo needs an empty installation. Set TRIAGEM_DATA_DIR to a new folder.")
        raise ConflictError("not_empty", message)
    to_upload.mkdir(parents=True, exist_ok=True)
    for path in TEMPLATES:
        for seed in range(100, 103 if path in UNTAUGHT else 101):
            sample = make_sample(path, seed)
            (to_upload / sample.filename).write_bytes(sample.data)

    taught = [path for path in TEMPLATES if path not in UNTAUGHT]
    for path in taught:
        for seed in range(3):
            file, details = _arrival(make_sample(path, seed), seed)
            learn_document(file, path, details, by=None, display_names=TEMPLATES[path].names)
    reviewed = [(receive_document(*_arrival(make_sample(path, 3), 3), by=None)[0], path) for path in taught]
    for seed in range(4, 7):
        for path in TEMPLATES:
            receive_document(*_arrival(make_sample(path, seed), seed), by=None)
    policies = [path for path in taught if "/apolice-" in path]
    for seed, (days, path) in enumerate(zip(ENDING_IN, cycle(policies), strict=False), 20):
        issued = timezone.localdate() + datetime.timedelta(days - 370)
        receive_document(*_arrival(make_sample(path, seed, issued=issued), seed), by=None)
    receive_document(ContentFile(make_sample(taught[0], 7).data[:600], "envio-interrompido.pdf"), by=None)
    drain("read")
    for document, path in reviewed:
        correct_class(document, ensure_class(path), by=None)
    drain("read")


def _arrival(sample: Sample, seed: int) -> tuple[ContentFile, Details]:
    unit = UNITS[seed % len(UNITS)]
    details = Details(f"{unit}/{sample.filename}", sample.values.get("numero", ""), unit, sample.date)
    return ContentFile(sample.data, sample.filename), details
