"""Training as a durable job: starting it, running it, and deciding whether its model goes live."""

import logging
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.jobs import Claim, JobKind, LeaseLostError, sweep
from core.models import User
from documents.retention import jobs as retention_jobs
from documents.retention.modelling.agreement import fall_in_agreement
from documents.retention.modelling.readiness import check_ready, shortage
from documents.retention.modelling.scoring import is_near, judge, score_model, split_texts
from documents.retention.redacting import redact_training_text
from models_registry import base, versions
from models_registry.corpus import outdated_texts
from models_registry.holdout import Labelled
from models_registry.models import ModelState, ModelVersion, TrainingText
from models_registry.text.drift import RECENT
from models_registry.text.model import TextModel
from models_registry.text.settings import Settings
from models_registry.training_process import Epoch, Problem, TrainingError, train_apart
from models_registry.versions import UNDER_WAY, State

logger = logging.getLogger(__name__)

GOING_LIVE = ("first", "no_worse", "cleaner")
MOST_RESTARTS = 3

STARTED = Action("training_started", gettext_lazy("Started training a retention model"))
CANCELLED = Action("training_cancelled", gettext_lazy("Cancelled a training"))


def under_way() -> ModelVersion | None:
    return ModelVersion.objects.filter(state__in=UNDER_WAY).first()


def start_training(
    settings: Settings, *, by: User | None, automatic: bool = False, after_a_fall: bool = False
) -> ModelVersion:
    check_ready()
    sweep()  # A training whose process died must not stand in the way.
    with transaction.atomic():
        versions.locked_state()
        if other := under_way():
            if automatic or other.state != State.WAITING or not other.restarts:
                raise ConflictError("training", _("A training is already under way."))
            cancel_training(other, by=by)
        version = ModelVersion.objects.create(
            settings=asdict(settings), started_by=by, automatic=automatic, after_a_fall=after_a_fall
        )
        ModelState.objects.update(counting_since=version.created_at)
        STARTED.record(by, version.pk, automatic=automatic, **version.settings)
        TRAIN.enqueue(version.pk)
    return version


@transaction.atomic
def cancel_training(version: ModelVersion, *, by: User | None) -> None:
    TRAIN.cancel(version.pk)
    row = ModelVersion.objects.filter(pk=version.pk, state__in=UNDER_WAY)
    if not row.update(state=State.CANCELLED, finished_at=timezone.now()):
        raise ConflictError("ended", _("That training has already ended."))
    CANCELLED.record(by, version.pk)


def new_decisions(state: ModelState) -> int:
    """Count the texts labelled since the last training began.

    A failed training counts too, or it would be started again and again.
    """
    since = {"created_at__gt": state.counting_since} if state.counting_since else {}
    return TrainingText.objects.filter(**since).count()


def train_if_due() -> ModelVersion | None:
    """Start a training after enough new decisions, or once when agreement falls or the live model breaks."""
    state = versions.model_state()
    latest, fell = ModelVersion.objects.values_list("state", "after_a_fall").first() or (None, False)
    if not state.retrain_after or latest in UNDER_WAY:
        return None
    replacing = state.live is not None and latest == State.DONE and versions.usable(state.live) is None
    if replacing or (new := new_decisions(state)) >= state.retrain_after:
        return _train_like(state.live)
    # With fewer new texts, the last training has already had some of the decisions that show the fall.
    if new >= RECENT and not fell and fall_in_agreement(state):
        return _train_like(state.live, after_a_fall=True)
    return None


def replace_outdated_model() -> ModelVersion | None:
    """Start one training once the texts that the live model learned from have been redacted again."""
    state = versions.model_state()
    tried = ModelVersion.objects.filter(preprocessing=base.PREPROCESSING)
    if not (state.live and state.retrain_after) or tried.exists() or outdated_texts().exists():
        return None
    return _train_like(state.live)


def _train_like(live: ModelVersion | None, after_a_fall: bool = False) -> ModelVersion | None:
    """Start a training with the live version's architecture and seed. None if it cannot start.

    It never copies a quick trial's few epochs.
    """
    kept = {key: live.settings[key] for key in ("architecture", "seed")} if live else {}
    with suppress(RefusedError):
        return start_training(Settings(**kept), by=None, automatic=True, after_a_fall=after_a_fall)
    return None


def _run(claim: Claim) -> None:
    if (version := _begin(claim)) is None:
        return
    row = ModelVersion.objects.filter(pk=version.pk, state=State.RUNNING)

    def on_tick() -> None:
        if not claim.held().exists():
            raise LeaseLostError

    def on_epoch(epoch: Epoch) -> None:
        version.curves.append(epoch)
        row.update(curves=version.curves)

    for pk in list(outdated_texts().values_list("pk", flat=True)):  # It may come first after an upgrade.
        redact_training_text(pk)
        on_tick()
    learning, held_out = split_texts()
    row.update(
        fingerprint=learning.fingerprint(), preprocessing=base.PREPROCESSING, trained_on=len(learning.texts)
    )
    try:
        if shortage(learning.labels):
            raise TrainingError(Problem.TOO_LITTLE_DATA)
        data = train_apart(learning.texts, learning.labels, version.settings, on_epoch, on_tick)
    except TrainingError as error:
        logger.warning("Training %s failed: %s %s", version.pk, error.problem, error.detail)
        with claim.completing():
            _fail(claim.subject, error.problem)
    else:
        _register(claim, version, data, held_out)


@transaction.atomic
def _begin(claim: Claim) -> ModelVersion | None:
    """Mark a waiting version as running, or a failed one whose job is retried. None if it may not run."""
    versions.locked_state()
    if ModelVersion.objects.filter(state__in=UNDER_WAY).exclude(pk=claim.subject).exists():
        return None
    row, now = ModelVersion.objects.filter(pk=claim.subject), timezone.now()
    fresh = {"state": State.RUNNING, "started_at": now, "finished_at": None, "problem": "", "curves": []}
    if not row.filter(state__in=(State.WAITING, State.FAILED)).update(**fresh):
        return None
    ModelState.objects.update(counting_since=now)
    return row.get()


def _register(claim: Claim, version: ModelVersion, data: bytes, held_out: Labelled) -> None:
    """Test and store a trained model, and make it live if it is no worse than the live one."""
    figures = score_model(TextModel.from_bytes(data), held_out)
    state = versions.model_state()
    verdict: dict[str, Any] = {"outcome": "first"}
    if live := versions.usable(state.live):
        verdict = judge(figures, score_model(live, held_out), state.cautious) | {"against": state.live_id}
        if state.live in versions.outdated_versions() and is_near(verdict):
            verdict["outcome"] = "cleaner"
    name = versions.store_file(version, data)
    try:
        with claim.completing():
            if versions.locked_state().live_id != state.live_id:
                verdict = {"outcome": "overtaken"}  # An administrator's choice of a moment ago stands.
            ModelVersion.objects.filter(pk=version.pk).update(
                state=State.DONE, file=name, figures=figures, verdict=verdict, finished_at=timezone.now()
            )
            if verdict["outcome"] in GOING_LIVE:
                version.refresh_from_db()
                versions.promote(version, by=None)
                retention_jobs.refresh_suggestions()
    except Exception:
        default_storage.delete(name)
        raise


def _fail(subject: str, problem: Problem = Problem.KILLED) -> None:
    """Mark a training as failed, or queue it again a few times if it was only interrupted.

    A limit or an error would only come again.
    """
    row = ModelVersion.objects.filter(pk=subject, state__in=UNDER_WAY)
    interrupted = row.filter(restarts__lt=MOST_RESTARTS) if problem == Problem.KILLED else row.none()
    if interrupted.update(state=State.WAITING, restarts=F("restarts") + 1, curves=[]):
        TRAIN.enqueue(subject)
    else:
        row.update(state=State.FAILED, problem=problem, finished_at=timezone.now())


# The job has one attempt, since `_fail` decides whether another is worth an hour.
TRAIN = JobKind(
    "train", gettext_lazy("Train a retention model"), _run, queue="train", max_attempts=1, on_failure=_fail
)
