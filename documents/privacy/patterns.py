"""What can be told by its shape: e-mail addresses, number plates, chassis numbers, home folders, digits."""

import re
from collections.abc import Iterator

from documents.privacy.spans import Span
from documents.privacy.vocabulary import NOT_PLATES

_MAILBOX = re.compile(r"[\w\u0300-\u036f.%+'-]{1,128}(?:\n?| )\Z")
_DOMAIN = re.compile(
    r"(?:\n?[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}| [\w-]{1,63}(?:\.[\w-]{1,63}){1,8})"
    r"(?:\.\n(?:com|br|org|net|gov)\b(?:\.br)?)?"
)
# Searching from the first digit is several times faster than trying every letter.
_CODE = re.compile(r"\d[A-Za-z\d]{3,}")
_PLATE = re.compile(r"(?<![^\W_])([A-Z]{3})([ -]?)\d([A-Z\d])\d\d(?![^\W_]|[.,/-]\d)", re.IGNORECASE)
_PLATE_LABEL = re.compile(r"placa|plate", re.IGNORECASE)
_CHASSIS = re.compile(r"(?<![^\W_])(?=\d{0,16}[A-Z])[A-Z\d]{17}(?![^\W_])", re.IGNORECASE)
_LABELLED_CHASSIS = re.compile(
    r"(?:chassis?|\bvin)\b[\s:.nº°]{0,8}((?:[A-Z\d]{1,12}[ .-]){0,4}?[A-Z\d]{0,16}\d{4,8})(?![^\W_])",
    re.IGNORECASE,
)
_VIN = re.compile(r"vin\b")
# Browsers and editors put a file's path in its title or footer, and a home folder is named after its owner.
_HOME_FOLDER = re.compile(
    r"[\\/](?:(?i:users|usu[aá]rios|documents and settings)|(?<![\w]/)home)[\\/]{1,2}([^\\/\n]{1,64})[\\/]"
)
_ASCII = bytes(range(128))


def find_home_folders(text: str) -> Iterator[Span]:
    return (Span(*match.span(1), "name") for match in _HOME_FOLDER.finditer(text))


def find_emails(text: str) -> Iterator[Span]:
    for at in re.finditer("@", text):
        domain = _DOMAIN.match(text, at.end())
        if not domain or not any(map(str.isalpha, domain[0])):
            continue
        mailbox = _MAILBOX.search(text, _mailbox_start(text, at.start()), at.start())
        if mailbox and ("." in domain[0] or not mailbox[0][-1].isspace()):
            yield Span(mailbox.start(), domain.end(), "email")


def _mailbox_start(text: str, at: int) -> int:
    floor = max(0, at - 129)
    return max(floor, *(text.rfind(char, floor, max(floor, at - 1)) + 1 for char in " \n@"))


def find_vehicles(text: str) -> Iterator[Span]:
    for code in _CODE.finditer(text):
        start, end = code.span()
        if end - start == 4:
            plate = _PLATE.search(text, max(0, start - 4), end + 2)
            if plate and _is_plate(plate):
                yield Span(*plate.span(), "plate")
        elif 4 < end - start <= 17 and code[0][-4:].isdigit() and _CHASSIS.match(text, max(0, end - 17)):
            yield Span(max(0, end - 17), end, "chassis")
    lower = text.lower()
    for match in _LABELLED_CHASSIS.finditer(text) if "chassi" in lower or _VIN.search(lower) else ():
        groups = re.split("[ .-]", match[1])
        number = "".join(groups)
        has_word = any(len(group) > 3 and group.isalpha() for group in groups)
        if 9 <= len(number) <= 18 and not number.isdigit() and not has_word:
            yield Span(*match.span(1), "chassis")


def _is_plate(match: re.Match[str]) -> bool:
    """Whether it is a plate. With a space it needs its label, since "Lei 8666" has that shape too."""
    letters, separator, fifth = match.groups()
    if not separator or (fifth.isalpha() and (letters.isupper() or separator == "-")):
        return True
    if separator == "-" and letters.lower() not in NOT_PLATES:
        return True
    nearby = _PLATE_LABEL.search(match.string, max(0, match.start() - 80), match.start())
    if nearby is None:
        return False
    return match.start() - nearby.end() < 5 or (letters.isupper() and letters.lower() not in NOT_PLATES)


def find_digits(text: str, start: int, end: int) -> list[Span]:
    numbers = re.compile(rf"[\d{unusual_digits(text[start:end])}]+")
    return [Span(match.start(), match.end(), "digits") for match in numbers.finditer(text, start, end)]


def unusual_digits(text: str) -> str:
    """The digits in a text other than 0 to 9: superscript and circled ones, and those of other scripts."""
    # Dropping ASCII as bytes spares a look at each character.
    rest = text.encode(errors="ignore").translate(None, _ASCII).decode()
    return "".join(sorted(filter(str.isdigit, set(rest))))
