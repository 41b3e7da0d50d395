"""The schedule's page, and exporting or retiring an edition."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.exports import table_response
from core.models import User
from core.web import showing_refusal
from documents.access import visible
from documents.figures import counted_apart
from documents.retention.models import Edition, Record, Rule
from documents.retention.schedule.editions import set_retired
from documents.retention.schedule.exporting import HEADER, export_rows
from documents.retention.schedule.hierarchy import code_order
from documents.retention.schedule.rules import rank_rules
from documents.retention.schedule.views.common import edition_url
from documents.retention.views.common import for_every_unit, pick


@allow(ARCHIVISTS)
@require_safe
def schedule(request: Request) -> HttpResponseBase:
    editions = Edition.objects.annotate(
        usable=Count("rules", filter=Q(rules__heading=False)),
        incomplete=Count("rules", filter=Q(rules__to_complete=True)),
    ).order_by("retired", "-id")
    edition = pick(editions, request.GET["edition"]) if "edition" in request.GET else editions.first()
    counted = _records_by_rule.read(request.user)
    used = dict(counted.value or ())
    rules: list[Rule] = list(edition.rules.all()) if edition else []
    for rule in rules:
        rule.used = used.get(rule.pk, 0)  # type: ignore[attr-defined]
    rules.sort(key=lambda rule: code_order(rule.code))
    query, incomplete = request.GET.get("q", "").strip()[:200], "incomplete" in request.GET
    if query or incomplete:
        rows = [(rule, 0) for rule in rank_rules(rules, query) if rule.to_complete or not incomplete]
    else:
        rows = _tree(rules)
    context = {"editions": editions, "edition": edition, "rows": rows, "q": query, "incomplete": incomplete}
    return render(request, "retention/schedule/schedule.html", context | {"counted": counted})


@counted_apart
def _records_by_rule(viewer: User) -> list[Any]:
    return list(visible(viewer, Record.objects).exclude(rule=None).values_list("rule").annotate(Count("pk")))


@allow(ARCHIVISTS)
@require_safe
def export(request: Request, pk: int, format: str) -> HttpResponseBase:
    edition = get_object_or_404(Edition, pk=pk)
    return table_response(edition.name, HEADER, export_rows(edition), format)


@allow(ARCHIVISTS)
@require_POST
@for_every_unit
def retire(request: Request, pk: int) -> HttpResponseBase:
    retired = "restore" not in request.POST
    with showing_refusal(request):
        set_retired(get_object_or_404(Edition, pk=pk), retired, request.user)
        messages.success(
            request, _("The edition is retired.") if retired else _("The edition is back in use.")
        )
    return redirect(edition_url(pk))


def _tree(rules: list[Rule]) -> list[tuple[Rule, int]]:
    """Each rule after its parent, with its depth."""
    children = defaultdict(list)
    for rule in rules:
        children[rule.parent_id].append(rule)

    def below(pk: int | None, depth: int) -> Iterator[tuple[Rule, int]]:
        for rule in children[pk]:
            yield rule, min(depth, 6)
            yield from below(rule.pk, depth + 1)

    return list(below(None, 0))
