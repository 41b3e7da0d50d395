import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from core.models import Job
from documents.disputes.standing import open_conflicts
from documents.fields.desk.oversight import set_oversight
from documents.fields.models import Value
from documents.models import Document
from documents.review import correct_class
from documents.webhooks.models import WebhookDelivery, WebhookTarget
from tests.documents.conflicts.invoices import NEW, make_slip
from tests.documents.fields.desk.clerk import Clerk, give, offer, receipt
from tests.documents.handover import office
from tests.factories import upload_bytes
from tests.messages import eml

LOCKED = {"status": "unreadable", "reason": "password_needed"}
DAMAGED = {"status": "unreadable", "reason": "damaged"}
BUNDLE = {"status": "retention_only", "reason": "retention_only", "bundle_starts": [1, 3], "page_count": 4}


@pytest.fixture
def desk(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def flagged(db):
    set_oversight(0.9, 0, by=None)
    first, second = receipt(1), receipt(2)
    give(first, "100,00")
    offer(second, "ambiguous", "200,00", "207,38")
    return second


def asked(client, **query):
    rows = client.get("/inbox/", query).context["rows"]
    return [(row.document.filename, str(row.item.queue.asks)) for row in rows]


def next_from(client, document=None, **query):
    return client.get("/inbox/next/", query | ({"after": document.pk} if document else {})).url


def test_every_kind_is_in_one_list_oldest_first(desk, waiting, flagged):
    waiting("senha.pdf", 2, **LOCKED)
    waiting("novo.pdf", 3)
    waiting("varios.pdf", 40, **BUNDLE)
    waiting("cortado.pdf", 1, **DAMAGED)
    waiting("engano.pdf", 9, binned_at=timezone.now())

    assert asked(desk) == [
        ("varios.pdf", "Split it, or say that it is one document"),
        ("novo.pdf", "Choose the template"),
        ("senha.pdf", "Type the password"),
        ("cortado.pdf", "Get another copy, or choose the template by hand"),
        ("recibo-2.pdf", "Check the values"),
    ]
    assert asked(desk, kind="locked") == [("senha.pdf", "Type the password")]
    assert asked(desk, kind="no such kind", page="x") == asked(desk)
    page = desk.get("/inbox/").text
    assert ">3\xa0days</time>" in page and ": Premio" in page
    counts = desk.get("/counts/").json()
    assert [counts[key] for key in ("inbox", "templates", "values", "bundles")] == ["5", "1", "1", "1"]


def test_a_conflict_is_asked_about_first(desk, staff):
    slip = make_slip(staff)
    correct_class(slip.noticed, NEW, by=staff)
    assert asked(desk, kind="conflicts") == [(slip.noticed.filename, "Say which template is right")]
    assert next_from(desk) == f"/conflicts/{open_conflicts().get().pk}/"


def test_a_message_with_a_refused_attachment_waits_until_it_is_dealt_with(desk):
    message = upload_bytes(eml(("apolice.rar", b"Rar!" + bytes(200))), "mensagem.eml")
    assert asked(desk, kind="messages") == [("mensagem.eml", "See what was not taken from the message")]
    desk.post(reverse("message-checked", args=[message.pk]))
    assert asked(desk, kind="messages") == []


def test_a_likely_duplicate_waits_and_what_is_ready_comes_after_it(desk):
    office.taught()
    copy = office.policy(note="Segunda via")
    assert asked(desk) == [(copy.filename, "Say whether it is a copy")]
    assert next_from(desk) == f"/duplicates/{copy.pk}/"
    assert "1 document is ready to export" in desk.get("/").text
    Document.objects.filter(pk=copy.pk).update(binned_at=timezone.now())
    assert "1 document is ready to export" in desk.get("/inbox/").text


def test_a_row_shows_the_customer(desk, flagged):
    give(flagged, "Recibo de pagamento do seguro", name="segurado", type="text")
    Value.objects.filter(document=flagged, name="segurado").update(value="Marina Fictícia")
    assert "Marina Fictícia" in desk.get("/inbox/").text


def test_another_units_work_is_neither_listed_nor_counted(desk, staff, confine, waiting):
    for unit in ("Norte", "Sul"):
        for number, fields in enumerate([{}, LOCKED, DAMAGED, BUNDLE]):
            waiting(f"{unit}-{number}.pdf", unit=unit, **fields)
    confine(staff, "Norte")
    assert sorted(name for name, _ in asked(desk)) == [f"Norte-{number}.pdf" for number in range(4)]
    assert desk.get("/counts/").json()["inbox"] == "4"


def test_files_that_nobody_can_open_are_passed_over_in_turn(desk, waiting):
    first, second = waiting("a.pdf", 2, **LOCKED), waiting("b.pdf", 1, **LOCKED)
    last = waiting("c.pdf", 5, **DAMAGED)
    steps = [next_from(desk, after) for after in (None, first, second, last)]
    assert steps == [*(f"/documents/{one.pk}/" for one in (first, second, last)), "/inbox/"]
    assert next_from(desk, kind="unreadable") == f"/documents/{last.pk}/"
    assert desk.get("/inbox/next/", {"after": "no id"}).url == steps[0]


def test_a_queue_that_runs_out_leads_on_to_the_next(desk, staff, waiting, flagged):
    bundle = waiting("varios.pdf", **BUNDLE)
    page = desk.get("/review/").text
    assert "1 document has values to review" in page and "Nothing is waiting for you" not in page
    assert desk.get("/inbox/next/?kind=values", follow=True).context["document"] == flagged

    clerk = Clerk(desk, staff)
    clerk.save(flagged, "200,00")
    assert 'href="/inbox/next/?kind=bundles"' in clerk.approve(flagged).text
    assert next_from(desk, kind="bundles") == f"/bundles/{bundle.pk}/"


def test_long_queues_cost_no_more_queries_and_are_capped(desk, waiting, django_assert_max_num_queries):
    waiting("primeiro.pdf", 9)
    few = {}
    for address in ("/inbox/", "/counts/", "/inbox/next/"):
        with CaptureQueriesContext(connection) as queries:
            desk.get(address)
        few[address] = len(queries)
    Document.objects.bulk_create(Document(size=1, status="unknown", reason="no_match") for _ in range(1010))
    for address, count in few.items():
        with django_assert_max_num_queries(count):
            desk.get(address)
    assert desk.get("/counts/").json()["inbox"] == "1,000+"
    page = desk.get("/inbox/")
    assert page.context["rows"][0].document.filename == "primeiro.pdf" and "Only the oldest" in page.text


def test_counting_does_not_prolong_a_session(desk):
    answer = desk.get("/counts/")
    assert not answer.cookies and "no-store" in answer["Cache-Control"]


def test_home_names_flagged_values_and_starts_the_work(desk, flagged):
    page = desk.get("/").text
    assert "1 document has values to review" in page and 'href="/inbox/next/"' in page


def test_failures_are_for_administrators_even_before_the_first_document(client, admin, confine):
    Job.objects.create(kind="read", queue="read", state=Job.State.FAILED)
    target = WebhookTarget.objects.create(url="https://example.com/", events=[])
    WebhookDelivery.objects.bulk_create(WebhookDelivery(target=target, state="failed") for _ in range(3))
    client.force_login(admin)
    page = client.get("/").text
    assert "Welcome" in page and "1 job has failed" in page and "1 webhook has failed deliveries" in page
    failed = {"failed": "2", "failed-jobs": "1", "failed-webhooks": "1", "failed-connections": "1"}
    assert client.get("/counts/").json() == failed
    confine(admin, "Norte")
    assert client.get("/counts/").json() == {} and "has failed" not in client.get("/").text
