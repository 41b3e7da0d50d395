"""What an old link to an eliminated document says."""

import uuid

from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from documents.retention.disposal.models import eliminated


def epitaph(request: HttpRequest) -> str:
    """Empty unless the address names a document that a batch destroyed."""
    named = request.resolver_match.kwargs if request.resolver_match else {}
    try:
        item = eliminated(uuid.UUID(str(named.get("id") or named.get("pk"))))
    except ValueError:
        return ""
    if item is None:
        return ""
    day = date_format(timezone.localdate(item.eliminated_at), "SHORT_DATE_FORMAT")
    return _("This document was eliminated on %(date)s, in batch %(batch)s.") % {
        "date": day,
        "batch": item.batch,
    }
