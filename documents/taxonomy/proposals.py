"""The groups that a class could be divided into."""

from typing import NotRequired, TypedDict

import numpy as np
from django.db.models import Q, QuerySet

from core.models import User
from core.redacted import Summary
from documents.access import visible
from documents.models import CLASSIFIED, Document, Extraction
from documents.reasons import SPOT_CHECK
from documents.runs import Progress, Result
from documents.taxonomy.clustering import cluster
from models_registry.layout.features import describe, hashed

DivisionOptions = TypedDict("DivisionOptions", {"class": int, "grain": str, "viewer": NotRequired[int]})
"""`viewer` is a confined user, whose own documents alone are grouped."""


def members(class_id: int) -> QuerySet[Document]:
    """The documents settled directly in a class. Those for which it is only a suggestion are left out."""
    settled = Q(status__in=CLASSIFIED) | Q(reason=SPOT_CHECK)
    return Document.objects.filter(settled, template_class=class_id)


def propose_groups(options: DivisionOptions, progress: Progress) -> Result:
    viewer = User.objects.get(pk=options["viewer"]) if "viewer" in options else None
    read = Extraction.objects.filter(
        document__in=visible(viewer, members(options["class"])), summary__isnull=False
    )
    total = read.count()
    ids, features = [], []
    for pk, summary in read.order_by("pk").values_list("pk", "summary").iterator(chunk_size=200):
        if summary:
            ids.append(str(pk))
            features.append(np.concatenate(hashed(describe(Summary.from_json(summary)))))
            progress(0.8 * len(ids) / max(total, 1))
    return {"groups": [[ids[index] for index in group] for group in cluster(features, options["grain"])]}
