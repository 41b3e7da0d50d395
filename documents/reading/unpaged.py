"""Reading the kinds of file that have no fixed pages."""

from core.decoding import decode_text
from documents.reading.kinds import MESSAGES, Kind
from documents.reading.limits import MAX_MARGIN_CHARACTERS
from documents.reading.mail import message_lines
from documents.reading.markup import html_lines
from documents.reading.office import margin_lines, office_lines
from documents.reading.plain import clean_lines
from documents.reading.result import Line, Problem, Reading, UnreadableError


def read_unpaged(data: bytes, kind: Kind) -> Reading:
    lines = tuple(Line(text) for text in clean_lines(_raw_lines(data, kind)))
    # A letterhead is the same on all of an office's papers, so it says nothing of what one is about.
    in_margins = margin_lines(data) if kind in (Kind.DOCX, Kind.ODT) else []
    margins = tuple(Line(text) for text in clean_lines(in_margins, MAX_MARGIN_CHARACTERS))
    if not lines:
        return Reading(margins) if margins else Reading(problem=Problem.NO_TEXT)
    return Reading(lines, left_out=margins)


def _raw_lines(data: bytes, kind: Kind) -> list[str]:
    if kind in MESSAGES:
        return message_lines(data)
    if kind in (Kind.DOCX, Kind.ODT):
        try:
            return office_lines(data)
        except (UnreadableError, MemoryError, RecursionError):
            raise
        except Exception:  # The ZIP and XML parsers raise a dozen kinds.
            raise UnreadableError(Problem.WRONG_CONTENT) from None
    if (text := decode_text(data)) is None:
        raise UnreadableError(Problem.WRONG_CONTENT)
    return html_lines(text) if kind is Kind.HTML else text.splitlines()
