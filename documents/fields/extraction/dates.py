"""Read dates, in figures or in words, in their Brazilian and English spellings."""

import datetime
import re

from core.text import aligned_key

_NUMBER_WORDS = {"primeiro": 1, "uma": 1, "hum": 1, "duas": 2, "quatorze": 14, "cem": 100} | {
    word: first + step * place
    for first, step, words in (
        (1, 1, "um dois tres quatro cinco seis sete oito nove"),
        (10, 1, "dez onze doze treze catorze quinze dezesseis dezessete dezoito dezenove"),
        (20, 10, "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa"),
        (100, 100, "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos"),
        (900, 0, "novecentos"),
    )
    for place, word in enumerate(words.split())
}
_NUMBER_WORD = rf"(?:{'|'.join([*_NUMBER_WORDS, 'mil'])})(?![a-z])"

_NUMERAL = rf"{_NUMBER_WORD}(?:(?: e|,)? {_NUMBER_WORD}){{0,6}}"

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
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.?o|°)?"
_YEAR = r"(?:\d{4}|\d{2})"
_JOIN = r"(?:,? (?:de|of) |, ?| ?[-/.] ?| |)"
_MARK = r" ?[-/.] ?"
# As deeds have it: "15 (quinze) dias do mês de março do ano de dois mil e vinte e seis".
_IN_WORDS = re.compile(
    rf"(?P<day>{_DAY}|(?<![a-z]){_NUMERAL})(?: \((?P<day_again>{_NUMERAL})\))?"
    rf"(?: dias?| day)? (?:do mes de|de|of) (?P<month>{_MONTH})(?:,| do ano de| do ano| de| of|) "
    rf"(?P<year>\d\.?\d{{3}}|{_NUMERAL})(?: \((?P<year_again>{_NUMERAL})\))?",
    re.ASCII,
)

# For folded text.
DATE = re.compile(
    rf"(?<!\d)(?:{re.sub(r'[?]P<[a-z_]+>', '?:', _IN_WORDS.pattern)}"
    rf"|\d{{4}}{_MARK}\d\d?{_MARK}\d\d?|\d\d?{_MARK}\d\d?{_MARK}{_YEAR}"
    rf"|{_DAY}{_JOIN}{_MONTH}{_JOIN}{_YEAR}|(?<![a-z]){_MONTH}{_JOIN}{_DAY}(?!\d){_JOIN}{_YEAR})(?!\d)",
    re.ASCII,
)
_HOUR = (
    r"(?:\d\d?(?:(?:[:h]\d\d){1,2}(?:min|m)?)?(?: \([a-z ]+\))? ?(?:h|hs|hr|hrs|horas?)?\.?"
    r"|(?:zero|vinte e quatro) horas?|meia.noite)"
)
_WEEKDAY = r"(?:(?:segunda|terca|quarta|quinta|sexta)(?:.feira)?|sabado|domingo|[a-z]{3,6}day)"
LEAD_IN = re.compile(
    rf"(?:(?:a partir )?(?:d?[ao]s?|de|desde(?: as?)?|ate(?: [ao]s?)?|em|no|on|the) )?"
    rf"(?:{_HOUR} (?:de|do dia|do|on) |{_WEEKDAY},? |dia )?",
    re.ASCII,
)
"""Words before a date that do not change it: "às 24 horas do dia "."""

_YEARS_AHEAD, _YEARS_BACK = 10, 58


def _read_numeral(folded: str) -> int:
    """Read a number in Portuguese words, such as "mil novecentos e cinquenta e oito". 0 if it is none."""
    total, room = 0, 1000
    for word in folded.replace(",", "").split():
        if word == "mil" and total < 1000:
            total, room = (total or 1) * 1000, 1000
        elif word != "e":
            if (value := _NUMBER_WORDS.get(word, room)) >= room:
                return 0
            total, room = total + value, 100 if value >= 100 else 10 if value >= 20 else 1
    return total


def read_date(printed: str) -> dict[str, str]:
    """The ISO date under each convention that can read the text."""
    year, parts = _parts(printed)
    dates = {convention: _dates(year, *rest) for convention, rest in parts.items()}
    return {convention: found[0] for convention, found in dates.items() if found}


def centuries(printed: str, convention: str = "") -> list[str]:
    """The ISO dates that the text may be, likeliest first: two if its year's century is in doubt."""
    year, parts = _parts(printed)
    dates = (_dates(year, *rest) for name, rest in parts.items() if convention in ("", name))
    return next(filter(None, dates), [])


def in_doubt(printed: str) -> bool:
    """Whether a two-digit year is as likely a birth in the last century as a term in this one."""
    return len(centuries(printed)) > 1


def _parts(printed: str) -> tuple[str, dict[str, tuple[int, int]]]:
    """The year as printed, and the month and day under each convention."""
    text = aligned_key(" ".join(printed.split()))
    if not DATE.fullmatch(text) and (lead := LEAD_IN.match(text)):
        text = text[lead.end() :]
    if not DATE.fullmatch(text):
        return "", {}
    if words := _IN_WORDS.fullmatch(text):
        day, year = (_number(words[part], words[f"{part}_again"]) for part in ("day", "year"))
        return f"{year:04}", dict.fromkeys(("br", "en"), (_MONTHS[words["month"].rstrip(".")], day))
    numbers = re.findall(r"\d+", text)
    if name := re.search(_MONTH, text):
        return numbers[1], dict.fromkeys(("br", "en"), (_MONTHS[name[0].rstrip(".")], int(numbers[0])))
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return numbers[0], dict.fromkeys(("br", "en"), (second, third))
    # Those who put the month first do not write dots.
    if text.count(".") == 2 and first != second and _dates(numbers[2], second, first):
        return numbers[2], {"br": (second, first)}
    return numbers[2], {"br": (second, first), "en": (first, second)}


def _number(text: str, again: str | None) -> int:
    """Read a number in figures or words. 0 if `again`, its repetition in brackets, says another."""
    number = int(digits) if (digits := re.sub(r"\D", "", text)) else _read_numeral(text)
    return number if not again or _read_numeral(again) == number else 0


def _dates(year: str, month: int, day: int) -> list[str]:
    """The ISO dates with these parts: two if a two-digit year may be in either century, none if invalid."""
    years = [int(year)]
    if len(year) == 2:
        now = datetime.date.today().year
        recent = now + _YEARS_AHEAD - (now + _YEARS_AHEAD - int(year)) % 100
        years = [recent, recent + 100] if recent < now - _YEARS_BACK else [recent]
    try:
        return [datetime.date(one, month, day).isoformat() for one in years if one >= 1000]
    except ValueError:
        return []
