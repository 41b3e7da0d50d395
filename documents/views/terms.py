"""The panel that shows, and changes, what is redacted from a document's example."""

import uuid

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.errors import RefusedError
from documents.access import document_for
from documents.models import Document
from documents.privacy import list_terms
from documents.privacy.terms import find_terms
from documents.reading import Reading
from documents.review import change_terms
from documents.teaching import stored_reading

KINDS = {
    "name": _("name"),
    "email": _("e-mail address"),
    "address": _("address"),
    "plate": _("number plate"),
    "chassis": _("chassis number"),
}


@allow(EVERYONE)
@require_safe
def terms(request: Request, pk: uuid.UUID) -> HttpResponse:
    return _panel(request, document_for(request.user, pk))


@allow(REVIEWERS)
@require_POST
def change(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Change one term: `add` it, `release` it, or `reset` it to what automatic redaction does."""
    document = document_for(request.user, pk)
    add, release, reset = (request.POST.get(name, "") for name in ("add", "release", "reset"))
    added = [term for term in document.added_terms if term not in (release, reset)]
    released = [term for term in document.released_terms if term not in (add, reset)]
    try:
        change_terms(document, added=[*added, add], released=[*released, release], by=request.user)
    except RefusedError as error:
        document.refresh_from_db()
        return _panel(request, document, error.message)
    return _panel(request, document)


def _panel(request: Request, document: Document, error: str = "") -> HttpResponse:
    reading = stored_reading(document)
    found = list_terms(reading, document.added_terms, document.released_terms) if reading else []
    context = {
        "document": document,
        "readable": reading is not None and not reading.problem,
        "terms": [(term, KINDS.get(term.kind, "")) for term in found if term.kind != "term"],
        "absent": _absent(reading, [*document.added_terms, *document.released_terms]) if reading else set(),
        "error": error,
    }
    return render(request, "documents/_terms.html", context)


def _absent(reading: Reading, terms: list[str]) -> set[str]:
    """The terms that are neither in the text that was read nor in the metadata."""
    texts = [reading.text, *(value for _key, value in reading.metadata)]
    return {term for term in terms if not any(any(find_terms(text, [term])) for text in texts)}
