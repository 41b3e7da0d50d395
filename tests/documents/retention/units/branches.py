"""A branch's retention work, with a word of its own in everything that can be written."""

import datetime
import uuid
from contextlib import contextmanager
from types import SimpleNamespace
from zlib import crc32

from django.core.files.base import ContentFile
from django.db import transaction

from core.models import Role, User
from core.units import confine_user, unit_named
from documents.bin import bin_documents
from documents.intake import Details, receive_document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import open_hold, place_hold, release_hold
from documents.retention.custody.overrides import override_period
from documents.retention.custody.standing import stand_for
from documents.retention.decisions import confirm_retention, undo_retention
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, submit_batch
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.history.imports import BACKLOG, receive_table
from documents.retention.models import Record, Rule
from documents.retention.suggestions.awaiting import SUGGESTION
from tests.documents.deletion.traces import run_jobs
from tests.documents.retention.records import make_rule

LONG_AGO = datetime.date(2010, 3, 1)
SHARED_PROCESS, SHARED_NUMBER = "0001234-56.2020.8.26.0100", "7700-1"  # Every branch has a record in each.
NAMES = (
    *("waiting", "undated", "due", "held", "released", "asked", "binned", "overridden"),
    *("in_process", "in_policy", "in_own", "drafted", "submitted", "approved", "eliminated"),
)


def archivist_of(*units, name=None):
    user = User.objects.create_user(name or f"arquivista-{uuid.uuid4().hex[:6]}", role=Role.ARCHIVIST)
    confine_user(user, [unit_named(unit, by=None) for unit in units], by=None)
    return user


def shared_rule():
    return Rule.objects.filter(code="comum").first() or make_rule(code="comum")


def own_rule(unit):
    """A rule that only this unit uses. The schedule is shared, so all units see it there."""
    code = str(crc32(unit.encode()))
    return Rule.objects.filter(code=code).first() or make_rule(event=f"Evento {code}", code=code)


@contextmanager
def keeping_suggestions():
    """Put today's records' suggestions back afterwards: like the model, they learn from every unit."""
    kept = list(Record.objects.values("pk", *SUGGESTION))
    yield
    for values in kept:
        Record.objects.filter(pk=values.pop("pk")).update(**values)


def plant_retention(unit, word, number):
    """Fill a unit with records, dossiers, holds, questions, batches and an import, as its archivists would.

    `word` is in every name and reason, and `number` is a dossier's that only this unit has. Nothing here
    changes the term of what an earlier call planted. It runs the waiting jobs.
    """
    by, second = (archivist_of(unit, name=f"{word}-{n}") for n in (1, 2))
    rule, made = shared_rule(), SimpleNamespace(archivist=by, second=second, documents={})
    for name in NAMES:
        file = ContentFile(f"Documento {name} de {word} para arquivo".encode(), f"{word}-{name}.txt")
        made.documents[name] = receive_document(file, Details(external_id=f"{word}-{name}"), by=by)[0]
    run_jobs()
    ids = {name: document.pk for name, document in made.documents.items()}
    decided = {
        name: confirm_retention(Record.objects.get(pk=pk), rule, by=by, reason=word)
        for name, pk in ids.items()
        if name not in ("waiting", "undated")
    }
    made.decision = decided["due"]
    confirm_retention(Record.objects.get(pk=ids["undated"]), own_rule(unit), by=by, reason=word)
    record_event([ids[name] for name in decided], LONG_AGO, by=by)
    record_event([ids["in_process"], ids["in_own"]], LONG_AGO, f"Evento de {word}", by=by)
    for name, dossier in (("in_process", SHARED_PROCESS), ("in_policy", SHARED_NUMBER), ("in_own", number)):
        set_dossier(made.documents[name], dossier, by=None, reason=word)
    override_period(made.documents["overridden"], datetime.date(2090, 1, 1), word, by=by)
    for name in ("asked", "binned"):
        undo_retention(decided[name], by=by)
    assert not bin_documents([ids["binned"]], by=by).kept
    _plant_holds(made, ids, word)
    _plant_batches(made, ids)
    table = ContentFile(f"id,texto\n1,Linha de {word}\n".encode(), f"{word}.csv")
    made.table = receive_table(table, BACKLOG, by=by)
    run_jobs()
    return made


@transaction.atomic
def _plant_holds(made, ids, word):
    by = made.archivist
    made.hold = place_hold([ids["held"]], f"Processo de {word}", by=by)
    made.released = place_hold([ids["released"]], f"Auditoria de {word}", by=by)
    release_hold(made.released, f"Acordo com {word}", by=by)
    made.search = open_hold(f"Pedido de {word}", by=by)
    stand_for(made.search, people=[f"Fulana {word}"], by=by)


def _plant_batches(made, ids):
    made.batches = {}
    for step in ("drafted", "submitted", "approved", "eliminated"):
        batch = made.batches[step] = draft_batch([ids[step]], by=made.archivist)
        if step != "drafted":
            submit_batch(batch, by=made.archivist)
        if step in ("approved", "eliminated"):
            approve_batch(batch, notes_to_acknowledge(batch), by=made.second)
    execute_batch(made.batches["eliminated"], by=made.second)
