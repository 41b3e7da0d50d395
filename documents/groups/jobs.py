"""Keeping the groups in step with classification."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.groups.grouping import can_be_grouped, group_arrivals
from documents.models import Document

BATCH = 200


def _group(claim: Claim) -> None:
    if group_arrivals(BATCH) == BATCH:
        with claim.completing():
            GROUP.enqueue()


def regroup(documents: Sequence[Document]) -> None:
    if any(can_be_grouped(document) and document.group is None for document in documents):
        GROUP.enqueue()
    for document in documents:
        if document.group is not None and not can_be_grouped(document):
            document.group = None
            document.save(update_fields=["group"])


# Behind reading, so that one run serves a whole upload.
GROUP = JobKind("group", _("Group waiting documents"), _group, priority=-1, one_at_a_time=True)
