"""Build a field's reader: its rules, with how each has fared on the values that people gave."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from documents.fields import extraction
from documents.fields.extraction.layout import Page
from documents.fields.models import Field, Origin, Rule, Value, threshold
from documents.reading import UnreadableError
from documents.storage.positions import pages_words, why_unread

METHOD = 1  # Raise it when a stored rule may read differently, so that its trials are run again.
ANSWERS = 200
OLDEST_RULES, NEWEST_RULES = 10, 30


class Reads(Protocol):
    def pages_needed(self, page_count: int) -> list[int]: ...
    def read(self, pages: Mapping[int, Page]) -> extraction.Found: ...


BORROWED: list[Callable[[Field], Reads | None]] = []
"""From the layers above: how to read a field that has no rule of its own."""


@dataclass(frozen=True)
class Reader:
    field: Field
    rules: list[extraction.Rule]
    evidence: extraction.Evidence
    threshold: float

    def pages_needed(self, page_count: int) -> list[int]:
        return extraction.pages_needed(self.rules, page_count)

    def read(self, pages: Mapping[int, Page]) -> extraction.Found:
        type, convention = self.field.type, self.field.convention
        return extraction.extract(self.rules, pages, type, convention, self.evidence, self.threshold)

    @property
    def standing(self) -> str:
        return _digest(self.evidence.gist(self.field.type))


class Readers:
    """The readers for a batch of documents, each made once."""

    def __init__(self) -> None:
        self._made: dict[Field, Reads] = {}
        self._threshold = threshold()

    def of(self, fields: Sequence[Field]) -> dict[Field, Reads]:
        """A field with no rule of its own may borrow a reader."""
        for field in fields:
            if field not in self._made:
                own = reader_of(field, asking_below=self._threshold)
                lent = (lend(field) for lend in BORROWED if not own.rules)
                self._made[field] = next(filter(None, lent), own)
        return {field: self._made[field] for field in fields}


def reader_of(
    field: Field,
    answer: Value | None = None,
    rule: extraction.Rule | None = None,
    *,
    asking_below: float | None = None,
) -> Reader:
    """Weigh a field's rules by the values that people have given. It may read pages, so call it in a job.

    With an `answer`, the reader is as it would be if that taught, and `rule` replaced its document's own.
    """
    stored = field.rules.exclude(source=answer.document_id) if answer else field.rules.all()
    newest = list(stored.order_by("-pk")[:NEWEST_RULES])[::-1]
    oldest = stored[:OLDEST_RULES] if len(newest) == NEWEST_RULES else []
    kept = [*(known for known in oldest if known not in newest), *newest]
    rules = [*(_current(field, known) for known in kept), *([rule] if rule else [])]
    if not rules:
        return Reader(field, [], extraction.Evidence(), 1)
    given = field.values.exclude(origin=Origin.RULE).filter(teaches=True, type=field.type)
    given = given.exclude(document=answer.document_id) if answer else given
    sources = [known.source_id for known in kept]
    answers = {row.pk: row for row in given.order_by("-pk")[:ANSWERS]}
    if len(answers) == ANSWERS:
        answers |= {row.pk: row for row in given.filter(document__in=filter(None, sources))}
    order = {source: at for at, source in enumerate(sources)}
    rows = sorted(answers.values(), key=lambda row: order.get(row.document_id, -1))
    digests = [_digest(content) for content in rules]
    tried = [
        _try(field, rules, digests, row, keep=answer is None) for row in [*rows, *filter(None, [answer])]
    ]
    return Reader(
        field, rules, extraction.Evidence(tried), threshold() if asking_below is None else asking_below
    )


def _current(field: Field, rule: Rule) -> extraction.Rule:
    """A rule's content in the current format. One of version 1 knew no headings, and is learned again."""
    content: extraction.Rule = rule.content
    if content["version"] > 1:
        return content
    lessons = field.values.filter(document=rule.source_id, page__isnull=False).exclude(origin=Origin.RULE)
    if not (row := lessons.first()):
        return content
    numbers = {spot["page"] for spot in content["spots"]}
    with suppress(UnreadableError, FileNotFoundError, extraction.NoAnchorError):
        last = row.document.page_count
        pages = pages_words(row.document, sorted({*numbers, *(max(1, n - 1) for n in numbers), last}))
        places = [p for p in extraction.locate(pages, row.printed, field.type) if p.page in numbers]
        learned = extraction.learn(pages, places, field.type, field.name)
        # The person may have selected one of several places.
        labels = [spot["anchors"][0]["label"] for spot in content["spots"]]
        spots = [spot for spot in learned["spots"] if spot["anchors"][0]["label"] in labels]
        if len(spots) == len(labels):
            content = {**learned, "spots": [{k: v for k, v in s.items() if k != "spare"} for s in spots]}
    content = {**content, "version": 2}  # Whatever came of it, it is not tried again.
    Rule.objects.filter(pk=rule.pk, source=rule.source_id).update(content=content)
    return content


def _try(
    field: Field, rules: Sequence[extraction.Rule], digests: Sequence[str], row: Value, *, keep: bool
) -> extraction.Answer:
    """Try the rules on an answer's document. A value that is not on the page says nothing of them."""
    if row.value and row.page is None:
        return extraction.Answer(row.value, [])
    keys = [_digest([METHOD, field.convention, row.value, digest]) for digest in digests]
    if untried := {key: rule for key, rule in zip(keys, rules, strict=True) if key not in row.trials}:
        new = list(untried.values())
        try:
            pages = pages_words(row.document, extraction.pages_needed(new, row.document.page_count))
        except (UnreadableError, FileNotFoundError):
            return extraction.Answer(row.value, [])
        outcomes = extraction.try_rules(new, pages, field.type, field.convention, row.value)
        known = row.trials | dict(zip(untried, outcomes, strict=True))
        row.trials = {key: known[key] for key in keys}
        if keep and not why_unread(pages):
            Value.objects.filter(pk=row.pk).update(trials=row.trials)
    return extraction.Answer(row.value, [row.trials[key] for key in keys])


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
