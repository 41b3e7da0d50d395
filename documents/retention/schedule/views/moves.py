"""The page that reviews equivalences and moves records to another edition."""

from typing import Any

from django.contrib import messages
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.text import storable
from core.web import showing_refusal
from documents.retention.models import Edition
from documents.retention.schedule.editing import count_uses
from documents.retention.schedule.editions import (
    equivalence_lines,
    move_records,
    reviewed_pairs,
    set_equivalence,
)
from documents.retention.schedule.previews import Preview, preview_of
from documents.retention.schedule.proposals import propose_from_table
from documents.retention.schedule.views.common import confirming, uploaded_sheets
from documents.retention.views.common import for_every_unit, pick


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def equivalences(request: Request, pk: int) -> HttpResponseBase:
    old = get_object_or_404(Edition, pk=pk)
    editions = Edition.objects.filter(retired=False).exclude(pk=pk)
    new = pick(editions, request.GET["to"]) if "to" in request.GET else editions.first()
    context: dict[str, Any] = {"old": old, "new": new, "editions": editions}
    if new and request.method == "POST":
        anchor, reason = "", request.POST.get("reason", "")
        with showing_refusal(request):
            if "rule" in request.POST:
                anchor = _choose(request, old, new)
            elif "move" in request.POST:
                done = _("Moved records: %(records)d. Templates: %(classes)d. Training texts: %(texts)d.")
                with confirming(request, lambda: _preview(old, new)):
                    messages.success(request, done % move_records(old, new, request.user, reason))
                reason = ""
            else:
                _upload(request, old, new)
        if not reason:  # A refused move is shown again, with the reason that was typed.
            return redirect(f"{request.path}?to={new.pk}{anchor}")
        context["reason"] = reason
    if new:
        lines = equivalence_lines(old, new)
        reviewed = sum(line.reviewed_by is not None for line in lines)
        context |= {"lines": lines, "reviewed": reviewed, "rules": new.rules.filter(heading=False)}
        context["preview"] = _preview(old, new)
    return render(request, "retention/schedule/move.html", context)


def _preview(old: Edition, new: Edition) -> Preview | None:
    changes = {pair.old: pair.new for pair in reviewed_pairs(old, new) if pair.new}
    return preview_of(changes, f"move {old.pk} {new.pk}")


def _choose(request: Request, old: Edition, new: Edition) -> str:
    """Approve the rule that the page showed, or propose a typed code. Returns the anchor of the rule's row.

    A typed code is first shown beside the old rule, so that nobody approves a rule unseen.
    """
    rule = pick(old.rules.all(), request.POST["rule"])
    if "approve" in request.POST:
        set_equivalence(rule, pick(new.rules.all(), request.POST["approve"]), request.user)
    elif target := new.rules.filter(code=storable(request.POST.get("code", ""))).first():
        set_equivalence(rule, target, None)
    else:
        raise RefusedError("bad_rule", _("The new edition has no rule with that code."))
    return f"#rule-{rule.pk}"


def _upload(request: Request, old: Edition, new: Edition) -> None:
    count, split = propose_from_table(uploaded_sheets(request), old, new, request.user)
    messages.success(request, _("Rules that the table has a proposal for: %(count)d.") % {"count": count})
    used = old.rules.filter(pk__in=count_uses(old.rules.values("pk"))).values_list("code", flat=True)
    if parts := "; ".join(f"{code} → {', '.join(split[code])}" for code in used if code in split):
        warning = _("The table splits these codes, and the longest period is proposed for each: %(parts)s.")
        messages.warning(request, warning % {"parts": parts})
