"""Write values and their boxes for the pages. Values are written as in Brazil in every language."""

import re
from collections.abc import Sequence
from decimal import Decimal

from documents.fields.extraction.values import written

_FOREIGN = re.compile(r"[€£¥]|(?<!R)(?<!R )\$|\b(USD|EUR|GBP)\b", re.IGNORECASE)


def as_written(type: str, value: str, convention: str = "", printed: str = "") -> str:
    """Write a value that is in normal form. An amount gets "R$", unless it seems to be foreign money."""
    if not value:
        return ""
    if type == "date":
        return "/".join(reversed(value.split("-")))
    if type == "number":
        return value.replace(".", ",")
    if type != "money":
        return written(type, value)
    digits = f"{Decimal(value).copy_abs():,f}".translate(str.maketrans(",.", ".,"))
    in_reais = "R$" in printed or not (convention == "en" or _FOREIGN.search(printed))
    return "-" * value.startswith("-") + "R$ " * in_reais + digits


def shares_of(box: Sequence[float] | None, page_size: Sequence[float]) -> str:
    """A box in fractions of its page."""
    if not box:
        return ""
    return " ".join(f"{edge / size:.4f}" for edge, size in zip(box, [*page_size] * 2, strict=True))
