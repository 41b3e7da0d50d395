"""Read Brazilian codes of a fixed form: CPF, CNPJ, a boleto's line, an NF-e's key, a plate and a CEP."""

import re
from itertools import cycle

from core.taxpayers import is_taxpayer
from core.text import aligned_key

# The patterns are for folded text.
# A CNPJ's first twelve characters may be letters.
TAXPAYER = re.compile(
    r"(?<![\da-z])[\da-z]{2}\.?[\da-z]{3}\.?[\da-z]{3}(?: ?/ ?)?[\da-z]{4}(?: ?- ?)?\d\d(?![\da-z])"
    r"|(?<!\d)\d\d[. ]?\d{3}[. ]?\d{3}[/ ]?\d{4}[- ]?\d\d(?!\d)"
    r"|(?<!\d)\d{3}[. ]?\d{3}[. ]?\d{3}(?: ?[-/.] ?| )?\d\d(?!\d)",
    re.ASCII,
)

# The groups of a long code may stand so far apart that each is a cell.
_GAP = r"[-./ \t]{0,3}"
BOLETO = re.compile(
    rf"(?<![\d.])(?:8(?:{_GAP}\d){{47}}|\d{{5}}(?:{_GAP}\d){{42}})(?!\d)",
    re.ASCII,
)
# The issuer's CNPJ, from the seventh character, may hold letters.
NFE_KEY = re.compile(
    rf"(?<!\d)\d\d(?:{_GAP}\d){{4}}(?:{_GAP}[\da-z]){{12}}(?:{_GAP}\d){{26}}(?!\d)",
    re.ASCII,
)
PLATE = re.compile(r"(?<![\da-z])[a-z]{3}(?: ?[-.·] ?| )?\d[\da-z]\d\d(?![\da-z])", re.ASCII)
CEP = re.compile(r"(?<!\d)(?<!\d[-./])\d\d[. ]?\d{3}(?: ?- ?|[. ])?\d{3}(?![-./,]?\d)", re.ASCII)

_STATES = {*range(11, 18), *range(21, 30), 31, 32, 33, 35, 41, 42, 43, 50, 51, 52, 53}


def read_taxpayer(printed: str) -> dict[str, str]:
    """The number without punctuation, under both conventions, if its check digits hold."""
    number = _bare(printed, TAXPAYER)
    return {"br": number, "en": number} if number and is_taxpayer(number) else {}


def read_boleto(printed: str) -> str:
    """The 47 digits of a bank's slip or the 48 of a utility's or a tax's, if every check digit holds."""
    line = _bare(printed, BOLETO)
    return line if line and (_bank_slip_holds(line) if len(line) == 47 else _bill_holds(line)) else ""


def read_nfe_key(printed: str) -> str:
    """The 44 characters, if the state, the month and the check digit hold."""
    key = _bare(printed, NFE_KEY)
    known = key and int(key[:2]) in _STATES and 1 <= int(key[4:6]) <= 12
    return key if known and _modulo_11(key[:-1], 0) == key[-1] else ""


def read_plate(printed: str) -> str:
    return _bare(printed, PLATE)


def read_cep(printed: str) -> str:
    cep = _bare(printed, CEP)
    return cep if cep >= "01000000" else ""


def _bare(printed: str, pattern: re.Pattern[str]) -> str:
    text = aligned_key(printed)
    return re.sub(r"[^\da-z]", "", text).upper() if pattern.fullmatch(text) else ""


def _bank_slip_holds(line: str) -> bool:
    fields = (line[:10], line[10:21], line[21:32])
    barcode = line[:4] + line[33:] + line[4:9] + line[10:20] + line[21:31]
    return all(_modulo_10(one[:-1]) == one[-1] for one in fields) and _modulo_11(barcode, 1) == line[32]


def _bill_holds(line: str) -> bool:
    """Whether a utility or tax bill's check digits hold. Its third digit says which sum is used."""

    def check(digits: str) -> str:
        return _modulo_10(digits) if line[2] in "67" else _modulo_11(digits, 0)

    blocks = [line[start : start + 12] for start in range(0, 48, 12)]
    barcode = "".join(block[:-1] for block in blocks)
    whole = line[2] in "6789" and check(barcode[:3] + barcode[4:]) == barcode[3]
    return whole and all(check(block[:-1]) == block[-1] for block in blocks)


def _modulo_10(digits: str) -> str:
    products = (int(digit) * weight for digit, weight in zip(reversed(digits), cycle((2, 1))))
    return str(-sum(sum(divmod(product, 10)) for product in products) % 10)


def _modulo_11(characters: str, beyond_nine: int) -> str:
    weighted = zip(reversed(characters), cycle(range(2, 10)))
    digit = 11 - sum((ord(char) - ord("0")) * weight for char, weight in weighted) % 11
    return str(digit if digit < 10 else beyond_nine)
