"""What document types do when documents, values and templates change."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.text import fold
from documents.fields.doctypes.equipping import State, equip, is_lent, out_of_step, prune, strip
from documents.fields.doctypes.models import (
    TABLE,
    Check,
    DocumentType,
    Holding,
    Identity,
    Member,
    Result,
    Typing,
)
from documents.fields.doctypes.parts import holdings_of, identity, parts_of, take_back
from documents.fields.doctypes.placing import Placing
from documents.fields.doctypes.results import evaluate
from documents.fields.jobs import PRIORITY, classified_documents
from documents.fields.models import Origin, Value
from documents.fields.tables.models import Grid, Table
from documents.hooks import after_checking
from documents.models import CLASSIFIED, Decision, Document
from documents.taxonomy.editing import subtree
from models_registry.classes import within
from models_registry.models import TemplateClass

BATCH = 100


def follow_documents(documents: Sequence[Document]) -> None:
    """Equip a template as its first document arrives. With no document types, this costs one query."""
    classes = {
        one.template_class_id for one in documents if one.status in CLASSIFIED and one.template_class_id
    }
    if not DocumentType.objects.exists():
        return
    _release_emptied(documents)
    typings = Typing.objects.filter(template_class__in=classes).select_related("template_class")
    ready = {row.template_class_id for row in typings if row.equipped and row.path == row.template_class.path}
    if new := list(TemplateClass.objects.filter(pk__in=classes - ready, archived=False)):
        placing = Placing()
        EQUIP.enqueue_all(node.pk for node in new if placing.type_of(node))


def follow_values(*documents: Document) -> None:
    """Notice a field or table that was taught or removed, and apply the types to the documents."""
    by_class = defaultdict(list)
    for document in documents:
        by_class[document.settled_class_id].append(document)
    nodes = TemplateClass.objects.in_bulk([pk for pk in by_class if pk])
    typings = {row.template_class_id: row for row in Typing.objects.filter(template_class__in=nodes)}
    EQUIP.enqueue_all(out_of_step(list(nodes.values()), typings))
    types = {row.document_type_id for row in typings.values()}
    optional = Member.objects.filter(document_type__in=types, required=False, removed=False)
    checks = Check.objects.filter(document_type__in=types)
    demanding = {pk for rows in (optional, checks) for pk in rows.values_list("document_type", flat=True)}
    checked = set(Result.objects.filter(document__in=documents).values_list("document", flat=True))
    for pk, members in by_class.items():
        typing = typings.get(pk) if pk else None
        for document in members:
            if document.pk in checked or (typing and typing.document_type_id in demanding):
                _apply(document, typing)


def follow_table(table: Table) -> None:
    EQUIP.enqueue(table.template_class_id)


def follow_tree(node: TemplateClass) -> None:
    if DocumentType.objects.exists():
        _equip_within(node)


def follow_class(old: TemplateClass, new: TemplateClass) -> None:
    """Take back what was lent and pass the type on, before a merge or a division carries fields over."""
    if not (typing := Typing.objects.filter(template_class=old).first()) and not holdings_of(old.pk):
        return
    held, present = holdings_of(old.pk), holdings_of(new.pk)
    coming = {identity(part).slot for part in strip(old)}
    for part in parts_of([new.pk]):  # Or the taught one would be renamed for a namesake that was only lent.
        if identity(part).slot in coming and is_lent(part, present):
            take_back(part)
    if old.merged_into_id:
        Holding.objects.filter(template_class=old).delete()
        Typing.objects.filter(template_class=old).delete()
    else:
        for (key, type), row in held.items():
            if row.state == State.GIVEN_UP:
                Holding.objects.get_or_create(
                    template_class=new, key=key, type=type, defaults={"state": row.state}
                )
    # An insurer that is divided gives types by their names; any other template hands its own down.
    if typing and (typing.chosen if old.merged_into_id else old.parent_id):
        inherited = {
            "document_type": typing.document_type,
            "chosen": bool(old.merged_into_id),
            "path": new.path,
        }
        Typing.objects.get_or_create(template_class=new, defaults=inherited)
    EQUIP.enqueue_all([old.pk, new.pk])
    if typing and typing.document_type:
        PRUNE.enqueue(typing.document_type.pk)


def follow_type(document_type: DocumentType) -> None:
    """Call in the transaction that changes a type's members or checks."""
    EQUIP.enqueue_all(node.pk for node in Placing().templates_of(document_type))
    REVISIT.enqueue_all(f"{pk}:" for pk in document_type.typings.values_list("template_class", flat=True))


def follow_choice(node: TemplateClass) -> None:
    """Call in the transaction that chooses the type of a template, and so of those below it."""
    Typing.objects.filter(within(node), chosen=False).update(path="")
    _equip_within(node)


def _equip_within(node: TemplateClass) -> None:
    templates = list(subtree(node).values_list("pk", flat=True))
    EQUIP.enqueue_all(templates)
    REVISIT.enqueue_all(f"{pk}:" for pk in templates)


def _release_emptied(documents: Sequence[Document]) -> None:
    """Take back what was lent to a template that an undo has emptied, so that it can be deleted."""
    undone = Decision.objects.filter(document__in=documents, undone_at__isnull=False).values("template_class")
    for row in Typing.objects.filter(template_class__in=undone, chosen=False):
        if not classified_documents(row.template_class_id).exists() and not strip(row.template_class):
            row.delete()


def _apply(document: Document, typing: Typing | None, *, asking_again: bool = False) -> None:
    """Take the flags off missing optional members, and work out the checks."""
    document_type = typing.document_type_id if typing else None
    members = Member.objects.filter(document_type=document_type, required=False, removed=False)
    optional = {member.identity for member in members} if document_type else set()
    if optional or asking_again:
        empty = {"document": document, "origin": Origin.RULE, "flag__in": ("", "missing")}
        values, grids = Value.objects.filter(value="", **empty), Grid.objects.filter(row_count=0, **empty)
        _excuse(
            values, {row.pk: Identity(fold(row.name), row.type) in optional for row in values}, asking_again
        )
        _excuse(grids, {row.pk: Identity(fold(row.name), TABLE) in optional for row in grids}, asking_again)
    evaluate(document, list(Check.objects.filter(document_type=document_type)) if document_type else [])


def _excuse(rows: QuerySet[Value] | QuerySet[Grid], excused: dict[int, bool], asking_again: bool) -> None:
    rows.filter(pk__in=[pk for pk in excused if excused[pk]]).update(flag="")
    if asking_again:
        rows.filter(pk__in=[pk for pk in excused if not excused[pk]]).update(flag="missing")


def _equip(claim: Claim) -> None:
    with claim.completing():
        if node := TemplateClass.objects.select_for_update(no_key=True).filter(pk=claim.subject).first():
            retyped, affected = equip(node)
            EQUIP.enqueue_all(sorted(affected))
            if retyped:
                REVISIT.enqueue(f"{node.pk}:")


def _revisit(claim: Claim) -> None:
    class_id, _colon, after = claim.subject.partition(":")
    documents = Document.with_binned.filter(template_class=int(class_id), status__in=CLASSIFIED).order_by(
        "pk"
    )
    with claim.completing():
        batch = list((documents.filter(pk__gt=after) if after else documents).select_for_update()[:BATCH])
        typing = Typing.objects.filter(template_class=int(class_id)).first()
        for document in batch:
            _apply(document, typing, asking_again=True)
        after_checking(document.pk for document in batch)
        if len(batch) == BATCH:
            REVISIT.enqueue(f"{class_id}:{batch[-1].pk}")


def _prune(claim: Claim) -> None:
    with claim.completing():
        if document_type := DocumentType.objects.select_for_update().filter(pk=claim.subject).first():
            EQUIP.enqueue_all(document_type.typings.values_list("template_class", flat=True))
            prune(document_type)


EQUIP = JobKind(
    "equip_template",
    _("Give a template its type's fields"),
    _equip,
    priority=PRIORITY + 1,
    one_at_a_time=True,
)
PRUNE = JobKind("prune_document_type", _("Tidy a document type"), _prune, priority=PRIORITY)
REVISIT = JobKind(
    "apply_document_type", _("Check a template's documents again"), _revisit, priority=PRIORITY - 2
)
