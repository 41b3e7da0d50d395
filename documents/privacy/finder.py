"""Find everything in a text that must be masked."""

import re
from collections.abc import Sequence

from documents.privacy.spans import Span, merge_spans

EMAIL = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,255}")
LABELLED = re.compile(
    r"(?i)\b(?:segurad[oa]|proponente|condutor|corretor|pagador|sacado|nome|name): ?([^\d\n:]{2,80})"
)


def find_spans(text: str, added: Sequence[str] = (), released: Sequence[str] = ()) -> list[Span]:
    kept = {term.casefold() for term in released}
    spans = [Span(*m.span(1), "name") for m in LABELLED.finditer(text) if m[1].casefold() not in kept]
    spans += [Span(*m.span(), "email") for m in EMAIL.finditer(text)]
    spans += [Span(*m.span(), "digits") for m in re.finditer(r"\d+", text)]
    for term in filter(str.strip, added):
        spans += [Span(*m.span(), "term") for m in re.finditer(rf"(?i)\b{re.escape(term)}\b", text)]
    return merge_spans(spans)
