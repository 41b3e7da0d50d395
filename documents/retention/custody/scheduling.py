"""Computing documents' terms from what is stored, and keeping the copy that lists read."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils.translation import gettext_lazy as _

from core.inserting import insert_from
from core.jobs import Claim, JobKind
from core.locks import lock_until_commit
from documents.models import Document
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.terms import Happening, State, Term, longest, overridden, term_under
from documents.retention.models import Record, Rule

CHUNK = 500
AT_ONCE = 2000
_LOCK = 0x7E7E_0001
OWN_DATE = Greatest(Coalesce("date", "custody__former_date"), Coalesce("custody__former_date", "date"))
_COLUMNS = {
    "rule": "record__rule",
    "dossier": "custody__dossier",
    "until": "custody__override_until",
    "permanent": "custody__override_permanent",
    "replaced": "custody__override_replaces",
    "overridden_rule": "custody__override_rule",
    "date": OWN_DATE,
    "pk": "pk",
}


def lock_custody() -> None:
    """Until this transaction ends, no other changes a term or a hold, or deletes a document."""
    lock_until_commit(_LOCK)


def chunks(ids: Iterable[uuid.UUID]) -> Iterator[list[uuid.UUID]]:
    ids = list(ids)
    return (ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK))


def with_dossiers(ids: list[uuid.UUID]) -> QuerySet[Document]:
    """The documents, and all that share a dossier with one of them."""
    dossiers = Custody.objects.filter(pk__in=ids).exclude(dossier="").values("dossier")
    mates = Custody.objects.filter(dossier__in=dossiers).values_list("pk", flat=True)
    return Document.with_binned.filter(pk__in={*ids, *mates})


def terms_of(ids: Iterable[uuid.UUID], instead: Mapping[int, Rule] | None = None) -> dict[uuid.UUID, Term]:
    """Fresh terms of the documents and their dossiers. `instead` stands in for stored rules, by their ids."""
    terms: dict[uuid.UUID, Term] = {}
    for chunk in chunks(ids):
        if rest := [pk for pk in chunk if pk not in terms]:
            terms |= _compute(with_dossiers(rest), instead or {})
    return terms


@transaction.atomic
def reschedule(ids: Iterable[uuid.UUID]) -> None:
    """Call in the transaction that changes anything from which these documents' terms follow."""
    lock_custody()
    rows = [Custody(document_id=pk, **asdict(term)) for pk, term in terms_of(ids).items()]
    fields = ["outdated", *asdict(Term())]
    Custody.objects.bulk_create(
        rows, CHUNK, update_conflicts=True, unique_fields=["document"], update_fields=fields
    )


def mark_outdated(documents: QuerySet[Document]) -> None:
    """Note, in two statements, that these terms are about to change. Call `catch_up` once they have."""
    lock_custody()
    Custody.objects.filter(document__in=documents).update(outdated=True)
    insert_from(Custody, documents.filter(custody=None), document=F("pk"), outdated=True)


def catch_up() -> None:
    """Compute the first outdated terms now, and the rest in the background."""
    lock_custody()
    ids = list(Custody.objects.filter(outdated=True).values_list("pk", flat=True)[:CHUNK])
    reschedule(ids)
    if len(ids) == CHUNK:
        CATCH_UP.enqueue()


def reschedule_rule(rule_id: int, after: str = "") -> None:
    """The first records now, and the rest in the background."""
    records = Record.objects.filter(Q(pk__gt=after) if after else Q(), rule=rule_id).order_by("pk")
    ids = list(records.values_list("pk", flat=True)[:AT_ONCE])
    reschedule(ids)
    if len(ids) == AT_ONCE:
        RESCHEDULE.enqueue(f"{rule_id}:{ids[-1]}")


def date_by_rule(document: Document, rule: Rule) -> datetime.date | None:
    """What its own rule gives from its dossier's events, with no override."""
    events = Event.objects.filter(document__in=with_dossiers([document.pk]), state=Event.State.RECORDED)
    own_date = Document.with_binned.values_list(OWN_DATE, flat=True).get(pk=document.pk)
    return term_under(rule, [Happening(event.name, event.date) for event in events], own_date).ends_on


def _compute(documents: QuerySet[Document], instead: Mapping[int, Rule]) -> dict[uuid.UUID, Term]:
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in documents.values_list(*_COLUMNS.values())]
    rules = Rule.objects.in_bulk({row["rule"] for row in rows if row["rule"]}) | dict(instead)
    group = {
        row["pk"]: row["dossier"] or row["pk"] for row in rows
    }  # Anyone can bin, so that changes nothing.
    events: dict[tuple[object, str], list[Happening]] = defaultdict(list)
    standing = Event.objects.filter(document__in=documents).exclude(state=Event.State.WITHDRAWN)
    for pk, state, name, date in standing.values_list("document", "state", "name", "date"):
        events[group.get(pk), state].append(Happening(name, date))
    own: dict[object, dict[uuid.UUID, Term]] = defaultdict(dict)
    for row in rows:
        key, rule = group[row["pk"]], rules.get(row["rule"])
        recorded, proposed = events[key, Event.State.RECORDED], events[key, Event.State.PROPOSED]
        own[key][row["pk"]] = _own_term(row, rule, recorded, proposed) if rule else Term()
    terms: dict[uuid.UUID, Term] = {}
    for members in own.values():
        shared = longest(list(members.values()))
        terms |= {pk: term if term.state == State.NO_RULE else shared for pk, term in members.items()}
    return terms


def _own_term(row: dict[str, Any], rule: Rule, recorded: list[Happening], proposed: list[Happening]) -> Term:
    term = term_under(rule, recorded, row["date"])
    # An endorsement may have extended the cover, so neither the rule's date nor an override of it stands.
    in_doubt = bool(proposed) and term_under(rule, recorded + proposed, row["date"]).ends_on != term.ends_on
    if in_doubt and term.ends_on:
        term = replace(term, state=State.PROPOSAL, ends_on=None)
    unchanged = not in_doubt and (row["overridden_rule"], row["replaced"]) == (rule.pk, term.ends_on)
    return overridden(term, row["until"], bool(row["permanent"]), unchanged=unchanged)


def _reschedule_more(claim: Claim) -> None:
    rule_id, _colon, after = claim.subject.partition(":")
    with claim.completing():
        reschedule_rule(int(rule_id), after)


def _catch_up(claim: Claim) -> None:
    with claim.completing():
        catch_up()


CATCH_UP = JobKind("outdated_terms", _("Compute due dates again"), _catch_up, priority=-1)
RESCHEDULE = JobKind("reschedule", _("Compute a rule's due dates again"), _reschedule_more, priority=-1)
RESCHEDULE_DOSSIER = JobKind(
    "reschedule_dossier",
    _("Compute a dossier's due date again"),
    lambda claim: reschedule([uuid.UUID(claim.subject)]),
)
