"""Building one database for each size, and what a request costs on each."""

import shutil
import time
import tracemalloc
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.core.cache import cache as django_cache
from django.core.management import call_command
from django.core.signals import request_finished
from django.db import close_old_connections, connection, transaction
from django.test import Client
from django.test.utils import override_settings
from django.utils import timezone

from benchmarks.page_walk import archive
from benchmarks.page_walk.routes import FOR_ALL_UNITS, NO_CONTENT
from benchmarks.running import say
from core.access import ADMINS
from core.jobs import drain
from core.models import User
from core.tokens import issue_token
from documents.figures import COUNT, Figures
from documents.models import Document
from models_registry.text.model import TextModel
from tests.documents.retention.modelling.conftest import WordModel
from tests.test_routes import ROUTES

SEED = str(settings.DATABASES["default"]["NAME"])
FOR_ADMINISTRATORS = {route.name for route in ROUTES if route.roles <= set(ADMINS)} | FOR_ALL_UNITS


@dataclass
class Cost:
    ms: float = 0  # Until the answer begins.
    queries: list = field(default_factory=list)  # Each with its milliseconds.
    streams: bool = False
    fault: str = ""


def prepare(sizes):
    """Build what is missing, and leave the seed in use."""
    override_settings(ALLOWED_HOSTS=["testserver"]).enable()
    patch.object(TextModel, "from_bytes", WordModel).start()  # The seed's model is this stand-in.
    call_command("migrate", verbosity=0, no_backup=True)
    if not Document.objects.exists():
        say("making the seed")
        archive.seed()
    for size in sizes:
        kept = connection.vendor == "sqlite" and Path(f"{SEED}_{size}").exists()
        say(f"{'reusing' if kept else 'building'} the archive of {size:,} documents")
        if not kept:
            _build(size)
        use(size)
        call_command("migrate", verbosity=0, no_backup=True)
        use(None)


def _build(size):
    if connection.vendor == "postgresql":
        connection.cursor().execute(f'CREATE DATABASE "{SEED}_{size}" TEMPLATE "{SEED}"')
        use(size)
        archive.multiply(size)
        connection.cursor().execute("VACUUM ANALYZE")  # As its autovacuum soon would.
        return
    connection.close()
    shutil.copy(SEED, f"{SEED}_unfinished")
    use("unfinished")
    for setting in ("cache_size=-2000000", "journal_mode=MEMORY", "synchronous=OFF", "secure_delete=OFF"):
        connection.cursor().execute(f"PRAGMA {setting}")
    archive.multiply(size)
    connection.close()
    Path(f"{SEED}_unfinished").rename(f"{SEED}_{size}")


def use(size):
    connection.close()
    connection.settings_dict["NAME"] = f"{SEED}_{size}" if size else SEED


def users_of(visit):
    return ["administrator"] if visit.route in FOR_ADMINISTRATORS else ["administrator", "confined"]


def compare(visit, user, sizes, repeats):
    """Give the cheapest of some requests at each size. Each is rolled back, so none helps the next.

    A page whose figures a job counts is asked before the first count and after it, and the dearer stands.
    """
    costs = []
    for size in sizes:
        use(size)
        client = client_of(user, size)
        tries = [cost_of(visit, client) for _ in range(repeats + 1)]
        cold = min(tries, key=lambda cost: cost.ms)
        if any(Figures._meta.db_table in sql for _ms, sql in cold.queries):
            with undone():
                _ask(visit, client)
                drain(COUNT.queue)
                Figures.objects.update(fresh_until=timezone.now())
                warm = min((cost_of(visit, client) for _ in range(repeats)), key=lambda cost: cost.ms)
            cold = warm if cold.fault or warm.fault else max(cold, warm, key=lambda cost: cost.ms)
        costs.append(cold)
    return costs


@cache
def client_of(username, _size):
    user = User.objects.get(username=username)
    client = Client(headers={"Authorization": f"Bearer {issue_token(user)}"}, raise_request_exception=False)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def cost_of(visit, client):
    cost = Cost()

    def timed(execute, sql, *rest):
        started = clock()
        try:
            return execute(sql, *rest)
        finally:
            cost.queries.append((clock() - started, sql))

    django_cache.clear()
    with undone(), connection.execute_wrapper(timed):
        started = clock()
        response = _ask(visit, client)
        cost.ms = clock() - started
        cost.streams = response.streaming and not response.has_header("Content-Length")
        _close(response)
    if response.status_code not in ((200, 302) if visit.route in NO_CONTENT else (200,)):
        cost.fault = f"STATUS {response.status_code}"
    return cost


def download(visit, user, size):
    """Read a streamed download whole for its time, and again for the memory that Python takes meanwhile."""
    client = client_of(user, size)
    with undone():
        started = clock()
        length = sum(map(len, _ask(visit, client).streaming_content))
        seconds = (clock() - started) / 1000
    with undone():
        tracemalloc.start()
        response = _ask(visit, client)
        sum(map(len, islice(response.streaming_content, 20)))
        _close(response)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return f"{length / 2**20:.0f} MB in {seconds:.1f} s, with {peak / 2**20:.0f} MB of memory"


def _ask(visit, client):
    client.cookies.pop("messages", None)
    return (
        client.post(visit.address, visit.posted, follow=True) if visit.posted else client.get(visit.address)
    )


def _close(response):
    request_finished.disconnect(close_old_connections)  # Or it would end the transaction around it.
    response.close()


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def clock():
    """The CPU milliseconds of this process and, on Linux, of the PostgreSQL process that serves it."""
    if connection.vendor == "sqlite":
        return time.process_time() * 1000
    served = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text()
    return time.process_time() * 1000 + int(served.split()[0]) / 1e6
