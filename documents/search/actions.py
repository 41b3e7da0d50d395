"""Changing many documents at once."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_variables

from core.errors import RefusedError
from core.jobs import Claim, JobKind
from core.models import User
from core.units import clean_name
from documents.access import documents_for
from documents.fulltext.index import after_indexing
from documents.intake import DESCRIBED, unlock_document
from documents.models import BulkDecision, Decision, Document, Prediction, Status
from documents.reading import PAGED, Problem
from documents.reasons import SPOT_CHECK
from documents.review import correct_class
from documents.reviewing.choices import likely_right
from documents.search.selection import BATCH, at_most
from documents.units import unit_for
from models_registry.classes import ensure_class
from models_registry.models import TemplateClass

MOST_CHANGED = 10_000
DECIDED_AT_ONCE = 20
MOST_UNLOCKED = 100
UNLOCK_SECONDS = 20


@dataclass(frozen=True)
class Done:
    changed: int = 0
    queued: int = 0
    left: int = 0


@dataclass
class Unlocking:
    opened: int = 0
    refused: int = 0
    untried: int = 0


def confirm_templates(selection: QuerySet[Document], *, by: User, shown: datetime | None = None) -> Done:
    """Confirm each selected document's suggested template, where that is likely right.

    Spot checks are left out: they count only if someone looks at them.

    A spot check is worth something only if someone looks at it.
    """
    proposed = selection.filter(status__in=(Status.ACCEPTED, Status.REVIEW), template_class__isnull=False)
    proposed = proposed.filter(likely_right()).exclude(reason=SPOT_CHECK)
    if shown:
        later = Prediction.objects.filter(document=OuterRef("pk"), created_at__gt=shown)
        proposed = proposed.exclude(Exists(later))
    total = selection.count()
    items = [[str(d.pk), d.version, d.template_class_id] for d in at_most(proposed, MOST_CHANGED)]
    return _decide(items, total, by)


def set_template(
    selection: QuerySet[Document], path: str, *, by: User, shown: datetime | None = None
) -> Done:
    """Give the selected documents a template, creating it if it is new. A decision since `shown` stands."""
    pdfs = selection.filter(kind__in=PAGED)
    if shown:
        later = Decision.objects.filter(document=OuterRef("pk"), standing=True, created_at__gt=shown)
        pdfs = pdfs.exclude(Exists(later))
    total, documents = selection.count(), at_most(pdfs, MOST_CHANGED)
    if not documents:
        return Done(left=total)
    chosen = ensure_class(path).pk
    open_ones = [d for d in documents if (d.status, d.template_class_id) != (Status.CONFIRMED, chosen)]
    return _decide([[str(d.pk), d.version, chosen] for d in open_ones], total, by)


@transaction.atomic
def set_unit(selection: QuerySet[Document], unit: str, *, by: User) -> int:
    """Move the selected documents into a unit, and count those that had another."""
    cleaned = unit_for(clean_name(unit), by)
    documents = at_most(selection.exclude(unit=cleaned), MOST_CHANGED)
    ids = sorted(document.pk for document in documents)
    batches = [Document.objects.filter(pk__in=ids[at : at + BATCH]) for at in range(0, len(ids), BATCH)]
    for batch in batches:
        list(batch.select_for_update().order_by("pk").values_list("pk"))
    after_indexing(documents)  # Whoever listens sees them under their old unit a last time.
    for batch in batches:
        batch.update(unit=cleaned)
    after_indexing(documents)
    for pk in ids:
        DESCRIBED.record(by, pk, fields=["unit"])
    return len(ids)


@sensitive_variables("password")
def unlock_documents(selection: QuerySet[Document], password: str, *, by: User) -> Unlocking:
    """Try a password on the selected locked PDFs. It runs in the request, since a job would store it."""
    locked = at_most(selection.filter(reason=Problem.PASSWORD_NEEDED.value), MOST_UNLOCKED)
    if not locked:
        raise RefusedError("not_locked", _("None of the selected documents is waiting for a password."))
    if not password:
        raise RefusedError("no_password", _("Type the password."))
    outcome, deadline = Unlocking(), time.monotonic() + UNLOCK_SECONDS
    for document in locked:
        if time.monotonic() > deadline:
            outcome.untried += 1
            continue
        try:
            unlock_document(document, password, by=by)
            outcome.opened += 1
        except (RefusedError, FileNotFoundError):
            outcome.refused += 1
    return outcome


def _decide(items: list[list[Any]], total: int, by: User) -> Done:
    if len(items) <= DECIDED_AT_ONCE:
        changed = _apply(items, by)
        return Done(changed=changed, left=total - changed)
    with transaction.atomic():
        DECIDE.enqueue(BulkDecision.objects.create(by=by, items=items).pk)
    return Done(queued=len(items), left=total - len(items))


def _apply(items: list[list[Any]], by: User) -> int:
    """Make the decisions, and count them. Safe to repeat: a decided document's version is stale."""
    changed = 0
    for pk, version, class_id in items:
        with suppress(RefusedError, Document.DoesNotExist, TemplateClass.DoesNotExist):
            document, chosen = documents_for(by).get(pk=pk), TemplateClass.objects.get(pk=class_id)
            correct_class(document, chosen, by=by, version=version, rescored_is_fresh=True)
            changed += 1
    return changed


def _decide_some(claim: Claim) -> None:
    row = BulkDecision.objects.filter(pk=int(claim.subject))
    if (bulk := row.first()) is None:
        return
    end = bulk.done + DECIDED_AT_ONCE
    _apply(bulk.items[bulk.done : end], bulk.by)
    with claim.completing():
        if end < len(bulk.items):
            row.update(done=end)
            DECIDE.enqueue(bulk.pk)
        else:
            row.delete()


DECIDE = JobKind("decide_many", gettext_lazy("Set the template of a selection"), _decide_some, priority=-1)
