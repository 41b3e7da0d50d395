"""An archive of any size: a small one that the product makes itself, and copies of it made in SQL.

Every table that refers to a document is copied, so a new one grows without being named here. The copies
spread over two years and ten units, whatever their number: a larger archive is also a busier one.
"""

import datetime
import io
from unittest.mock import patch

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F, Max
from django.test import Client
from django.utils import timezone

from core.backup.tables import continue_after
from core.jobs import drain
from core.models import AuditEntry, AuditHead, Job, Role, User
from core.units import confine_user, unit_named
from documents.disputes.models import Conflict
from documents.handover.exporting import export_new
from documents.handover.models import Entry, Profile
from documents.mailboxes.models import Arrival, Mailbox
from documents.models import Document
from documents.readers.models import Act, Read
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import hold_documents, open_hold
from documents.retention.custody.models import Hold
from documents.retention.decisions import confirm_retention
from documents.retention.disposal.models import Item
from documents.retention.models import Rule
from documents.retention.records import waiting_records
from documents.runs import Run
from documents.webhooks.models import WebhookDelivery, WebhookTarget
from tests.security.pages.planting import LONG_AGO, plant
from tests.security.pages.planting import _asking_lesson as asking_lesson

SPAN = datetime.timedelta(days=730)
UNITS = [f"Unidade {number}" for number in range(10)]
RUN = 5  # So many copies in a row are of one unit, and share their batches, holds and exports.

# These do not refer to a document, or do not grow in step: one set of their rows for so many copies.
EVERY = {
    **dict.fromkeys(("core.AuditEntry", "documents.Conflict"), 1),
    **dict.fromkeys(("retention.Batch", "retention.Hold", "handover.Export"), RUN),
    **dict.fromkeys(("retention.Line", "retention.Batch_preparers", "retention.Hold_units"), RUN),
    **dict.fromkeys(("models_registry.Example", "models_registry.Signature"), 25),
}
# What was taught for a template, and what a hold searches for, has a fixed limit.
FIXED = ("fields.Rule", "tables.TableRule", "retention.Criterion")
# Texts that the documents of one copy share with no other.
OWN_TEXTS = {
    "documents.Document": ("sha256", "external_id"),
    "handover.Standing": ("key",),
    "mailboxes.Arrival": ("numbering",),
    "models_registry.TrainingText": ("key",),
    "retention.Custody": ("dossier", "dossier_number", "number_key"),
}
# Numbers that run beside the key.
NUMBERED = (("core.AuditEntry", "sequence"), ("handover.Change", "number"), ("retention.Batch", "number"))


@patch("models_registry.training_process.has_tensorflow", lambda: False)  # Or the demo would train.
def seed(*, demo=True):
    """Fill an empty installation with the demo, and with one of everything that the tests of pages plant."""
    if demo:
        call_command("demo", stdout=io.StringIO())
        receipts = Rule.objects.get(code="210")
        overdue = list(waiting_records().filter(document__status="accepted")[:12])
        for record in overdue:
            confirm_retention(record, receipts, by=None, reason="Exemplo fictício.")
        record_event([record.pk for record in overdue], LONG_AGO, receipts.current_event, by=None)
    planter = plant(Client())
    export_new(Profile.objects.earliest("pk"), by=planter)
    for queue in ("read", "ocr", "read"):
        drain(queue)
    asking_lesson()
    Job.objects.all().delete()
    ids = list(Document.objects.order_by("uploaded_at").values_list("pk", flat=True))
    _add_traffic(ids, planter)
    units = [unit_named(name, by=None) for name in UNITS]
    Document.with_binned.update(unit=UNITS[0])
    Run.objects.update(started_by=User.objects.create_user("administrator", role=Role.ADMIN))
    Item.objects.exclude(eliminated_at=None).update(unit=units[0])
    for hold in Hold.objects.all():
        hold.units.set(units[:1])
    confine_user(User.objects.create_user("confined", role=Role.ADMIN), units[:1], by=None)


def _add_traffic(ids, user):
    """Add what comes of readers, receivers and mail servers, which the seed has none of."""
    Read.objects.bulk_create(
        Read(document_id=pk, user=user, token_id=0, act=act, hour=0, at=timezone.now())
        for pk in ids
        for act in (Act.OPENED, Act.DOWNLOADED)
    )
    target, states = WebhookTarget.objects.get(), ["delivered"] * 8 + ["pending", "failed"]
    WebhookDelivery.objects.bulk_create(
        WebhookDelivery(target=target, document_id=pk, event="document.classified", state=states[at % 10])
        for at, pk in enumerate(ids)
    )
    mailbox = Mailbox.objects.get()
    Arrival.objects.bulk_create(
        Arrival(mailbox=mailbox, numbering="1", uid=at, size=1, arrived_at=timezone.now(), **taken)
        for at, taken in enumerate({"state": "taken", "document_id": pk} for pk in ids[::4])
    )
    sent = list(Entry.objects.order_by("pk").values_list("pk", flat=True))
    Entry.objects.filter(pk__in=sent[::4]).update(stage=Entry.Stage.NEW)
    Entry.objects.filter(pk__in=sent[1:2]).update(stage=Entry.Stage.WITHDRAWN)


@transaction.atomic
def multiply(size):
    """Copy the seed until there are about `size` documents. The seed's own stay the oldest."""
    times = round(size / Document.with_binned.count())
    models = _growing_models()
    strides = {model: _stride(model) for model in models}
    with connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE copies (n integer, age integer, unit text)")
        ages = [round(SPAN.total_seconds() * (1 - n / max(times - 1, 1))) for n in range(times)]
        rows = [(n, ages[n], UNITS[n // RUN % len(UNITS)]) for n in range(1, times)]
        cursor.executemany("INSERT INTO copies VALUES (%s, %s, %s)", rows)
        for model in models:
            _copy(cursor, model, strides)
        cursor.execute("DROP TABLE copies")
    for model, stride in strides.items():
        if stride:
            continue_after(model, stride * times)
    # They head the inbox, so they do not pile up as the other queues do.
    settled = {"answer": Conflict.Answer.KEEP, "settled_at": F("created_at")}
    Conflict.objects.filter(pk__gt=strides[Conflict]).update(**settled)
    AuditHead.objects.update(count=AuditEntry.objects.aggregate(last=Max("sequence"))["last"])
    held = Document.objects.filter(unit=max(unit for _n, _age, unit in rows))
    hold_documents(open_hold("Uma unidade inteira", by=None), [held], by=None)
    Job.objects.all().delete()


def _growing_models():
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.managed]
    growing = {Document, *(model for model in models if model._meta.label in EVERY)}
    while more := {
        model
        for model in set(models) - growing
        if model._meta.label not in FIXED
        and any(f.related_model in growing or f.name == "document_id" for f in model._meta.concrete_fields)
    }:
        growing |= more
    return [model for model in models if model in growing]


def _stride(model):
    """How far apart the numbers of one row's copies lie. 0 where the key is not a number of its own."""
    return model._base_manager.aggregate(last=Max("pk"))["last"] or 0 if model._meta.auto_field else 0


def _copy(cursor, model, strides):
    quote, label = connection.ops.quote_name, model._meta.label
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    names = ", ".join(quote(field.column) for field in fields)
    values = ", ".join(_copied(field, f"seed.{quote(field.column)}", strides) for field in fields)
    table, wanted = quote(model._meta.db_table), f"c.n % {EVERY.get(label, 1)} = 0"
    if label == "models_registry.TrainingText":  # The others are imported history.
        wanted += " AND seed.document_id IS NOT NULL"
    cursor.execute(f"CREATE TEMPORARY TABLE seed AS SELECT {names} FROM {table}")
    for field in fields:
        if field.get_internal_type() == "DateTimeField":
            column = quote(field.column)
            cursor.execute(f"UPDATE {table} SET {column} = {_earlier(column, int(SPAN.total_seconds()))}")
    cursor.execute(
        f"INSERT INTO {table} ({names}) SELECT {values} FROM copies c CROSS JOIN seed WHERE {wanted}"
    )
    cursor.execute("DROP TABLE seed")


def _copied(field, column, strides):
    """The SQL for a column's value in copy number `c.n`."""
    label, target = field.model._meta.label, field
    while target.is_relation:
        target = target.target_field
    if target.model not in strides:
        return column
    every = EVERY.get(target.model._meta.label, 1) if target.primary_key else 1
    copy, kind = f"(c.n / {every} * {every})", target.get_internal_type()
    if kind == "UUIDField":
        new = f"MD5(CAST({column} AS text) || {copy})"
        new = f"CAST({new} AS uuid)" if connection.vendor == "postgresql" else new
        return f"CASE WHEN {copy} = 0 THEN {column} ELSE {new} END"
    if target.primary_key or (label, field.name) in NUMBERED:
        return f"{column} + {copy} * {strides[target.model]}"
    if kind == "DateTimeField":
        return _earlier(column, "c.age")
    if field.name in OWN_TEXTS.get(label, ()):
        return f"CASE WHEN {column} = '' THEN '' ELSE MD5({column} || c.n) END"
    if (label, field.name) == ("documents.Document", "unit"):
        return "c.unit"
    if (label, field.name) == ("documents.SearchEntry", "words"):
        return f"{column} || ' copia' || c.n || ' '"
    return column


def _earlier(column, seconds):
    if connection.vendor == "postgresql":
        return f"{column} - {seconds} * interval '1 second'"
    return f"datetime({column}, -{seconds} || ' seconds') || substr({column}, 20)"
