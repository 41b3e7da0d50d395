"""Legal holds on people and searches, which take in each document as soon as it matches."""

import re
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_variables

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import fold, storable
from documents import hooks
from documents.deletion.people import person_terms
from documents.deletion.unread import READ_BINNED, unread_in_bin
from documents.models import Document
from documents.retention.custody.doubts import doubts_about
from documents.retention.custody.holds import cover, forget_criteria, lock_standing, take_over
from documents.retention.custody.matching import Search, matches_among, searches, stored_filters
from documents.retention.custody.models import Criterion, HeldDocument, Hold
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, documents_of, lock_custody, with_dossiers
from models_registry.models import TemplateClass

STANDS = Action("hold_stands", gettext_lazy("Made a legal hold stand for a person or a search"))
GREW = Action("hold_grew", gettext_lazy("A legal hold took in documents that came to match"))
DROPPED = Action("hold_criterion_dropped", gettext_lazy("Took a person or a search off a legal hold"))

MOST_A_HOLD, MOST_PEOPLE, MOST_SEARCHES = 50, 2000, 100
_IDENTIFIER = re.compile(r"[^\s,;]+@[^\s,;]+|(?<![\w./-])\d(?:[./-]?\d){10,}(?![\w./-]*\w)")


@transaction.atomic
@sensitive_variables()
def stand_for(
    hold: Hold,
    *,
    people: Iterable[str] = (),
    any_order: bool = False,
    search: Mapping[str, Any] | None = None,
    by: User | None,
) -> int:
    """Make a hold cover every document, present or future, that mentions one of the people or fits a search.

    `search` holds a list's cleaned filters; with none of them set, it finds every document. Returns how many
    documents were added.
    """
    names = [name for name in dict.fromkeys(map(storable, people)) if name]
    wanted: list[dict[str, Any]] = [{"person": name, "any_order": any_order, "filters": {}} for name in names]
    if search is not None:
        wanted.append({"person": "", "any_order": False, "filters": stored_filters(search)})
    if not wanted:
        raise RefusedError("invalid_person", _("Type one name, CPF, CNPJ or e-mail address."))
    lock_standing(hold, by)
    known = list(hold.criteria.values("person", "any_order", "filters"))
    wanted = [values for values in wanted if values not in known]
    _check_room(len(known) + len(wanted), [values["person"] for values in wanted])
    for name in names:
        _check_person(name)
    new = [Search(hold.criteria.create(**values)) for values in wanted]
    if any(one.broken for one in new):  # It would keep every document from erasure.
        raise RefusedError("invalid_filters", _("The filters are not valid. Correct them and select again."))
    count = cover(hold.pk, [found for one in new for found in one.everywhere()])
    if new:
        take_over(hold, by)
        STANDS.record(by, hold.pk, criteria=[one.criterion.pk for one in new], documents=count)
        _read_the_bin()
        _after_commit(lambda: _look_everywhere(new[0].criterion.pk))
    return count


@transaction.atomic
def drop_criterion(criterion: Criterion, reason: str, *, by: User | None) -> None:
    """Take a person or a search off its hold, as after a typing mistake. What it has found stays held."""
    require_every_unit(by)
    hold, reason = criterion.hold, cleaned_reason(reason)
    lock_standing(hold)
    if not (row := Criterion.objects.filter(pk=criterion.pk)).exists():
        raise ConflictError("criterion_gone", _("The hold no longer stands for that."))
    _take_in_all(searches(row))
    forget_criteria(row)
    hold.dropped.create(reason=reason, by=by)
    take_over(hold, by)
    DROPPED.record(by, hold.pk, criterion=criterion.pk)


def follow_documents(documents: Sequence[Document]) -> None:
    """Put changed documents under the holds that match them now, so that no later change takes them out."""
    ids, asked = [document.pk for document in documents], searches()
    for chunk in chunks(ids) if asked else ():
        _take_in(documents_of(chunk), asked)
    _after_commit(lambda: _look_at(ids, asked[-1].criterion.pk if asked else 0))


def follow_classes(*_classes: TemplateClass) -> None:
    """Run the searches by template again, after a merge, a division or a move has changed many documents."""
    lock_custody()
    _take_in_all(searches(Criterion.objects.filter(filters__has_key="classes")))


def follow_unit_name(old: str, new: str) -> None:
    """Make each search that found a unit by its old name find it by the new one too.

    The old search stays: its text may fit other units, and a sender may go on using that name.
    """
    by_unit = Criterion.objects.filter(filters__has_key="unit")
    for criterion in list(by_unit):
        part, filters = fold(criterion.filters["unit"]), {**criterion.filters, "unit": new}
        known = criterion.hold.criteria.values_list("filters", flat=True)
        if part in fold(old) and part not in fold(new) and filters not in known:
            criterion.hold.criteria.create(filters=filters)
    _take_in_all(searches(by_unit.all()))


def may_delete(documents: Sequence[Document], way: hooks.Way) -> dict[uuid.UUID, str]:
    """Search the documents and their dossiers once more, and give a reason for each still in doubt."""
    lock_custody()
    ids, asked = [document.pk for document in documents], searches()
    for chunk in chunks(ids) if asked else ():
        _take_in(with_dossiers(chunk), asked)
    if doubts := doubts_about(ids, way, asked):
        _read_the_bin()
    return doubts


def _after_commit(look: Callable[[], None]) -> None:
    """Run a search again after the commit, on PostgreSQL.

    A new criterion and a change to a document do not see each other while both are open, so whichever commits
    last must find the other. SQLite has one writer at a time.
    """
    if connection.vendor == "postgresql":
        transaction.on_commit(look, robust=True)


def _look_at(ids: list[uuid.UUID], newest_seen: int) -> None:
    asked = searches(Criterion.objects.filter(pk__gt=newest_seen))
    for chunk in chunks(ids) if asked else ():
        with transaction.atomic():
            _take_in(documents_of(chunk), asked)


@transaction.atomic
def _look_everywhere(first_new: int) -> None:
    lock_custody()
    _take_in_all(searches(Criterion.objects.filter(pk__gte=first_new)))


def _check_room(of_the_hold: int, new: list[str]) -> None:
    """Refuse new criteria beyond the limits, which exist because every upload is tried against them all.

    `new` has each new criterion's person, which is empty for a search.
    """
    every = [*Criterion.objects.values_list("person", flat=True), *new]
    of_searches = every.count("")
    if of_the_hold > MOST_A_HOLD or of_searches > MOST_SEARCHES or len(every) - of_searches > MOST_PEOPLE:
        message = _(
            "A hold stands for at most %(one)d people and searches, "
            "and all holds together for %(people)d people and %(searches)d searches."
        )
        limits = {"one": MOST_A_HOLD, "people": MOST_PEOPLE, "searches": MOST_SEARCHES}
        raise RefusedError("too_many", message % limits)


def _check_person(text: str) -> None:
    """Refuse a line with both a name and a number: they would be one phrase, which few documents print."""
    person_terms(text)
    rest, found = _IDENTIFIER.subn("", text)
    if found > 1 or (found and any(map(str.isalnum, rest))):
        raise RefusedError(
            "invalid_person", _("Give each name, number or address apart, and nothing beside it.")
        )


def _take_in(documents: QuerySet[Document], asked: list[Search]) -> None:
    """Put the matching documents under their holds.

    The lock is taken only for a new match, so that other uploads do not line up for it.
    """
    for hold_id, ids in matches_among(documents, asked).items():
        held = HeldDocument.objects.filter(hold=hold_id, document__in=documents)
        if new := ids - set(held.values_list("document", flat=True)):
            lock_custody()
            if Criterion.objects.filter(hold=hold_id).exists():  # It may have been released meanwhile.
                _grow(hold_id, [documents_of(chunk) for chunk in chunks(new)])


def _take_in_all(asked: list[Search]) -> None:
    for search in asked:
        _grow(search.criterion.hold_id, search.everywhere())


def _grow(hold_id: int, selections: list[QuerySet[Document]]) -> None:
    if count := cover(hold_id, selections):
        GREW.record(None, hold_id, documents=count)


def _read_the_bin() -> None:
    if unread_in_bin().exists():
        READ_BINNED.enqueue()
