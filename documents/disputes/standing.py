"""Which conflicts are open, and which documents they concern.

Whether a conflict still stands is asked of its documents each time. So it lapses when one side is undone,
corrected, binned, erased, merged or archived, and it returns when that is taken back.
"""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from core.models import User
from documents.access import visible
from documents.disputes.models import Conflict, Party
from documents.models import NEVER_OUTDATED, Document, Prediction, Status
from documents.reasons import DISPUTED, SPOT_CHECK
from models_registry.layout.match import Match, Verdict
from models_registry.models import Example

FILED = (Verdict.MATCHED.value, SPOT_CHECK)
"""The reasons of a result that the matcher was sure of."""
HELD_CONFIDENCE = 0.5  # At most, while two decisions disagree.
_NEAREST = Cast(KT("candidates__0__document_id"), TextField())


def standing_parties() -> QuerySet[Party]:
    """The parties that still count: outside the bin, and confirmed in the class that their decision gave."""
    return Party.objects.filter(
        decision__undone_at=None,
        document__binned_at=None,
        document__status=Status.CONFIRMED,
        document__template_class=F("decision__template_class"),
    )


def disputed_examples() -> QuerySet[Party]:
    """Examples that still teach a class other than that of a correction which contradicts them."""
    corrections = standing_parties().filter(role=Party.Role.CORRECTION, conflict=OuterRef("conflict"))
    return standing_parties().filter(
        Exists(Example.objects.filter(document_id=OuterRef("document"))),
        Exists(corrections.exclude(document__template_class=OuterRef("document__template_class"))),
        role=Party.Role.EXAMPLE,
        document__template_class__archived=False,
    )


def open_conflicts() -> QuerySet[Conflict]:
    return Conflict.objects.filter(Exists(disputed_examples().filter(conflict=OuterRef("pk"))), answer="")


def hold_disputed(matches: Sequence[Match], documents: Mapping[int, str]) -> list[Match]:
    """Turn each match whose nearest example is in dispute into a question. `documents` names the examples."""
    nearest = [documents.get(found.candidates[0].example) if found.candidates else None for found in matches]
    verdicts = _verdicts({uuid.UUID(pk) for pk in nearest if pk})
    return [
        replace(found, verdict=verdicts[pk], confidence=min(found.confidence, HELD_CONFIDENCE))
        if pk in verdicts and found.verdict.status != "unknown"
        else found
        for found, pk in zip(matches, nearest, strict=True)
    ]


def _verdicts(examples: Collection[uuid.UUID]) -> dict[str, Verdict]:
    if not Party.objects.filter(document__in=examples).exists():
        return {}
    # Redaction terms can make the correction's example differ from its document, and hide the tie.
    tied = disputed_examples().filter(document__in=examples, identical=True, conflict__answer="keep")
    held = standing_parties().filter(document__in=examples, conflict__in=open_conflicts())
    return {
        str(pk): verdict
        for parties, verdict in ((tied, Verdict.CONFLICTING_LABELS), (held, Verdict.DISPUTED_EXAMPLE))
        for pk in parties.values_list("document", flat=True)
    }


def conflicts_of(documents: Sequence[Document]) -> dict[uuid.UUID, int]:
    """The id of the oldest open conflict that each document is a party to, or waits for."""
    if not Conflict.objects.filter(answer="").exists():
        return {}
    waiting = Document.objects.filter(pk__in=[d.pk for d in documents if d.reason == DISPUTED])
    through = {document.pk: document.pk for document in documents}
    through |= {pk: uuid.UUID(nearest) for pk, nearest in _with_nearest(waiting).values_list("pk", "nearest")}
    parties = standing_parties().filter(document__in=through.values(), conflict__in=open_conflicts())
    found = dict(parties.order_by("-conflict").values_list("document", "conflict"))
    return {pk: found[party] for pk, party in through.items() if party in found}


def held_documents(conflict: Conflict) -> QuerySet[Document]:
    """The documents that were sent to review because their nearest example is in this conflict."""
    waiting = Document.objects.filter(reason=DISPUTED)
    return _with_nearest(waiting).filter(nearest__in=_ids(conflict.parties.all()))


def mark_held(conflict: Conflict) -> int:
    """Mark the documents that wait for the conflict to be scored again, and count them."""
    return held_documents(conflict).exclude(base_revision=NEVER_OUTDATED).update(base_revision=0)


def mark_held_for(parties: Sequence[Document]) -> None:
    """Mark to be scored again what waits for these documents' conflicts, before they stop being examples."""
    for conflict in Conflict.objects.filter(answer="", parties__document__in=parties).distinct():
        mark_held(conflict)


def unheld_documents(conflict: Conflict) -> QuerySet[Document]:
    """The documents that are still accepted because of an example in the conflict."""
    parties = standing_parties().filter(conflict=conflict)
    classes = set(parties.values_list("document__template_class", flat=True))
    filed = Document.objects.filter(template_class__in=classes, reason__in=FILED)
    return _with_nearest(filed).filter(nearest__in=_ids(parties))


def count_concerned(conflict: Conflict, viewer: User | None = None) -> tuple[int, int]:
    """Count the undecided documents that the conflict's examples had accepted, and all that it concerns."""
    examples = _ids(disputed_examples().filter(conflict=conflict))
    results = Prediction.objects.filter(document=OuterRef("pk"), reason__in=FILED).alias(example=_NEAREST)
    theirs = Exists(results.filter(example__in=examples))
    held, unheld = (
        visible(viewer, found(conflict)).aggregate(filed=Count("pk", filter=Q(theirs)), every=Count("pk"))
        for found in (held_documents, unheld_documents)
    )
    return held["filed"] + unheld["filed"], held["every"] + unheld["every"]


def _with_nearest(documents: QuerySet[Document]) -> QuerySet[Any]:
    """Adds `nearest`: the id, as text, of the example behind each document's latest result."""
    latest = Prediction.objects.filter(document=OuterRef("pk")).order_by("-version")
    return documents.annotate(nearest=Subquery(latest.values_list(_NEAREST)[:1]))


def _ids(parties: QuerySet[Party]) -> list[str]:
    return [str(pk) for pk in parties.values_list("document", flat=True)]
