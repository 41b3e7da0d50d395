"""Which document type a template has, from people's choices and its place in the tree."""

import re
from collections.abc import Iterable

from documents.fields.doctypes.models import LONGEST_TYPE_NAME, DocumentType, Typing
from models_registry.classes import lineage, slug_of
from models_registry.models import TemplateClass

_NUMBERED = r"(?:v|vers[aã]o|version|layout|leiaute)[ _-]?\d[\w. -]*"
_VERSION = re.compile(rf"{_NUMBERED}|(?:19|20)\d\d(?:[ ._-]\d+)*", re.IGNORECASE)
_SUFFIX = re.compile(rf"(?<=\w)[ _-]+{_NUMBERED}$", re.IGNORECASE)


def type_name(full_name: str) -> str:
    """The type that a template's name implies: "Apólice auto" in "Aurora / Apólice auto / v2"."""
    first, *rest = full_name.split(" / ")
    names = rest[:-1] if len(rest) > 1 else [name for name in rest if not _VERSION.fullmatch(name)]
    while len(names) > 1 and _VERSION.fullmatch(names[-1]):
        names.pop()
    return _SUFFIX.sub("", " ".join(names or [first]))[:LONGEST_TYPE_NAME]


class Placing:
    """Every template's type, from two queries."""

    def __init__(self) -> None:
        self.types = {one.key: one for one in DocumentType.objects.all()}
        rows = Typing.objects.filter(template_class__merged_into=None).order_by("-template_class_id")
        rows = rows.select_related("template_class", "document_type")
        self.typings = {row.template_class.path: row for row in rows}
        self._peers: dict[str, list[Typing]] = {}
        for row in self.typings.values():
            if row.document_type and (row.chosen or row.path):
                self._peers.setdefault(_key(row.template_class), []).append(row)

    def choice_for(self, node: TemplateClass) -> Typing | None:
        """The nearest choice that a person made, on the template or above it."""
        rows = (self.typings.get(path) for path in reversed(lineage(node)))
        return next((row for row in rows if row and row.chosen), None)

    def type_of(self, node: TemplateClass) -> DocumentType | None:
        """A template's type: the one chosen or settled for it, or else the one that its name implies.

        A renamed or moved template keeps its type, unless its new place names another.
        """
        own = self.typings.get(node.path)
        if settled := self.choice_for(node) or (own if own and own.path == node.path else None):
            return settled.document_type
        peers = self._peers.get(_key(node), [])
        near = [row for row in peers if lineage(row.template_class)[0] == lineage(node)[0]]
        return (
            _first(row for row in near if _is_current(row))
            or self.types.get(_key(node))
            or _first(row for row in peers if _is_current(row))
            or _first([own] if own and own.path else near)
        )

    def templates_of(self, document_type: DocumentType) -> list[TemplateClass]:
        return [node for node in TemplateClass.objects.all() if self.type_of(node) == document_type]

    def templates_by_type(self) -> dict[DocumentType | None, list[TemplateClass]]:
        """Each type's templates, without those that only group others."""
        nodes = list(TemplateClass.objects.all())
        groups = {node.parent_id for node in nodes}
        groups -= {row.template_class_id for row in self.typings.values() if row.equipped}
        found: dict[DocumentType | None, list[TemplateClass]] = {}
        for node in nodes:
            if node.pk not in groups:
                found.setdefault(self.type_of(node), []).append(node)
        return found


def _key(node: TemplateClass) -> str:
    return slug_of(type_name(node.full_name))


def _is_current(row: Typing) -> bool:
    return row.chosen or row.path == row.template_class.path


def _first(rows: Iterable[Typing]) -> DocumentType | None:
    return next((row.document_type for row in rows), None)
