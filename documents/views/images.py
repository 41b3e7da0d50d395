import uuid

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.templatetags.static import static
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from documents.files import PAGE_WIDTH, THUMBNAIL_WIDTH, page_image
from documents.highlights import redacted_words
from documents.models import Document
from documents.positions import page_words
from documents.reading import PREVIEW_TYPE, ReaderUnavailableError, UnreadableError

TILE_WIDTH = 480


@allow(EVERYONE)
@require_safe
def thumbnail(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    return page_response(document, 1, THUMBNAIL_WIDTH) if document.page_count else _placeholder()


@allow(EVERYONE)
@require_safe
def page(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    return page_response(get_object_or_404(Document, pk=pk), number, PAGE_WIDTH)


@allow(EVERYONE)
@require_safe
def tile(request: Request, pk: uuid.UUID) -> HttpResponse:
    """The first page, large enough to tell templates apart on a contact sheet."""
    document = get_object_or_404(Document, pk=pk)
    return page_response(document, 1, TILE_WIDTH) if document.page_count else _placeholder()


@allow(EVERYONE)
@require_safe
def highlights(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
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


def page_response(document: Document, number: int, width: int) -> HttpResponse:
    if not 1 <= number <= document.page_count:
        raise Http404
    try:
        image = page_image(document, number, width)
    except (UnreadableError, ReaderUnavailableError, OSError):
        return _placeholder()
    return HttpResponse(image, content_type=PREVIEW_TYPE, headers={"Cache-Control": "private, max-age=3600"})


def _placeholder() -> HttpResponse:
    # A redirect is not cached, so the real page shows once it can be drawn.
    return redirect(static("no-preview.svg"))
