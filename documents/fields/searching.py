"""Fetch the pages on which a person's value is looked for, and say why it was not found there."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.errors import RefusedError, UnavailableError
from documents.fields import extraction
from documents.models import Document, Extraction
from documents.reading import Problem, ReaderUnavailableError, UnreadableError
from documents.reasons import AWAITING_OCR, message_for
from documents.storage.positions import PageWords, pages_words, why_unread

SEARCHED_PAGES = 20
OCR_WAIT_SECONDS = 20

Pages = dict[int, PageWords]


class Selection(NamedTuple):
    """A box in fractions of its page. A click is a box with no size."""

    page: int
    shares: Sequence[float]

    def on(self, pages: Mapping[int, PageWords]) -> tuple[int, list[float]]:
        """The page's number, and the box in points."""
        sizes = (pages[self.page].width, pages[self.page].height) * 2
        return self.page, [share * size for share, size in zip(self.shares, sizes, strict=True)]


class Searched(NamedTuple):
    document: Document
    pages: Pages
    problem: str  # Why the reader gave no pages.

    def failure(self) -> RefusedError | None:
        """What kept the pages from being read, if anything did."""
        unread = why_unread(self.pages)
        if unread == AWAITING_OCR:
            message = _("This scan is still being recognised. Try again in a moment.")
            return UnavailableError(AWAITING_OCR, message)
        if not unread and any(page.words for page in self.pages.values()):
            return None
        stored = Extraction.objects.filter(document=self.document).values_list("reading", flat=True).first()
        problem = unread or self.problem or (stored or {}).get("problem")
        if problem and problem != Problem.NO_TEXT_LAYER:
            message = _("The document's text could not be read. %(reason)s")
            return RefusedError(unread or "unreadable", message % {"reason": message_for(problem)})
        return RefusedError("not_recognised", _("This is a scan whose text has not been recognised."))

    def miss(self) -> RefusedError:
        """The refusal that says why a value was not found."""
        if failure := self.failure():
            return failure
        blank = ", ".join(str(number) for number, page in self.pages.items() if not page.words)
        if self.document.page_count > len(self.pages):
            message = _(
                "That value is not on the first %(searched)d of the document's %(total)d pages, and the "
                "rest are not searched. Select it on its page."
            ) % {"searched": SEARCHED_PAGES, "total": self.document.page_count}
        elif blank:
            message = _("That value is not in the text that was read. These pages gave no text: %(pages)s.")
            message %= {"pages": blank}
        else:
            message = _("That value is not in the document's text. Select it, or type it exactly as printed.")
        return RefusedError("value_not_found", message)


def first_pages(document: Document, also: extraction.Place | None = None) -> Searched:
    """Read the document's first pages, and the page of `also`."""
    numbers = {*range(1, min(document.page_count, SEARCHED_PAGES) + 1)}
    # A scanned attachment does not hold up the values on a document's own pages.
    return read_pages(document, numbers | {also.page} if also else numbers, patient=document.scanned)


def read_pages(document: Document, numbers: Iterable[int], *, patient: bool = False) -> Searched:
    """Read the words of some pages. If `patient`, wait a while for scans to be recognised."""
    try:
        wait = OCR_WAIT_SECONDS if patient else 0
        return Searched(document, pages_words(document, sorted(numbers), wait=wait), "")
    except UnreadableError as error:
        return Searched(document, {}, error.problem.value)
    except (ReaderUnavailableError, OSError):
        raise UnavailableError("unavailable", _("The pages cannot be read just now. Try again.")) from None


def selected_place(document: Document, selection: Selection) -> extraction.Place | None:
    """The text under a selection, if there is any."""
    if not 1 <= selection.page <= document.page_count:
        return None
    pages = read_pages(document, [selection.page], patient=True).pages
    return extraction.select(pages, *selection.on(pages)) if selection.page in pages else None
