"""Where suggestions go wrong: on held-out texts, in archivists' eyes, and on rules never learned."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, Q
from django.utils.translation import gettext as _

from core.charts import Chart, line_chart, show_share
from documents.reports.tables import Share, Table
from documents.retention.modelling.agreement import judged
from documents.retention.modelling.labels import current_rules
from documents.retention.modelling.scoring import Figures, rejudged
from documents.retention.models import Rule, Source
from documents.retention.ordering import is_shorter, length_of
from documents.retention.schedule.rules import usable_rules
from models_registry.models import ModelVersion, TrainingText
from models_registry.versions import usable

MOST_RULES_DRAWN = 60


@dataclass(frozen=True)
class Cell:
    count: int
    right: bool
    too_short: bool


@dataclass(frozen=True)
class PeriodMatrix:
    """Confirmed rules down and suggested ones across, both from the shortest period to the longest."""

    rules: list[Rule]
    rows: list[tuple[Rule, list[Cell], int]]  # With each row's too-short errors.
    too_short: int


def period_matrix(figures: Figures) -> PeriodMatrix:
    """Build a version's confusion matrix. With very many rules, only those with most texts are drawn."""
    figures = rejudged(figures)
    counts = {(true, chosen): count for true, chosen, count, _short in figures["confusion"]}
    used = {pk for pair in counts for pk in pair}
    largest = [
        one["rule"]
        for one in sorted(figures["rules"], key=lambda one: -one["support"])
        if one["rule"] in used
    ]
    rules = sorted(Rule.objects.filter(pk__in=largest[:MOST_RULES_DRAWN]), key=length_of)
    rows = []
    for true in rules:
        cells = [
            Cell(counts.get((true.pk, chosen.pk), 0), chosen == true, bool(is_shorter(chosen, true)))
            for chosen in rules
        ]
        rows.append((true, cells, sum(cell.count for cell in cells if cell.too_short)))
    return PeriodMatrix(rules, rows, figures["too_short"])


def reliability_plot(figures: Figures) -> Chart:
    bins = figures["reliability"]
    series = {
        _("Right"): [one["accuracy"] for one in bins],
        _("Confidence"): [one["confidence"] for one in bins],
    }
    labels = [f"{one['confidence']:.0%}" for one in bins]
    return line_chart(_("Reliability"), labels, series, x_title=_("Confidence"), show=show_share, top=1)


def agreement() -> Table:
    """A table of how often archivists agreed with the suggestion that they saw, by its source."""
    counts = (
        judged()
        .values_list("source")
        .annotate(Count("pk"), agreed=Count("pk", filter=Q(rule=F("suggested"))))
    )
    rows = [[Source(source).label, total, agreed, Share(agreed / total)] for source, total, agreed in counts]
    header = [_("Suggested by"), _("Decisions"), _("Agreed"), _("Share")]
    return Table(_("How often archivists agree"), header, rows)


@dataclass(frozen=True)
class Unlearned:
    in_use: Table  # Those with texts, most first.
    unused: list[Rule]
    total: int  # Of all usable rules.

    @property
    def count(self) -> int:
        return len(self.in_use.rows) + len(self.unused)


def unlearned(version: ModelVersion) -> Unlearned | None:
    """The usable rules that a version has not learned. None if its file cannot be used."""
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
