"""The only code that changes a record's rule without an archivist. It never makes a record erasable sooner.

Each function takes any number of records in a few statements, and leaves their stored terms to `catch_up`.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, Case, F, FilteredRelation, Q, QuerySet, When
from django.utils import timezone

from core.models import User
from documents.models import CLASSIFIED, Document, Status
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import catch_up, documents_of, lock_custody, mark_outdated
from documents.retention.models import ClassRule, Record, Rule
from documents.retention.ordering import covers
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question
from documents.retention.protection.questions import ask, asked_of, close, documents_in
from models_registry.classes import lineage
from models_registry.models import TemplateClass

_NO_TEMPLATE, _SPLIT = 0, -1
_TEMPLATE = Case(
    When(status__in=CLASSIFIED, template_class__isnull=False, then="template_class"),
    When(status=Status.RETENTION_ONLY, bundle_starts__1__isnull=False, then=_SPLIT),
    default=_NO_TEMPLATE,
    output_field=BigIntegerField(),
)


class _Standing(NamedTuple):
    """A combination of template, rule and questions that some records have, by ids.

    When none of these shows a change, `follow_templates` makes no further query about records.
    """

    template: int
    held: int | None
    offered: int | None
    offered_declined: bool | None  # None if nothing has been asked about the template.
    former: int | None

    def was_asked_about(self, wanted: Rule | None) -> bool:
        """Whether the question about this rule of the template has been asked.

        An archivist who kept the record's rule is asked again only about another rule.
        """
        if wanted:
            return self.offered == wanted.pk
        return bool(self.offered_declined) or (self.offered_declined is not None and self.offered is None)


def approved_rules(class_ids: set[int | None]) -> dict[int | None, int]:
    """By a class's id, the id of the rule approved for it or for the nearest class above it."""
    approvals = ClassRule.objects.filter(rule__edition__retired=False)
    by_path = dict(approvals.values_list("template_class__path", "rule")) if any(class_ids) else {}
    nodes = TemplateClass.with_merged.filter(pk__in=list(filter(None, class_ids))) if by_path else ()
    return {node.pk: by_path[path] for node in nodes for path in lineage(node) if path in by_path}


def follow_templates(documents: QuerySet[Document], *, noted: bool = True) -> bool:
    """Give records their template's rule, or ask where it may be shorter. Returns whether any rule changed.

    An archivist's decision on one record stands, and a document in the bin gets no first rule.
    Without `noted`, questions about the template stay out of the records' history.
    """
    lock_custody()  # First, so that no approval or withdrawal passes between reading and writing.
    following = documents.filter(
        Q(record__by_class_rule=True) | Q(record__isnull=False, record__rule=None, binned_at=None)
    )
    rows = following.order_by().alias(offered=_asked(Cause.TEMPLATE), former=_asked(Cause.FORMER))
    columns = (_TEMPLATE, "record__rule", "offered__rule", "offered__declined", "former__rule")
    standings = [_Standing(*row) for row in rows.values_list(*columns).distinct()]
    approved = approved_rules({one.template for one in standings})
    groups = defaultdict(list)
    for one in standings:
        wanted = one.held if one.template == _SPLIT else approved.get(one.template)
        if one.held != wanted or one.offered_declined is not None or one.former:
            groups[one.held, wanted].append(one)
    named = {pk for alike in groups.values() for one in alike for pk in (one.offered, one.former)}
    rules: dict[Any, Rule] = Rule.objects.in_bulk(named.union(*groups) - {None})
    changed = False
    for (held, wanted), alike in groups.items():
        templates = {one.template for one in alike}
        group = following.alias(shown=_TEMPLATE).filter(shown__in=templates, record__rule=held)
        changed |= _offer(group, rules.get(held), rules.get(wanted), alike, rules, noted)
    return changed


def decline_templates(documents: QuerySet[Document]) -> None:
    """Let records keep the rule that an archivist has just chosen for them, whatever their template gives."""
    follow_templates(documents, noted=False)
    asked_of(documents, Cause.TEMPLATE).update(declined=True, detail={})


def inherit_rules(source: Document, targets: Sequence[Document], *, by: User | None) -> None:
    """Give documents with the source's pages its rule, where that shortens nothing.

    Any of its present and former rules that a target's own does not cover becomes a question.
    """
    lock_custody()
    own = Rule.objects.filter(records=source.pk).first()
    heirs = documents_of(target.pk for target in targets)
    if own:
        Record.objects.bulk_create([Record(document_id=one.pk) for one in targets], ignore_conflicts=True)
        for held in _rules_of(heirs):
            if held != own and (held is None or covers(own, held)):
                open_to_it = heirs.filter(Q(record__rule=None) | Q(record__by_class_rule=True))
                set_rule(open_to_it.filter(record__rule=held), held, own, Act.INHERITED, by=by)
    named = Question.objects.filter(document=source, declined=False).exclude(rule=None).select_related("rule")
    for rule in filter(None, {own, *(question.rule for question in named)}):
        remember(heirs, rule)
    catch_up()


def set_rule(
    documents: QuerySet[Document],
    held: Rule | None,
    rule: Rule | None,
    act: Act,
    *,
    by: User | None = None,
    reason: str = "",
) -> int:
    """Replace the rule `held` with `rule`, marked as not chosen for the single record. Returns the count."""
    count = note(documents, act, before=held, after=rule, by=by, reason=reason)
    mark_outdated(documents)
    if act in (Act.TEMPLATE, Act.INHERITED):  # An override that shortened `held` must not return with it.
        Custody.objects.filter(document__in=documents).exclude(override_rule=None).update(override_rule=None)
    Record.objects.filter(document__in=documents).update(
        rule=rule,
        by_class_rule=rule is not None,
        confirmed_at=timezone.now() if rule else None,
        suggested_at=None,
        version=F("version") + 1,
    )
    return count


def remember(documents: QuerySet[Document], former: Rule, **detail: Any) -> None:
    """Keep a former rule's protection, as a question, for the records whose present rule may be shorter."""
    enough = [rule for rule in _rules_of(documents) if rule and covers(rule, former)]
    ask(documents.exclude(record__rule__in=enough), Cause.FORMER, rule=former, detail=detail)


def _offer(
    group: QuerySet[Document],
    held: Rule | None,
    wanted: Rule | None,
    standings: list[_Standing],
    rules: dict[Any, Rule],
    noted: bool,
) -> bool:
    """Give `wanted`, their template's rule, to records that have `held`, or ask if it may be shorter.

    Returns whether they took it.
    """
    takes = wanted is not None and (held is None or covers(wanted, held))
    rule = wanted if takes else held
    for former in {rules[one.former] for one in standings if one.former}:
        if rule and covers(rule, former):
            close(group, Cause.FORMER, rule=former)
    for other in {rules[one.offered] for one in standings if one.offered and not one.offered_declined}:
        if other != wanted and not (rule and covers(rule, other)):
            # It has left a template whose rule may be the longer one.
            left = asked_of(group, Cause.TEMPLATE).filter(rule=other, declined=False)
            ask(documents_in(left), Cause.FORMER, rule=other)
    if takes and any(one.offered_declined is not None for one in standings):
        close(group, Cause.TEMPLATE)
    if held and not takes and not all(one.was_asked_about(wanted) for one in standings):
        kept = Question.objects.filter(cause=Cause.TEMPLATE, declined=True).values("document")
        ask(group if wanted else group.exclude(pk__in=kept), Cause.TEMPLATE, rule=wanted, noted=noted)
    return takes and wanted != held and bool(set_rule(group, held, wanted, Act.TEMPLATE))


def _asked(cause: Cause) -> FilteredRelation:
    return FilteredRelation("questions", condition=Q(questions__cause=cause))


def _rules_of(documents: QuerySet[Document]) -> list[Rule | None]:
    return [None, *Rule.objects.filter(pk__in=documents.values("record__rule"))]
