"""What follows a class through a merge, a division or its archiving: rows, suggestions and old names.

Waiting documents' suggestions are changed here, since scoring again comes later, and never for those left out
of a group. Their confidence was about another class, so it is dropped.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from documents.hooks import AFTER_REASSIGNMENT
from documents.models import UNSURE, Decision, Document, Prediction, Status
from documents.reasons import SPOT_CHECK
from documents.taxonomy.models import MergedDocument
from models_registry.classes import within
from models_registry.models import ClassAlias, Example, TemplateClass

MOST_NOTED = 200


def reassign(old: TemplateClass, new: TemplateClass, documents: Sequence[str] | None = None) -> None:
    """Replace the class `old` with `new`, on the given documents or on all.

    A prediction's class follows too, or a right answer would become an error. Its candidates keep the ids
    that it gave.
    """
    if documents is None:
        _reassign(old, new, Q(), Q())
    else:
        for start in range(0, len(documents), 500):
            batch = documents[start : start + 500]
            _reassign(old, new, Q(pk__in=batch), Q(document_id__in=batch))
    for hook in AFTER_REASSIGNMENT:
        hook(old, new)


def _reassign(old: TemplateClass, new: TemplateClass, documents: Q, rows: Q) -> None:
    Document.with_binned.filter(documents, template_class=old).update(
        template_class=new, version=F("version") + 1
    )
    for model in (Example, Decision, Prediction):
        model.objects.filter(rows, template_class=old).update(template_class=new)
    undoable = list(Decision.objects.filter(rows, before__template_class_id=old.pk).only("before"))
    for decision in undoable:
        decision.before["template_class_id"] = new.pk
    Decision.objects.bulk_update(undoable, ["before"], batch_size=500)


def follow_examples(node: TemplateClass) -> None:
    """After a division, suggest the part that has received each document's nearest example."""
    examples = Example.objects.filter(template_class__parent=node).select_related("template_class")
    parts = {str(example.document_id): example.template_class for example in examples.defer("summary")}
    latest = Prediction.objects.filter(document=OuterRef("pk")).order_by("-version").values("candidates")
    waiting = _unsure().filter(template_class=node)
    moving = defaultdict(list)
    for pk, candidates in waiting.values_list("pk", Subquery(latest[:1])).iterator():
        if candidates and (part := parts.get(candidates[0]["document_id"])):
            moving[part].append(str(pk))
    waiting.update(confidence=0, version=F("version") + 1)
    for part, ids in moving.items():
        reassign(node, part, ids)


def stop_suggesting(node: TemplateClass) -> None:
    """Take a class, and those inside it, from the documents that it was only suggested for."""
    _unsure().filter(within(node)).update(template_class=None, confidence=0, version=F("version") + 1)


def _unsure() -> QuerySet[Document]:
    return Document.with_binned.filter(status__in=UNSURE).exclude(reason=SPOT_CHECK)


def note_documents(node: TemplateClass) -> None:
    """Record which documents a class has as it is merged. A name noted in an earlier merge keeps its own."""
    confirmed = Document.with_binned.filter(template_class=node, status=Status.CONFIRMED)
    ids = list(confirmed.order_by("pk").values_list("pk", flat=True)[:MOST_NOTED])
    aliases = node.aliases.exclude(pk__in=MergedDocument.objects.values("alias"))
    MergedDocument.objects.bulk_create(
        MergedDocument(alias=alias, document_id=pk) for alias in aliases for pk in ids
    )


def follow_division(node: TemplateClass) -> None:
    """Point each name that a merge brought to `node` at the class that has received its documents.

    It stays if they are in every part, since the division then cuts across the merge. If they are in
    several parts but not all, no class is right, and it leads nowhere.
    """
    confirmed = Document.objects.filter(within(node), status=Status.CONFIRMED)
    parts = set(confirmed.values_list("template_class", flat=True).distinct())
    noted = MergedDocument.objects.filter(alias__template_class=node, document__in=confirmed)
    places = defaultdict(set)
    for pk, place in noted.values_list("alias", "document__template_class").distinct():
        places[pk].add(place)
    merged = TemplateClass.with_merged.filter(merged_into=node)
    nowhere = merged.values_list("pk", flat=True).first()
    for alias in ClassAlias.objects.filter(pk__in=places):
        if len(places[alias.pk]) == 1:
            [alias.template_class_id] = places[alias.pk]
            merged.filter(slug=alias.slug).update(merged_into=alias.template_class_id)  # So does its id.
        elif places[alias.pk] != parts and alias.path and nowhere:
            alias.template_class_id = nowhere
        alias.save()
