"""A name means one field, of one type, under a whole top-level class."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable
from documents.fields.models import LONGEST_NAME, Field, Type
from models_registry.models import TemplateClass

OTHER_TYPE_NAMES = {"cpf": "cpf_cnpj", "cnpj": "cpf_cnpj"}


def shared_fields(node: TemplateClass) -> QuerySet[Field]:
    top = node.path.partition("/")[0]
    return Field.objects.filter(Q(template_class__path=top) | Q(template_class__path__startswith=f"{top}/"))


def field_named(node: TemplateClass, name: str, type: str) -> Field:
    """The class's field, or an unsaved one that takes after its namesake. Case and accents do not count."""
    name, type = " ".join(storable(name).split()), OTHER_TYPE_NAMES.get(type.lower(), type.lower())
    if len(name) > LONGEST_NAME or not any(char.isalnum() for char in name):
        message = _("A field's name needs a letter or a digit, and has at most %(length)d characters.")
        raise RefusedError("invalid_name", message % {"length": LONGEST_NAME})
    if type not in Type.values:
        message = _("A field's type is one of: %(types)s.")
        raise RefusedError("invalid_type", message % {"types": ", ".join(Type.values)})
    namesakes = [field for field in shared_fields(node) if fold(field.name) == fold(name)]
    namesakes = _giving_way(namesakes, node, type)
    if not namesakes:
        return Field(template_class=node, name=name, type=type)
    known = min(namesakes, key=lambda field: (field.template_class_id != node.pk, field.type != type))
    if known.type != type:
        message = _("The field “%(name)s” has the type %(type)s. Use that type, or another name.")
        raise RefusedError("type_differs", message % {"name": known, "type": known.get_type_display()})
    if known.template_class_id == node.pk:
        return known
    return Field(template_class=node, name=known.name, type=type, convention=known.convention, assumed=True)


def _giving_way(namesakes: list[Field], node: TemplateClass, type: str) -> list[Field]:
    """A field with no rule and no value, as a document type lends it, yields to a lesson of another type."""
    firm = [field for field in namesakes if field.type == type or _in_use(field)]
    lent = [field for field in namesakes if field not in firm and field.template_class_id == node.pk]
    if not lent or any(field.type != type for field in firm):
        return firm
    lent[0].type, lent[0].convention, lent[0].assumed = type, "", False
    return lent


def _in_use(field: Field) -> bool:
    return field.rules.exists() or field.values.exclude(value="").exists()
