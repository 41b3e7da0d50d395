"""Which group a waiting record joins, as a worker gives it its suggestion.

A record like decided ones joins the others with its suggested rule. One that is unlike anything decided joins
the first such record whose text is like its own, which leads the group.
"""

import uuid
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from documents.retention.groups.sheets import rule_key
from documents.retention.models import LeftOut, Record
from documents.retention.records import waiting_records
from documents.retention.suggesting import Suggestion
from documents.retention.suggestions.vectors import RecordVectors
from models_registry.text.vectors import cosines, vectorise

JOINS_FROM = 0.5
MOST_LEADERS = 3_000
LEADS, NEARLY = 1.0, 0.999

Place = tuple[str, float]  # A group's key, and the closeness to it.
ALONE: Place = ("", 0.0)

_LEADERS = RecordVectors()


def place(records: Sequence[Record], texts: Sequence[str], suggestions: Sequence[Suggestion]) -> list[Place]:
    """Give each record the key of its group, and its closeness to that group."""
    refused: dict[uuid.UUID, set[int]] = defaultdict(set)
    for pk, rule in LeftOut.objects.filter(record__in=records).values_list("record", "rule"):
        refused[pk].add(rule)
    places, strangers = [], []
    for at, (record, found) in enumerate(zip(records, suggestions, strict=True)):
        if not found.unfamiliar:
            places.append(_by_rule(found, refused[record.pk]))
        elif record.unfamiliar and record.group:
            places.append((record.group, record.closeness or 0.0))
        else:
            places.append(ALONE)
            strangers.append(at)
    if strangers:
        joined = _by_text([records[at] for at in strangers], [texts[at] for at in strangers])
        for at, own in zip(strangers, joined, strict=True):
            places[at] = own
    return places


def _by_rule(found: Suggestion, refused: set[int]) -> Place:
    """Place a record in the group of its best suggested rule that it has not been left out of."""
    ranked = [(found.rule.pk if found.rule else 0, found.confidence), *found.alternatives]
    return next(((rule_key(pk), chance or 0.0) for pk, chance in ranked if pk not in refused), ALONE)


def _by_text(records: Sequence[Record], texts: Sequence[str]) -> list[Place]:
    """Place unfamiliar records with the most alike leader. One that is like none leads a new group."""
    leading = (
        waiting_records().filter(unfamiliar=True, closeness=LEADS).order_by("-created_at")[:MOST_LEADERS]
    )
    groups = dict(leading.values_list("pk", "group"))
    ids, leaders = _LEADERS.of(leading)
    vectors = vectorise(texts)
    likeness = np.hstack([cosines(vectors, leaders), cosines(vectors, vectors)])
    keys = [groups.get(pk, "") for pk in ids] + [""] * len(records)
    places = []
    for at, (record, row) in enumerate(zip(records, likeness, strict=True)):
        row = np.where([bool(key) for key in keys], row, 0)
        if row.max() >= JOINS_FROM:
            places.append((keys[row.argmax()], min(float(row.max()), NEARLY)))
        elif vectors[at].nnz:
            # The key is shown to every unit in the group, so it is not its leader's id.
            keys[len(ids) + at] = uuid.uuid5(record.pk, "group").hex
            places.append((keys[len(ids) + at], LEADS))
        else:
            places.append(ALONE)
    return places
