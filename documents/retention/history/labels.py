"""Finding the rule that each label in an imported table means."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.tables import read_table
from core.text import fold, storable
from documents.retention.models import Edition, Rule
from documents.retention.schedule.defaults import ensure_defaults
from documents.retention.schedule.periods import Period, PeriodError, parse_period
from documents.retention.schedule.rules import usable_rules

LONGEST_LABEL = 200
MOST_NEW_RULES = 1_000
SPARE_EDITION = "Triagem (labels)"


def tidy(label: str) -> str:
    return " ".join(storable(label).split())


def label_key(label: str) -> str:
    """A label in the form that is compared.

    Punctuation counts, because 018.1 and 01.81 are different codes.
    """
    return "".join(fold(tidy(label)).split())


@lru_cache(maxsize=4096)
def period_of(label: str) -> Period | None:
    """The period that a label states, if any. The event that its months count from is left out."""
    try:
        months, event = parse_period(label)
    except PeriodError:
        return None
    if months is not None:
        return Period(months)
    return Period(None, event) if event else None


def meaning(label: str) -> str:
    """A key that is equal for all wordings of one label, such as "5 anos" and "60 meses"."""
    period = period_of(label)
    return f"{period.months}\n{label_key(period.event)}" if period else label_key(label)


def read_label_map(data: bytes, filename: str) -> dict[str, str]:
    """Read a table of labels and codes, and return the codes by `label_key`.

    Rows with no code are skipped.
    """
    codes: dict[str, str] = {}
    for row in read_table(data, filename, ("label", "code")).rows:
        label, code = label_key(row["label"]), tidy(row["code"])
        if row.overflows or len(code) > LONGEST_LABEL:
            message = _("Row %(row)d of the label map has too many cells, or too long a code.")
        elif label and code and label_key(codes.setdefault(label, code)) != label_key(code):
            message = _("Row %(row)d of the label map gives a second code to the same label.")
        else:
            continue
        raise RefusedError("bad_label_map", message % {"row": row.number})
    return codes


def find_edition(name: str) -> Edition:
    live = Edition.objects.filter(retired=False)
    found = live.filter(name=name).first() or next(
        (e for e in live if label_key(e.name) == label_key(name)), None
    )
    if found is None:
        message = _("No edition in use is named “%(name)s”. These are: %(names)s.")
        raise RefusedError("unknown_edition", message % {"name": name, "names": ", ".join(map(str, live))})
    return found


class Resolver:
    """Finds a label's rule: through the map, then by code, then by period.

    Failing that, makes an unsaved one.
    """

    def __init__(self, label_map: Mapping[str, str], edition_id: int | None) -> None:
        self.label_map = label_map
        self.edition_id = edition_id
        self.home = _home_edition()
        self.by_code: dict[str, list[Rule]] = defaultdict(list)
        self.by_meaning: dict[str, Rule] = {}
        self.new_rules = 0
        for rule in usable_rules().order_by("pk"):
            if edition_id is None or rule.edition_id in (edition_id, self.home.pk):
                self.by_code[label_key(rule.code)].append(rule)
                self.by_meaning.setdefault(meaning(rule.code), rule)

    def resolve(self, label: str) -> Rule:
        code = self.label_map.get(label_key(label), label)
        return self._with_code(code) or self.by_meaning.get(meaning(code)) or self._to_complete(code)

    def _with_code(self, code: str) -> Rule | None:
        rules = self.by_code.get(label_key(code), [])
        rules = [rule for rule in rules if rule.edition_id == self.edition_id] or rules
        editions = sorted({rule.edition.name for rule in rules})
        if len(editions) > 1:
            message = _("The code “%(code)s” is in several editions: %(names)s. Choose one (--edition).")
            raise RefusedError("ambiguous_code", message % {"code": code, "names": ", ".join(editions)})
        return max(rules, key=lambda rule: rule.code == code, default=None)

    def _to_complete(self, code: str) -> Rule:
        self.new_rules += 1
        if self.new_rules > MOST_NEW_RULES:
            message = _("More than %(most)d labels match no rule. Is that the right column of labels?")
            raise RefusedError("too_many_labels", message % {"most": MOST_NEW_RULES})
        if self.home.rules.filter(code=code, heading=True).exists():
            message = _("“%(code)s” is only a heading. Give it a rule's code in a label map.")
            raise RefusedError("heading_label", message % {"code": code})
        months, event = period_of(code) or Period(None)
        rule = Rule(edition=self.home, code=code, subject=code, full_path=code, to_complete=True)
        rule.current_months, rule.current_event = months, event
        self.by_meaning[meaning(code)] = rule
        return rule


def _home_edition() -> Edition:
    """The edition that takes the rules made for unknown labels, so that no published one changes."""
    edition = ensure_defaults()
    if edition.retired:
        edition, _created = Edition.objects.update_or_create(name=SPARE_EDITION, defaults={"retired": False})
    return edition
