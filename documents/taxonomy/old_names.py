"""Making a merged class's old names follow its documents, when a division separates them again."""

from collections import defaultdict

from documents.models import Document, Status
from documents.taxonomy.models import MergedDocument
from models_registry.classes import within
from models_registry.models import ClassAlias, TemplateClass

MOST_NOTED = 200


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
