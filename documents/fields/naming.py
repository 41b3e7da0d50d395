"""The names and types of fields. Under one top-level template, a name means one field of one type."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable
from documents.fields.models import LONGEST_NAME, Field, Type
from models_registry.models import TemplateClass

_OTHER_TYPE_NAMES = {"cpf": "cpf_cnpj", "cnpj": "cpf_cnpj"}


def under_same_top(node: TemplateClass) -> Q:
    """A filter for rows whose template lies under the same top-level template, usually the insurer."""
    top = node.path.partition("/")[0]
    return Q(template_class__path=top) | Q(template_class__path__startswith=f"{top}/")


def shared_fields(node: TemplateClass) -> QuerySet[Field]:
    """The fields of all the templates under this one's top-level template."""
    return Field.objects.filter(under_same_top(node))


def type_code(typed: str) -> str:
    """A type's name as it is stored, whatever its case or its other names."""
    return _OTHER_TYPE_NAMES.get(typed.lower(), typed.lower())


def require_type(type: str) -> None:
    if type not in Type.values:
        message = _("A field's type is one of: %(types)s.")
        raise RefusedError("invalid_type", message % {"types": ", ".join(Type.values)})


def type_differs(name: str, type: str) -> RefusedError:
    """The refusal of a name that a field of this `type` already has."""
    message = _("The field “%(name)s” has the type %(type)s. Use that type, or another name.")
    return RefusedError("type_differs", message % {"name": name, "type": Type(type).label})


def field_named(node: TemplateClass, name: str, type: str) -> Field:
    """The template's field of that name, or an unsaved one modelled on a namesake in another template.

    Case and accents do not count. Refuses a bad name, and a type other than the namesake's.
    """
    name, type = " ".join(storable(name).split()), type_code(type)
    if len(name) > LONGEST_NAME or not any(char.isalnum() for char in name):
        message = _("A field's name needs a letter or a digit, and has at most %(length)d characters.")
        raise RefusedError("invalid_name", message % {"length": LONGEST_NAME})
    require_type(type)
    namesakes = [field for field in shared_fields(node) if fold(field.name) == fold(name)]
    namesakes = _giving_way(namesakes, node, type)
    if not namesakes:
        return Field(template_class=node, name=name, type=type)
    known = min(namesakes, key=lambda field: (field.template_class_id != node.pk, field.type != type))
    if known.type != type:
        raise type_differs(known.name, known.type)
    if known.template_class_id == node.pk:
        return known
    return Field(template_class=node, name=known.name, type=type, convention=known.convention, assumed=True)


def _giving_way(namesakes: list[Field], node: TemplateClass, type: str) -> list[Field]:
    """The namesakes that bind a lesson. The template's own unused field is given the lesson's type.

    A field that a document type has only lent has no rule and no value, so nothing rests on its type.
    """
    firm = [field for field in namesakes if field.type == type or field_in_use(field)]
    lent = [field for field in namesakes if field not in firm and field.template_class_id == node.pk]
    if not lent or any(field.type != type for field in firm):
        return firm
    lent[0].type, lent[0].convention, lent[0].assumed = type, "", False
    return lent


def field_in_use(field: Field) -> bool:
    return field.rules.exists() or field.values.exclude(value="").exists()
