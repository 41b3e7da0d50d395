"""Settings that give every process one more kind of job, which runs until a test lets it go."""

import os
import time
from pathlib import Path

from django.apps import AppConfig

from classifier_site.settings import *  # noqa: F403
from classifier_site.settings import DATA_DIR, INSTALLED_APPS


def hold(claim):
    Path(DATA_DIR, f"started-{claim.subject}").touch()
    while not Path(DATA_DIR, "go").exists():
        time.sleep(0.02)


class Config(AppConfig):
    name, label, path = "tests.core", "held_jobs", str(Path(__file__).parent)

    def ready(self):
        from core import workers
        from core.jobs import JobKind

        JobKind("hold", "Hold", hold)
        workers.SWEEP_SECONDS = float(os.environ["SWEEP_SECONDS"])


INSTALLED_APPS = [*INSTALLED_APPS, "tests.core.held_jobs.Config"]
