"""`triagem retention train`."""

import threading
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from django.core.management import CommandError
from django.db import connection

from core.commands import TriagemCommand
from core.errors import ConflictError
from core.jobs import drain, sweep
from documents.retention.modelling import jobs
from documents.retention.modelling.display import outcome
from documents.retention.modelling.readiness import check_ready
from models_registry.models import ModelVersion
from models_registry.text.settings import ARCHITECTURES, Settings
from models_registry.versions import UNDER_WAY, State, model_state

POLL_SECONDS = 0.5
FIGURES = ("accuracy", "macro_f1", "ece", "too_short", "incomparable")


def add_arguments(parser: ArgumentParser) -> None:
    usual = Settings()
    parser.add_argument("--architecture", choices=ARCHITECTURES, default=usual.architecture)
    parser.add_argument("--seed", type=int, default=usual.seed)
    parser.add_argument("--small", action="store_true", help="a quick trial of very few epochs")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON line")


def handle(command: TriagemCommand, options: dict[str, Any]) -> None:
    chosen = {key: options[key] for key in ("architecture", "seed")}
    try:
        settings = replace(Settings.small() if options["small"] else Settings(), **chosen)
    except ValueError as error:
        raise CommandError(error) from error
    check_ready()
    _make_way(command)
    version = jobs.start_training(settings, by=None)
    command.say(f"Training version {version.pk}.")
    try:
        with _reporting_epochs(command, version.pk):
            _wait_for(version)
    except KeyboardInterrupt:
        with suppress(ConflictError):
            jobs.cancel_training(version, by=None)
        version.refresh_from_db()
    if version.state != State.DONE:
        raise CommandError(f"{outcome(version) or 'The training was cancelled.'} Suggestions are unchanged.")
    if options["json"]:
        command.write_json(_result(version))
    else:
        command.stdout.write("\n".join(_lines(version)))


def _make_way(command: TriagemCommand) -> None:
    """Cancel a training that has not begun, or wait for one that has."""
    if (other := jobs.under_way()) is None:
        return
    if other.state == State.WAITING:
        command.say(f"Version {other.pk} had not begun, so this training takes its place.")
        with suppress(ConflictError):
            jobs.cancel_training(other, by=None)
    else:
        command.say(f"Waiting for the training of version {other.pk} to end.")
        _wait_for(other)


def _wait_for(version: ModelVersion) -> None:
    """Wait for a training to end, running it in this process unless a worker gets to it first."""
    while version.state in UNDER_WAY:
        sweep()
        if version.state == State.RUNNING or not drain(jobs.TRAIN.queue, 1):
            time.sleep(POLL_SECONDS)
        version.refresh_from_db()


@contextmanager
def _reporting_epochs(command: TriagemCommand, pk: int) -> Iterator[None]:
    """Print each epoch as it ends. They are read from the database, as another machine may be training."""
    ended = threading.Event()

    def report() -> None:
        shown, last = 0, False
        while not last:
            last = ended.wait(POLL_SECONDS)
            curves = ModelVersion.objects.filter(pk=pk).values_list("curves", flat=True).first() or []
            for epoch in curves[shown:]:
                command.say(
                    "Epoch {epoch}: loss {loss:.3f}, validation accuracy {val_accuracy:.1%}".format(**epoch)
                )
            shown = len(curves)
        connection.close()

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        ended.set()
        reporter.join()


def _result(version: ModelVersion) -> dict[str, Any]:
    figures: dict[str, Any] = version.figures or {"off": {}, "on": {}}
    plain, cautious = figures["off"], figures["on"]
    return {
        "version": version.pk,
        "live": model_state().live_id == version.pk,
        "verdict": version.verdict,
        "settings": version.settings,
        "fingerprint": version.fingerprint,
        "epochs": len(version.curves),
        "trained_on": version.trained_on,
        "tested_on": plain.get("count", 0),
        **{name: plain.get(name) for name in FIGURES},
        "cautious": {name: cautious.get(name) for name in FIGURES},
    }


def _lines(version: ModelVersion) -> Iterator[str]:
    yield f"Version {version.pk} learned from {version.trained_on} texts."
    for side in ("off", "on") if version.figures else ():
        yield (
            "Caution {side}, on {count} unseen texts: accuracy {accuracy:.1%}, macro-F1 {macro_f1:.3f},"
            " {too_short} too short, {incomparable} not comparable."
        ).format(side=side, **version.figures[side])
    yield outcome(version)
