"""Recomputing every example's fingerprint under a new scheme, while the old one goes on serving.

`documents` drives these steps.
"""

from django.db import transaction
from django.utils.translation import gettext as _

from core.errors import ConflictError, RefusedError
from core.redacted import Summary, require_redacted
from models_registry import base
from models_registry.layout.methods import DEFAULT_HASHES
from models_registry.models import BaseState, Example, Scheme


def is_outdated(scheme: Scheme) -> bool:
    return scheme.preprocessing != base.PREPROCESSING


def locked_state() -> BaseState:
    """Lock and return the base's state. No example can be enrolled until the caller's transaction ends."""
    return BaseState.objects.select_for_update().get(pk=base.base_state().pk)


@transaction.atomic
def begin(method: str) -> Scheme:
    """Start a rebuild, and return its scheme. From then on, each new example is signed under both schemes."""
    if method not in DEFAULT_HASHES:
        raise RefusedError("unknown_method", _("Choose one of the listed methods."))
    state = locked_state()
    if state.building_id:
        raise ConflictError("rebuilding", _("A rebuild is already under way. Wait for it, or cancel it."))
    state.building = scheme = base.new_scheme(method)
    state.save(update_fields=["building"])
    return scheme


@transaction.atomic
def sign_again(example_id: int, summary: Summary, scheme: Scheme) -> bool:
    """Store an example's new summary and its signature under the new scheme.

    Returns False if the example has been withdrawn or replaced meanwhile.
    """
    require_redacted(summary, Summary)
    if not Example.objects.filter(pk=example_id).update(summary=summary.to_json()):
        return False
    scheme.signatures.filter(example=example_id).delete()
    # No process loads this scheme before the switch, so the revision only has to be in the past.
    base.sign(Example(pk=example_id), summary, scheme, revision=0)
    return True


@transaction.atomic
def switch() -> None:
    """Serve the new scheme. The caller holds `locked_state()` and has seen every example signed."""
    state = base.advance(reload=True)
    assert state.building is not None
    state.scheme, state.building = state.building, None
    state.save()


def abandon(scheme_id: int) -> None:
    BaseState.objects.filter(building=scheme_id).update(building=None)


def discard(scheme_id: int) -> None:
    """Delete a scheme and its signatures. One that is in use is protected by its foreign key."""
    Scheme.objects.filter(pk=scheme_id).delete()
