"""People give values, and rules are learned from where those lie."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError, UnavailableError
from core.models import User
from core.text import storable
from documents.fields import extraction
from documents.fields.jobs import extract_again
from documents.fields.models import Convention, Field, Origin, Type, Value
from documents.fields.naming import field_named
from documents.fields.values import index_values, position
from documents.locking import lock_document
from documents.models import CLASSIFIED, Document
from documents.reading import ReaderUnavailableError, UnreadableError
from documents.storage.positions import PageWords, pages_words
from models_registry.models import TemplateClass

TAUGHT = Action("field_taught", gettext_lazy("Gave a field's value"))
ABSENT = Action("field_absent", gettext_lazy("Marked a field as absent"))

LONGEST_VALUE = 500
SEARCHED_PAGES = 20
SPELLED = (Type.DATE, Type.MONEY, Type.NUMBER)

Pages = dict[int, PageWords]


class Selection(NamedTuple):
    """A box in fractions of its page. A click is a box with no size."""

    page: int
    shares: Sequence[float]


class Lesson(NamedTuple):
    field: Field
    learned: bool


def selected_place(document: Document, selection: Selection) -> extraction.Place | None:
    if not 1 <= selection.page <= document.page_count:
        return None
    pages = _pages(document, [selection.page])
    if not (page := pages.get(selection.page)):
        return None
    x0, y0, x1, y1 = selection.shares
    box = (x0 * page.width, y0 * page.height, x1 * page.width, y1 * page.height)
    return extraction.select(pages, selection.page, box)


def teach_field(
    document: Document,
    name: str,
    type: str,
    printed: str,
    *,
    by: User | None,
    convention: str = "",
    selection: Selection | None = None,
    unattended: bool = False,
) -> Lesson:
    """Give a document's value as it is printed, and learn where its class prints it.

    An `unattended` caller cannot be asked or warned: an unsettled spelling is taken for Brazilian, and a
    value that is not on the page is refused even for a known field.
    """
    node, printed = _class_of(document), " ".join(storable(printed).split())
    field = field_named(node, name, type)
    if not 0 < len(printed) <= LONGEST_VALUE:
        message = _("Give the value as it is printed, in at most %(length)d characters.")
        raise RefusedError("invalid_value", message % {"length": LONGEST_VALUE})
    numbers = {*range(1, min(document.page_count, SEARCHED_PAGES) + 1)}
    chosen = selected_place(document, selection) if selection else None
    pages = _pages(document, sorted(numbers | {chosen.page} if chosen else numbers))
    spelling = _settle(field, printed, pages, convention, unattended)
    value = _parse(field.type, printed, spelling[0])
    places = _places(pages, printed, field.type, chosen)
    if not places and (unattended or not field.pk):
        message = _("That value is not in the document's text. Select it, or type it exactly as printed.")
        raise RefusedError("value_not_found", message)
    rule = _learn(pages, places, field) if places else None
    if rule is None and not field.pk:
        message = _("No fixed wording lies near that value, so it could not be found in other documents.")
        raise RefusedError("no_anchor", message)

    with transaction.atomic():
        TemplateClass.with_merged.select_for_update(no_key=True).get(pk=node.pk)  # One lesson at a time.
        _lock(document, node)
        field = field_named(node, name, type)
        changed = not Field.objects.filter(pk=field.pk, type=field.type, convention=spelling[0]).exists()
        field.convention, field.assumed = spelling
        field.save()
        # What this document taught before came from an answer that has now been replaced.
        changed |= bool(field.rules.filter(source=document).delete()[0])
        if rule is not None and all(known.content != rule for known in field.rules.all()):
            field.rules.create(content=rule, source=document)
            changed = True
        if changed:
            extract_again(field)
        where = position(pages, places[0].page, places[0].box) if places else position(pages, None, None)
        _answer(document, field, value, printed, where)
        TAUGHT.record(by, document.pk, field=field.pk, template=node.path, learned=rule is not None)
    return Lesson(field, rule is not None)


@transaction.atomic
def mark_absent(document: Document, name: str, *, by: User) -> None:
    """Say that the document does not have this value."""
    node = _class_of(document)
    _lock(document, node)
    field = Field.objects.select_for_update().filter(template_class=node, name=storable(name)).first()
    if field is None:
        raise RefusedError("no_field", _("This document's template has no field of that name."))
    if field.rules.filter(source=document).delete()[0]:
        extract_again(field)
    _answer(document, field, "", "", position({}, None, None))
    ABSENT.record(by, document.pk, field=field.pk, template=node.path)


def _class_of(document: Document) -> TemplateClass:
    if document.status not in CLASSIFIED or document.template_class is None:
        raise ConflictError("not_classified", _("Confirm this document's template before giving its fields."))
    return document.template_class


def _lock(document: Document, node: TemplateClass) -> None:
    lock_document(document)
    if _class_of(document) != node:
        raise ConflictError(
            "stale_version", _("This document changed after you opened it. Look at it again.")
        )


def _pages(document: Document, numbers: Sequence[int]) -> Pages:
    try:
        return pages_words(document, numbers)
    except UnreadableError:
        return {}
    except (ReaderUnavailableError, OSError):
        raise UnavailableError("unavailable", _("The pages cannot be read just now. Try again.")) from None


def _settle(field: Field, printed: str, pages: Pages, stated: str, unattended: bool) -> tuple[str, bool]:
    """The field's convention, and whether it is only assumed."""
    if stated and stated not in Convention.values:
        raise RefusedError("invalid_convention", _("The spelling is “br” or “en”."))
    if field.type not in SPELLED:
        return "", False
    settled = stated or ("" if field.assumed else field.convention)
    settled = settled or extraction.convention_of(field.type, printed)
    if settled := settled or extraction.infer_convention(field.type, pages):
        return settled, False
    assumed = field.convention or (Convention.BR.value if unattended else "")
    return assumed, bool(assumed)


def _parse(type: str, printed: str, convention: str) -> str:
    try:
        return extraction.parse_value(type, printed, convention)
    except extraction.AmbiguousValueError:
        message = _("That value can be read in two ways. Choose this field's spelling.")
        raise RefusedError("ambiguous_value", message) from None
    except extraction.InvalidValueError:
        message = _("That is not a valid value of the type %(type)s. Check it, and the field's spelling.")
        if type == Type.CPF_CNPJ:
            message = _("That is not a valid %(type)s: its length or its check digits are wrong.")
        raise RefusedError("invalid_value", message % {"type": Type(type).label}) from None


def _places(pages: Pages, printed: str, type: str, chosen: extraction.Place | None) -> list[extraction.Place]:
    """A selection tells apart the places of a value that is printed twice, also after it was trimmed."""
    if chosen and chosen.printed == printed:
        return [chosen]
    places = list(extraction.locate(pages, printed, type))
    return [place for place in places if chosen and _overlap(place, chosen)] or places


def _overlap(one: extraction.Place, other: extraction.Place) -> bool:
    a, b = one.box, other.box
    return one.page == other.page and a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _learn(pages: Pages, places: list[extraction.Place], field: Field) -> extraction.Rule | None:
    try:
        return extraction.learn(pages, places, field.type, name=field.name)
    except extraction.NoAnchorError:
        return None


def _answer(document: Document, field: Field, value: str, printed: str, where: dict[str, Any]) -> None:
    before = Value.objects.filter(document=document, name=field.name).first()
    if before is None or before.origin == Origin.TAUGHT:
        origin = Origin.TAUGHT
    elif before.value == value and before.origin != Origin.CORRECTED:
        origin = Origin.CONFIRMED
    else:
        origin = Origin.CORRECTED
    columns = {"field": field, "type": field.type, "value": value, "printed": printed, "origin": origin}
    Value.objects.update_or_create(
        document=document, name=field.name, defaults={**columns, **where, "confidence": 1.0, "flag": ""}
    )
    index_values(document)
