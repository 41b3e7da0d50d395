"""The routes that the upload page's script calls for folders, manifests and ZIP files."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from core.access import EVERYONE, Request, allow
from core.errors import RefusedError, TooLargeError
from core.text import storable
from documents.access import visible
from documents.forms import posted_details
from documents.inflow.jobs import State, receive_zip, start_unpacking, stop_unpacking, zip_runs
from documents.inflow.manifests import Manifest, read_manifest
from documents.inflow.plans import MOST_FILES, plan_files
from documents.inflow.upload import check_may_teach, one_file, refusals_as_text
from documents.listing import find_documents

ROWS_AT_ONCE = 100


@allow(EVERYONE)
@require_POST
@refusals_as_text
def plan(request: Request) -> HttpResponse:
    """Say what would become of each path in a posted file, one a line. Stores nothing."""
    paths = one_file(request).read(MOST_FILES * 1024).decode(errors="replace").split("\n", MOST_FILES)
    if len(paths) > MOST_FILES:
        message = _("Teach or describe at most %(limit)d files at a time.")
        raise TooLargeError("too_many_files", message % {"limit": MOST_FILES})
    made = plan_files(
        [storable(path)[-1024:] for path in paths],
        manifest=_manifest(request),
        teach=_teaches(request),
        defaults=posted_details(request.POST),
    )
    context = {"report": made.report, "asking": _teaches(request)}
    return JsonResponse({"files": made.files, "card": render_to_string("inflow/_report.html", context)})


@allow(EVERYONE)
@require_POST
@refusals_as_text
def upload_zip(request: Request) -> HttpResponse:
    run = receive_zip(
        one_file(request),
        by=request.user,
        defaults=posted_details(request.POST),
        manifest=_manifest(request),
        teach=_teaches(request),
        retention_only=request.POST.get("retention_only") == "on",
    )
    return JsonResponse({"url": reverse("upload-zip-run", args=[run.pk])})


@allow(EVERYONE)
@require_http_methods(["GET", "HEAD", "POST"])
@refusals_as_text
def zip_run(request: Request, pk: int) -> HttpResponse:
    """Give a ZIP's sender its state, and its rows from `after` on. A POST starts or stops the unpacking."""
    run = get_object_or_404(zip_runs().defer("options"), pk=pk, started_by=request.user)
    if request.method == "POST":
        if request.POST.get("answer") == "start":
            check_may_teach(request)
            start_unpacking(run)
        elif request.POST.get("answer") == "stop":
            stop_unpacking(run)
        else:
            raise RefusedError("invalid_answer", _("Choose to start or to stop."))
        return JsonResponse({})
    given = request.GET.get("after", "")
    after = int(given[:9]) if given.isdecimal() else 0
    rows = run.result["rows"][after : after + ROWS_AT_ONCE]
    stored = visible(request.user, find_documents({})).filter(
        pk__in=[row["id"] for row in rows if "id" in row]
    )
    documents = {str(document.pk): document for document in stored}

    def shown(row: dict[str, str]) -> dict[str, str]:
        if (document := documents.get(row.get("id", ""))) is None:
            return {"path": row.get("path", ""), "refusal": row.get("refusal") or _("It was since removed.")}
        context = {"document": document, "duplicate": "path" in row, "sent_name": row.get("path")}
        context["restored"] = "restored" in row
        return {"html": render_to_string("documents/_uploaded.html", context)}

    context = {"report": run.result, "state": run.state, "asking": run.state == State.WAITING}
    return JsonResponse(
        {
            "state": run.state,
            "total": run.result["total"],
            "rows": [shown(row) for row in rows],
            "card": render_to_string("inflow/_report.html", context),
        }
    )


def _teaches(request: Request) -> bool:
    if teach := request.POST.get("teach") == "on":
        check_may_teach(request)
    return teach


def _manifest(request: Request) -> Manifest | None:
    files = request.FILES.getlist("manifest")
    if len(files) > 1:
        raise RefusedError("several_manifests", _("There is more than one manifest. Keep only one."))
    return read_manifest(files[0]) if files else None
