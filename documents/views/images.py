"""The pictures of a document's pages, and the marks on what is redacted."""

import uuid

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.access import document_for
from documents.models import Document
from documents.reading import ReaderUnavailableError, UnreadableError
from documents.reviewing.highlights import redacted_words
from documents.storage.downloads import page_response, placeholder_response
from documents.storage.files import PAGE_WIDTH, THUMBNAIL_WIDTH
from documents.storage.positions import page_words

TILE_WIDTH = 480


@allow(EVERYONE)
@require_safe
def thumbnail(request: Request, pk: uuid.UUID) -> HttpResponse:
    return _first_page(document_for(request.user, pk), THUMBNAIL_WIDTH)


@allow(EVERYONE)
@require_safe
def page(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    return page_response(document_for(request.user, pk), number, PAGE_WIDTH)


@allow(EVERYONE)
@require_safe
def tile(request: Request, pk: uuid.UUID) -> HttpResponse:
    """The first page, large enough to tell templates apart on a contact sheet."""
    return _first_page(document_for(request.user, pk), TILE_WIDTH)


@allow(EVERYONE)
@require_safe
def highlights(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    document = document_for(request.user, pk)
    if not 1 <= number <= document.page_count:
        raise Http404
    try:
        words = page_words(document, number)
    except (UnreadableError, ReaderUnavailableError, OSError):
        return render(request, "documents/_highlights.html")
    marks = [
        (word.left, word.top, round(word.right - word.left, 1), round(word.bottom - word.top, 1), digits)
        for word, digits in redacted_words(document, number, words)
    ]
    return render(request, "documents/_highlights.html", {"page": words, "marks": marks})


def _first_page(document: Document, width: int) -> HttpResponse:
    return page_response(document, 1, width) if document.page_count else placeholder_response()
