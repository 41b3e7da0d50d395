"""A rule holds wording from the document that taught it, and must keep none that is that document's own."""

from collections.abc import Sequence

from documents.fields.extraction.rules import words_in
from documents.fields.extraction.tables import narrow_table
from documents.fields.forgetting import next_source, text_of, unmasked_words
from documents.fields.tables.models import TableRule
from documents.models import Document


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Make another document of the template each rule's source, and keep only the words that it has too.

    With no such document the rule goes. The rows that it has found in others stay either way.
    """
    ids = [document.pk for document in erased]
    for rule in TableRule.objects.filter(source__in=ids).select_related("table"):
        heir = next_source(
            rule.table.template_class_id, ids, rule.table.grids.filter(flag="", row_count__gt=0)
        )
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
    content = narrow_table(rule.content, unmasked_words(rule.content, text))
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        TableRule.objects.filter(pk=pk, source=rule.source).update(content=content)
