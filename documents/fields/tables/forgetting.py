"""A rule holds wording from the document that taught it, and must keep none that is that document's own."""

import json
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from documents.fields.extraction.narrowing import words_in
from documents.fields.extraction.tables import narrow_table
from documents.fields.forgetting import text_of
from documents.fields.jobs import classified_documents
from documents.fields.tables.models import TableRule
from documents.models import Document
from documents.privacy import redact_text


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Make another document of the template each rule's source, and keep only the words that it has too.

    With no such document the rule goes. The rows that it has found in others stay either way.
    """
    ids = [document.pk for document in erased]
    for rule in TableRule.objects.filter(source__in=ids).select_related("table"):
        others = classified_documents(rule.table.template_class_id).exclude(pk__in=ids)
        served = Exists(rule.table.grids.filter(document=OuterRef("pk"), flag="", row_count__gt=0))
        heir = others.annotate(served=served).order_by("-served", "-uploaded_at").first()
        if heir and (content := narrow_table(rule.content, words_in(text_of(heir)))):
            TableRule.objects.filter(pk=rule.pk).update(content=content, source=heir)
        else:
            rule.delete()


def redact_rule(pk: int) -> None:
    """Drop the phrases with a word that is now masked wherever the teaching pages print it.

    A rule that would be of no more use stays whole, as a field's does.
    """
    if (rule := TableRule.objects.filter(pk=pk).first()) is None or rule.source is None:
        return
    text = text_of(rule.source, page__in=[rule.content["page"] - 1, rule.content["page"]])
    masked = words_in(text) - words_in(redact_text(text))
    content = narrow_table(rule.content, words_in(json.dumps(rule.content, ensure_ascii=False)) - masked)
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        TableRule.objects.filter(pk=pk, source=rule.source).update(content=content)
