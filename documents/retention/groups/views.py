"""The list of groups, and a group's sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from zlib import crc32

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.web import valid_ids
from documents.access import visible
from documents.retention.decisions import REASON_NEEDED, Seen
from documents.retention.groups.sheets import (
    Outcome,
    Sheet,
    confirm_group,
    group_sizes,
    grouped,
    rule_in,
    sheet_of,
    still_waits,
)
from documents.retention.models import Record, Rule
from documents.retention.records import redacted_texts
from documents.retention.schedule.rules import usable_rules
from documents.retention.suggestions.awaiting import await_corrections
from documents.retention.suggestions.state import correction_on_its_way, unsuggested
from documents.retention.views.forms import DecisionForm
from documents.retention.views.queue import LAST_BATCH, effect_of_choice, take_last_batch

PAGE_SIZE = 30
OPENING_CHARACTERS = 420
RULES_OFFERED = 5


@allow(ARCHIVISTS)
@require_safe
def groups(request: Request) -> HttpResponse:
    unplaced = visible(request.user, unsuggested()).filter(group="").exists()
    counted = group_sizes.read(request.user)
    sizes = [{"group": key, "size": size} for key, size in counted.value or ()]
    page = Paginator(sizes, PAGE_SIZE).get_page(request.GET.get("page"))
    if counted.at:
        page.object_list = [row for row in page if still_waits(row["group"], request.user)]
    shown = str(crc32(repr([unplaced, counted.is_missing, *page]).encode()))
    if request.htmx and request.GET.get("shown") == shown:
        return HttpResponse(status=204)
    rules = Rule.objects.in_bulk([rule_in(row["group"]) or 0 for row in page])
    rows = [row | {"rule": rules.get(rule_in(row["group"]) or 0)} for row in page]
    for row in rows:
        if row["rule"] is None:
            typical = grouped(request.user).filter(group=row["group"]).order_by("-closeness")[:1]
            row["opening"] = "".join(_openings(list(typical)))
    context = {"page": page, "rows": rows, "unplaced": unplaced, "shown": shown, "counted": counted}
    if request.htmx:
        return render(request, "retention/groups/_list.html", context)
    return render(request, "retention/groups/list.html", context | {"decided": take_last_batch(request)})


@allow(ARCHIVISTS)
@require_safe
def next_group(request: Request) -> HttpResponse:
    """Go to the largest group, or to the one after a group that was skipped.

    With none left, go to the queue.
    """
    coming = await_corrections(request.user)
    counted, skipped = group_sizes.read(request.user), request.GET.get("after")
    keys = [key for key, _size in counted.value or ()]
    for key in (keys[keys.index(skipped) + 1 :] if skipped in keys else keys)[:PAGE_SIZE]:
        if not counted.at or still_waits(key, request.user):
            return redirect("record-group", key)
    return redirect("record-groups" if keys or coming or counted.coming else "retention")


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def sheet(request: Request, key: str) -> HttpResponse:
    if request.method != "POST":
        shown = sheet_of(key, request.user)
        if request.htmx:  # A sheet that was shown while it was being renewed asks whether it has been.
            return HttpResponse(status=204 if _is_renewing(shown) else 200)
        if not shown.shown:
            messages.info(request, _("No record of that group is waiting any more."))
            return redirect("record-groups")
        return _page(request, key, shown, {"left_out": ()})
    form, kept = DecisionForm(request.POST), set(valid_ids(request.POST.getlist("keep")))
    valid, posted = form.is_valid(), form.cleaned_data
    try:
        if not valid or not posted["choice"]:
            raise RefusedError("incomplete", _("The form was incomplete. Choose the rule again."))
        outcome = confirm_group(
            posted["seen"], kept, posted["choice"], by=request.user, reason=posted["reason"]
        )
    except RefusedError as refusal:
        messages.error(request, refusal.message)
        # The same sample comes back with its ticks, however the group has changed.
        shown = _as_posted(request, posted.get("seen", []), key)
        if not shown.shown:
            return redirect("record-groups")
        context = {"chosen": posted.get("choice"), "left_out": {one.pk for one in shown.shown} - kept}
        if refusal.code == REASON_NEEDED:
            going = [
                one
                for one in shown.seen()
                if one.record_id in kept or (one.unseen and not context["left_out"])
            ]
            context |= {"asked": True, "impact": effect_of_choice(going, posted["choice"], request.user)}
        return _page(request, key, shown, context)
    request.session[LAST_BATCH] = str(outcome.batch)
    _report(request, outcome)
    return redirect("record-group-next")


def _as_posted(request: Request, seen: Sequence[Seen], key: str) -> Sheet:
    """Rebuild the sheet that was posted, without the records that no longer wait."""
    members = grouped(request.user)
    left = members.select_related("document").in_bulk([one.record_id for one in seen])
    shown, unseen = (
        [left[one.record_id] for one in seen if one.record_id in left and one.unseen == side]
        for side in (False, True)
    )
    whole = len(shown) == sum(not one.unseen for one in seen)
    unseen = [record for record in unseen if whole and record.group == key]
    return Sheet(shown, unseen, max(members.filter(group=key).count(), len(shown) + len(unseen)))


def _page(request: Request, key: str, shown: Sheet, context: dict[str, Any]) -> HttpResponse:
    rule, chosen = rule_in(key), context.get("chosen")
    renewing = not chosen and _is_renewing(shown)
    guessed = not chosen and any(record.is_guess or record.suggested_id != rule for record in shown.shown)
    marked = chosen.pk if chosen else None if renewing or guessed else rule
    votes: Counter[int] = Counter()
    for record in shown.shown:
        ranked = [record.suggested_id, *(pk for pk, _chance in record.evidence.get("alternatives", []))]
        votes.update({pk: RULES_OFFERED - place for place, pk in enumerate(ranked) if pk})
    order = list(dict.fromkeys(filter(None, [marked, rule, *dict(votes.most_common(RULES_OFFERED))])))
    rules = usable_rules().in_bulk(order[:RULES_OFFERED])
    context = context | {
        "key": key,
        "sheet": shown,
        "total": len(shown.shown) + len(shown.unseen),
        "members": list(zip(shown.shown, _openings(shown.shown), strict=True)),
        "choices": [
            {"rule": rules[pk], "marked": pk == marked, "confidence": None} for pk in order if pk in rules
        ],
        "unfamiliar": rule is None,
        "renewing": renewing,
        "guessed": guessed,
        "decided": take_last_batch(request),
    }
    return render(request, "retention/groups/sheet.html", context)


def _is_renewing(shown: Sheet) -> bool:
    return correction_on_its_way() or any(record.behind for record in shown.shown)


def _openings(records: list[Record]) -> list[str]:
    """The beginning of each record's redacted text."""
    texts = (" ".join(text[: 2 * OPENING_CHARACTERS].split()) for text in redacted_texts(records))
    return [Truncator(text).chars(OPENING_CHARACTERS) for text in texts]


def _report(request: Request, outcome: Outcome) -> None:
    if count := outcome.held_back:
        message = ngettext(
            "%(count)d record that was not shown still waits, because the sample was not confirmed whole.",
            "%(count)d records that were not shown still wait, because the sample was not confirmed whole.",
            count,
        )
        messages.info(request, message % {"count": count})
    if count := outcome.passed_over:
        message = ngettext(
            "%(count)d document had changed since it was shown, and was passed over.",
            "%(count)d documents had changed since they were shown, and were passed over.",
            count,
        )
        messages.warning(request, message % {"count": count})
