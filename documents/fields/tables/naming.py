"""The names of tables and of their columns. Case and accents do not count."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable
from documents.fields.models import LONGEST_NAME, Type
from documents.fields.naming import type_code, under_same_top
from documents.fields.tables.models import MOST_COLUMNS, MOST_TABLES, Column, Table
from models_registry.models import TemplateClass


def shared_tables(node: TemplateClass) -> QuerySet[Table]:
    return Table.objects.filter(under_same_top(node))


def table_named(node: TemplateClass, name: str, columns: Sequence[Mapping[str, str]]) -> Table:
    """The template's table as it is stored, or an unsaved one with these columns.

    A new one is spelled as its namesake under the same top-level template, so that one sheet holds both.
    """
    name, shared = _name(name), list(shared_tables(node))
    namesakes = [table for table in shared if fold(table.name) == fold(name)]
    if own := [table for table in namesakes if table.template_class_id == node.pk]:
        return own[0]
    if sum(table.template_class_id == node.pk for table in shared) >= MOST_TABLES:
        message = _("A template has at most %(count)d tables.")
        raise RefusedError("too_many_tables", message % {"count": MOST_TABLES})
    table = Table(template_class=node, name=name, columns=checked_columns(columns))
    if namesakes:
        table.name, table.convention = namesakes[0].name, namesakes[0].convention
        table.columns = checked_columns(columns, namesakes[0].columns)
        table.assumed = bool(table.convention)
    return table


def checked_columns(columns: Sequence[Mapping[str, str]], known: Sequence[Column] = ()) -> list[Column]:
    """Refuse bad names and types. A column that is already `known` keeps its spelling."""
    if not 0 < len(columns) <= MOST_COLUMNS:
        message = _("A table has from 1 to %(count)d columns.")
        raise RefusedError("invalid_columns", message % {"count": MOST_COLUMNS})
    spellings = {fold(column["name"]): column["name"] for column in known}
    checked: dict[str, Column] = {}
    for column in columns:
        name, type = _name(column["name"]), type_code(column["type"])
        if type not in Type.values:
            message = _("A column's type is one of: %(types)s.")
            raise RefusedError("invalid_type", message % {"types": ", ".join(Type.values)})
        if fold(name) in checked:
            message = _("Two columns are called “%(name)s”. Rename one.")
            raise RefusedError("invalid_columns", message % {"name": name})
        checked[fold(name)] = {"name": spellings.get(fold(name), name), "type": type}
    return list(checked.values())


def _name(typed: str) -> str:
    name = " ".join(storable(typed).split())
    if len(name) > LONGEST_NAME or not any(char.isalnum() for char in name):
        message = _(
            "The name of a table or a column needs a letter or a digit, in at most %(length)d characters."
        )
        raise RefusedError("invalid_name", message % {"length": LONGEST_NAME})
    return name
