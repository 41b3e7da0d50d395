"""Values as people in Brazil write them, whatever the page's spelling and the interface's language."""

import re
from decimal import Decimal

from documents.fields.extraction.values import written

_FOREIGN = re.compile(r"[€£¥]|(?<!R)(?<!R )\$|\b(USD|EUR|GBP)\b", re.IGNORECASE)


def as_written(type: str, value: str, convention: str = "", printed: str = "") -> str:
    """Write a value that is in normal form. An amount is in reais, unless its field or its print says not."""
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
