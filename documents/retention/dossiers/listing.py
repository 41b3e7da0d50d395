"""Dossiers as lists, exports and the API show them."""

import datetime
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.models import User
from core.text import fold
from core.web import valid_ids
from documents.access import visible
from documents.models import Document
from documents.processes import number_key, usual_spelling
from documents.retention.custody.holds import held_among
from documents.retention.custody.models import Custody
from documents.retention.custody.numbers import issuers_among, keys_of
from documents.retention.custody.scheduling import terms_of
from documents.retention.custody.terms import Term
from documents.retention.models import RetentionDecision, Rule
from documents.retention.schedule.periods import describe_rule
from documents.search.exporting import EXPORTED
from models_registry.models import TemplateClass

VIEWS = {
    "all": gettext_lazy("All dossiers"),
    "waiting": gettext_lazy("With records that wait for a rule"),
    "mixed": gettext_lazy("Mixing issuers"),
    "namesakes": gettext_lazy("With another dossier’s number"),
}
FILES_NAMED = 50
MOST_NAMESAKES = 20
AT_ONCE = 200


@dataclass
class Dossier:
    """A dossier's summary, as one viewer may see it."""

    key: str
    id: uuid.UUID  # Of one of its members. Any of them stands for it in an address.
    spellings: dict[str, str] = field(default_factory=dict)  # By the number's key.
    issuers: list[TemplateClass] = field(default_factory=list)
    process: bool = False
    mixed: bool = False
    held: bool = False
    members: int = 0  # Those in the bin too, since they count for its term.
    waiting: int = 0
    files: list[str] = field(default_factory=list)
    counts: Counter[Rule] = field(default_factory=Counter)
    term: Term = field(default_factory=Term)
    decided_at: datetime.datetime | None = None
    decision: RetentionDecision | None = None  # The latest. Templates' rules come without one.

    @property
    def numbers(self) -> list[str]:
        return list(self.spellings.values())

    @property
    def number(self) -> str:
        return "; ".join(self.numbers)

    @property
    def issuer(self) -> str:
        return "; ".join(issuer.name for issuer in self.issuers)

    @property
    def is_separable(self) -> bool:
        return len(self.spellings) > 1 or len(self.issuers) + self.process > 1

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule, _count in self.counts.most_common()]

    @property
    def decided_rule(self) -> Rule | None:
        """The rule that an archivist gave it, if no member has another."""
        return self.decision.rule if self.decision and len(self.counts) == 1 else None

    @property
    def decided_by(self) -> str | None:
        return str(self.decision.by) if self.decision and self.decision.by else None


def find_member(viewer: User | None, pk: uuid.UUID | str) -> Document:
    """Fetch one of the viewer's documents that is in a dossier, from the bin too. Raises Http404."""
    members = visible(viewer, Document.with_binned).filter(custody__dossier__gt="")
    return get_object_or_404(members.select_related("custody"), pk__in=valid_ids([str(pk)]))


def find_dossiers(view: str = "all", number: str = "", viewer: User | None = None) -> QuerySet[Custody]:
    """One member of each dossier in the view, narrowed to numbers that hold the typed letters and digits."""
    own = visible(viewer, Custody.objects)
    members = own.exclude(dossier="")
    found = members.filter(~Exists(own.filter(dossier=OuterRef("dossier"), pk__lt=OuterRef("pk"))))
    if view == "mixed":
        found = found.filter(mixed=True)
    elif view == "waiting":
        found = found.filter(dossier__in=members.filter(document__record__rule=None).values("dossier"))
    elif view == "namesakes":
        same = own.filter(number_key=OuterRef("number_key"))
        found = found.filter(Exists(same.exclude(dossier=OuterRef("dossier"))))
    if number:
        typed = Q(number_key__contains="".join(filter(str.isalnum, fold(number))) or "~")
        named = members.filter(typed | Q(number_key=number_key(usual_spelling(number)), in_process=True))
        found = found.filter(dossier__in=named.values("dossier"))
    return found.order_by(*order_for(viewer))


def order_for(viewer: User | None) -> list[str]:
    """The fields that the list is ordered by.

    A dossier's key may come from another unit's number, so a confined user's list goes by their own.
    """
    return ["number_key" if viewer and viewer.is_confined else "dossier", "pk"]


def described(keys: Sequence[str], viewer: User | None = None) -> list[Dossier]:
    """Summarise the dossiers with these keys, in that order.

    Each counts only the viewer's members, and has the term of all.
    """
    members = visible(viewer, Custody.objects).filter(dossier__in=keys).exclude(dossier="")
    rules = (
        Rule.objects.select_related("edition")
        .filter(pk__in=members.values("document__record__rule"))
        .in_bulk()
    )
    issuers = issuers_among(members)
    found: dict[str, Dossier] = {}
    columns = ("dossier", "number_key", "dossier_number", "issuer", "in_process", "mixed")
    record = ("document__filename", "document__record__rule", "document__record__confirmed_at")
    ruled = {}
    for row in members.order_by("document__uploaded_at", "pk").values_list("pk", *columns, *record):
        pk, key, own_key, number, issuer_id, process, mixed, filename, rule_id, confirmed_at = row
        dossier = found.get(key) or found.setdefault(key, Dossier(key, pk))
        dossier.spellings.setdefault(own_key, number)
        if (issuer := issuers.get(issuer_id)) and issuer not in dossier.issuers:
            dossier.issuers.append(issuer)
        dossier.process |= process
        dossier.mixed |= mixed
        dossier.members += 1
        dossier.files += [filename] if len(dossier.files) < FILES_NAMED else []
        if rule_id in rules:
            dossier.counts[rules[rule_id]] += 1
            dossier.decided_at = max(filter(None, (dossier.decided_at, confirmed_at)), default=None)
            ruled[key] = pk
        else:
            dossier.waiting += 1
    _add_what_is_shared(found, ruled, viewer)
    return [found[key] for key in keys if key in found]


def namesakes(dossier: Dossier, viewer: User | None = None) -> list[Dossier]:
    """Other dossiers with one of its numbers."""
    own = visible(viewer, Custody.objects)
    same = own.filter(number_key__in=own.filter(dossier=dossier.key).values("number_key"))
    return described(keys_of(same.exclude(dossier=dossier.key))[:MOST_NAMESAKES], viewer)


def table_header() -> list[str]:
    return [
        *(_("Number"), _("Issuer"), _("Edition"), _("Code"), _("Subject"), _("Period"), _("Phase")),
        *(_("End of the current phase"), _("Kept until"), _("Destination"), _("Awaited event")),
        *(_("Legal hold"), _("Mixing issuers"), _("Decided by"), _("Decided on"), _("Reason")),
        *(_("Records"), _("Without a rule"), _("Files")),
    ]


def table_rows(found: QuerySet[Custody], viewer: User | None = None) -> Iterator[list[object]]:
    keys = list(found.values_list("dossier", flat=True))
    for start in range(0, len(keys), AT_ONCE):
        for dossier in described(keys[start : start + AT_ONCE], viewer):
            term, rules = dossier.term, dossier.rules
            texts = [(rule.edition.name, rule.code, rule.full_path, describe_rule(rule)) for rule in rules]
            yield [
                *(dossier.number, dossier.issuer),
                *(" | ".join(text[column] for text in texts) for column in range(4)),
                term.phase.label if rules else None,
                *(term.current_ends_on, term.ends_on, term.destination_label, term.awaited),
                *(_("Yes") if flag else _("No") for flag in (dossier.held, dossier.mixed)),
                dossier.decided_by if dossier.decision or not rules else _("Its templates’ rules"),
                *(dossier.decided_at, dossier.decision and dossier.decision.reason),
                *(dossier.members, dossier.waiting),
                "; ".join(dossier.files + ["…"] * (dossier.members > len(dossier.files))),
            ]


def note_export(found: QuerySet[Custody], format: str, *, by: User | None) -> None:
    members = visible(by, Custody.objects).filter(dossier__in=found.values("dossier"))
    EXPORTED.record(by, format=format, documents=members.count())


def _add_what_is_shared(found: dict[str, Dossier], ruled: dict[str, uuid.UUID], viewer: User | None) -> None:
    """Add each dossier's term, hold and latest decision.

    `ruled` names a member with a rule in each dossier that has one, since only those store the shared term.
    """
    for custody in Custody.objects.filter(pk__in=ruled.values()):
        if custody.dossier in found:
            found[custody.dossier].term = custody.term
    outdated = dict(Custody.objects.filter(dossier__in=found, outdated=True).values_list("dossier", "pk"))
    fresh = terms_of(outdated.values())
    for key in outdated.keys() & ruled.keys():
        found[key].term = fresh.get(ruled[key], found[key].term)
    held = held_among(dossier.id for dossier in found.values())
    own = visible(viewer, RetentionDecision.objects, "record__document")
    standing = own.filter(standing=True, record__document__custody__dossier__in=found)
    latest = dict(standing.order_by("pk").values_list("record__document__custody__dossier", "pk"))
    decisions = RetentionDecision.objects.select_related("by", "rule").in_bulk(latest.values())
    for key, dossier in found.items():
        dossier.held, dossier.decision = dossier.id in held, decisions.get(latest.get(key))
