"""Telling the listeners about the documents that a change to the tree has moved."""

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.hooks import AFTER_TREE_CHANGE, after_classification
from documents.models import Document
from documents.runs import ReportKind
from documents.taxonomy import models  # noqa: F401  Django learns of them here, as the app starts.
from documents.taxonomy.following import reassign
from documents.taxonomy.proposals import propose_groups
from models_registry.classes import class_by_id, within
from models_registry.models import TemplateClass

BATCH = 200


def announce(node: TemplateClass, after: str = "") -> None:
    """Run the hooks for the documents in a class: a batch now, and the rest in the background."""
    documents: QuerySet[Document] = Document.objects.filter(within(node)).select_for_update(of=["self"])
    batch = list((documents.filter(pk__gt=after) if after else documents).order_by("pk")[:BATCH])
    for hook in () if after else AFTER_TREE_CHANGE:
        hook(node)
    after_classification(*batch)
    if len(batch) == BATCH:
        ANNOUNCE.enqueue(f"{node.pk}:{batch[-1].pk}")


def _announce(claim: Claim) -> None:
    pk, _colon, after = claim.subject.partition(":")
    with claim.completing():
        if node := class_by_id(int(pk)):
            announce(node, after)


def _gather(claim: Claim) -> None:
    """Move to the surviving class any document that was given a merged one while the merge ran."""
    with claim.completing():
        for gone in TemplateClass.with_merged.filter(merged_into__isnull=False, documents__isnull=False):
            if Document.with_binned.filter(template_class=gone).exists() and (target := class_by_id(gone.pk)):
                reassign(gone, target)
                announce(target)


ANNOUNCE = JobKind("announce_class", _("Update a changed template's documents"), _announce, priority=1)
GATHER = JobKind("gather_merged", _("Finish a merge of templates"), _gather, priority=-1)
DIVISION = ReportKind("division", _("Groups for dividing a template"), propose_groups, page="classes")
