"""Fields for the sample policies."""

from core.jobs import drain
from documents.fields.models import Type
from documents.fields.teaching import teach_field
from documents.models import Document, Status
from documents.samples import TEMPLATES, make_sample

FIELDS = {
    "numero": Type.TEXT,
    "segurado": Type.TEXT,
    "cpf": Type.CPF_CNPJ,
    "inicio_vigencia": Type.DATE,
    "fim_vigencia": Type.DATE,
    "premio_total": Type.MONEY,
}


def fill_fields_demo() -> None:
    """Teach each policy's fields from its first example."""
    for path in (path for path in TEMPLATES if "/apolice-" in path):
        sample = make_sample(path, 0)
        if document := Document.objects.filter(filename=sample.filename, status=Status.CONFIRMED).first():
            for name, type in FIELDS.items():
                if name in sample.values:
                    teach_field(document, name, type.value, sample.values[name], by=None, convention="br")
    drain("read")
