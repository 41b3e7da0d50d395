"""A retention history and some decisions for the demo."""

from pathlib import Path

from core.jobs import drain
from documents.retention.decisions import approve_class_rule, confirm_retention
from documents.retention.disposal_demo import fill_disposal_demo
from documents.retention.history.imports import HISTORY, run_import
from documents.retention.history.texts import METHOD_B_LABEL, METHOD_B_TEXT
from documents.retention.models import Destination, Rule
from documents.retention.records import waiting_records
from documents.retention.samples import history_csv
from documents.retention.schedule.defaults import ensure_defaults
from models_registry.classes import ensure_class
from models_registry.models import Evaluation


def fill_retention_demo(to_upload: Path) -> None:
    """Call after `documents.demo.fill_demo`. Its decisions queue a first training."""
    ensure_defaults()
    options = {"file": "historico-ficticio.csv", "columns": {"text": METHOD_B_TEXT, "label": METHOD_B_LABEL}}
    run_import(Evaluation(kind=HISTORY, options=options), history_csv(400), lambda _share: None)
    (to_upload / "historico-ficticio-2.csv").write_bytes(history_csv(200, seed=1))

    insurance = Rule.objects.get(destination=Destination.ELIMINATION)
    approve_class_rule(ensure_class("cerrado"), insurance, by=None)
    for record in waiting_records().filter(document__status="confirmed").order_by("created_at")[:27:3]:
        confirm_retention(record, insurance, by=None, reason="Documento de contrato de seguro.")
    fill_disposal_demo()
    drain("read")
