"""The `triagem` command, which is also manage.py. It loads as little as the subcommand needs."""

import atexit
import gc
import os
import sys
import warnings
from typing import Any

OVERVIEW = """\
Usage: triagem COMMAND [OPTIONS]

Run Triagem
  serve           start the site and its workers
  worker          run background jobs
  rqworker        run background jobs, with the options of django-rq
  watch           take in the files that arrive in a folder
  demo            fill an empty installation with fictitious documents

Work with documents
  classify        say which template each file has, storing nothing
  learn           teach templates from a folder that has one sub-folder for each
  evaluate        measure the matching on such a folder, storing nothing
  rebuild         recompute the fingerprints of all examples
  redact          remove personal data from standard input

Retention
  schedule        import a retention schedule
  retention       import labelled history, train a model, or suggest rules
  dossiers        export each dossier's decision

Look after the installation
  admin           let an administrator back in
  changepassword  set a user's password
  token           print a new API token
  backup          add a snapshot to a backup folder
  restore         restore a snapshot into an empty installation
  verify          check the files, the secrets and the logs
  audit           verify or export the audit log
  migrate         back up, then bring the database up to this release

`triagem COMMAND --help` gives a command's options. `triagem help --commands` also lists Django's commands.
"""


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"], ["help"]) and "DJANGO_AUTO_COMPLETE" not in os.environ:
        sys.stdout.write(OVERVIEW)
        return
    from core.portable import use_utf8

    use_utf8()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classifier_site.settings")
    # The matrices are small, so more threads only spin, on cores that other workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _run_command()
    except KeyboardInterrupt:
        sys.exit(130)


def _run_command() -> None:
    # Imports make many objects and little garbage, so looking for it, now or at the end, is wasted time.
    gc.disable()
    atexit.register(gc.freeze)

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import ManagementUtility

    class Utility(ManagementUtility):
        def fetch_command(self, subcommand: str) -> Any:
            command = super().fetch_command(subcommand)
            gc.freeze()
            gc.enable()
            if subcommand in ("worker", "rqworker"):
                gc.set_threshold(20_000)  # Reading a document makes thousands of objects that soon go.
            return command

    try:
        if sys.argv[1:2] == ["classify"]:
            _load_for_classifying()
        Utility(sys.argv).execute()
    except ImproperlyConfigured as error:
        sys.exit(str(error))


def _load_for_classifying() -> None:
    """Load only the apps that match a file. `classify` stores nothing, so it needs no job and no listener."""
    import documents.reading

    documents.reading.start_reader()
    if any(word.startswith(("--settings", "--pythonpath")) for word in sys.argv):
        return  # Django has yet to learn which settings are meant.

    from django.apps import AppConfig, apps
    from django.db import connection

    import core
    from core.schema import is_current

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A query before any app.
        current = is_current()
    connection.close()
    if current:  # Migrating takes every app.
        unwired = [AppConfig("documents", documents), AppConfig("core", core)]
        apps.populate([*unwired, "models_registry", "django.contrib.auth", "django.contrib.contenttypes"])
