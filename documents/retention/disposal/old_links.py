"""What an old link to an eliminated document says."""

import uuid

from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from core.models import User
from documents.retention.disposal.models import eliminated


def epitaph(request: HttpRequest) -> str:
    """The sentence for a "not found" answer that says when, and in which batch, a document was eliminated.

    It is empty unless the address names one of the user's documents that a batch destroyed.
    """
    named = request.resolver_match.kwargs if request.resolver_match else {}
    viewer = getattr(request, "auth", None) or request.user  # The API's, or a page's.
    if not isinstance(viewer, User):
        return ""
    try:
        item = eliminated(uuid.UUID(str(named.get("id") or named.get("pk"))), viewer)
    except ValueError:
        return ""
    if item is None:
        return ""
    day = date_format(timezone.localdate(item.eliminated_at), "SHORT_DATE_FORMAT")
    return _("This document was eliminated on %(date)s, in batch %(batch)s.") % {
        "date": day,
        "batch": item.batch,
    }
