"""Retention models' versions: storing and loading their files, and choosing the one that is live."""

import hashlib
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from models_registry import base
from models_registry.models import ModelState, ModelVersion
from models_registry.text.model import OutdatedModelError, TextModel

State = ModelVersion.State
UNDER_WAY = (State.WAITING, State.RUNNING)

PROMOTED = Action("model_promoted", gettext_lazy("Made a retention model live"))
ROLLED_BACK = Action("model_rolled_back", gettext_lazy("Rolled a retention model back"))
DELETED = Action("model_deleted", gettext_lazy("Deleted a retention model"))
ADJUSTED = Action("model_settings_changed", gettext_lazy("Changed the retention models' settings"))


class UnusableModelError(RefusedError):
    """The version's file is outdated, damaged or missing."""


def model_state() -> ModelState:
    return ModelState.objects.select_related("live").get_or_create(pk=1)[0]


def locked_state() -> ModelState:
    """Lock and return the models' state, which nobody else can change until this transaction ends."""
    ModelState.objects.filter(pk=model_state().pk).update(cautious=F("cautious"))
    return model_state()


def outdated_versions() -> QuerySet[ModelVersion]:
    """The versions that learned from texts as an earlier release redacted them.

    Their files may hold names.
    """
    return ModelVersion.objects.filter(state=State.DONE, preprocessing__lt=base.PREPROCESSING)


def store_file(version: ModelVersion, data: bytes) -> str:
    name = f"models/{version.pk}/{hashlib.sha256(data).hexdigest()}"
    return default_storage.save(name, ContentFile(data))


def load(version: ModelVersion) -> TextModel:
    try:
        model = _read(version.file) if version.file else None
    except OSError as error:
        message = _("The file of version %(id)d is missing or damaged.")
        raise UnusableModelError("model_damaged", message % {"id": version.pk}) from error
    if model is None:
        message = _("Version %(id)d is in a format that this release of Triagem does not read.")
        raise UnusableModelError("model_outdated", message % {"id": version.pk})
    return model


def usable(version: ModelVersion | None) -> TextModel | None:
    """A version's model, or None if its file cannot be used."""
    try:
        return load(version) if version else None
    except UnusableModelError:
        return None


@lru_cache(maxsize=2)
def _read(name: str) -> TextModel | None:
    """Read a model's file; None if its format is outdated.

    The name holds the file's digest, so the cache never goes stale. A missing file is tried again.
    """
    with default_storage.open(name) as file:
        data = file.read()
    if hashlib.sha256(data).hexdigest() not in name:
        raise OSError("The file does not match its digest.")
    try:
        return TextModel.from_bytes(data)
    except OutdatedModelError:
        return None


@transaction.atomic
def promote(version: ModelVersion, *, by: User | None) -> None:
    state = locked_state()
    if state.live_id == version.pk:
        raise ConflictError("already_live", _("That version is already live."))
    if not ModelVersion.objects.filter(pk=version.pk, state=State.DONE).update(promoted_at=timezone.now()):
        raise ConflictError("not_trained", _("Only a version that finished training can go live."))
    load(version)
    ModelState.objects.update(live=version)
    PROMOTED.record(by, version.pk, replaced=state.live_id)


def previous_version(live: ModelVersion | None) -> ModelVersion | None:
    """The version that a rollback would return to: the last one that was live before."""
    served = ModelVersion.objects.filter(promoted_at__isnull=False)
    return served.exclude(pk=live.pk).order_by("-promoted_at").first() if live else None


@transaction.atomic
def roll_back(live: ModelVersion, *, by: User | None) -> ModelVersion:
    """Return to the version that served before. Naming `live` keeps a double click from going back two."""
    if locked_state().live_id != live.pk:
        raise ConflictError("not_live", _("That version is no longer live."))
    if (previous := previous_version(live)) is None:
        raise ConflictError("no_previous", _("No earlier version was live."))
    load(previous)
    ModelVersion.objects.filter(pk=live.pk).update(promoted_at=None)
    ModelState.objects.update(live=previous)
    ROLLED_BACK.record(by, live.pk, restored=previous.pk)
    return previous


@transaction.atomic
def delete_version(version: ModelVersion, *, by: User | None) -> None:
    if locked_state().live_id == version.pk:
        raise ConflictError("live", _("The live version cannot be deleted."))
    if not ModelVersion.objects.filter(pk=version.pk).exclude(state__in=UNDER_WAY).delete()[0]:
        raise ConflictError("under_way", _("Cancel the training first."))
    DELETED.record(by, version.pk)
    if version.file:
        transaction.on_commit(lambda: default_storage.delete(version.file))


@transaction.atomic
def change_settings(*, cautious: bool, retrain_after: int, by: User | None) -> bool:
    """Store the models' settings, and return whether suggestions will differ."""
    state = locked_state()
    if (state.cautious, state.retrain_after) != (cautious, retrain_after):
        ModelState.objects.update(cautious=cautious, retrain_after=retrain_after)
        ADJUSTED.record(by, cautious=cautious, retrain_after=retrain_after)
    return state.cautious != cautious
