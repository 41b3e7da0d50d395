"""What a field has learned from all its lessons, ready to read documents with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from documents.fields import extraction
from documents.fields.models import Field, Value
from documents.storage.positions import PageWords


class Reads(Protocol):
    def pages_needed(self, page_count: int) -> list[int]: ...
    def read(self, pages: Mapping[int, PageWords]) -> extraction.Found: ...


BORROWED: list[Callable[[Field], Reads | None]] = []
"""From the layers above: how to read a field that has no rule of its own."""


@dataclass(frozen=True)
class Reader:
    field: Field
    rules: list[extraction.Rule]

    def pages_needed(self, page_count: int) -> list[int]:
        return extraction.pages_needed(self.rules, page_count)

    def read(self, pages: Mapping[int, PageWords]) -> extraction.Found:
        return extraction.extract(self.rules, pages, self.field.type, self.field.convention)


def reader_of(field: Field, answer: Value | None = None, rule: extraction.Rule | None = None) -> Reader:
    """Weigh a field's rules by the values that people have given. It may read pages, so call it in a job.

    With an `answer`, the reader is as it would be if that taught, and `rule` replaced its document's own.
    """
    stored = field.rules.exclude(source=answer.document_id) if answer else field.rules.all()
    return Reader(field, [*(known.content for known in stored), *([rule] if rule else [])])


def own_or_borrowed(field: Field) -> Reads:
    own = reader_of(field)
    return own if own.rules else next(filter(None, (lend(field) for lend in BORROWED)), own)
