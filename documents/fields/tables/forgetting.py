"""A rule holds wording from the document that taught it, and must keep none that is that document's own."""

import json
import re
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from core.text import aligned_key
from documents.fields.extraction.tables import narrow_table
from documents.fields.jobs import classified_documents
from documents.fields.tables.models import TableRule
from documents.models import Document, Passage
from documents.privacy import redact_text
from documents.teaching import stored_reading


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Make another document of the template each rule's source, and keep only the words that it has too.

    With no such document the rule goes. The rows that it has found in others stay either way.
    """
    ids = [document.pk for document in erased]
    for rule in TableRule.objects.filter(source__in=ids).select_related("table"):
        others = classified_documents(rule.table.template_class_id).exclude(pk__in=ids)
        served = Exists(rule.table.grids.filter(document=OuterRef("pk"), flag="", row_count__gt=0))
        heir = others.annotate(served=served).order_by("-served", "-uploaded_at").first()
        if heir and (content := narrow_table(rule.content, _words(_text(heir)))):
            TableRule.objects.filter(pk=rule.pk).update(content=content, source=heir)
        else:
            rule.delete()


def redact_rule(pk: int) -> None:
    """Drop the phrases with a word that is now masked wherever the teaching pages print it.

    A rule that would be of no more use stays whole, as a field's does.
    """
    if (rule := TableRule.objects.filter(pk=pk).first()) is None or rule.source is None:
        return
    text = _text(rule.source, page__in=[rule.content["page"] - 1, rule.content["page"]])
    masked = _words(text) - _words(redact_text(text))
    content = narrow_table(rule.content, _words(json.dumps(rule.content, ensure_ascii=False)) - masked)
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        TableRule.objects.filter(pk=pk, source=rule.source).update(content=content)


def _text(document: Document, **pages: object) -> str:
    passages = Passage.objects.filter(entry__document=document, **pages).order_by("page")
    reading = stored_reading(document)
    return "\n".join([reading.text if reading else "", *passages.values_list("text", flat=True)])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", aligned_key(text)))
