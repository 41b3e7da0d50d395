"""Finding the records that another system means by a number."""

import uuid

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from documents.models import Document
from documents.retention.custody.models import Custody
from documents.retention.custody.numbers import issued_by, issuers_among
from models_registry.classes import within
from models_registry.models import TemplateClass


def of_one_issuer(documents: QuerySet[Document], issuer: TemplateClass | None) -> list[uuid.UUID]:
    """The ids of this issuer's documents among them. Refuses those that share a number and not a case.

    Give those in the bin too, or binning one issuer's policy would send its events to another's.
    """
    if issuer:
        own = Custody.objects.filter(issued_by(issuer))
        unlabelled = Q(custody__issuer=None) & within(issuer)
        documents = documents.filter(Q(pk__in=own.values("pk")) | unlabelled)
    members = Custody.objects.filter(document__in=documents).exclude(dossier="")
    by_number = members.values("number_key").annotate(dossiers=Count("dossier", distinct=True))
    issuers = _issuers(members)
    if by_number.filter(dossiers__gt=1).exists() or len(_issuers(members.filter(mixed=True))) > 1:
        message = _("Several dossiers have that number (%(issuers)s). Give `issuer`, or a document’s `id`.")
        raise RefusedError("ambiguous_dossier", message % {"issuers": ", ".join(issuers) or "—"})
    return list(documents.filter(binned_at=None).values_list("pk", flat=True))


def _issuers(members: QuerySet[Custody]) -> list[str]:
    return sorted({issuer.path for issuer in issuers_among(members).values()})
