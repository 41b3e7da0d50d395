"""What a template's siblings lend it: their rules, labels and examples."""

from collections.abc import Sequence

from documents.fields.doctypes.models import Identity, Typing
from documents.fields.doctypes.parts import Part, identity, parts_of
from documents.fields.extraction.borrowing import Borrower, Example, Sibling, labels_of
from documents.fields.models import Field, Origin, Rule
from documents.fields.tables.models import Table

MOST_LENDERS = 6
MOST_RULES = 3  # Of each lender, and as many examples.


def taught_in_siblings(template: int) -> dict[Identity, list[Part]]:
    """The fields and tables with rules in the type's other templates, the same insurer's first."""
    own = Typing.objects.filter(template_class=template, document_type__isnull=False)
    rows = Typing.objects.filter(document_type__in=own.values("document_type"))
    tops = {
        pk: path.partition("/")[0] for pk, path in rows.values_list("template_class", "template_class__path")
    }
    ruled = [part for part, has_rules in parts_of(set(tops) - {template}).items() if has_rules]
    lenders: dict[Identity, list[Part]] = {}
    for part in sorted(ruled, key=lambda part: (tops[part.template_class_id] != tops[template], -part.pk)):
        lenders.setdefault(identity(part), []).append(part)
    return {wanted: parts[:MOST_LENDERS] for wanted, parts in lenders.items()}


def borrowed_reader(field: Field) -> Borrower | None:
    """A reader that proposes a field's value from its siblings' rules. None without a document type.

    A field that a person added to the type has no lender yet, and is looked for by its name.
    """
    if not Typing.objects.filter(template_class=field.template_class_id, document_type__isnull=False):
        return None
    taught = taught_in_siblings(field.template_class_id)
    siblings = [_sibling(part) for part in taught.pop(identity(field), []) if isinstance(part, Field)]
    others = [part for parts in taught.values() for part in parts if isinstance(part, Field)]
    return Borrower(field.name, field.type, field.convention, siblings, _rivals(field, others))


def borrowed_tables(table: Table) -> list[Table]:
    lenders = taught_in_siblings(table.template_class_id).get(identity(table), [])
    return [part for part in lenders if isinstance(part, Table)]


def _sibling(field: Field) -> Sibling:
    rules = [rule.content for rule in field.rules.order_by("-pk")[:MOST_RULES]]
    given = field.values.filter(teaches=True).exclude(origin=Origin.RULE).exclude(value="")
    examples = given.order_by("-pk").values_list("printed", "page", "box")[:MOST_RULES]
    return Sibling(rules[::-1], [Example(*row) for row in examples])


def _rivals(field: Field, others: Sequence[Field]) -> list[str]:
    """The names and labels of the type's other fields, whose values must not be taken for this one's."""
    others = [other for other in others if identity(other).key != identity(field).key]
    rules = Rule.objects.filter(field__in=others).order_by("-pk")[: MOST_RULES * len(others)]
    return sorted({*(other.name for other in others), *labels_of([rule.content for rule in rules])})
