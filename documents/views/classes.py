"""The templates page, and the review desk's search for a template."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from documents.reviewing.choices import typed_choices
from documents.taxonomy.catalogue import Catalogue

PAGE_SIZE, LONGEST_SEARCH = 48, 200


@allow(EVERYONE)
@require_safe
def classes(request: Request) -> HttpResponse:
    catalogue, text = Catalogue(request.user), request.GET.get("q", "")[:LONGEST_SEARCH].strip()
    named, only_lacking = catalogue.named(text), request.GET.get("fields") == "missing"
    lacking = list(filter(catalogue.lacks_fields, named))
    page = Paginator(lacking if only_lacking else named, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "branches": catalogue.listed(list(page)),
        "page": page,
        "text": text,
        "only_lacking": only_lacking,
        "counts": {"all": len(catalogue.templates), "named": len(named), "lacking": len(lacking)},
    }
    return render(request, "documents/classes.html", context)


@allow(REVIEWERS)
@require_safe
def search(request: Request) -> HttpResponse:
    text = request.GET.get("q", "")
    typed = typed_choices(text, meant_new=bool(request.GET.get("new"))) if text.strip() else None
    context = {"text": text, "typed": typed}
    return render(request, "documents/_typed.html", context)
