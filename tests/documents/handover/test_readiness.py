"""Each obstacle, from the moment that it arises until it is gone."""

import pytest
from django.urls import reverse

from core.jobs import claim_next, run_claim
from core.models import Job
from documents.bin import bin_documents, restore_documents
from documents.bundles.jobs import CHECK_BUNDLE
from documents.bundles.splitting import dismiss_bundle
from documents.conflicts.settling import settle_conflict, undo_settlement
from documents.disputes.models import Conflict
from documents.disputes.standing import open_conflicts
from documents.fields.answers import absent_answer
from documents.fields.desk.models import SpotCheck
from documents.fields.desk.oversight import set_oversight
from documents.fields.desk.weighing import give_answer
from documents.fields.doctypes.editing import remove_check, save_check, save_member
from documents.fields.editing import remove_field
from documents.fields.models import Field
from documents.fields.teaching import teach_field
from documents.handover import following, keeping
from documents.handover.listing import ready_documents
from documents.handover.models import Standing
from documents.handover.showing import public_readiness
from documents.models import Document
from documents.review import correct_class, undo_decision
from documents.taxonomy.editing import merge_class
from tests.documents.conflicts.invoices import NEW, make_slip
from tests.documents.fields.doctypes.cases import caller
from tests.documents.handover.office import (
    approve_all,
    csv_profile,
    exported,
    policy,
    policy_type,
    reasons,
    state,
    taught,
    work,
)

pytestmark = pytest.mark.django_db


def test_a_template_without_fields_has_nothing_to_hand_over(staff):
    document = policy()
    assert (state(document), reasons(document)) == ("waiting", ["no_fields"])
    teach_field(document, "Número", "text", "A-100", by=None)
    assert state(document) == "ready"
    remove_field(Field.objects.get(), by=staff)
    assert state(document) == "waiting"


def test_a_document_is_not_ready_between_classification_and_extraction(staff):
    taught()
    profile = csv_profile(from_now=True)
    document = policy("B-200", done=False)
    assert reasons(document) == ["extracting"]
    assert exported(profile, staff) == []
    assert state(document) == "ready"


def test_nothing_goes_out_while_a_new_threshold_is_being_applied(staff):
    first, second = taught(), policy("B-200")
    profile = csv_profile()
    set_oversight(0.5, 0, by=None)
    assert (reasons(first), reasons(second)) == ([], ["rechecking"])
    assert exported(profile, staff) == [("new", "A-100")]
    run_claim(claim_next("read"))
    assert reasons(second) == ["extracting"]
    assert second not in ready_documents(staff)
    assert exported(profile, staff) == []
    assert state(second) == "ready"
    assert exported(profile, staff) == [("new", "B-200")]


def test_a_required_value_is_waited_for_until_a_person_says_that_it_is_absent(staff):
    document = taught()
    save_member(policy_type(), "Placa", "plate", required=False, by=None)
    assert reasons(document) == ["rechecking"]
    assert state(document) == "ready"
    save_member(policy_type(), "Placa", "plate", required=True, by=None)
    assert reasons(document) == ["rechecking"]
    assert (state(document), reasons(document)) == ("waiting", ["values"])
    give_answer(absent_answer(document, "Placa", alone=True), by=staff)
    assert state(document) == "ready"


@pytest.mark.long
def test_a_failed_check_holds_a_document_until_it_is_removed_or_accepted(staff):
    document = taught(note="Total: 9,99")
    teach_field(document, "Total", "money", "9,99", by=None)
    work()
    check = save_check(policy_type(), "Total", add=["Prêmio"], by=None)
    assert reasons(document) == ["rechecking"]
    assert (state(document), reasons(document)) == ("waiting", ["checks"])
    remove_check(check, by=staff)
    assert state(document) == "ready"
    save_check(policy_type(), "Total", add=["Prêmio"], by=None)
    assert state(document) == "waiting"
    approve_all(document, staff)
    assert state(document) == "ready"


@pytest.mark.long
def test_a_spot_check_of_values_holds_nothing_back():
    set_oversight(0.9, 1, by=None)
    taught()
    document = policy("B-200")
    assert SpotCheck.objects.filter(document=document, checked_at=None).exists()
    assert state(document) == "ready"


def test_a_bundle_is_not_ready_nor_is_a_file_that_may_yet_prove_one(staff):
    document = taught()
    CHECK_BUNDLE.enqueue(document.pk)
    assert reasons(document) == ["bundle_check"]
    Document.objects.update(bundle_starts=[1, 2])
    following.follow_ids([document.pk])
    assert (state(document), reasons(document)) == ("waiting", ["bundle"])
    dismiss_bundle(document, by=staff)
    assert state(document) == "ready"


@pytest.mark.long
def test_both_sides_of_a_dispute_wait_until_it_is_settled_or_lapses(staff):
    slip = make_slip(staff)

    def disputed():
        work()
        stored = set(Standing.objects.filter(disputed=True).values_list("pk", flat=True))
        assert all("disputed" in reasons(one) for one in Document.objects.filter(pk__in=stored))
        return stored

    decision = correct_class(slip.noticed, NEW, by=staff)
    assert disputed() == {slip.example.pk, slip.noticed.pk}
    settle_conflict(conflict := open_conflicts().get(), Conflict.Answer.KEEP, by=staff)
    assert not disputed()
    undo_settlement(conflict, by=staff)
    assert slip.example.pk in disputed()
    undo_decision(decision, by=staff)
    assert not disputed()


@pytest.mark.long
def test_readiness_follows_the_bin_and_a_merge(staff):
    first, other = taught(), policy("B-200", path="Beta/Recibo/v1")
    bin_documents([first.pk], by=staff)
    assert (state(first), state(other)) == ("aside", "waiting")
    restore_documents([first.pk], by=staff)
    merge_class(other.template_class, first.template_class, by=staff)
    assert "extracting" in reasons(other)
    assert (state(first), state(other)) == ("ready", "ready")


def test_earlier_documents_get_their_state_in_batches_and_the_older_copy_comes_first(monkeypatch):
    documents = [taught(), policy(note="2ª via"), policy("B-200")]
    Standing.objects.all().delete()
    monkeypatch.setattr(following, "BATCH", 1)
    following.tend_handover()
    assert [state(document) for document in documents] == ["ready", "duplicate", "ready"]
    following.tend_handover()
    assert not Job.objects.filter(queue="read").exists()


def test_documents_are_assessed_together_in_a_few_queries(django_assert_max_num_queries):
    documents = [taught(), *(policy(f"B-{number}") for number in range(201, 203))]
    csv_profile()
    Standing.objects.all().delete()
    with django_assert_max_num_queries(18):
        public_readiness(documents)
    with django_assert_max_num_queries(26):
        keeping.refresh([document.pk for document in documents])
    assert Standing.objects.filter(state="ready").count() == 3


def test_the_page_and_the_api_say_why_not(client, staff):
    taught()
    document = policy("B-200", due="")
    client.force_login(staff)
    why = "Values that wait for a person: Vencimento."
    assert why in client.get(reverse("document", args=[document.pk])).text
    shown = caller(client, staff)("get", f"/documents/{document.pk}").json()
    assert (shown["ready"], shown["readiness"]) == (
        False,
        {
            "state": "waiting",
            "reasons": [{"reason": "values", "message": why, "names": ["Vencimento"]}],
            "duplicate_of": None,
            "exported_at": None,
        },
    )
