from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from documents.listing import class_tree
from documents.reviewing.choices import typed_choices


@allow(EVERYONE)
@require_safe
def classes(request: Request) -> HttpResponse:
    return render(request, "documents/classes.html", {"branches": class_tree(request.user)})


@allow(REVIEWERS)
@require_safe
def search(request: Request) -> HttpResponse:
    text = request.GET.get("q", "")
    typed = typed_choices(text, meant_new=bool(request.GET.get("new"))) if text.strip() else None
    context = {"text": text, "typed": typed}
    return render(request, "documents/_typed.html", context)
