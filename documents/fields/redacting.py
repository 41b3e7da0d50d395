"""Taking out of a rule the wording that an earlier version's redaction missed."""

import json

from documents.fields.extraction.narrowing import narrow, words_in
from documents.fields.models import Rule
from documents.models import Passage
from documents.privacy import redact_text
from documents.teaching import stored_reading


def redact_rule(pk: int) -> None:
    """Drop the phrases with a word that is masked wherever the teaching pages print it.

    A rule that would lose every main label stays whole, since its field would stop giving values.
    """
    if (rule := Rule.objects.filter(pk=pk).first()) is None or rule.source is None:
        return
    pages = {spot["page"] - back for spot in rule.content["spots"] for back in (0, 1)} - {0}
    passages = Passage.objects.filter(entry__document=rule.source, page__in=pages).order_by("page")
    text = "\n".join(passages.values_list("text", flat=True))
    if not text and (reading := stored_reading(rule.source)):
        text = reading.text
    masked = words_in(text) - words_in(redact_text(text))
    content = narrow(rule.content, words_in(json.dumps(rule.content, ensure_ascii=False)) - masked)
    if content and content != rule.content:
        # An erasure may have narrowed it meanwhile, and given it another source.
        Rule.objects.filter(pk=pk, source=rule.source).update(content=content)
