"""A rule holds wording from the document that taught it, and must not keep an erased one's own words."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from documents.fields.extraction.narrowing import narrow, words_in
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
        if heir and (content := narrow(rule.content, words_in(text_of(heir)))):
            Rule.objects.filter(pk=rule.pk).update(content=content, source=heir)
        else:
            rule.delete()


def text_of(document: Document, **pages: object) -> str:
    """The text that a document was matched on, and that of its indexed pages or of some of them."""
    passages = Passage.objects.filter(entry__document=document, **pages).order_by("page")
    reading = stored_reading(document)
    return "\n".join([reading.text if reading else "", *passages.values_list("text", flat=True)])
