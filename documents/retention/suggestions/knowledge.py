"""All that suggestions are made from, loaded into a worker and kept until it changes."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, F, Max, Sum, Window
from django.db.models.functions import RowNumber

from documents.models import CLASSIFIED
from documents.retention.modelling.labels import current_rules
from documents.retention.modelling.serving import LiveModel, live_model
from documents.retention.models import RetentionDecision, Rule
from documents.retention.suggestions.vectors import VectorCache
from models_registry.models import TrainingText
from models_registry.text.memory import Memory
from models_registry.text.opinions import PRECEDENTS, Adviser, Precedent
from models_registry.text.wording import Entry, Wording
from models_registry.versions import model_state

MOST_TEXTS = 20_000

_TEXTS = VectorCache(lambda pks: TrainingText.objects.filter(pk__in=pks).values_list("pk", "text"))


@dataclass(frozen=True)
class Knowledge:
    """The usable rules, the live model and the decided texts.

    The adviser knows a rule by its position in `rules`, which `places` gives by the rule's id.
    """

    rules: list[Rule]
    places: dict[int, int]
    live: LiveModel | None
    cautious: bool
    adviser: Adviser

    def precedents(self, templates: Iterable[int | None]) -> dict[int | None, list[Precedent]]:
        """The newest decisions on each template's documents."""
        decisions = RetentionDecision.objects.filter(
            standing=True,
            unseen=False,
            record__document__status__in=CLASSIFIED,
            record__document__binned_at=None,
        )
        found: dict[int | None, list[Precedent]] = {None: []}
        for template in set(templates) - {None}:
            newest = decisions.filter(record__document__template_class=template).order_by("-pk")
            rows = newest.values_list("record__rule", "rule", "suggested")[:PRECEDENTS]
            found[template] = [
                Precedent(self.places[now], given != suggested)
                for now, given, suggested in rows
                if now in self.places
            ]
        return found


def current_knowledge() -> Knowledge:
    schedule = list(Rule.objects.filter(edition__retired=False).select_related("edition").order_by("pk"))
    rules = [rule for rule in schedule if not rule.heading]
    places, state = {rule.pk: at for at, rule in enumerate(rules)}, model_state()
    if live := live_model(state):  # The schedule may have changed since it was read.
        live = LiveModel(live.version, live.model, {k: v for k, v in live.meaning.items() if v.pk in places})
    texts = TrainingText.objects.values_list("label")
    sums = list(
        texts.annotate(Count("pk"), Sum("pk"), Max("created_at"), Sum("preprocessing")).order_by("label")
    )
    meaning = current_rules(label for label, *_sums in sums)
    adviser = _adviser(
        _entries(schedule, places),
        tuple((label, places[rule.pk]) for label, rule in meaning.items() if rule.pk in places),
        tuple(places[rule.pk] for rule in live.meaning.values()) if live else (),
        (live.version.started_at or live.version.created_at) if live else None,
        (len(rules), *sums),
    )
    return Knowledge(rules, places, live, state.cautious, adviser)


@lru_cache(maxsize=1)
def _adviser(
    entries: tuple[Entry, ...],
    meaning: tuple[tuple[int, int], ...],
    modelled_places: tuple[int, ...],
    trained_at: datetime.datetime | None,
    stamp: tuple[int, ...],
) -> Adviser:
    """Build the adviser, which is cached until an argument changes.

    `stamp` is the number of rules, then sums that change whenever the texts do.
    """
    places, modelled = dict(meaning), np.zeros(stamp[0], bool)
    modelled[list(modelled_places)] = True
    # Each rule's newest first, so that the limit trims the largest rules and forgets none.
    turn = Window(RowNumber(), partition_by="label", order_by=[F("created_at").desc(), F("pk").desc()])
    kept = TrainingText.objects.filter(label__in=places).annotate(turn=turn).order_by("turn", "-pk")
    rows = sorted(kept.values_list("created_at", "pk", "preprocessing", "label", "document_id")[:MOST_TEXTS])
    vectors = _TEXTS.keep_only({pk: (at, redaction) for at, pk, redaction, _label, _document in rows})
    labels = np.array([places[label] for *_rest, label, _document in rows], int)
    later = np.array([trained_at is None or at > trained_at for at, *_rest in rows], bool)
    decided = np.array([document is not None for *_rest, document in rows], bool)
    memory = Memory(vectors, labels, later | ~modelled[labels], decided, stamp[0])
    return Adviser(memory, _wording(entries), modelled)


_wording = lru_cache(maxsize=1)(Wording)


def _entries(schedule: Sequence[Rule], places: dict[int, int]) -> tuple[Entry, ...]:
    """The schedule's rows whose wording can match a text. A bare period such as "5 anos" is left out."""
    rules = {rule.pk: rule for rule in schedule}

    def above(rule: Rule) -> tuple[str, ...]:
        parent = rules.get(rule.parent_id or 0)
        return (parent.subject, *above(parent)) if parent else ()

    return tuple(
        Entry(
            places.get(rule.pk),
            rule.edition_id,
            rule.code,
            above(rule),
            rule.subject,
            rule.scope_note,
        )
        for rule in schedule
        if rule.scope_note or rule.subject != rule.code
    )
