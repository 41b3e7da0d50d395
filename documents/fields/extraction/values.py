"""The types of field, and the normal form of each."""

from collections.abc import Callable

from documents.fields.extraction import codes
from documents.fields.extraction.amounts import MONEY, NUMBER, in_cents, read_money, read_number
from documents.fields.extraction.dates import DATE, read_date
from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.layout import Line, Span

TYPES = ("text", "date", "money", "number", "cpf_cnpj", "boleto", "nfe_key", "plate", "cep")
CONVENTIONS = ("br", "en")


def _alike(read: Callable[[str], str]) -> Callable[[str], dict[str, str]]:
    """A reader for a type that every convention spells the same."""
    return lambda text: dict.fromkeys(CONVENTIONS, value) if (value := read(text)) else {}


_PATTERNS = {
    "date": DATE,
    "money": MONEY,
    "number": NUMBER,
    "cpf_cnpj": codes.TAXPAYER,
    "boleto": codes.BOLETO,
    "nfe_key": codes.NFE_KEY,
    "plate": codes.PLATE,
    "cep": codes.CEP,
}
_READERS: dict[str, Callable[[str], dict[str, str]]] = {
    "text": _alike(str),
    "date": read_date,
    "money": read_money,
    "number": read_number,
    "cpf_cnpj": codes.read_taxpayer,
    "boleto": _alike(codes.read_boleto),
    "nfe_key": _alike(codes.read_nfe_key),
    "plate": _alike(codes.read_plate),
    "cep": _alike(codes.read_cep),
}
_MASKS = {
    "cpf_cnpj": ("###.###.###-##", "##.###.###/####-##"),
    "boleto": ("#####.##### #####.###### #####.###### # ##############", " ".join(["###########-#"] * 4)),
    "nfe_key": (" ".join(["####"] * 11),),
    "plate": ("###-####",),
    "cep": ("#####-###",),
}


def parse_value(type: str, printed: str, convention: str = "") -> str:
    """Read a printed value into its normal form.

    Raises InvalidValueError, or AmbiguousValueError if only a convention can tell what it is.
    """
    if convention and convention not in CONVENTIONS:
        raise ValueError(f"Unknown convention {convention!r}. Choose from: {', '.join(CONVENTIONS)}.")
    values = {value for name, value in readings(type, printed).items() if convention in ("", name)}
    if len(values) > 1:
        raise AmbiguousValueError(f"This {type} reads two ways.")
    value = values.pop() if values else ""
    if value and type == "money":
        value = in_cents(value)
    if not value:
        raise InvalidValueError(f"This is not a valid {type}.")
    return value


def written(type: str, value: str) -> str:
    """A code in normal form, punctuated as people write it. Any other value comes back as it is."""
    mercosul = type == "plate" and not value[3:].isdigit()
    for mask in () if mercosul else _MASKS.get(type, ()):
        if mask.count("#") == len(value):
            return mask.replace("#", "{}").format(*value)
    return value


def convention_of(type: str, printed: str) -> str:
    """The convention that this spelling proves, or ""."""
    possible = list(readings(type, printed))
    return possible[0] if len(possible) == 1 else ""


def readings(type: str, printed: str) -> dict[str, str]:
    """The value under each convention that can read the text."""
    if type not in _READERS:
        raise ValueError(f"Unknown type {type!r}. Choose from: {', '.join(TYPES)}.")
    return _READERS[type](" ".join(printed.split()))


def scan(line: Line, type: str) -> list[Span]:
    """Find what is spelt like a value of the type in a line, valid or not. For text, that is every cell."""
    if type == "text":
        return line.cells
    if type not in line.scanned:
        line.scanned[type] = _scan(line, type)
    return line.scanned[type]


def _scan(line: Line, type: str) -> list[Span]:
    pattern = _PATTERNS[type]
    spans = [Span(line, *match.span()) for match in pattern.finditer(line.folded)]
    if spans and type in ("boleto", "nfe_key"):
        # A number before the code can pass for its first group, so the check digits tell where it starts.
        matches = filter(None, (pattern.match(line.folded, at) for at in range(len(line.folded))))
        return [Span(line, *match.span()) for match in matches if readings(type, match[0])] or spans
    return spans
