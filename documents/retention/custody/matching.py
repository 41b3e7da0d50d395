"""Which documents a hold's people and searches find: in the whole archive, or among a few."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from core.errors import RefusedError
from core.text import fold
from documents.deletion.people import documents_mentioning, in_every_spelling, person_terms
from documents.fulltext.words import Term, holds_terms, parse_query, path_words
from documents.listing import STATUS_FILTERS, fitting_filters, ids_within, in_classes
from documents.models import Document
from documents.retention.custody.models import Criterion
from documents.taxonomy.finding import class_at
from models_registry.classes import class_by_id
from models_registry.models import TemplateClass

DAYS = ("date_from", "date_to", "uploaded_from", "uploaded_to")
_KEYS = {"q", "status", "unit", "classes", "path", "external_id", *DAYS}


def stored_filters(filters: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a list's cleaned filters into JSON for a criterion.

    A template is kept by its id, with the ids of those below it.
    """
    stored = {key: value for key, value in filters.items() if value and key != "template"}
    stored |= {key: stored[key].isoformat() for key in DAYS if key in stored}
    if node := filters.get("template"):
        first, *below = ids_within(node)
        stored |= {"classes": [first, *sorted(below)], "path": node.path}
    return stored


@dataclass
class Search:
    """A hold's person or search, parsed so that it can be run."""

    criterion: Criterion
    spellings: list[list[Term]] = field(default_factory=list)  # A document must hold all the terms of one.
    days: dict[str, datetime.date] = field(default_factory=dict)
    understood: bool = True

    def __post_init__(self) -> None:
        try:
            self.spellings = _spellings(self.criterion)
            self.days = {
                key: datetime.date.fromisoformat(self.filters[key]) for key in DAYS if key in self.filters
            }
        except (RefusedError, TypeError, ValueError):
            self.understood = False

    @property
    def filters(self) -> dict[str, Any]:
        return dict(self.criterion.filters)

    @cached_property
    def template(self) -> TemplateClass | None:
        """The template that it filters by, followed through renames and merges.

        If that was removed, it is one that has been made anew at the same path.
        """
        ids = self.filters.get("classes")
        return (class_by_id(ids[0]) or class_at(self.filters["path"])) if ids else None

    @property
    def broken(self) -> bool:
        """Whether the search cannot be run, so that nobody can tell which documents it would find."""
        filters = self.filters
        known = filters.keys() <= _KEYS and filters.get("status", "") in ("", *STATUS_FILTERS)
        return not (self.understood and known) or ("classes" in filters and self.template is None)

    def described(self, units: Collection[str] | None = None) -> Q:
        """A filter for what reading a document does not change: external id, unit and dates.

        `units` are all the units that the documents may have, if that is known.
        """
        filters = self.filters
        wanted = Q(external_id=filters["external_id"]) if "external_id" in filters else Q()
        if units is not None and (part := filters.pop("unit", None)):
            wanted &= Q(unit__in=[unit for unit in units if fold(part) in fold(unit)])
        return wanted & fitting_filters({**self.days, "unit": filters.get("unit")})

    def classed(self) -> Q:
        """A filter for status and template. A template that has since left the chosen one still counts."""
        wanted = fitting_filters({"status": self.filters.get("status")})
        if self.template:
            ids = set(ids_within(self.template))
            for node in filter(None, map(class_by_id, set(self.filters["classes"][1:]) - ids)):
                ids.update(ids_within(node))
            wanted &= in_classes(ids)
        return wanted

    def everywhere(self) -> list[QuerySet[Document]]:
        """All the documents that it finds, those in the bin included, in querysets that may overlap."""
        found = [documents_mentioning(terms) for terms in self.spellings] or [Document.with_binned.all()]
        return [] if self.broken else [some.filter(self.described(), self.classed()) for some in found]


def searches(criteria: QuerySet[Criterion] | None = None) -> list[Search]:
    """Parse these criteria, or those of every hold."""
    return [Search(criterion) for criterion in (Criterion.objects.all() if criteria is None else criteria)]


def matches_among(documents: QuerySet[Document], asked: list[Search]) -> dict[int, set[uuid.UUID]]:
    """By each hold's id, the documents among these that its searches find.

    Words are matched in Python, so that more holds cost no more queries.
    """
    worded = [
        (number, [[term.with_paths() for term in terms] for terms in search.spellings])
        for number, search in enumerate(asked)
    ]
    columns = ["pk", "unit", "source_path", *["search_entry__words"] * any(s.spellings for s in asked)]
    units, passed = set(), defaultdict(set)
    for pk, unit, path, *indexed in documents.order_by().values_list(*columns).iterator(50) if asked else ():
        units.add(unit)
        words = "".join(filter(None, indexed)) + path_words(path)
        for number, spellings in worded:
            if not spellings or any(holds_terms(words, terms) for terms in spellings):
                passed[number].add(pk)
    found: dict[int, set[uuid.UUID]] = defaultdict(set)
    for number, ids in passed.items():
        if not (search := asked[number]).broken:
            if wanted := search.described(units) & search.classed():
                ids &= set(documents.filter(wanted).values_list("pk", flat=True))
            found[search.criterion.hold_id] |= ids
    return {hold: ids for hold, ids in found.items() if ids}


def _spellings(criterion: Criterion) -> list[list[Term]]:
    """The sets of terms of which a document must hold one.

    A search is also tried as one number, since it may be a CPF typed with spaces between its groups.
    """
    if criterion.person:
        return [person_terms(criterion.person, any_order=criterion.any_order)]
    if not (query := criterion.filters.get("q")):
        return []
    if not (terms := parse_query(query)):
        raise ValueError("The search has no words.")
    found = [[in_every_spelling(term) for term in terms]]
    whole = Term((tuple(word for term in terms for word in term.spellings[0]),))
    if len(terms) > 1 and (number := in_every_spelling(whole)) != whole:
        found.append([number])
    return found
