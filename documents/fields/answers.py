"""Turn what a person says a value is into an `Answer`, with the rule that it would teach. Stores nothing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from core.errors import ConflictError, RefusedError, UnavailableError
from core.text import storable
from documents.fields import extraction
from documents.fields.models import Convention, Field, Type
from documents.fields.naming import field_named
from documents.fields.searching import Pages, Searched, Selection, first_pages, selected_place
from documents.fields.values import position
from documents.models import CLASSIFIED, Document
from models_registry.models import TemplateClass

LONGEST_VALUE = 500
SPELLED = (Type.DATE, Type.MONEY, Type.NUMBER)

Spelling = tuple[str, bool]  # A convention, and whether it is only assumed.
Places = list[extraction.Place]


@dataclass(frozen=True)
class Answer:
    """A person's value for one field of a document, understood but not yet stored."""

    document: Document
    field: Field  # Unsaved if it is new.
    columns: Mapping[str, Any]  # The value, its printed form and its position.
    teaches: bool
    rule: extraction.Rule | None = None
    spelling: Spelling | None = None  # The field's new spelling, if the answer changes it.
    notice: str = ""  # Why it teaches no rule, though it was meant to.


def class_of(document: Document) -> TemplateClass:
    """The document's template. Refuses a document that is not yet classified."""
    if document.status not in CLASSIFIED or document.template_class is None:
        raise ConflictError("not_classified", _("Confirm this document's template before giving its fields."))
    return document.template_class


def own_field(document: Document, name: str) -> Field:
    if field := Field.objects.filter(template_class=class_of(document), name=storable(name)).first():
        return field
    raise RefusedError("no_field", _("This document's template has no field of that name."))


def require_convention(convention: str) -> None:
    if convention and convention not in Convention.values:
        raise RefusedError("invalid_convention", _("The spelling is “br” or “en”."))


def absent_answer(document: Document, name: str, *, alone: bool = False) -> Answer:
    """The answer that the document has no such value. One given `alone` teaches nothing."""
    columns = {"value": "", "printed": "", **position({}, None, None)}
    return Answer(document, own_field(document, name), columns, teaches=not alone)


def picked_answer(
    document: Document, field: Field, candidate: Mapping[str, Any], *, alone: bool = False
) -> Answer:
    """The answer that one of a flagged value's candidates is right.

    If only one spelling reads the printed text as that value, it becomes the field's spelling.
    """
    value, printed, page = candidate["value"], candidate["printed"], candidate["page"]
    place = extraction.Place(page, tuple(candidate["box"]), printed) if page else None
    fitting = [code for code in Convention.values if _reading(field.type, printed, code) == value]
    spelling = (fitting[0], False) if len(fitting) == 1 else (field.convention, field.assumed)
    searched = first_pages(document, place)
    places = [place] if place and place.page in searched.pages else []
    return _answer(searched, field, value, printed, places, spelling, alone)


def typed_answer(
    document: Document,
    name: str,
    type: str,
    typed: str,
    *,
    convention: str = "",
    selection: Selection | None = None,
    alone: bool = False,
    unattended: bool = False,
    as_shown: bool = False,
) -> Answer:
    """The answer for a value that is typed as printed or, with `as_shown`, as the screen writes it.

    An answer given `alone` is for this document only. An `unattended` caller cannot be asked or warned, so an
    unsettled spelling is taken for Brazilian, and a value that is not on the page is refused unless it is
    given `alone`.
    """
    field, typed = field_named(class_of(document), name, type), " ".join(storable(typed).split())
    is_new = not Field.objects.filter(pk=field.pk, type=field.type).exists()
    if not 0 < len(typed) <= LONGEST_VALUE:
        message = _("Give the value as it is printed, in at most %(length)d characters.")
        raise RefusedError("invalid_value", message % {"length": LONGEST_VALUE})
    require_convention(convention)
    if alone and is_new:
        raise RefusedError("no_field", _("A new field belongs to its whole template, not to one document."))
    chosen = selected_place(document, selection) if selection else None
    searched = first_pages(document, chosen)
    pages = searched.pages
    places = _places(pages, typed, field.type, chosen)
    copied = chosen is not None and chosen.printed == typed
    meant = _reading(field.type, typed, Convention.BR) if as_shown and not copied else ""
    if meant and field.type in SPELLED:
        settled = convention or _settled(field)
        alike = _meaning(places, field.type, meant, settled)
        alike = alike or _meaning(_places(pages, meant, field.type, chosen), field.type, meant, settled)
        if alike:
            places, typed = alike, alike[0].printed
        elif alone or not places:
            return _unplaced(searched, field, meant, typed, alone, is_new)
        elif not convention:  # The page has it only if the field's spelling is the other one.
            raise _two_ways()
        else:
            typed = places[0].printed
    spelling = _settle(field, typed, pages, convention, unattended)
    value = _parse(field.type, typed, spelling[0])
    if not places:
        return _unplaced(searched, field, value, typed, alone, is_new or unattended)
    answer = _answer(searched, field, value, typed, places, spelling, alone)
    if answer.rule is None and is_new:
        message = _("No fixed wording lies near that value, so it could not be found in other documents.")
        raise RefusedError("no_anchor", message)
    return answer


def _unplaced(searched: Searched, field: Field, value: str, typed: str, alone: bool, strict: bool) -> Answer:
    """The answer for a value that is not on the pages. If `strict`, it is refused unless given `alone`."""
    if not alone and (strict or isinstance(searched.miss(), UnavailableError)):
        raise searched.miss()
    return _answer(searched, field, value, typed, [], (field.convention, field.assumed), alone)


def _answer(
    searched: Searched,
    field: Field,
    value: str,
    printed: str,
    places: Places,
    spelling: Spelling,
    alone: bool,
) -> Answer:
    """Build the answer, with a rule learned from the value's places unless it is given `alone`."""
    pages, document = searched.pages, searched.document
    where = position(pages, places[0].page, places[0].box) if places else position(pages, None, None)
    columns = {"value": value, "printed": printed, **where}
    if alone or not places:
        return Answer(document, field, columns, False, notice="" if alone else searched.miss().message)
    changed = None if spelling == (field.convention, field.assumed) else spelling
    try:
        rule = extraction.learn(pages, places, field.type, name=field.name)
    except extraction.NoAnchorError:
        notice = _("The value was saved, but no rule could be learned from it.")
        return Answer(document, field, columns, True, None, changed, notice)
    # As the database would give it back, so that it compares with the stored rules.
    return Answer(document, field, columns, True, json.loads(json.dumps(rule)), changed)


def _settled(field: Field) -> str:
    return "" if field.assumed else field.convention


def _settle(field: Field, printed: str, pages: Pages, stated: str, unattended: bool) -> Spelling:
    """Choose the spelling: the stated one, the field's, or the one that the value or the pages prove."""
    if field.type not in SPELLED:
        return "", False
    settled = stated or _settled(field) or extraction.convention_of(field.type, printed)
    if settled := settled or extraction.infer_convention(field.type, pages):
        return settled, False
    assumed = field.convention or (Convention.BR.value if unattended else "")
    return assumed, bool(assumed)


def _two_ways() -> RefusedError:
    message = _("That value can be read in two ways. Choose this field's spelling.")
    return RefusedError("ambiguous_value", message)


def _parse(type: str, printed: str, convention: str) -> str:
    try:
        return extraction.parse_value(type, printed, convention)
    except extraction.AmbiguousValueError:
        raise _two_ways() from None
    except extraction.InvalidValueError:
        message = _("That is not a valid value of the type %(type)s. Check it, and the field's spelling.")
        if type in (Type.CPF_CNPJ, Type.BOLETO, Type.NFE_KEY):
            message = _("That is not a valid %(type)s: its length or its check digits are wrong.")
        raise RefusedError("invalid_value", message % {"type": Type(type).label}) from None


def _reading(type: str, printed: str, convention: str) -> str:
    try:
        return extraction.parse_value(type, printed, convention)
    except (extraction.AmbiguousValueError, extraction.InvalidValueError):
        return ""


def _meaning(places: Places, type: str, value: str, convention: str) -> Places:
    """The places that read as this value; under either convention, if none is given."""
    codes = [convention] if convention else Convention.values
    return [place for place in places if value in (_reading(type, place.printed, code) for code in codes)]


def _places(pages: Pages, printed: str, type: str, chosen: extraction.Place | None) -> Places:
    """Where the value is printed. Of several places, a selection keeps those that it touches."""
    if chosen and chosen.printed == printed and chosen.page in pages:
        return [chosen]
    places = list(extraction.locate(pages, printed, type))
    return [place for place in places if chosen and _overlap(place, chosen)] or places


def _overlap(one: extraction.Place, other: extraction.Place) -> bool:
    a, b = one.box, other.box
    return one.page == other.page and a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
