"""PostgreSQL's write lock, and what happens when another program causes a deadlock all the same."""

from contextlib import ExitStack, contextmanager
from io import StringIO

import psycopg
import pytest
from django.contrib import messages
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.http import HttpResponse
from django.urls import path, reverse

from core import deadlocks, locks
from core.backup.tables import one_moment
from core.jobs import JobKind, drain
from core.models import AuditEntry, Job, Unit, User
from core.outages import DATABASE, outage_behind
from core.tokens import issue_token
from documents.models import Document
from models_registry.base import base_state
from models_registry.models import BaseState
from tests.factories import HOME, teach
from tests.overlapping import elsewhere, on_postgresql, somebody_waits, uncommitted
from tests.support import eventually

pytestmark = [pytest.mark.django_db(transaction=True), on_postgresql]
urlpatterns = []


def deadlock():
    with connection.cursor() as cursor:
        cursor.execute("DO $$ BEGIN RAISE deadlock_detected; END $$")


def new_unit(name="a"):
    return Unit.objects.create(name=name, key=name)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "LONGEST_WAIT", "20ms")


@pytest.mark.parametrize(
    "write", [transaction.atomic(lambda: new_unit("b")), lambda: Document.objects.update(base_revision=0)]
)
def test_writers_of_unrelated_rows_take_turns_and_a_long_wait_is_an_outage(impatient, write):
    with uncommitted(new_unit), pytest.raises(OperationalError) as raised:
        write()
    assert outage_behind(raised.value) == DATABASE
    write()


def test_a_savepoint_that_rolls_back_does_not_free_the_lock(impatient):
    def change():
        with transaction.atomic():
            new_unit()
            transaction.set_rollback(True)

    with uncommitted(change), pytest.raises(OperationalError), transaction.atomic():
        new_unit("b")


def test_pages_sessions_leases_and_backups_go_on_during_a_change(impatient, client, staff):
    [document] = teach()
    client.force_login(staff)
    with uncommitted(new_unit):
        assert client.get(reverse("documents")).status_code == 200
        assert client.get(reverse("document", args=[document.pk])).status_code == 200
        client.session.save()
        assert Job.objects.update(attempts=1)
        with one_moment():
            assert not Unit.objects.exists()


def test_unqueued_work_that_has_committed_is_not_run_again(impatient):
    def work():
        new_unit(f"unit {Unit.objects.count()}")
        transaction.on_commit(lambda: Document.objects.update(base_revision=0))

    with uncommitted(new_unit), pytest.raises(OperationalError):
        locks.run_unqueued(work)
    assert Unit.objects.count() == 2


@contextmanager
def another_program():
    with psycopg.connect(**connection.get_connection_params()) as other:
        yield other


@pytest.mark.parametrize("way", ["page", "api"])
def test_a_correction_that_another_program_deadlocks_is_saved_once(client, staff, caplog, way):
    [document], token = teach(), issue_token(staff)
    client.force_login(staff)

    def correct():
        if way == "page":
            form = {"choice": HOME, "version": document.version}
            return client.post(reverse("decide", args=[document.pk]), form)
        headers = {"Authorization": f"Bearer {token}"}
        url = f"/api/v1/documents/{document.pk}/review"
        return client.post(url, {"class": HOME}, "application/json", headers=headers)

    document.refresh_from_db()
    with ExitStack() as later, another_program() as other:
        other.execute("SET deadlock_timeout = '1min'")  # So that the request is the one to be ended.
        other.execute(f"SELECT 1 FROM {BaseState._meta.db_table} WHERE id = %s FOR UPDATE", [base_state().pk])
        answer = later.enter_context(elsewhere(correct))
        eventually(somebody_waits)
        other.execute("SELECT 1 FROM documents_document FOR UPDATE")
    assert answer.result().status_code == {"page": 302, "api": 200}[way]
    assert document.decisions.filter(template_class__path=HOME).count() == 1
    assert "is run again" in caplog.text


@pytest.fixture
def post(client, settings):
    """Post a file to a view that does `first` and meets a deadlock, and say what each try read."""

    def post(first, deadlocks=1):
        tries = []

        def view(request):
            tries.append(request.FILES["file"].read())
            first(request)
            if len(tries) <= deadlocks:
                deadlock()
            return HttpResponse()

        urlpatterns[:] = [path("api/", view)]
        settings.ROOT_URLCONF = __name__
        return client.post("/api/", {"file": ContentFile(b"all", "a.pdf")}).status_code, tries

    return post


def test_a_repeated_request_reads_its_file_from_the_start_and_gives_up_in_the_end(post):
    assert post(lambda request: None, deadlocks=9) == (503, [b"all"] * (1 + deadlocks.REPEATS))


@pytest.mark.parametrize(
    "first",
    [
        transaction.atomic(lambda request: new_unit()),
        lambda request: new_unit(),
        lambda request: request.session.update({"code": "spent"}),
        lambda request: messages.success(request, "Saved."),
    ],
)
def test_a_request_that_has_done_something_lasting_is_not_repeated(post, first):
    assert post(first) == (503, [b"all"])


def once_deadlocked():
    left = [deadlock]
    return lambda: left and left.pop()()


def test_a_command_is_run_again(monkeypatch):
    strike, save, printed = once_deadlocked(), AuditEntry.save, StringIO()
    monkeypatch.setattr(AuditEntry, "save", lambda *args, **kwargs: strike() or save(*args, **kwargs))
    call_command("token", "ana", "--role", "staff", stdout=printed)
    assert (User.objects.get().username, len(printed.getvalue().split()), strike()) == ("ana", 1, [])


def test_a_job_pays_no_attempt(own_kinds):
    strike, attempts = once_deadlocked(), []
    JobKind("struck", "", lambda claim: attempts.append(claim.job.attempts) or strike()).enqueue()
    drain("read")
    Job.objects.update(not_before="2000-01-01T00:00Z")
    drain("read")
    assert (attempts, Job.objects.count()) == ([1, 1], 0)
