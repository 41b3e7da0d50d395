"""The demo's fields, tables, checks and saved view."""

from collections.abc import Mapping

from django.http import QueryDict

from core.jobs import drain
from documents.fields.columns.models import ENDING_SOON
from documents.fields.columns.saving import create_view
from documents.fields.doctypes.editing import save_check, save_member
from documents.fields.doctypes.models import DocumentType
from documents.fields.extraction.layout import Layout
from documents.fields.models import Type
from documents.fields.tables.teaching import teach_table
from documents.fields.teaching import teach_field
from documents.models import Document, Status
from documents.samples import TEMPLATES, make_sample
from documents.samples.template import Coverages
from documents.storage.positions import pages_words

FIELDS = {
    "numero": Type.TEXT,
    "segurado": Type.TEXT,
    "cpf": Type.CPF_CNPJ,
    "inicio_vigencia": Type.DATE,
    "fim_vigencia": Type.DATE,
    "premio_liquido": Type.MONEY,
    "iof": Type.MONEY,
    "premio_total": Type.MONEY,
}
COLUMNS = {"cobertura": Type.TEXT, "limite": Type.MONEY, "premio": Type.MONEY}
BOLETO = "aurora/boleto/v1"  # Boreal's is left for the user to confirm.
BOLETO_FIELDS = {
    "apolice": Type.TEXT,
    "nosso_numero": Type.TEXT,
    "vencimento": Type.DATE,
    "valor_parcela": Type.MONEY,
}


def fill_fields_demo() -> None:
    """Teach each policy and one boleto from their first examples, and check the policies' premiums."""
    for path in (path for path in TEMPLATES if "/apolice-" in path):
        if document := _teach_fields(path, FIELDS):
            _teach_coverages(document, path)
    _teach_fields(BOLETO, BOLETO_FIELDS)
    drain("read")
    for policy in DocumentType.objects.filter(members__name="premio_liquido"):
        for name in ("premio_liquido", "iof"):  # Not every insurer prints them.
            save_member(policy, name, Type.MONEY.value, required=False, by=None)
        save_check(policy, "premio_total", add=["premio_liquido", "iof"], by=None)
        save_check(policy, "premio_liquido", table="coberturas", column="premio", by=None)
    drain("read")


def _teach_fields(path: str, fields: Mapping[str, Type]) -> Document | None:
    sample = make_sample(path, 0)
    if document := Document.objects.filter(filename=sample.filename, status=Status.CONFIRMED).first():
        for name, type in fields.items():
            if name in sample.values:
                teach_field(document, name, type.value, sample.values[name], by=None, convention="br")
    return document


def _teach_coverages(document: Document, path: str) -> None:
    first = next(block for block in TEMPLATES[path].blocks if isinstance(block, Coverages)).items[:2]
    lines = [[cell.text for cell in line.cells] for line in Layout(pages_words(document, [1])).lines]
    columns = [{"name": name, "type": type.value} for name, type in COLUMNS.items()]
    rows = [cells for cells in lines if cells[0] in first]
    teach_table(document, "coberturas", columns, rows, by=None, convention="br")


def fill_views_demo() -> None:
    create_view(ENDING_SOON, QueryDict("from.@end=today&to.@end=today%2B30&sort=@end"), shared=True, by=None)
