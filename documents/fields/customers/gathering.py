"""A customer's documents, by policy and date."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from core.models import User
from documents.access import documents_for
from documents.fields.customers.finding import (
    holding_documents,
    matching,
    mentioning_documents,
    term_for,
    values_with,
)
from documents.fields.customers.numbers import kind_of, policy_keys
from documents.fields.doctypes.business import Business, business_values
from documents.fields.doctypes.models import Typing
from documents.fields.doctypes.placing import type_name
from documents.fields.extraction.values import written
from documents.fields.models import Type, Value
from documents.fulltext.words import Term, as_term, split_words
from documents.models import CLASSIFIED, Document
from documents.search.snippets import Snippet, find_snippets
from models_registry.models import TemplateClass

PAGE_SIZE, MENTIONS = 100, 25

Key = tuple[str, tuple[str, ...]]  # An insurer's path, and a spelling of a policy's number.


@dataclass
class Entry:
    document: Document
    business: Business
    type: str  # The name of its document type, or "" while it has no template.
    field: str = ""  # The field that holds the CPF or CNPJ. Empty if only its policy's number brought it.
    is_customer: bool = False  # The CPF or CNPJ is its customer's, and not a broker's or a beneficiary's.

    @property
    def insurer(self) -> str:
        return _template(self.document, "full_name").partition(" / ")[0]

    @property
    def keys(self) -> set[Key]:
        """The keys of its policy. Entries that share one belong together."""
        number, top = self.business.sure("number"), _template(self.document, "path").partition("/")[0]
        return {(top, key) for key in policy_keys(number.value)} if number and top else set()

    @property
    def dated(self) -> tuple[datetime.date, str]:
        """The day by which it is ordered, and what that day is: `date`, `start` or `upload`."""
        if self.document.date:
            return self.document.date, "date"
        if start := self.business.sure("start"):
            return datetime.date.fromisoformat(start.value), "start"
        return timezone.localdate(self.document.uploaded_at), "upload"


@dataclass
class Policy:
    entries: list[Entry]  # Oldest first.

    @property
    def insurer(self) -> str:
        return self.entries[0].insurer

    @property
    def number(self) -> Value | None:
        return next(entry.business.number for entry in self.entries if entry.field)

    @property
    def end(self) -> Value | None:
        """The end date in its latest document that has one, since an endorsement may change it."""
        return next(filter(None, (entry.business.sure("end") for entry in reversed(self.entries))), None)

    @property
    def ended(self) -> bool:
        return self.end is not None and self.end.value < timezone.localdate().isoformat()


@dataclass
class Customer:
    number: str
    names: list[str] = field(default_factory=list)  # As the documents write it, the latest first.
    policies: list[Policy] = field(default_factory=list)  # The one that began last comes first.
    loose: list[Entry] = field(default_factory=list)  # With no sure policy number.
    mentions: list[tuple[Document, Snippet | None]] = field(default_factory=list)
    next: UUID | None = None
    next_mentions: UUID | None = None
    cut: bool = False  # Too many documents bear the policies' numbers for all of them to be looked at.

    @property
    def kind(self) -> str:
        return kind_of(self.number)

    @property
    def written(self) -> str:
        return written(Type.CPF_CNPJ, self.number)

    @property
    def entries(self) -> list[Entry]:
        return [*(entry for policy in self.policies for entry in policy.entries), *self.loose]

    @property
    def shown(self) -> list[UUID]:
        return [entry.document.pk for entry in self.entries] + [document.pk for document, _ in self.mentions]


@sensitive_variables()
def gather(
    user: User | None, number: str, after: UUID | None = None, mentions_after: UUID | None = None
) -> Customer:
    """One page of the documents that the user may see, for a CPF or CNPJ in normal form."""
    held = holding_documents(user, number, PAGE_SIZE, after)
    entries = _entries(user, held.ids)
    values = values_with(user, number).filter(document__in=held.ids).order_by("-pk")
    fields = dict(values.values_list("document", "name"))
    for entry in entries:
        own = entry.business.sure("taxpayer")
        entry.is_customer = own is not None and own.value == number
        entry.field = own.name if own and entry.is_customer else fields.get(entry.document.pk, "")
    entries = [entry for entry in entries if entry.field]  # A value may have changed meanwhile.
    joining, cut = _with_only_the_number(user, number, entries)
    entries = sorted([*entries, *joining], key=lambda one: (one.dated[0], one.document.uploaded_at))
    besides = {entry.document.pk for entry in entries}
    mentions = mentioning_documents(user, number, MENTIONS, mentions_after, besides=besides)
    snippets = find_snippets(mentions.ids, [term_for(number)])
    return Customer(
        number,
        names=_names(entries),
        policies=_policies(entries),
        loose=[entry for entry in entries if not entry.keys],
        mentions=[(document, snippets.get(document.pk)) for document in _loaded(user, mentions.ids)],
        next=held.next,
        next_mentions=mentions.next,
        cut=cut,
    )


def _with_only_the_number(user: User | None, number: str, own: Sequence[Entry]) -> tuple[list[Entry], bool]:
    """The documents that bear one of the policies' numbers, are of its insurer and name no other customer."""
    numbered = [
        (entry.business.number.value, keys) for entry in own if (keys := entry.keys) and entry.business.number
    ]
    keys = {key for _text, some in numbered for key in some}
    if not keys:
        return [], False
    spellings = [
        *(words for text, _keys in numbered for words in as_term(text).spellings),
        *(k for _, k in keys),
    ]
    tops = {top for top, _words in keys}
    below = Q(*(("path__startswith", f"{top}/") for top in tops), path__in=tops, _connector=Q.OR)
    among = documents_for(user).filter(
        status__in=CLASSIFIED, template_class__in=TemplateClass.objects.filter(below).values("pk")
    )
    found = matching(Term(tuple(dict.fromkeys(spellings))), among)
    # Those that hold the CPF or CNPJ are on this page already, or on another.
    holders = set(values_with(user, number).filter(document__in=found.ids).values_list("document", flat=True))
    entries = _entries(user, [pk for pk in found.ids if pk not in holders])
    joining = [one for one in entries if one.keys & keys and not _is_anothers(one.business.taxpayer, number)]
    return joining, found.next is not None


def _is_anothers(taxpayer: Value | None, number: str) -> bool:
    return taxpayer is not None and taxpayer.value not in ("", number)


def _policies(entries: Sequence[Entry]) -> list[Policy]:
    """Group the entries that share a key, directly or through a third entry."""
    groups: list[tuple[set[Key], list[int]]] = []
    for place, entry in enumerate(entries):
        if keys := entry.keys:
            same = [group for group in groups if group[0] & keys]
            groups = [group for group in groups if not group[0] & keys]
            groups.append(
                (keys.union(*(one for one, _ in same)), [*(at for _, one in same for at in one), place])
            )
    return [
        Policy([entries[at] for at in places])
        for places in sorted((sorted(one) for _, one in groups), reverse=True)
    ]


def _names(entries: Sequence[Entry]) -> list[str]:
    names: dict[tuple[str, ...], str] = {}
    for entry in reversed(entries):
        if entry.is_customer and (name := entry.business.sure("customer")):
            names.setdefault(split_words(name.value), name.value)
    return list(names.values())


def _entries(user: User | None, ids: Sequence[UUID]) -> list[Entry]:
    documents = _loaded(user, ids)
    business = business_values(documents)
    typings = Typing.objects.filter(template_class__in={one.template_class_id for one in documents})
    types = dict(typings.values_list("template_class", "document_type__name"))

    def type_of(document: Document) -> str:
        name = _template(document, "full_name")
        return name and (types.get(document.template_class_id or 0) or type_name(name))

    return [Entry(document, business[document.pk], type_of(document)) for document in documents]


def _loaded(user: User | None, ids: Sequence[UUID]) -> list[Document]:
    documents = documents_for(user).select_related("template_class").in_bulk(ids)
    return [documents[pk] for pk in ids if pk in documents]


def _template(document: Document, column: str) -> str:
    """An attribute of the document's template, or "" while the template is only a suggestion."""
    return getattr(document.settled_class, column, "")
