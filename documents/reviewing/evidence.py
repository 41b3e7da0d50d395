"""The reasons for a document's suggestion, for the review page."""

from django.utils.translation import gettext_lazy as _

from core.redacted import Summary
from documents.models import Document, Extraction
from documents.reviewing.choices import suggestions_for
from models_registry.layout.explanation import Explanation, explain
from models_registry.layout.features import Channel
from models_registry.models import Example

SIBLINGS = 4
CHANNEL_NAMES = {
    Channel.WORDING: _("wording"),
    Channel.LETTERHEAD: _("letterhead"),
    Channel.TITLE: _("title"),
    Channel.PLACES: _("positions"),
    Channel.TYPE: _("fonts"),
    Channel.PICTURES: _("pictures"),
}


def explain_suggestion(document: Document) -> Explanation | None:
    """Compare a document with its nearest example. None if there is no suggestion, or no example any more."""
    suggestions = suggestions_for(document)
    stored = Extraction.objects.filter(document=document).values_list("summary", flat=True).first()
    if not (suggestions and stored):
        return None
    nearest, *rivals = (
        Example.objects.filter(document_id=one.example_id).first() if one.example_id else None
        for one in suggestions[:2]
    )
    if nearest is None:
        return None
    siblings = Example.objects.filter(template_class=nearest.template_class_id).exclude(
        document_id__in=[nearest.document_id, document.pk]
    )
    return explain(
        Summary.from_json(stored),
        Summary.from_json(nearest.summary),
        [Summary.from_json(sibling.summary) for sibling in siblings.order_by("-pk")[:SIBLINGS]],
        Summary.from_json(rivals[0].summary) if rivals and rivals[0] else None,
    )
