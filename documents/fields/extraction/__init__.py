"""Learn where a value lies among a template's fixed wording, and read it from other documents. No Django.

A rule has a spot for each place where the taught value was printed. A spot has anchors: labels, each with the
way from it to the value. Every way is tried on the documents whose values people confirmed, and a value is
given only where the ways that were right there agree.

Read in this order:
  layout                            words as lines, cells and spans
  values; dates, amounts, codes     each type's spellings and normal form
  rules                             what a rule holds
  places, wording, neighbours       the example, the phrases around it, and which is its label
  learning                          from those to a rule
  labels, grids                     finding a label, or a column's heading, in another document
  slots, surroundings, ways         reading what they point at
  evidence, verdict                 weighing the readings: a value, or a flag
  borrowing, likeness               proposals for a template that nobody has taught

`tables` does the same for rows. docs/methods/field-extraction.md explains the method.
"""

from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError, NoAnchorError
from documents.fields.extraction.evidence import Answer, Evidence
from documents.fields.extraction.layout import SharedPages
from documents.fields.extraction.learning import learn
from documents.fields.extraction.places import Place, infer_convention, locate, select
from documents.fields.extraction.rules import Rule
from documents.fields.extraction.values import convention_of, parse_value
from documents.fields.extraction.verdict import extract, pages_needed, try_rules
from documents.fields.extraction.ways import Found

__all__ = [
    "AmbiguousValueError",
    "Answer",
    "Evidence",
    "Found",
    "InvalidValueError",
    "NoAnchorError",
    "Place",
    "Rule",
    "SharedPages",
    "convention_of",
    "extract",
    "infer_convention",
    "learn",
    "locate",
    "pages_needed",
    "parse_value",
    "select",
    "try_rules",
]
