"""Computing documents' terms from what is stored, and keeping the copy that lists read."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.locks import lock_until_commit
from documents.models import Document
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.terms import Happening, State, Term, longest, overridden, term_under
from documents.retention.models import Record, Rule

CHUNK = 500
AT_ONCE = 2000
_LOCK = 0x7E7E_0001
_COLUMNS = {
    "rule": "record__rule",
    "dossier": "custody__dossier",
    "until": "custody__override_until",
    "permanent": "custody__override_permanent",
    "replaced": "custody__override_replaces",
    "overridden_rule": "custody__override_rule",
    **{name: name for name in ("pk", "date", "binned_at")},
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
    Custody.objects.bulk_create(
        rows, CHUNK, update_conflicts=True, unique_fields=["document"], update_fields=list(asdict(Term()))
    )


def reschedule_rule(rule_id: int, after: str = "") -> None:
    """The first records now, and the rest in the background."""
    records = Record.objects.filter(Q(pk__gt=after) if after else Q(), rule=rule_id).order_by("pk")
    ids = list(records.values_list("pk", flat=True)[:AT_ONCE])
    reschedule(ids)
    if len(ids) == AT_ONCE:
        RESCHEDULE.enqueue(f"{rule_id}:{ids[-1]}")


def date_by_rule(document: Document, rule: Rule) -> datetime.date | None:
    """What its own rule gives from its dossier's events, with no override."""
    speaking = with_dossiers([document.pk]).filter(Q(binned_at=None) | Q(record__rule__isnull=False))
    events = Event.objects.filter(document__in=speaking, state=Event.State.RECORDED)
    return term_under(rule, [Happening(event.name, event.date) for event in events], document.date).ends_on


def _compute(documents: QuerySet[Document], instead: Mapping[int, Rule]) -> dict[uuid.UUID, Term]:
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in documents.values_list(*_COLUMNS.values())]
    rules = Rule.objects.in_bulk({row["rule"] for row in rows if row["rule"]}) | dict(instead)
    # A mistaken upload in the bin no longer speaks for its dossier. One with a rule still does.
    group = {
        r["pk"]: r["dossier"] if r["dossier"] and (r["rule"] or not r["binned_at"]) else r["pk"] for r in rows
    }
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


RESCHEDULE = JobKind("reschedule", _("Compute a rule's due dates again"), _reschedule_more, priority=-1)
RESCHEDULE_DOSSIER = JobKind(
    "reschedule_dossier",
    _("Compute a dossier's due date again"),
    lambda claim: reschedule([uuid.UUID(claim.subject)]),
)
