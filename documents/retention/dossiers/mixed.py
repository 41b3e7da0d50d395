"""Mixed dossiers, which hold several issuers' records.

None of those is destroyed until an archivist decides.
"""

import uuid
from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from core.models import User
from documents.access import visible
from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import chunks, lock_custody


def in_mixed_dossier() -> Q:
    """A filter for the documents in a mixed dossier."""
    return Q(pk__in=Custody.objects.filter(mixed=True).values("pk"))


def count_mixed(viewer: User | None = None) -> int:
    # The subquery makes SQLite start from the few mixed rows, and not from all of a unit's.
    mixed = visible(viewer, Custody.objects.filter(pk__in=Custody.objects.filter(mixed=True).values("pk")))
    return mixed.values("dossier").distinct().count()


def may_delete(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    if way == Way.BIN:
        return {}
    lock_custody()
    mixed = Custody.objects.filter(mixed=True).values_list("pk", flat=True)
    reason = _("Its dossier mixes issuers, and waits for an archivist’s decision.")
    return {pk: reason for chunk in chunks(d.pk for d in documents) for pk in mixed.filter(pk__in=chunk)}
