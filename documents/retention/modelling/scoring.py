"""How versions do on the held-out texts, under the rules as they are now."""

from typing import Any

import numpy as np

from documents.retention.modelling.labels import by_rule, current_rules, distinct, order_of
from documents.retention.models import Rule
from documents.retention.ordering import is_shorter
from models_registry.holdout import Labelled, split
from models_registry.models import TrainingText
from models_registry.text.caution import choose
from models_registry.text.metrics import score
from models_registry.text.model import TextModel

Figures = dict[str, Any]


def stored_meaning() -> dict[int, int]:
    """Today's rule for each label that a stored text has."""
    labels = TrainingText.objects.values_list("label", flat=True).distinct()
    return {label: rule.pk for label, rule in current_rules(labels).items()}


def split_texts() -> tuple[Labelled, Labelled]:
    """The texts to learn from, and those held out."""
    return split(stored_meaning())


def score_model(model: TextModel, held_out: Labelled) -> dict[str, Figures] | None:
    """Score a model on the held-out texts, with caution `off` and `on`. None if nothing can be scored.

    A text of a rule that the model never saw counts as an error.
    """
    meaning = current_rules({*model.labels, *held_out.labels})
    kept = [at for at, label in enumerate(held_out.labels) if label in meaning]
    if not kept:
        return None
    rules = distinct(meaning)
    columns = {rule.pk: at for at, rule in enumerate(rules)}
    truth = np.array([columns[meaning[held_out.labels[at]].pk] for at in kept])
    raw = model.probabilities([held_out.texts[at] for at in kept])
    probabilities = by_rule(raw, model.labels, meaning, rules)
    shorter, unknown = order_of(rules)
    # As in serving, only the model's own rules can be chosen.
    own = np.unique([columns[meaning[label].pk] for label in model.labels if label in meaning])
    if not len(own):
        return None

    def figures(cautious: bool) -> Figures:
        chosen = own[choose(probabilities[:, own], shorter[np.ix_(own, own)], cautious)]
        scores = score(probabilities, chosen, truth, shorter)
        confusion, per_label = np.array(scores.pop("confusion")), scores.pop("per_label")
        return scores | {
            "incomparable": int(unknown[chosen, truth].sum()),
            "rules": [{"rule": rule.pk, **one} for rule, one in zip(rules, per_label, strict=True)],
            # True rule, chosen rule, texts, and whether that is too short (None where it cannot be told).
            "confusion": [
                [
                    rules[t].pk,
                    rules[c].pk,
                    int(confusion[t, c]),
                    None if unknown[c, t] else bool(shorter[c, t]),
                ]
                for t, c in np.argwhere(confusion)
            ],
        }

    return {"off": figures(False), "on": figures(True)}


def rejudged(figures: Figures) -> Figures:
    """Stored figures, with each error judged by its rules' periods as they are today.

    `rejudged` says whether that changed any. An error with a deleted rule cannot be compared.
    """
    rules = Rule.objects.in_bulk({pk for cell in figures["confusion"] for pk in cell[:2]})

    def too_short(chosen: int, true: int) -> bool | None:
        return chosen != true and (
            is_shorter(rules[chosen], rules[true]) if {chosen, true} <= rules.keys() else None
        )

    cells: list[list[Any]] = [
        [true, chosen, count, too_short(chosen, true)] for true, chosen, count, _then in figures["confusion"]
    ]
    return figures | {
        "confusion": cells,
        "too_short": sum(count for _true, _chosen, count, short in cells if short),
        "incomparable": sum(count for _true, _chosen, count, short in cells if short is None),
        "rejudged": cells != figures["confusion"],
    }


def as_served(figures: dict[str, Figures], cautious: bool) -> Figures:
    """The figures for the way that suggestions are served: with caution, or without."""
    return figures["on" if cautious else "off"]


def judge(new: dict[str, Figures] | None, live: dict[str, Figures] | None, cautious: bool) -> dict[str, Any]:
    """The verdict on whether a new version is no worse than the live one, both scored on the same texts."""
    if new is None:
        return {"outcome": "untested"}
    if live is None:  # None of its rules is left in the schedule.
        return {"outcome": "first"}
    ours, theirs = as_served(new, cautious), as_served(live, cautious)
    no_worse = ours["accuracy"] >= theirs["accuracy"] and ours["too_short"] <= theirs["too_short"]
    both = {name: [ours[name], theirs[name]] for name in ("accuracy", "too_short", "incomparable")}
    return {
        "outcome": "no_worse" if no_worse else "worse",
        "count": ours["count"],
        "cautious": cautious,
        **both,
    }


def is_near(verdict: dict[str, Any]) -> bool:
    """Whether a version that `judge` kept back may be as good as the live one, allowing for chance.

    Two trainings on the same texts differ by a few errors. Chance is two standard deviations of their counts.
    """
    if verdict["outcome"] != "worse":
        return verdict["outcome"] == "untested"
    errors = [round((1 - accuracy) * verdict["count"]) for accuracy in verdict["accuracy"]]
    return all(ours - theirs <= 2 * (ours + theirs) ** 0.5 for ours, theirs in (errors, verdict["too_short"]))
