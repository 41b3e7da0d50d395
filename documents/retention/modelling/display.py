"""A version's figures as sentences, tables and charts."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from django.utils.translation import gettext as _

from core.charts import Chart, line_chart, show_share
from documents.reports.tables import Share, Table
from documents.retention.modelling.readiness import PROBLEMS
from documents.retention.modelling.scoring import Figures, rejudged
from documents.retention.models import Rule
from models_registry.models import ModelVersion
from models_registry.training_process import Problem

Sides = Mapping[str, Figures]  # A column's title, and its figures.


def outcome(version: ModelVersion) -> str:
    """How its training ended, and why it did or did not go live then."""
    if version.problem:
        return str(PROBLEMS[Problem(version.problem)])
    verdict = version.verdict
    opening = {
        "first": _("It went live, as no other version could serve."),
        "no_worse": _("It went live, being no worse than version %(against)s."),
        "cleaner": _("It went live in place of version %(against)s, whose texts were redacted less well."),
        "worse": _("It did not go live, being worse than version %(against)s."),
        "untested": _("It did not go live: no text was held out to compare it with version %(against)s."),
        "overtaken": _("It did not go live: another version was chosen while it was being tested."),
    }.get(verdict.get("outcome"), "") % {"against": verdict.get("against")}
    if "accuracy" not in verdict:
        return opening
    details = _(
        "Unseen texts: %(count)d. Accuracy: %(ours)s against %(theirs)s."
        " Too-short errors: %(our_errors)d against %(their_errors)d."
    ) % {
        "count": verdict["count"],
        **dict(zip(("ours", "theirs"), map(show_share, verdict["accuracy"]), strict=True)),
        **dict(zip(("our_errors", "their_errors"), verdict["too_short"], strict=True)),
    }
    return " ".join([opening, details, _("They were counted by the periods of that day.")])


def curves(version: ModelVersion) -> list[Chart]:
    if not version.curves:
        return []
    epochs = [str(epoch["epoch"]) for epoch in version.curves]

    def lines(name: str) -> dict[str, list[float]]:
        keys = {_("Training"): name, _("Validation"): f"val_{name}"}
        return {title: [epoch[key] for epoch in version.curves] for title, key in keys.items()}

    return [
        line_chart(
            _("The LSTM's accuracy"), epochs, lines("accuracy"), x_title=_("Epoch"), show=show_share, top=1
        ),
        line_chart(_("The LSTM's loss"), epochs, lines("loss"), x_title=_("Epoch")),
    ]


def tables(sides: Sides) -> dict[str, Table]:
    sides = {title: rejudged(side) for title, side in sides.items()}
    rules = Rule.objects.in_bulk({one["rule"] for side in sides.values() for one in side["rules"]})

    def name(pk: int) -> str:
        return str(rules[pk]) if pk in rules else _("A deleted rule")

    return {"figures": _summary(sides), "rules": _by_rule(sides, name), "confusion": _confusion(sides, name)}


def _summary(sides: Sides) -> Table:
    measures = [
        (_("Unseen texts"), "count", int),
        (_("Accuracy"), "accuracy", Share),
        (_("Macro-F1"), "macro_f1", Share),
        (_("Too-short errors"), "too_short", int),
        (_("Errors whose periods cannot be compared"), "incomparable", int),
        (_("Expected calibration error"), "ece", Share),
    ]
    rows = [[title, *(kind(side[key]) for side in sides.values())] for title, key, kind in measures]
    return Table(_("Figures"), [_("Measure"), *sides], rows)


def _by_rule(sides: Sides, name: Callable[[int], str]) -> Table:
    scores = [{one["rule"]: one for one in side["rules"]} for side in sides.values()]
    support = {pk: one["support"] for pk, one in scores[0].items() if one["support"]}
    measures = {"precision": _("Precision"), "recall": _("Recall"), "f1": _("F1")}
    worst_first = sorted(support, key=lambda pk: (min(side[pk]["f1"] for side in scores), -support[pk]))
    header = [_("Rule"), _("Texts"), *(f"{title} · {side}" for title in measures.values() for side in sides)]
    rows = [
        [name(pk), support[pk], *(Share(side[pk][key]) for key in measures for side in scores)]
        for pk in worst_first
    ]
    return Table(_("By rule, worst first"), header, rows)


def _confusion(sides: Sides, name: Callable[[int], str]) -> Table:
    counts: dict[tuple[int, int, bool | None], list[int]] = defaultdict(lambda: [0] * len(sides))
    for at, side in enumerate(sides.values()):
        for true, chosen, count, too_short in side["confusion"]:
            if true != chosen:
                counts[true, chosen, too_short][at] = count
    kinds = {True: _("✕ Too short"), None: _("Cannot be compared"), False: _("Long enough")}
    pairs = sorted(counts, key=lambda pair: (not pair[2], -max(counts[pair])))
    header = [_("Confirmed rule"), _("Suggested rule"), _("Period"), *sides]
    rows = [[name(pair[0]), name(pair[1]), kinds[pair[2]], *counts[pair]] for pair in pairs]
    return Table(_("Confusion, too short first"), header, rows)
