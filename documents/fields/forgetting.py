"""A rule holds wording from the document that taught it, and must not keep an erased one's own words."""

import re
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from core.text import aligned_key
from documents.fields.extraction.narrowing import narrow
from documents.fields.jobs import classified_documents
from documents.fields.models import Rule
from documents.models import Document, Passage
from documents.teaching import stored_reading


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Another document of the class becomes each rule's source, and the rule keeps the words that it has too.

    With no such document the rule goes. The values that it has found in others stay either way.
    """
    ids = [document.pk for document in erased]
    for rule in Rule.objects.filter(source__in=ids).select_related("field"):
        others = classified_documents(rule.field.template_class_id).exclude(pk__in=ids)
        served = Exists(rule.field.values.filter(document=OuterRef("pk"), flag="").exclude(value=""))
        heir = others.annotate(served=served).order_by("-served", "-uploaded_at").first()
        if heir and (content := narrow(rule.content, _words(heir))):
            Rule.objects.filter(pk=rule.pk).update(content=content, source=heir)
        else:
            rule.delete()


def _words(document: Document) -> set[str]:
    reading = stored_reading(document)
    pages = Passage.objects.filter(entry__document=document).values_list("text", flat=True)
    return set(re.findall(r"[^\W\d_]+", aligned_key("\n".join([reading.text if reading else "", *pages]))))
