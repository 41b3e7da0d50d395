"""Drafting a disposal batch, and editing its records and remarks."""

import uuid
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.models import User
from core.text import storable
from documents.access import documents_for
from documents.hooks import Way, obstacles
from documents.models import Document
from documents.retention.custody.listing import in_view
from documents.retention.custody.models import Event
from documents.retention.custody.scheduling import chunks, dossiers_of, lock_custody
from documents.retention.disposal.models import Batch, Item, Line, Organisation, in_open_batch
from documents.retention.disposal.steps import begin_step, check_archivist, end_step
from documents.retention.dossiers.mixed import in_mixed_dossier
from documents.retention.models import Rule

DRAFTED = Action("batch_drafted", gettext_lazy("Drafted a disposal batch"))
EDITED = Action("batch_edited", gettext_lazy("Edited a disposal batch"))
LEFT_OUT = Action("batch_left_out", gettext_lazy("Left records out of a disposal batch"))

LONGEST_REMARK = 300


def free_and_due() -> QuerySet[Document]:
    """The documents that a new batch could take, by their stored terms: due, and in no open batch."""
    return in_view("due").exclude(in_mixed_dossier()).exclude(in_open_batch())


@transaction.atomic
def draft_batch(ids: Iterable[uuid.UUID], *, by: User, with_notice: bool | None = None) -> Batch:
    """Draft a batch of those documents that are due, unprotected and in no open batch. Refuses if none is."""
    check_archivist(by)
    lock_custody()
    if with_notice is None:
        with_notice = Organisation.current().notice_by_default
    batch = Batch.objects.create(drafted_by=by, with_notice=with_notice)
    batch.preparers.add(by)
    DRAFTED.record(by, batch.pk, records=list_records(batch, ids, by))
    return batch


def list_records(batch: Batch, ids: Iterable[uuid.UUID], by: User | None = None) -> int:
    """Replace the batch's records with those of `ids` that can be eliminated now, and return their number."""
    ids = list(dict.fromkeys(ids))
    batch.items.all().delete()
    free = documents_for(by).exclude(in_open_batch()).select_related("record", "template_class")
    lines: dict[int | None, Line] = {}
    count = 0
    for chunk in chunks(ids):
        documents = list(free.filter(pk__in=chunk).order_by("date", "pk"))
        kept = obstacles(documents, Way.DISPOSAL)
        going = [document for document in documents if document.pk not in kept]
        wanted = {pk for document in going if (pk := document.record.rule_id) and pk not in lines}
        lines |= {rule.pk: _line(batch, rule) for rule in Rule.objects.filter(pk__in=wanted)}
        years = _record_years(going)
        items = (_item(lines[d.record.rule_id], d, years.get(d.pk)) for d in going)
        count += len(Item.objects.bulk_create(items))
    if not count:
        message = _(
            "None of these records can be listed: each is not due, is on hold, waits for an archivist "
            "or is in another batch."
        )
        raise RefusedError("nothing_due", message)
    batch.lines.filter(items=None).delete()
    return count


@transaction.atomic
def leave_out(batch: Batch, ids: Sequence[uuid.UUID], *, by: User, seen: int | None = None) -> int:
    begin_step(batch, Batch.State.DRAFT, by=by, seen=seen)
    count = sum(batch.items.filter(document_id__in=chunk).delete()[0] for chunk in chunks(ids))
    if not count:
        raise RefusedError("nothing_selected", _("Select at least one document."))
    batch.lines.filter(items=None).delete()
    batch.preparers.add(by)
    end_step(batch, LEFT_OUT, by, records=count)
    return count


@transaction.atomic
def edit_batch(
    batch: Batch, *, with_notice: bool, remarks: Mapping[int, str], by: User, seen: int | None = None
) -> None:
    """Save a draft's choice of a public notice, and its `remarks`, which are given by their lines' ids."""
    begin_step(batch, Batch.State.DRAFT, by=by, seen=seen)
    changed = with_notice != batch.with_notice
    for line in batch.lines.all():
        text = storable(remarks.get(line.pk, line.remarks))
        if len(text) > LONGEST_REMARK:
            message = _("A remark has at most %(most)d characters.")
            raise RefusedError("long_remark", message % {"most": LONGEST_REMARK})
        if text != line.remarks:
            line.remarks, changed = text, True
            line.save()
    if changed:
        batch.with_notice = with_notice
        batch.preparers.add(by)
        end_step(batch, EDITED, by, notice=with_notice)


def _record_years(documents: Sequence[Document]) -> dict[uuid.UUID, int]:
    """The year that the papers give each record.

    It is that of its own date, or else of its first recorded event, or else of its dossier's.
    """
    undated = [document.pk for document in documents if document.date is None]
    recorded = Event.objects.filter(state=Event.State.RECORDED).order_by()
    dossiers = dossiers_of(undated)
    shared = recorded.filter(document__custody__dossier__in=set(dossiers.values()))
    firsts = dict(shared.values_list("document__custody__dossier").annotate(Min("date")))
    days = {pk: firsts[dossier] for pk, dossier in dossiers.items() if dossier in firsts}
    days |= dict(recorded.filter(document__in=undated).values_list("document").annotate(Min("date")))
    days |= {document.pk: document.date for document in documents if document.date}
    return {pk: day.year for pk, day in days.items()}


def _line(batch: Batch, rule: Rule) -> Line:
    words = {"code": rule.code, "subject": rule.full_path or rule.subject, "edition": rule.edition.name}
    return Line.objects.update_or_create(batch=batch, rule=rule, defaults=words)[0]


def _item(line: Line, document: Document, year: int | None) -> Item:
    node = document.settled_class
    return Item(
        batch_id=line.batch_id,
        line=line,
        document_id=document.pk,
        year=year,
        size=document.size,
        pages=document.page_count,
        class_path=node.path if node else "",
    )
