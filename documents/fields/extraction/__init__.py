"""Learn where a value lies among a template's fixed wording, and read it from other documents. No Django."""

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
