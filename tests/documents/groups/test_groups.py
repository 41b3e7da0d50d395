import pytest
from django.test import Client
from django.utils import timezone

from core.jobs import drain
from core.models import AuditEntry
from documents.groups.decisions import MOST_EXAMPLES
from documents.models import Decision, Document
from documents.rescoring import score_again
from documents.review import correct_class, undo_decision
from models_registry.base import base_state
from models_registry.models import BaseState, Example
from tests.factories import HOME, POLICY, POLICY_TWIN, teach, upload, upload_bytes


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


def arrive(count, path=POLICY):
    return [upload(path, seed) for seed in range(count)]


def offered(client, **query):
    return client.get("/review/", query, follow=True).context.get("document")


def confirm(client, shown, without=(), choice="a"):
    data = {
        "group": shown[0].group,
        "choice": choice,
        "shown": [f"{document.pk}:{document.version}" for document in shown],
        "keep": [document.pk for document in shown if document not in without],
    }
    return client.post(f"/documents/{shown[0].pk}/group/decide/", data, follow=True)


def statuses(documents):
    return [Document.objects.get(pk=document.pk).status for document in documents]


def test_near_twin_templates_make_separate_groups(db):
    groups = [{document.group for document in arrive(3, path)} for path in (POLICY, POLICY_TWIN)]
    assert [len(group) for group in groups] == [1, 1]
    assert groups[0] != groups[1]


def test_spot_checks_and_unreadable_files_have_no_group(db):
    teach()
    BaseState.objects.filter(pk=base_state().pk).update(spot_check_share=1)
    documents = [upload(), upload_bytes(b"%PDF-1.4 broken")]
    assert [(d.reason, d.group) for d in documents] == [("spot_check", None), ("damaged", None)]


def test_the_largest_group_comes_first_and_unreadable_files_last(client):
    broken, single, group = upload_bytes(b"%PDF-1.4 broken"), upload(HOME), arrive(2)
    assert offered(client) == group[0]
    order = [offered(client, after=document.pk) for document in (group[0], single, broken)]
    assert order == [single, broken, group[0]]
    assert list(Document.objects.exclude(claimed_by=None)) == group[:1]


def test_a_claim_holds_the_whole_group_until_it_expires(client, admin):
    group, colleague = arrive(2), Client()
    colleague.force_login(admin)
    assert [offered(client), offered(colleague)] == [group[0], None]
    assert "staff is reviewing" in colleague.get(f"/documents/{group[1].pk}/").text
    Document.objects.update(claimed_until=timezone.now())
    assert offered(colleague) == group[0]


def test_the_next_page_is_fetched_ahead_without_a_claim(client):
    group, single = arrive(2), upload(HOME)
    offered(client)
    assert f"/documents/{single.pk}/pages/1/" in client.get(f"/documents/{group[0].pk}/upcoming/").text
    assert list(Document.objects.exclude(claimed_by=None)) == group[:1]


def test_one_decision_confirms_a_group_and_enrols_a_handful(client):
    group = arrive(8)
    assert len(client.get(f"/documents/{group[0].pk}/group/").context["members"]) == 8
    assert "and 7 others are now" in confirm(client, group).text
    assert statuses(group) == ["confirmed"] * 8
    assert Example.objects.count() == Decision.objects.filter(enrolled=True).count() == MOST_EXAMPLES
    assert AuditEntry.objects.get(action="group_confirmed").details["confirmed"] == 8


def test_a_stranger_is_not_accepted_into_the_template_it_was_left_out_of(client):
    group = arrive(3)
    confirm(client, group, without=group[2:])
    drain("read")
    assert statuses(group) == ["confirmed", "confirmed", "unknown"]


def test_a_stranger_is_not_accepted_by_a_job_that_had_already_fetched_it(client):
    group = arrive(3)
    confirm(client, group, without=group[2:])
    score_again(group[2])
    assert statuses(group[2:]) == ["unknown"]


def test_a_stranger_waits_again_when_its_own_decision_is_undone(client, staff):
    group = arrive(3)
    confirm(client, group, without=group[2:])
    undo_decision(correct_class(group[2], "b", by=staff), by=staff)
    drain("read")
    assert statuses(group[2:]) == ["unknown"]


def test_only_what_was_shown_and_is_unchanged_is_confirmed(client, admin):
    group = arrive(3)
    correct_class(Document.objects.get(pk=group[1].pk), "b", by=admin)
    assert "1 document had changed" in confirm(client, group[:2]).text
    assert set(Decision.objects.values_list("document", "template_class__path")) == {
        (group[0].pk, "a"),
        (group[1].pk, "b"),
    }


def test_one_undo_restores_the_group(client):
    group = arrive(3)
    lead = confirm(client, group, without=group[2:]).context["last_decision"]
    assert client.post(f"/decisions/{lead.pk}/undo-group/", follow=True).context["group_size"] == 3
    assert (statuses(group), Example.objects.count()) == (["unknown"] * 3, 0)


def test_a_refused_choice_keeps_what_was_left_out(client):
    group = arrive(2)
    assert confirm(client, group, without=group[1:], choice="?").context["left_out"] == {group[1].pk}
    assert not Decision.objects.exists()
