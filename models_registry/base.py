"""The base of examples that documents are matched against: enrolling, withdrawing and matching.

Each process keeps a copy in memory, and brings it up to date before it matches.
"""

import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.conf import settings
from django.db import transaction

from core.redacted import Summary, require_redacted
from models_registry.layout.match import Caution, Match, Matcher, Verdict, distinct_words
from models_registry.layout.methods import DEFAULT_HASHES, PROFILE, make_matcher
from models_registry.models import BaseState, Example, Scheme, Signature, TemplateClass

PREPROCESSING = 2
"""Raise it when reading, redaction or features change what a document's signature would be."""
DETAILS_KEPT = 2000  # About 7 KB each.


@dataclass
class _Loaded:
    matcher: Matcher
    epoch: uuid.UUID
    revision: int = -1
    examples: set[int] = field(default_factory=set)


_loaded: _Loaded | None = None
_lock = threading.Lock()


def base_state() -> BaseState:
    state = BaseState.objects.select_related("scheme").filter(pk=1).first()
    if state is None:
        with transaction.atomic():
            defaults = {"scheme": new_scheme(PROFILE), "spot_check_share": settings.SPOT_CHECK_SHARE}
            # Revision 0 is left free, to mark a result that must be scored again.
            state = BaseState.objects.get_or_create(pk=1, defaults={**defaults, "revision": 1})[0]
    return state


def new_scheme(method: str) -> Scheme:
    return Scheme.objects.create(
        method=method, hashes=DEFAULT_HASHES[method], seed=1, preprocessing=PREPROCESSING
    )


@transaction.atomic
def enrol(document_id: uuid.UUID, template_class: TemplateClass, summary: Summary) -> Example | None:
    """Make the document an example, in place of its earlier one. A wordless text is not enrolled."""
    require_redacted(summary, Summary)
    withdraw(document_id)
    if not distinct_words(summary):
        return None
    state = advance(only=template_class.pk)
    example = Example.objects.create(
        document_id=document_id, template_class=template_class, summary=summary.to_json()
    )
    for scheme in filter(None, [state.scheme, state.building]):
        sign(example, summary, scheme, state.revision)
    return example


@transaction.atomic
def revise(example: Example, summary: Summary) -> bool:
    """Give an example another redaction of its text, and say whether that changes what is matched.

    To the base this is an addition, so only what is like the example needs scoring again.
    """
    require_redacted(summary, Summary)
    state = BaseState.objects.select_for_update().get(pk=base_state().pk)
    if state.building_id or not distinct_words(summary):
        # A rebuild may be about to store the earlier redaction, and must find that example gone.
        enrol(example.document_id, example.template_class, summary)
        return True
    Example.objects.filter(pk=example.pk).update(summary=summary.to_json())
    signature = example.signatures.filter(scheme=state.scheme)
    if signature.filter(detail=_matcher(state.scheme).fingerprint(summary).detail).exists():
        return False
    signature.delete()
    sign(example, summary, state.scheme, advance(only=example.template_class_id).revision)
    return True


def sign(example: Example, summary: Summary, scheme: Scheme, revision: int) -> None:
    """Compute an example's fingerprint under a scheme, and store it as a signature."""
    fingerprint = _matcher(scheme).fingerprint(summary)
    values = fingerprint.signature.astype("<u4").tobytes()
    Signature.objects.create(
        example=example, scheme=scheme, revision=revision, values=values, detail=fingerprint.detail
    )


@transaction.atomic
def withdraw(document_id: uuid.UUID) -> bool:
    example = Example.objects.filter(document_id=document_id)
    label = example.values_list("template_class", flat=True).first()
    if label is None or not example.delete()[0]:
        return False
    advance(reload=True, only=label)
    return True


def match(summary: Summary) -> tuple[Match, BaseState]:
    """Match against every change committed so far, by any process."""
    matches, state = match_all([summary])
    return matches[0], state


def match_all(summaries: Sequence[Summary]) -> tuple[list[Match], BaseState]:
    state = base_state()
    while True:
        with _lock:
            matcher, caution = _catch_up(state), Caution(state.caution)
            matches = [
                matcher.match_summary(summary, caution)
                if any(map(str.isalpha, summary.text))
                else Match(Verdict.TOO_LITTLE_TEXT)
                for summary in summaries
            ]
        # A rebuild that ended meanwhile may have deleted the signatures from under these matches.
        if BaseState.objects.filter(scheme=state.scheme_id).exists():
            return matches, state
        state = base_state()


def advance(*, reload: bool = False, only: int | None = None) -> BaseState:
    """Raise the base's revision, so that other processes notice a change. Call inside its transaction.

    `reload` is for a change that is more than an addition. `only` names the class if just one of its examples
    came or went; any other change concerns every document. The row lock makes revisions commit in order, so a
    reader that has seen one has seen all before it.
    """
    state = BaseState.objects.select_for_update().get(pk=base_state().pk)
    state.revision += 1
    if reload:
        state.epoch = uuid.uuid4()
    if only is None:
        state.overhauled = state.revision
    else:
        TemplateClass.objects.filter(pk=only).update(revision=state.revision)
    state.save()
    return state


def _catch_up(state: BaseState) -> Matcher:
    """Bring this process's matcher up to the state's revision, loading only the signatures that it lacks."""
    global _loaded
    if _loaded is None or _loaded.epoch != state.epoch:
        _loaded = _Loaded(_matcher(state.scheme), state.epoch)
    if _loaded.revision < state.revision:
        added = state.scheme.signatures.filter(revision__gt=_loaded.revision, revision__lte=state.revision)
        added = added.filter(example__template_class__archived=False)
        rows = list(
            added.order_by("revision").values_list("example_id", "example__template_class_id", "values")
        )
        if not _loaded.examples.isdisjoint(example for example, _label, _values in rows):
            _loaded = None  # One was revised, and a matcher cannot forget.
            return _catch_up(state)
        for example, label, values in rows:
            _loaded.examples.add(example)
            _loaded.matcher.add(example, label, np.frombuffer(values, "<u4"))
        _loaded.revision = state.revision
    return _loaded.matcher


def _matcher(scheme: Scheme) -> Matcher:
    """Make an empty matcher that loads examples' details on demand, and caches those that it last used."""
    recent: dict[int, bytes] = {}

    def load_details(examples: set[int]) -> dict[int, bytes]:
        rows = scheme.signatures.filter(example_id__in=examples)
        if scheme.preprocessing == PREPROCESSING:
            return {example: bytes(detail) for example, detail in rows.values_list("example_id", "detail")}
        # Until a rebuild, an earlier version's signatures still serve, but its details say too little.
        summaries = rows.values_list("example_id", "example__summary")
        return {example: matcher.fingerprint(Summary.from_json(one)).detail for example, one in summaries}

    def fetch_details(examples: Sequence[int]) -> dict[int, bytes]:
        found = {example: recent.pop(example) for example in examples if example in recent}
        if missing := set(examples) - found.keys():
            found |= load_details(missing)
        recent.update(found)
        while len(recent) > DETAILS_KEPT:
            del recent[next(iter(recent))]
        return found

    matcher = make_matcher(scheme.method, fetch_details, scheme.hashes, scheme.seed)
    return matcher
