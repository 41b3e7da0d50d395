"""Spellings of dates."""

import datetime
import re

from core.text import aligned_key

_NAMES = (
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "january february march april may june july august september october november december",
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for names in _NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
}
_MONTH = rf"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|o|°)?"
_YEAR = r"(?:\d{4}|\d{2})"
_JOIN = r"(?:,? (?:de|of) |, ?| ?[-/.] ?| |)"
_MARK = r" ?[-/.] ?"

# For folded text.
DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}{_MARK}\d\d?{_MARK}\d\d?|\d\d?{_MARK}\d\d?{_MARK}{_YEAR}"
    rf"|{_DAY}{_JOIN}{_MONTH}{_JOIN}{_YEAR}|(?<![a-z]){_MONTH}{_JOIN}{_DAY}(?!\d){_JOIN}{_YEAR})(?!\d)",
    re.ASCII,
)


def read_date(printed: str) -> dict[str, str]:
    """The ISO date under each convention that can read the text."""
    text = aligned_key(printed)
    if not DATE.fullmatch(text):
        return {}
    numbers = re.findall(r"\d+", text)
    if name := re.search(_MONTH, text):
        br = en = (numbers[1], str(_MONTHS[name[0].rstrip(".")]), numbers[0])
    elif len(numbers[0]) == 4:
        br = en = (numbers[0], numbers[1], numbers[2])
    else:
        br, en = (numbers[2], numbers[1], numbers[0]), (numbers[2], numbers[0], numbers[1])
        # Those who put the month first do not write dots.
        if text.count(".") == 2 and (day_first := _iso(*br)):
            return {"br": day_first} | ({"en": day_first} if _iso(*en) == day_first else {})
    return {convention: iso for convention, parts in (("br", br), ("en", en)) if (iso := _iso(*parts))}


def _iso(year: str, month: str, day: str) -> str:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        date = datetime.date(century + int(year), int(month), int(day))
    except ValueError:
        return ""
    return date.isoformat() if date.year >= 1000 else ""
