"""A retention history, decisions, and records in every state for the demo."""

import datetime
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from django.core.files.base import ContentFile
from django.utils import timezone

from core.accounts import create_user
from core.jobs import drain
from core.models import Role
from documents.bin import bin_documents
from documents.intake import Details, receive_document
from documents.models import Document
from documents.retention.custody.dates import today
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import accept_proposals, file_on_own_dates
from documents.retention.custody.field_uses import use_fields
from documents.retention.custody.holds import place_hold
from documents.retention.custody.listing import in_view
from documents.retention.custody.overrides import override_period
from documents.retention.decisions import approve_class_rule, confirm_retention
from documents.retention.disposal import batches
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Organisation
from documents.retention.history.imports import HISTORY, run_import
from documents.retention.history.texts import METHOD_B_LABEL, METHOD_B_TEXT
from documents.retention.models import Destination, Edition, Record, Rule
from documents.retention.records import waiting_records
from documents.retention.samples import history_csv
from documents.retention.schedule.defaults import ensure_defaults
from documents.retention.schedule.editing import create_rule
from documents.runs import Run
from documents.samples import text_pdf
from models_registry.classes import ensure_class

_FILED = {"current_months": 24, "current_event": "Arquivamento", "intermediate_event": "Transferência"}
_RULES = {
    "110": {"subject": "Atas da diretoria", "intermediate_months": 96, "destination": "permanent"},
    "210": {
        "subject": "Comprovantes de despesas",
        "intermediate_months": 60,
        "destination": "elimination",
        "notes": "Os comprovantes citados em auditoria aguardam o relatório final.",
    },
}
_numbers = count(1)


def fill_retention_demo(to_upload: Path) -> None:
    """Add the demo's retention data.

    Call after `documents.demo.fill_demo`. Its decisions queue a first training.
    """
    ensure_defaults()
    options = {"file": "historico-ficticio.csv", "columns": {"text": METHOD_B_TEXT, "label": METHOD_B_LABEL}}
    run_import(Run(kind=HISTORY, options=options), history_csv(400), lambda _share: None)
    (to_upload / "historico-ficticio-2.csv").write_bytes(history_csv(200, seed=1))

    insurance = Rule.objects.get(destination=Destination.ELIMINATION)
    approve_class_rule(ensure_class("cerrado"), insurance, by=None)
    for record in waiting_records().filter(document__status="confirmed").order_by("created_at")[:27:3]:
        confirm_retention(record, insurance, by=None, reason="Documento de contrato de seguro.")
    _fill_every_state()
    drain("read")


def _fill_every_state() -> None:
    """Make records in every state, from a confirmed rule to a certificate of elimination."""
    edition = Edition.objects.create(name="Tabela fictícia")
    minutes, receipts = (create_rule(edition, {"code": c, **_FILED, **v}, None) for c, v in _RULES.items())
    _filed(minutes, years_ago=(1, 5, 12))
    _filed(receipts, years_ago=(0, 1, 3, 4, 6))
    old = _filed(receipts, years_ago=(*range(8, 14), *range(8, 16)))
    _filed(Rule.objects.get(code="5 anos"), years_ago=(6,))

    for document in old[:2]:
        set_dossier(document, "0001234-56.2020", by=None)
    place_hold([old[0].pk], "Processo fictício 0001234-56.2020", by=None)
    later = today() + datetime.timedelta(days=900)
    override_period(old[2], later, "Comprova a garantia de um equipamento.", by=None)
    _dispose(old[4:])

    use_fields(ensure_class("cerrado"), event_field="fim_vigencia", dossier_field="numero", by=None)
    mistake = _receive("Lista de compras enviada por engano", None)
    drain("read")
    accept_proposals(in_view("proposed").order_by("uploaded_at").values_list("pk", flat=True)[:4], by=None)
    bin_documents([mistake.pk], by=None)


def _receive(title: str, date: datetime.date | None) -> Document:
    number = next(_numbers)
    lines = [title, f"Documento fictício número {number}, arquivado pelo setor administrativo da matriz."]
    file = ContentFile(text_pdf(lines), f"arquivo-{number:03}.pdf")
    return receive_document(file, Details(unit="Matriz", date=date), by=None, retention_only=True)[0]


def _filed(rule: Rule, years_ago: Sequence[int]) -> list[Document]:
    documents = [_receive(rule.subject, today() - datetime.timedelta(365 * n + 40)) for n in years_ago]
    drain("read")
    last_year = timezone.now() - datetime.timedelta(365)  # So that the list opens with the policies.
    Document.objects.filter(pk__in=[document.pk for document in documents]).update(uploaded_at=last_year)
    for record in Record.objects.filter(document__in=documents):
        confirm_retention(record, rule, by=None, reason="Exemplo fictício.")
    file_on_own_dates([document.pk for document in documents], by=None)
    return documents


def _dispose(documents: Sequence[Document]) -> None:
    """Make a disposal batch at each step. The two archivists that this needs cannot sign in."""
    first, second = (create_user(f"arquivista-demo-{n}", Role.ARCHIVIST, by=None) for n in (1, 2))
    organisation = Organisation.current()
    organisation.name, organisation.city = "Corretora Fictícia Ltda.", "São Paulo"
    organisation.save()
    for index, step in enumerate(("executed", "notice", "approved", "submitted", "draft")):
        ids = [document.pk for document in documents[2 * index : 2 * index + 2]]
        batch = draft_batch(ids, by=first, with_notice=step == "notice")
        if step != "draft":
            batches.submit_batch(batch, by=first)
        if step not in ("draft", "submitted"):
            batches.approve_batch(batch, notes_to_acknowledge(batch), by=second)
        if step == "notice":
            batches.publish_notice(batch, timezone.localdate(), "Diário Oficial fictício", by=first)
        if step == "executed":
            execute_batch(batch, by=second)
