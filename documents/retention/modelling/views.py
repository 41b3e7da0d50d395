"""The pages that show retention models."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import ADMINS, Request, allow
from core.charts import show_share
from documents.curation.redacting import current_redaction
from documents.reports.tables import export
from documents.retention.modelling import agreement, display, errors, loop
from documents.retention.modelling.comparison import COMPARISON
from documents.retention.modelling.forms import ARCHITECTURES, SettingsForm, TrainingForm
from documents.retention.modelling.jobs import GOING_LIVE, new_decisions, under_way
from documents.retention.modelling.readiness import obstacle
from documents.retention.modelling.scoring import as_served, rejudged
from models_registry import versions
from models_registry.models import ModelVersion

PAGE_SIZE = 20


@allow(ADMINS)
@require_safe
def models(request: Request) -> HttpResponse:
    state, latest, training = versions.model_state(), ModelVersion.objects.first(), under_way()
    page = Paginator(ModelVersion.objects.select_related("started_by"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    context = {
        "state": state,
        "live": _described(state.live, state.cautious) if state.live else None,
        "unusable": _why_unusable(state.live),
        "redaction": current_redaction(),
        "outdated": list(versions.outdated_versions().order_by("pk").values_list("pk", flat=True)),
        "going_live": GOING_LIVE,
        "previous": versions.previous_version(state.live),
        "latest": _described(latest, state.cautious) if latest else None,
        "page": page,
        "rows": [_described(one, state.cautious) for one in page],
        "training": training,
        "charts": display.curves(training) if training else [],
        "obstacle": "" if training else obstacle(),
        "new_decisions": new_decisions(state),
        "agreement": errors.agreement(),
        "trend": agreement.trend(),
        "fall": agreement.fall_in_agreement(state),
        "unlearned": errors.unlearned(state.live) if state.live else None,
        "run": (run := loop.LOOP.requested(request)),
        "loop": loop.shown(run.result) if run and run.result else None,
        "training_form": TrainingForm(),
        "settings_form": SettingsForm(initial=vars(state)),
    }
    return render(request, "retention/models.html", context)


@allow(ADMINS)
@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    training = ModelVersion.objects.filter(pk=pk, state__in=versions.UNDER_WAY).first()
    if training is None:
        return HttpResponseClientRefresh()
    if request.GET.get("shown") == f"{training.state}-{len(training.curves)}":
        return HttpResponse(status=204)  # Drawing it again would close an opened table of figures.
    context = {"training": training, "charts": display.curves(training)}
    return render(request, "retention/_models_progress.html", context)


@allow(ADMINS)
@require_safe
def version(request: Request, pk: int) -> HttpResponseBase:
    shown, state = get_object_or_404(ModelVersion, pk=pk), versions.model_state()
    tables = {}
    if shown.figures:
        tables = display.tables(
            {_("caution off"): shown.figures["off"], _("caution on"): shown.figures["on"]}
        )
    if "format" in request.GET:
        return export(request, f"model-{pk}", tables)
    context: dict[str, Any] = {"state": state, "tables": tables, "charts": display.curves(shown)}
    if shown.figures:
        served = as_served(shown.figures, state.cautious)
        context |= {"matrix": errors.period_matrix(served), "reliability": errors.reliability_plot(served)}
        context["rejudged"] = any(rejudged(shown.figures[side])["rejudged"] for side in ("off", "on"))
    return render(request, "retention/models_version.html", context | _described(shown, state.cautious))


@allow(ADMINS)
@require_safe
def comparison(request: Request) -> HttpResponseBase:
    context, tables = COMPARISON.context(request), {}
    if context["result"] and all(sides := context["result"]["sides"]):
        titles = [_("version %(id)d") % {"id": pk} for pk in context["run"].options["versions"]]
        tables = display.tables(dict(zip(titles, sides, strict=True)))
        context["rejudged"] = any(rejudged(side)["rejudged"] for side in sides)
    if "format" in request.GET:
        return export(request, "models", tables)
    compared = context["run"].options["versions"] if context["run"] else []
    context |= {
        "tables": tables,
        "state": versions.model_state(),
        "compared": ModelVersion.objects.filter(pk__in=compared).order_by("pk"),
    }
    return render(request, "retention/models_comparison.html", context)


def _described(version: ModelVersion, cautious: bool) -> dict[str, Any]:
    figures = rejudged(as_served(version.figures, cautious)) if version.figures else None
    return {
        "version": version,
        "architecture": ARCHITECTURES.get(version.settings["architecture"], "–"),
        "figures": figures,
        "accuracy": show_share(figures["accuracy"]) if figures else "–",
        "outcome": display.outcome(version),
    }


def _why_unusable(live: ModelVersion | None) -> str:
    try:
        if live:
            versions.load(live)
    except versions.UnusableModelError as error:
        return error.message
    return ""
