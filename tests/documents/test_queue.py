"""The desk hands out only what still needs a person."""

import pytest

from core.jobs import drain
from documents.models import Document
from documents.rescoring import score_again
from documents.review import correct_class
from documents.reviewing import queue
from tests.factories import HOME, POLICY, upload


@pytest.fixture
def outdated(staff):
    """Four policies that a decision has just settled, with no worker to say so, and a stranger."""
    first, *policies = (upload(POLICY, seed) for seed in range(5))
    stranger = upload(HOME)
    correct_class(first, POLICY, by=staff)
    return policies, stranger


@pytest.mark.parametrize("moment", ["_release_others", "score_again"])
def test_a_document_that_a_worker_accepts_meanwhile_is_not_handed_out(staff, outdated, monkeypatch, moment):
    step = getattr(queue, moment)

    def after_a_worker(document, *rest):
        score_again(Document.objects.get(pk=document.pk))
        step(document, *rest)

    monkeypatch.setattr(queue, moment, after_a_worker)
    assert queue.claim_next_document(staff) == outdated[1]


def test_a_settled_group_costs_one_scoring(staff, outdated):
    assert queue.claim_next_document(staff) == outdated[1]
    assert Document.objects.filter(status="accepted").count() == 1


def test_a_request_scores_only_so_many_and_the_page_says_that_more_may_come(
    client, staff, outdated, monkeypatch
):
    monkeypatch.setattr(queue, "MOST_SCORED", 3)
    Document.objects.update(group=None)
    client.force_login(staff)
    assert "being brought up to date" in client.get("/review/").text
    assert Document.objects.filter(status="accepted").count() == 3
    assert client.get("/review/").url == f"/documents/{outdated[1].pk}/"


def test_neither_a_skipped_nor_a_held_document_returns_once_accepted(staff, outdated):
    policies, stranger = outdated
    Document.objects.filter(pk=stranger.pk).update(status="confirmed")
    assert queue.claim_document(policies[0], staff)
    assert queue.claim_next_document(staff, [queue.question_of(one) for one in policies]) is None
    drain("read")
    assert queue.next_document(staff) is None


def test_the_sheet_of_a_settled_group_is_not_shown(client, staff, outdated):
    client.force_login(staff)
    response = client.get(f"/documents/{outdated[0][0].pk}/group/", follow=True)
    assert "not waiting for review any more" in response.text
