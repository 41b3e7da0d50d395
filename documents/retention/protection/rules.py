"""The only code that changes a record's rule without an archivist. It never makes a record erasable sooner.

Each function takes any number of records in a few statements, and leaves their stored terms to `catch_up`.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import BigIntegerField, Case, F, Q, QuerySet, When
from django.utils import timezone

from core.models import User
from documents.models import CLASSIFIED, Document, Status
from documents.retention.custody.scheduling import catch_up, lock_custody, mark_outdated
from documents.retention.models import ClassRule, Record, Rule
from documents.retention.ordering import covers
from documents.retention.protection.history import documents_of, note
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


def approved_rules(class_ids: set[int | None]) -> dict[int | None, int]:
    """By a class's id, the id of the rule approved for it or for the nearest class above it."""
    approvals = ClassRule.objects.filter(rule__edition__retired=False)
    by_path = dict(approvals.values_list("template_class__path", "rule")) if any(class_ids) else {}
    nodes = TemplateClass.with_merged.filter(pk__in=list(filter(None, class_ids))) if by_path else ()
    return {node.pk: by_path[path] for node in nodes for path in lineage(node) if path in by_path}


def follow_templates(documents: QuerySet[Document]) -> bool:
    """Give records their template's rule, or ask where it may be shorter. Returns whether any rule changed.

    An archivist's decision on one record stands, and a document in the bin gets no first rule.
    """
    lock_custody()  # First, so that no approval or withdrawal passes between reading and writing.
    following = documents.filter(
        Q(record__by_class_rule=True) | Q(record__isnull=False, record__rule=None, binned_at=None)
    )
    pairs = set(following.order_by().values_list(_TEMPLATE, "record__rule").distinct())
    approved = approved_rules({template for template, _held in pairs})
    groups = defaultdict(list)
    for template, held in pairs:
        wanted = held if template == _SPLIT else approved.get(template)
        if held or wanted:
            groups[held, wanted].append(template)
    rules: dict[Any, Rule] = Rule.objects.in_bulk({pk for pair in groups for pk in pair if pk})
    changed = False
    for (held, wanted), templates in groups.items():
        group = following.alias(shown=_TEMPLATE).filter(shown__in=templates, record__rule=held)
        changed |= _offer(group, rules.get(held), rules.get(wanted))
    return changed


def decline_templates(documents: QuerySet[Document]) -> None:
    """Let records keep the rule that an archivist has just chosen for them, whatever their template gives."""
    follow_templates(documents)
    asked_of(documents, Cause.TEMPLATE).update(declined=True, detail={})


def inherit_rules(source: Document, targets: Sequence[Document], *, by: User | None) -> None:
    """Protect documents that have the source's pages as long as its rules, present and former, protect it."""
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
    """Put `rule` in the place of `held`, as a rule that nobody chose for the single record."""
    count = note(documents, act, before=held, after=rule, by=by, reason=reason)
    mark_outdated(documents)
    Record.objects.filter(document__in=documents).update(
        rule=rule,
        by_class_rule=rule is not None,
        confirmed_at=timezone.now() if rule else None,
        suggested_at=None,
        version=F("version") + 1,
    )
    return count


def remember(documents: QuerySet[Document], former: Rule, **detail: Any) -> None:
    """Keep a rule's protection, as a question, for the records whose own rule does not give it."""
    enough = [rule for rule in _rules_of(documents) if rule and covers(rule, former)]
    ask(documents.exclude(record__rule__in=enough), Cause.FORMER, rule=former, detail=detail)


def _offer(group: QuerySet[Document], held: Rule | None, wanted: Rule | None) -> bool:
    """Settle records of one rule whose template gives `wanted`. Returns whether they took it."""
    takes = wanted is not None and (held is None or covers(wanted, held))
    rule = wanted if takes else held
    assert rule is not None
    asked = asked_of(group, Cause.TEMPLATE, Cause.FORMER)
    if before := set(asked.values_list("cause", "rule", "declined").distinct()):
        named: dict[Any, Rule] = Rule.objects.in_bulk({pk for _cause, pk, _declined in before if pk})
        for cause, pk, declined in before:
            if not (other := named.get(pk)):
                continue
            if covers(rule, other):
                if cause == Cause.FORMER:
                    close(group, Cause.FORMER, rule=other)
            elif cause == Cause.TEMPLATE and other != wanted and not declined:
                # It has left a template whose rule may be the longer one.
                left = documents_in(asked.filter(cause=cause, rule=other, declined=False))
                ask(left, Cause.FORMER, rule=other)
    if takes and before:
        close(group, Cause.TEMPLATE)
    if not takes:
        # An archivist who kept the rule is asked again only about another rule.
        kept = Question.objects.filter(cause=Cause.TEMPLATE, declined=True).values("document")
        ask(group if wanted else group.exclude(pk__in=kept), Cause.TEMPLATE, rule=wanted)
    return takes and wanted != held and bool(set_rule(group, held, wanted, Act.TEMPLATE))


def _rules_of(documents: QuerySet[Document]) -> list[Rule | None]:
    return [None, *Rule.objects.filter(pk__in=documents.values("record__rule"))]
