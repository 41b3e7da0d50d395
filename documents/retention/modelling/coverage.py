"""The rules that the live model has never seen."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count
from django.utils.translation import gettext as _

from documents.reports.tables import Table
from documents.retention.modelling.labels import current_rules
from documents.retention.models import Rule
from documents.retention.schedule.rules import usable_rules
from models_registry.models import ModelVersion, TrainingText
from models_registry.versions import usable


@dataclass(frozen=True)
class Unlearned:
    in_use: Table  # Those with texts, most first.
    unused: list[Rule]
    total: int  # Of all usable rules.

    @property
    def count(self) -> int:
        return len(self.in_use.rows) + len(self.unused)


def unlearned(version: ModelVersion) -> Unlearned | None:
    if (model := usable(version)) is None:
        return None
    learned = set(current_rules(model.labels).values())
    counts = dict(TrainingText.objects.values_list("label").annotate(Count("pk")))
    texts: Counter[Rule] = Counter()
    for label, rule in current_rules(counts).items():
        texts[rule] += counts[label]
    rules = list(usable_rules())
    rows = [[str(rule), count] for rule, count in texts.most_common() if rule not in learned]
    table = Table(_("Rules that the model has never seen"), [_("Rule"), _("Texts")], rows)
    return Unlearned(table, [rule for rule in rules if rule not in learned and rule not in texts], len(rules))
