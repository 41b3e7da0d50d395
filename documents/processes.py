"""Recognising and normalising process numbers in forms, tables and folder names.

Records of one process share their events, so a name that may be something else is taken for nothing.
"""

import re

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable

LONGEST_NUMBER = 200
COLUMNS = (
    *("process number", "número do processo", "nº do processo", "n° do processo", "nº processo"),
    *("n° processo", "número processo", "num processo", "nr processo", "nup", "processo sei"),
    *("processo", "process", "dossiê", "dossier"),
)

_MARK = r"[._/:-]"
_GAP = r"[ ._/:-]"
_YEAR = r"(?:19|20)\d\d"
_NUMERO = rf"(?:(?:n|no|nr|nro|num|numero){_GAP}*)?"
_KEYWORD = re.compile(
    rf"(?<![a-z])(?:(?:processo|process|proc)(?:{_GAP}+(?:administrativo|adm|sei))?|sei|nup){_GAP}*{_NUMERO}(?=\d)"
)
# Each with the way it is printed. Its first mark tells it from a CPF and a date, or from a time stamp.
_NATIONAL = [
    (re.compile(rf"(?<!\d){pattern}(?!\d)".replace("~", f"{_GAP}?")), printed)
    for pattern, printed in (
        (rf"(\d{{7}})~(\d\d)~({_YEAR})~([1-9])~(\d\d)~(\d{{4}})", "{}-{}.{}.{}.{}.{}"),  # The courts' (CNJ).
        (rf"(\d{{5}})~(\d{{6}})~({_YEAR})~(\d\d)", "{}.{}/{}-{}"),  # The federal NUP.
        (rf"(\d{{7}})~(\d{{8}})~({_YEAR})~(\d\d)", "{}.{}/{}-{}"),  # Its longer form.
    )
]
_GROUPS = re.compile(rf"\d+(?:{_MARK}\d+)*(?:(?: de | ){_YEAR}(?!{_MARK}?\d))?(?![a-z\d])")
_OF_A_YEAR = re.compile(rf"(\d{{1,3}}(?:\.\d{{3}})+|\d+)(?:{_GAP}| de )({_YEAR})")
_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_SOMETHING_ELSE = re.compile(
    "|".join(
        (
            r"\d{1,4}|\d{10,14}",  # A count or a year; a phone, a CPF, a CNPJ or a time stamp.
            rf"{_YEAR}~(?:{_YEAR}|{_MONTH})|\d\d{_YEAR}|{_DAY}{_MARK}{_MONTH}{_MARK}\d\d",
            # A day has both of its marks or none, so that 123-2024 is not the 12th of March.
            rf"(?:{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}|{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR})(?:{_MARK}\d+)*",
            rf"(?=\d{{8}})(?:{_YEAR}{_MONTH}{_DAY}|{_DAY}{_MONTH}{_YEAR})(?:{_MARK}\d+)*",
            r"\d{3}~\d{3}~\d{3}~\d\d|\d\d~\d{3}~\d{3}~\d{4}~\d\d",  # A CPF or a CNPJ.
            rf"(?:\d\d{_MARK})?(?:9\d{{4}}|[2-5]\d{{3}})-(?!{_YEAR})\d{{4}}",  # A phone.
        )
    ).replace("~", f"{_GAP}?")
)
_DOWNLOADED = re.compile(r"(?:-\d{8}t\d{6}z(?:-\d+)+)?(?:\.zip)?$")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+", re.IGNORECASE)
_PLAIN = str.maketrans("‐‑‒–—−∕⁄\uf022°", "------///o")


def number_key(number: str) -> str:
    """Reduce a number to its letters and digits, for comparing. Empty for a non-number, such as "s/n"."""
    key = "".join(filter(str.isalnum, fold(number)))
    return key if len(max(key, number, key=len)) <= LONGEST_NUMBER and set(key) & set("123456789") else ""


def cleaned_process(text: str) -> str:
    """Validate a sender's process number, and return it in its usual spelling. Raises RefusedError."""
    text = storable(text)
    if text and (not number_key(text) or _ROUNDED.fullmatch(text)):
        message = _(
            "A process number needs a digit other than 0, has at most %(most)d characters, "
            "and is not rounded as in 2.3E+16."
        )
        raise RefusedError("invalid_process", message % {"most": LONGEST_NUMBER})
    return usual_spelling(text)


def process_in_cell(text: str) -> str:
    """Read a process number from a table's cell, where "s/n", "-" or "0" means that there is none."""
    return cleaned_process(text) if set(text) & set("123456789") else ""


def usual_spelling(number: str) -> str:
    """Spell "Proc. nº 0123-2024" as "123/2024". An unknown form loses only a word such as "Processo"."""
    plain = _plain(number)
    keyword = _KEYWORD.match(plain)
    bare = plain[keyword.end() :] if keyword else plain
    for pattern, printed in _NATIONAL:
        if found := pattern.fullmatch(bare):
            return printed.format(*found.groups())
    if found := _OF_A_YEAR.fullmatch(bare):
        return f"{found[1].replace('.', '').lstrip('0') or 0}/{found[2]}"
    return bare.upper() if keyword else number


def is_national(number: str) -> bool:
    """Whether it is a NUP or a court's number, with its punctuation. No two bodies give the same one."""
    plain = _KEYWORD.sub("", _plain(number), count=1)
    return any((found := pattern.fullmatch(plain)) and _is_marked(found) for pattern, _printed in _NATIONAL)


def says_process(number: str) -> bool:
    return is_national(number) or bool(_KEYWORD.match(_plain(number)))


def process_in_name(name: str) -> str:
    """The one process that a folder or a ZIP is named after, or else nothing."""
    plain = _DOWNLOADED.sub("", _plain(name[:255]))
    if "susep" in plain:  # That process registers an insurance product, and all its policies cite it.
        return ""
    starts = [keyword.end() for keyword in _KEYWORD.finditer(plain)]
    numbers = {
        printed.format(*found.groups())
        for pattern, printed in _NATIONAL
        for found in pattern.finditer(plain)
        if _is_marked(found) or found.start() in starts or _checks_out(found)
    }
    for start in () if numbers else starts:
        found = _GROUPS.match(plain, start)
        if not found or _SOMETHING_ELSE.fullmatch(found[0]):
            continue
        if found[0].isdecimal() and "proc" not in plain:  # SEI numbers its documents so.
            continue
        if re.match(rf"{_MARK}\d|{_GAP}*(?:a|ao|ate|e|to|and|,|\+){_GAP}*\d", plain[found.end() :]):
            return ""  # It goes on, as a range or a list does.
        numbers.add(usual_spelling(found[0]))
    number = numbers.pop() if len(numbers) == 1 else ""
    return number if number_key(number) else ""


def process_in_path(path: str) -> str:
    """The process of the nearest folder or ZIP that is named after one. The file's own name says nothing."""
    folders = path.replace("\\", "/").split("/")[:-1]
    return next(filter(None, map(process_in_name, reversed(folders))), "")


def _plain(text: str) -> str:
    return " ".join(fold(text).translate(_PLAIN).split())


def _is_marked(found: re.Match[str]) -> bool:
    return found.end(1) < found.start(2)


def _checks_out(found: re.Match[str]) -> bool:
    """Whether digits with no marks between them have the check digits of their form."""
    if not found[0].isdecimal():
        return False
    if len(found.groups()) == 6:
        return int(found[0][:7] + found[0][9:] + found[2]) % 97 == 1
    digits = found[0][:-2]
    for _place in range(2):
        total = sum(int(digit) * weight for weight, digit in enumerate(reversed(digits), 2))
        digits += str((11 - total % 11) % 10)
    return digits == found[0]
