"""Computing documents' terms, storing the copy that lists read, and the lock under which both change."""

import datetime
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.inserting import insert_from
from core.jobs import Claim, JobKind
from core.locks import lock_until_commit
from documents.models import Document
from documents.retention.custody.cases import cases_of, rules_of
from documents.retention.custody.models import Custody
from documents.retention.custody.terms import Term
from documents.retention.models import Record, Rule

CHUNK = 500
AT_ONCE = 1000  # Records whose terms, and their dossiers', one step of a job computes.
_LOCK = 0x7E7E_0001
_STORED = list(vars(Term()))


def lock_custody() -> None:
    """Keep other transactions from changing a term or a hold, or deleting a document, until this one ends."""
    lock_until_commit(_LOCK)


def chunks(ids: Iterable[uuid.UUID]) -> Iterator[list[uuid.UUID]]:
    ids = list(ids)
    return (ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK))


def documents_of(ids: Iterable[uuid.UUID]) -> QuerySet[Document]:
    """The documents with these ids, those in the bin included."""
    return Document.with_binned.filter(pk__in=list(ids))


def dossiers_of(ids: Iterable[uuid.UUID]) -> dict[uuid.UUID, str]:
    """The key of each document's dossier. Documents that are in none are left out."""
    return dict(Custody.objects.filter(pk__in=list(ids)).exclude(dossier="").values_list("pk", "dossier"))


def with_dossiers(ids: list[uuid.UUID]) -> QuerySet[Document]:
    """The documents, and all the members of the dossiers that they are in at the time of the call."""
    given, dossiers = documents_of(ids), set(dossiers_of(ids).values())
    return _and_members(given, dossiers) if dossiers else given


def and_dossiers(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Like `with_dossiers`, for a queryset of any size. Nothing is loaded."""
    inside = Custody.objects.filter(document__in=documents).exclude(dossier="")
    return _and_members(documents, inside.values("dossier"))


def terms_of(
    ids: Iterable[uuid.UUID], instead: Mapping[int, Rule | None] | None = None
) -> dict[uuid.UUID, Term]:
    """Compute the terms of the documents and of their dossiers' other members. Nothing is stored.

    `instead` has rules to use in place of stored ones, by the stored ones' ids.
    """
    terms: dict[uuid.UUID, Term] = {}
    for chunk in chunks(ids):
        if rest := [pk for pk in chunk if pk not in terms]:
            cases = cases_of(with_dossiers(rest))
            rules = {**rules_of(cases), **(instead or {})}
            for case in cases:
                terms |= case.terms(rules)
    return terms


@transaction.atomic
def reschedule(ids: Iterable[uuid.UUID]) -> None:
    """Compute and store the terms of the documents and their dossiers.

    Call in the transaction that changes anything that those terms depend on.
    """
    lock_custody()
    terms = terms_of(ids)
    changed = {}
    for chunk in chunks(terms):
        stored = Custody.objects.filter(pk__in=chunk).values_list("pk", "outdated", *_STORED)
        for pk, outdated, *values in stored:
            term = terms.pop(pk)
            if outdated or Term(*values) != term:
                changed[pk] = term
    if changed:
        _replace_terms(changed)
    Custody.objects.bulk_create([Custody(document_id=pk, **vars(term)) for pk, term in terms.items()], CHUNK)


def mark_outdated(documents: QuerySet[Document]) -> None:
    """Mark the documents' stored terms as outdated, in two statements. Call `catch_up` after the change."""
    lock_custody()
    Custody.objects.filter(document__in=documents).update(outdated=True)
    insert_from(Custody, documents.filter(custody=None), document=F("pk"), outdated=True)


def mark_rules_outdated(rule_ids: Collection[int]) -> None:
    """Do `mark_outdated` for all the records of these rules, and for the rest of their dossiers."""
    lock_custody()
    records = Record.objects.filter(rule__in=rule_ids)
    custodies = Custody.objects.filter(pk__in=records.values("pk"))
    if custodies.update(outdated=True) < records.count():
        mark_outdated(Document.with_binned.filter(record__rule__in=rule_ids, custody=None))
    dossiers = custodies.exclude(dossier="").values("dossier")
    Custody.objects.filter(dossier__in=dossiers, outdated=False).update(outdated=True)


def catch_up(most: int | None = None) -> None:
    """Compute the first outdated terms now, and the rest in the background."""
    lock_custody()
    most = most or CHUNK
    ids = list(Custody.objects.filter(outdated=True).values_list("pk", flat=True)[:most])
    reschedule(ids)
    if len(ids) == most:
        CATCH_UP.enqueue()


@transaction.atomic
def reschedule_rule(rule_id: int, after: str = "") -> None:
    """Compute the terms of a rule's records again: the first now, and the rest in the background."""
    records = Document.with_binned.filter(Q(pk__gt=after) if after else Q(), record__rule=rule_id)
    mark_outdated(and_dossiers(records))
    catch_up()


def date_by_rule(document: Document, rule: Rule) -> datetime.date | None:
    """The last day that a rule gives a document from its dossier's events and holds, with no override."""
    [case] = cases_of(with_dossiers([document.pk]))
    return case.by_rule(case.members[document.pk], rule).ends_on


def _replace_terms(terms: Mapping[uuid.UUID, Term]) -> None:
    """Write over stored terms, without the models that Django's bulk methods would build."""
    fields: list[Any] = [Custody._meta.get_field(name) for name in (*_STORED, "document")]
    columns = ", ".join(f"{name} = %s" for name in _STORED)
    with connection.cursor() as cursor:
        rows = [
            [
                field.get_db_prep_save(value, cursor.db)
                for field, value in zip(fields, (*vars(term).values(), pk), strict=True)
            ]
            for pk, term in terms.items()
        ]
        sql = f"UPDATE {Custody._meta.db_table} SET outdated = false, {columns} WHERE document_id = %s"
        cursor.executemany(sql, rows)


def _and_members(documents: QuerySet[Document], dossiers: Iterable[object]) -> QuerySet[Document]:
    # With OR in place of the union, PostgreSQL would read every document.
    members = Custody.objects.filter(dossier__in=dossiers).values("pk")
    return Document.with_binned.filter(pk__in=documents.order_by().values("pk").union(members, all=True))


def _reschedule_more(claim: Claim) -> None:
    rule_id, _colon, after = claim.subject.partition(":")
    with claim.completing():
        reschedule_rule(int(rule_id), after)


def _catch_up(claim: Claim) -> None:
    with claim.completing():
        catch_up(AT_ONCE)


CATCH_UP = JobKind("outdated_terms", _("Compute due dates again"), _catch_up, priority=-1)
RESCHEDULE = JobKind("reschedule", _("Compute a rule's due dates again"), _reschedule_more, priority=-1)
RESCHEDULE_DOSSIER = JobKind(
    "reschedule_dossier",
    _("Compute a dossier's due date again"),
    lambda claim: reschedule([uuid.UUID(claim.subject)]),
)
