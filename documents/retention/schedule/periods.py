"""Reading periods as people write them, and describing them in words."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.errors import RefusedError
from core.text import fold, storable
from documents.retention.models import Rule
from documents.retention.schedule.numbers import NUMBER, read_number
from documents.retention.starting import ROUTINE_EVENTS

# Schedules go up to 100 years, but some systems hold 130 for personnel files. Beyond this it is a typo.
MAX_YEARS = 150
MAX_EVENT_LENGTH = 500
END_OF_VALIDITY = "Fim da vigência"

_UNITS = {
    "anos?|anso|anoss|aons|years?|yrs?": Fraction(12),
    "semestres?": Fraction(6),
    "mes|meses|mezes|months?": Fraction(1),
    "semanas?|weeks?": Fraction(7, 30),
    "dias?|days?": Fraction(1, 30),
}
# The fewest days of so many months in a row, where February makes that less than 30 for each.
_FEWEST_DAYS = {1: 28, 2: 59, 3: 89}
_DURATION = re.compile(
    rf"(?<![\w.,])({NUMBER}) ?(?:\(({NUMBER})\) ?)?({'|'.join(_UNITS)})\b( e meio\b| and a half\b)?"
)
_AND = re.compile(r",? (?:e |and |\+ )?")
_ARTICLE = r"(?:(?:[ao]s?|the) )?"
_OF = r"d[aeo]s? "
_FROM = re.compile(
    rf"[,(]? ?(?:(?:a contar|a partir|contad[oa]s?(?: a partir)?|depois) {_OF}|{_OF}"
    rf"|(?:apos|after|from) {_ARTICLE})(?=\w)"
)
_UNTIL = re.compile(
    rf"(?:ate|until|(?:imediatamente )?apos) {_ARTICLE}(?=\w)|(?:eliminacao )?no momento {_OF}(?=\w)"
)
_WHILE = re.compile(r"(?:enquanto|durante|while) \w")
_NAMED_EVENT = re.compile(
    r"(?:vigencia|validade|duracao|prazo d[ao]|fim d[aeo]|termino d[aeo]|end of) \w"
    r"|julg\w*\.? \w|transit\w+ em julgado"
)
_VALIDITY = re.compile(
    r"(?:enquanto (?:estiver |for )?(?:vigor\w*|vigente|viger|em vigor|valido)|while (?:in force|valid)"
    r"|(?:durante |ate )?(?:a )?(?:fim da |termino da )?vigencia)"
)
_PREAMBLE = re.compile(r"(?:(?:o )?prazo [a-z ]*de |(?:guardar |manter )?por |(?:keep )?for )?")
_REMARK = re.compile(r"[.,;] (?:ver|vide|see|devendo)\b")
_NOTHING = re.compile(r"[\W_]*|n/?a|nao se aplica|nao ha|none")
_UNKNOWN = re.compile(r"\b(?:indeterminad|indefinid|a definir)")


class Period(NamedTuple):
    """A phase's length: so many months from an event.

    With an event alone the phase ends on that event. With neither, its length is not known.
    """

    months: int | None
    event: str = ""


class PeriodError(RefusedError):
    def __init__(self, text: str, reason: str = "") -> None:
        advice = reason or _(
            "Write it like “5 years”, “6 months after payment” or “until the contract ends”."
        )
        shown = text if len(text) <= 80 else f"{text[:80]}…"
        problem = _("“%(text)s” is not understood as a period.") % {"text": shown}
        super().__init__("bad_period", f"{problem} {advice}")


def parse_period(text: str) -> Period:
    """Read a period, or raise PeriodError. An empty cell, an asterisk or a dash is Period(None, "")."""
    text = _tidy(text)
    key = _key(text)
    if _NOTHING.fullmatch(key):
        return Period(None)
    if len(text) > MAX_EVENT_LENGTH or _UNKNOWN.search(key):
        raise PeriodError(text)
    if re.fullmatch(r"(?:guarda )?permanente?", key):
        raise PeriodError(text, _("Permanent custody is a destination."))
    if not (first := _DURATION.search(key)):
        return Period(None, _event_alone(text))
    months, end = _add_durations(text, first)
    before, after = key[: first.start()], key[end:].lstrip()
    if _DURATION.search(after):
        raise PeriodError(text, _("It holds more than one period."))
    if plus := re.fullmatch(r"(.+?) ?(?:\+|\bmais|\bplus) ?", before):
        if not after:
            return Period(months, _event_alone(text[: plus.end(1)]))
    elif _PREAMBLE.fullmatch(before):
        if not after or _REMARK.match(after):
            return Period(months)
        if start := _FROM.match(after):
            event = text[len(key) - len(after) + start.end() :]
            return Period(months, clean_event(event.removesuffix(")") if after[0] == "(" else event))
    raise PeriodError(text)


def parse_phase(period: str, event: str, unit: str = "") -> Period:
    """Read a phase whose event may have a cell of its own.

    `unit` is that of a bare number, if it is known.
    """
    if unit and re.fullmatch(NUMBER, _key(_tidy(period))):
        period = f"{_tidy(period)} {unit}"
    months, inline = parse_period(period)
    event = clean_event(event)
    if inline and event and fold(inline) != fold(event):
        event = f"{inline}; {event}"
    if len(event) > MAX_EVENT_LENGTH:
        raise PeriodError(event, _("The event’s name is too long."))
    return Period(months, event or inline)


def clean_event(text: str) -> str:
    text = _tidy(text)
    if _NOTHING.fullmatch(_key(text)):
        return ""
    if _VALIDITY.fullmatch(_key(text)):
        return END_OF_VALIDITY
    if text.isupper() and len(text) > 4:
        # A hyphen and a space inside a word are a line break left by a PDF.
        text = re.sub(r"(?<=\w)- (?=\w)", "", text).lower()
    return text[0].upper() + text[1:]


def describe_months(months: int) -> str:
    if months and months % 12 == 0:
        return ngettext("%(count)d year", "%(count)d years", months // 12) % {"count": months // 12}
    return ngettext("%(count)d month", "%(count)d months", months) % {"count": months}


def describe_period(months: int | None, event: str) -> str:
    """A phase in words; empty if it has neither months nor an event."""
    if months is not None and event:
        return _("%(period)s from “%(event)s”") % {"period": describe_months(months), "event": event}
    if months is not None:
        return describe_months(months)
    if event == END_OF_VALIDITY:
        return _("While in force")
    if not event or _WHILE.match(fold(event)) or _UNTIL.match(fold(event)):
        return event
    if fold(event) in ROUTINE_EVENTS:
        return _("An unknown period from “%(event)s”") % {"event": event}
    return _("Until “%(event)s”") % {"event": event}


def describe_rule(rule: Rule) -> str:
    if rule.heading:
        return _("Heading only")
    words = describe_period(rule.current_months, rule.current_event) or _("Current phase not set")
    if later := describe_period(rule.intermediate_months, rule.intermediate_event):
        later = later[0].lower() + later[1:]
        words = _("%(current)s, then %(intermediate)s") % {"current": words, "intermediate": later}
    destination = rule.get_destination_display() or _("No destination")
    return f"{words} · {destination}"


def _tidy(text: str) -> str:
    return " ".join(storable(text).split()).rstrip("*.; ")


def _key(text: str) -> str:
    """Fold a text letter by letter, so that a position in the result is the same position in the text."""
    return "".join(folded if len(folded := fold(char)) == 1 else char for char in text)


def _add_durations(text: str, first: re.Match[str]) -> tuple[int, int]:
    """The whole months of "1 ano e 6 meses", rounded up, and where those words end."""
    months, days, larger, end = Fraction(0), Fraction(0), Fraction(13), 0
    part: re.Match[str] | None = first
    while part:
        number = read_number(part[1])
        size = next(size for names, size in _UNITS.items() if re.fullmatch(names, part[3]))
        if number is None or size >= larger or (part[2] and read_number(part[2]) != number):
            raise PeriodError(text, _("Its numbers disagree."))
        length = (number + Fraction(bool(part[4]), 2)) * size
        if size < 1:
            days += length * 30
        else:
            months += length
        larger, end = size, part.end()
        joint = _AND.match(part.string, end)
        part = _DURATION.match(part.string, joint.end()) if joint else None
    total = math.ceil(months) + _months_covering(days)
    if total > MAX_YEARS * 12:
        raise PeriodError(text, _("The longest period is %(years)d years.") % {"years": MAX_YEARS})
    return total, end


def _months_covering(days: Fraction) -> int:
    """The fewest months that end no sooner than the days would, whichever day they start from."""
    months = math.ceil(days / 30)
    return months + (days > _FEWEST_DAYS.get(months, days))


def _event_alone(text: str) -> str:
    """The event of a period that has no length, such as "até o fim do contrato". Raises PeriodError."""
    key = _key(text)
    # A number here is a period with a misspelt unit, or a date. Reading past it would shorten the period.
    if not re.search(rf"[0-9]|\b(?:{'|'.join(_UNITS)})$", key):
        if _VALIDITY.fullmatch(key) or _WHILE.match(key) or _NAMED_EVENT.match(key):
            return clean_event(text)
        if (start := _UNTIL.match(key)) and (event := clean_event(text[start.end() :])):
            return event
    raise PeriodError(text)
