"""Keep personal words out of rules, when their source is erased and when redaction improves.

A rule holds wording from its source, the document that taught it.
"""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from documents.fields.extraction.rules import narrow, words_in
from documents.fields.jobs import classified_documents
from documents.fields.models import Rule
from documents.models import Document, Passage
from documents.privacy import redact_text
from documents.teaching import stored_reading


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Give the erased documents' rules another source, keeping only the words that it has too.

    A rule with no such document in its template is deleted. The values that it has found stay.
    """
    ids = [document.pk for document in erased]
    for rule in Rule.objects.filter(source__in=ids).select_related("field"):
        heir = next_source(
            rule.field.template_class_id, ids, rule.field.values.filter(flag="").exclude(value="")
        )
        if heir and (content := narrow(rule.content, words_in(text_of(heir)))):
            Rule.objects.filter(pk=rule.pk).update(content=content, source=heir)
        else:
            rule.delete()


def redact_rule(pk: int) -> None:
    """Take out of a rule the phrases with a word that redaction masks on the pages that taught it.

    A rule that would lose every main label stays whole, since its field would stop giving values.
    """
    if (rule := Rule.objects.filter(pk=pk).first()) is None or rule.source is None:
        return
    pages = {spot["page"] - back for spot in rule.content["spots"] for back in (0, 1)} - {0}
    passages = Passage.objects.filter(entry__document=rule.source, page__in=pages).order_by("page")
    text = "\n".join(passages.values_list("text", flat=True))
    if not text and (reading := stored_reading(rule.source)):
        text = reading.text
    content = narrow(rule.content, unmasked_words(rule.content, text))
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        Rule.objects.filter(pk=pk, source=rule.source).update(content=content)


def next_source(class_id: int, erased: Sequence[UUID], found: QuerySet[Any]) -> Document | None:
    """The template's newest remaining document, by preference one in which the rule has `found` something."""
    others = classified_documents(class_id).exclude(pk__in=erased)
    served = Exists(found.filter(document=OuterRef("pk")))
    return others.annotate(served=served).order_by("-served", "-uploaded_at").first()


def unmasked_words(content: object, text: str) -> set[str]:
    """A rule's words, less those that redaction masks wherever they stand in this text."""
    masked = words_in(text) - words_in(redact_text(text))
    return words_in(json.dumps(content, ensure_ascii=False)) - masked


def text_of(document: Document, **pages: object) -> str:
    """The text that a document was matched on, and that of its indexed pages or of some of them."""
    passages = Passage.objects.filter(entry__document=document, **pages).order_by("page")
    reading = stored_reading(document)
    return "\n".join([reading.text if reading else "", *passages.values_list("text", flat=True)])
