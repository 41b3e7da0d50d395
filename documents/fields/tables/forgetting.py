"""Keep personal words out of tables' rules, as `fields.forgetting` does for those of fields."""

from collections.abc import Sequence

from documents.fields.extraction.rules import words_in
from documents.fields.extraction.tables import narrow_table
from documents.fields.forgetting import next_source, text_of, unmasked_words
from documents.fields.tables.models import TableRule
from documents.models import Document


def hand_rules_over(erased: Sequence[Document]) -> None:
    """Give the erased documents' rules another source, keeping only the words that it has too.

    A rule with no such document in its template is deleted. The rows that it has found stay.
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
    """Take out of a rule the words that redaction masks on the pages that taught it.

    A rule that would lose most of its headings stays whole, since its table would stop giving rows.
    """
    if (rule := TableRule.objects.filter(pk=pk).first()) is None or rule.source is None:
        return
    text = text_of(rule.source, page__in=[rule.content["page"] - 1, rule.content["page"]])
    content = narrow_table(rule.content, unmasked_words(rule.content, text))
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        TableRule.objects.filter(pk=pk, source=rule.source).update(content=content)
