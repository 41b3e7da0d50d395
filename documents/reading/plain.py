"""Lines of text that has no pages."""

from collections.abc import Iterable, Iterator

from documents.reading.cleaning import clean_text
from documents.reading.limits import MAX_TEXT_CHARACTERS


def clean_lines(lines: Iterable[str], most: int = MAX_TEXT_CHARACTERS) -> Iterator[str]:
    """The lines that are not empty, up to `most` characters in all."""
    for raw in lines:
        line = clean_text(raw)
        if len(line) > most:
            # Cut between words: half an e-mail address would escape redaction.
            yield line[: most + 1].rpartition(" ")[0] or line[:most]
            return
        if line:
            yield line
            most -= len(line)
        if not most:
            return
