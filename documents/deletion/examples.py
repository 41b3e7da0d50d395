"""Keeping a class recognisable when its last example is about to go."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import ConflictError
from core.models import User
from documents.access import documents_for, visible
from documents.models import CLASSIFIED, Decision, Document
from documents.reading import PAGED
from documents.review import correct_class
from models_registry.models import Example, TemplateClass


@dataclass(frozen=True)
class Offer:
    template_class: TemplateClass
    replacement: Document | None


def last_examples(ids: Sequence[uuid.UUID], viewer: User | None = None) -> list[Offer]:
    """Find the classes that would lose their last example with these documents, each with a replacement."""
    teaching = Example.objects.filter(document_id__in=ids).values("template_class")
    in_the_bin = Document.with_binned.filter(pk__in=ids, binned_example=True).values("template_class")
    staying = Document.objects.exclude(pk__in=ids)
    candidates = _settled(visible(viewer, staying)).order_by("-uploaded_at", "-pk")
    return [
        Offer(node, candidates.filter(template_class=node).first())
        for node in TemplateClass.objects.filter(Q(pk__in=teaching) | Q(pk__in=in_the_bin), archived=False)
        if not node.examples.filter(document_id__in=staying.values("pk")).exists()
    ]


@transaction.atomic
def confirm_example(document_id: uuid.UUID, version: int, *, by: User) -> None:
    """Make a document an example of the class that it had at the `version` that the person saw."""
    document = _settled(documents_for(by)).filter(pk=document_id, version=version).first()
    if document is None or document.template_class is None:
        raise ConflictError(
            "stale_version", _("This document changed after you opened it. Look at it again.")
        )
    if not correct_class(document, document.template_class, by=by, version=version, teach=True).enrolled:
        raise ConflictError("no_text", _("That document has too little text to be an example."))


def _settled(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Narrow documents to those that could be an example, leaving out any that was removed as one."""
    taught = Decision.objects.filter(
        document=OuterRef("pk"), template_class=OuterRef("template_class"), enrolled=True, undone_at=None
    )
    removed = Exists(taught) & ~Exists(Example.objects.filter(document_id=OuterRef("pk")))
    return documents.filter(
        ~removed, status__in=CLASSIFIED, kind__in=PAGED, extraction__summary__isnull=False
    )
