"""Archivists' answers to questions, for all the records that ask the same."""

import datetime
import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from django.db import transaction
from django.db.models import Count, Min, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.bin import restore_documents
from documents.retention.custody.dossiers import accept_move
from documents.retention.custody.impact import Impact, impact_between
from documents.retention.custody.models import Custody
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import (
    catch_up,
    documents_of,
    lock_custody,
    mark_outdated,
    terms_of,
)
from documents.retention.custody.sharing import require_own_dossiers
from documents.retention.jobs import SUGGEST
from documents.retention.models import RetentionDecision, Rule
from documents.retention.ordering import covers
from documents.retention.protection.discarding import discard_records
from documents.retention.protection.effects import terms_after
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question
from documents.retention.protection.questions import documents_in, open_questions
from documents.retention.protection.rules import decline_templates, set_rule
from models_registry.models import TrainingText
from models_registry.rebuilding import locked_state

KEPT = Action("protection_kept", gettext_lazy("Kept records' protection"))
GIVEN_UP = Action("protection_given_up", gettext_lazy("Accepted a change that shortens protection"))

ONE_BY_ONE = (Cause.BINNED, Cause.NUMBER)
MOST_ONE_BY_ONE = 50
MOST_REHEARSED = 500


@dataclass(frozen=True)
class Matter:
    """A question that several records share: its cause, their own rule, and the rule that it names."""

    cause: Cause
    held: Rule | None
    rule: Rule | None

    def questions(self) -> QuerySet[Question]:
        same = open_questions().filter(cause=self.cause, rule=self.rule, document__record__rule=self.held)
        return same.order_by("pk")

    @property
    def keeping_may_shorten(self) -> bool:
        """Whether even "keep" may shorten a term: returning to a former rule gives up the present one."""
        return bool(
            self.cause == Cause.FORMER and self.held and self.rule and not covers(self.rule, self.held)
        )


def matters(questions: QuerySet[Question]) -> list[tuple[Matter, int, datetime.datetime]]:
    """Group questions into matters, oldest first, each with its number of records and its first day."""
    rows = questions.values_list("cause", "document__record__rule", "rule")
    counted = list(rows.annotate(Count("document", distinct=True), first=Min("asked_at")).order_by("first"))
    named = {pk for row in counted for pk in row[1:3] if pk}
    rules: dict[Any, Rule] = Rule.objects.select_related("edition").in_bulk(named)
    return [
        (Matter(Cause(cause), rules.get(held), rules.get(rule)), count, first)
        for cause, held, rule, count, first in counted
    ]


def effect_of_accepting(matter: Matter, questions: QuerySet[Question], viewer: User | None = None) -> Impact:
    """Compare the terms after accepting with those after keeping, for the first MOST_REHEARSED records."""
    rows = dict(questions.values_list("pk", "document")[:MOST_REHEARSED])
    answer = partial(answer_questions, matter, Question.objects.filter(pk__in=rows), reason="-", by=viewer)
    ids = rows.values()
    kept = terms_after(ids, partial(answer, accept=False)) if matter.cause == Cause.FORMER else terms_of(ids)
    return impact_between(kept, terms_after(kept, partial(answer, accept=True)), viewer)


@transaction.atomic
def answer_questions(
    matter: Matter, among: QuerySet[Question], *, accept: bool, reason: str = "", by: User | None
) -> int:
    """Keep the protection or, with a reason, accept the change. Returns the number of records."""
    reason = cleaned_reason(reason, required=accept or matter.keeping_may_shorten)
    questions = visible(by, matter.questions()).filter(pk__in=among.values("pk"))
    if matter.cause in ONE_BY_ONE:
        if questions.count() > MOST_ONE_BY_ONE:
            message = _("Answer at most %(most)d of these at a time.")
            raise RefusedError("too_many", message % {"most": MOST_ONE_BY_ONE})
        list(documents_in(questions).select_for_update().order_by("pk").values_list("pk"))
        locked_state()
    lock_custody()
    first, documents = questions.first() or refuse_answered(), documents_in(questions)
    if accept or matter.keeping_may_shorten:
        require_own_dossiers(by, documents)
    count = documents.count()
    codes = {name: rule and rule.code for name, rule in (("rule", matter.held), ("other", matter.rule))}
    subject = first.document_id if count == 1 else ""
    (GIVEN_UP if accept else KEPT).record(by, subject, cause=matter.cause.value, records=count, **codes)
    if matter.cause in ONE_BY_ONE:
        _answer_each(matter, questions, accept, reason, by)
    else:
        # Answering changes what selected the questions, so they are marked first.
        mark = {"answer": uuid.uuid4().hex}
        questions.update(detail=mark)
        _answer_all(matter, Question.objects.filter(cause=matter.cause, detail=mark), accept, reason, by)
    catch_up()
    SUGGEST.enqueue()
    return count


def refuse_answered() -> NoReturn:
    raise ConflictError("answered", _("That question was answered or has changed meanwhile. Look again."))


def _answer_all(
    matter: Matter, marked: QuerySet[Question], accept: bool, reason: str, by: User | None
) -> None:
    """Answer questions about a rule or a date, for any number of records in a few statements."""
    documents, act = documents_in(marked), Act.GIVEN_UP if accept else Act.KEPT
    if matter.cause == (Cause.TEMPLATE if accept else Cause.FORMER):  # The record takes the rule named.
        RetentionDecision.objects.filter(record__in=documents.values("pk")).update(standing=False)
        TrainingText.objects.filter(document_id__in=documents.values("pk")).delete()
        set_rule(documents, matter.held, matter.rule, act, by=by, reason=reason)
    else:
        former = matter.rule if matter.cause == Cause.FORMER else None
        note(documents, act, cause=matter.cause, before=former, after=matter.held, by=by, reason=reason)
    if matter.cause == Cause.DATE and accept:
        mark_outdated(documents)
        Custody.objects.filter(document__in=documents).update(former_date=None)
    if matter.cause == Cause.FORMER and not accept:
        marked.update(rule=None)  # So that following their templates does not close them first.
        decline_templates(documents)
    if matter.cause == Cause.TEMPLATE and not accept:
        marked.update(declined=True, detail={})
    marked.delete()


def _answer_each(
    matter: Matter, asked: QuerySet[Question], accept: bool, reason: str, by: User | None
) -> None:
    """Answer questions about the bin or a dossier's number, which take work for each record."""
    questions = list(asked.select_related("document"))
    ids = [question.document_id for question in questions]
    if not accept:
        note(documents_of(ids), Act.KEPT, cause=matter.cause, by=by, reason=reason)
        asked.update(declined=True)
        if matter.cause == Cause.BINNED:
            restore_documents(ids, by=by)
    elif matter.cause == Cause.BINNED:
        discard_records(ids, reason, by=by)
    else:
        for question in questions:
            accept_move(question.document, question.detail, by=by, reason=reason)
