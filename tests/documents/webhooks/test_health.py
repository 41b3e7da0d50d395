"""What an administrator sees while a receiver refuses, and sending what waits."""

import pytest

from core.jobs import drain
from core.tokens import issue_token
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.models import Document
from documents.webhooks import targets
from documents.webhooks.events import announce_results
from documents.webhooks.health import failing_targets
from documents.webhooks.jobs import DELAYS, jobs_of


@pytest.fixture
def refused(target, receiver, client, admin):
    """Two documents, each with a delivery that the receiver has refused once."""
    client.force_login(admin)
    receiver.status = 503
    documents = [Document.objects.create(sha256=str(n) * 64, size=1, status="unknown") for n in range(2)]
    announce_results(*documents)
    drain("notify")
    return documents


def send_now(client, target):
    page = client.post(f"/webhooks/{target.pk}/act/", {"action": "send"}, follow=True).text
    drain("notify")
    return page


def metrics(client, admin):
    return client.get("/metrics", headers={"Authorization": f"Bearer {issue_token(admin)}"}).text


def test_the_cause_shows_everywhere_until_the_deliveries_are_sent(refused, client, admin, target, receiver):
    pages = ["/jobs/", "/webhooks/", f"/webhooks/{target.pk}/"]
    for page in (client.get(url).text for url in pages):
        assert all(text in page for text in ("Failing", "HTTP 503 Service Unavailable", "Send now"))
        assert ">Active<" not in page
    assert "1 webhook has failed deliveries (HTTP 503 Service Unavailable)" in client.get("/").text
    assert f'webhook_failing{{cause="http_503",target="{target.pk}"}} 1.0' in metrics(client, admin)

    receiver.status = 204
    assert "Deliveries queued again: 2." in send_now(client, target)
    assert len(receiver.requests) == 4 and not jobs_of(target).exists()
    for page in (client.get(url).text for url in pages):
        assert ">Active<" in page and "Failing" not in page and "Send now" not in page
    assert "failed deliveries" not in client.get("/").text
    assert f'webhook_failing{{cause="",target="{target.pk}"}} 0.0' in metrics(client, admin)
    assert "No delivery is waiting." in send_now(client, target)


def test_sending_again_and_again_gives_nothing_up(refused, client, target):
    target.deliveries.update(attempts=len(DELAYS) - 1)
    for _ in range(3):
        send_now(client, target)
    assert list(target.deliveries.values_list("state", flat=True)) == ["pending"] * 2
    assert jobs_of(target).count() == 2


def test_a_paused_webhook_sends_nothing_and_is_no_failure(refused, client, target, receiver):
    targets.pause_target(target, by=None)
    assert "Resume it to send" in send_now(client, target)
    assert len(receiver.requests) == 2 and not failing_targets()


def test_a_failed_test_counts_until_something_gets_through(target, receiver):
    for receiver.status, failing in [(404, True), (200, False), (404, True)]:
        targets.send_test(target)
        drain("notify")
        assert failing_targets().exists() == failing


def test_an_erased_documents_deliveries_do_not_count_as_waiting(refused, client, admin, target):
    erase_documents([refused[0].pk], Way.ERASURE, by=admin)
    [left] = target.deliveries.all()
    assert [job.subject for job in jobs_of(target)] == [f"{target.pk}:{left.pk}"]
    assert 'triagem_queue_postponed{queue="notify"} 1.0' in metrics(client, admin)
