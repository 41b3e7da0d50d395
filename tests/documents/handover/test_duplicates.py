"""Likely duplicates."""

import pytest
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import claim_next, run_claim
from core.models import Unit
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.fields.teaching import teach_field
from documents.handover.duplicates import reopen_duplicate, set_key, settle_duplicate
from documents.handover.following import tend_handover
from documents.handover.listing import likely_duplicates
from documents.hooks import Way
from documents.units import merge_unit
from tests.documents.fields.doctypes.cases import caller
from tests.documents.handover.office import (
    TYPES,
    confined,
    correct,
    csv_profile,
    exported,
    policy,
    policy_type,
    reasons,
    state,
    taught,
)

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("names", [tuple(TYPES), ("Número", "Prêmio")], ids=["a date is taught", "none is"])
def test_a_second_copy_is_marked_and_an_instalment_or_a_renewal_is_not(names):
    first = taught(names)
    others = [
        policy("a 1OO", note="foto"),
        policy(due="25/04/2026"),
        policy(due="25/03/2027", premium="1.300,00"),
    ]
    correct(others[0], "Número", "a 1OO")
    assert [state(one) for one in (first, *others)] == ["ready", "duplicate", "ready", "ready"]


def test_a_person_settles_it_and_can_undo_that(client, staff):
    first, copy = taught(), policy(note="2ª via")
    profile = csv_profile()
    client.force_login(staff)
    assert (likely_duplicates(staff).count(), exported(profile, staff, "File")) == (1, [("A-100.pdf",)])
    for page in (
        reverse("duplicates"),
        reverse("duplicate", args=[copy.pk]),
        reverse("document", args=[copy.pk]),
    ):
        assert reverse("document", args=[first.pk]) in client.get(page).text
    assert reverse("document", args=[copy.pk]) in client.get(reverse("document", args=[first.pk])).text
    client.post(reverse("duplicate-answer", args=[copy.pk]), {"answer": "copy", "original": first.pk})
    assert (state(copy), exported(profile, staff), bool(likely_duplicates(staff))) == ("copy", [], False)
    with pytest.raises(RefusedError, match="no longer a likely duplicate"):
        settle_duplicate(copy, is_copy=False, by=staff)
    reopen_duplicate(copy, by=staff)
    assert (
        caller(client, staff)("put", f"/documents/{copy.pk}/duplicate", answer="different").json()["state"]
        == "ready"
    )
    assert exported(profile, staff, "File") == [("A-100 2ª via.pdf",)]
    assert state(policy(note="3ª via")) == "duplicate"


@pytest.mark.long
def test_the_mark_follows_corrections_the_bin_and_erasure(staff, admin):
    first, second = taught(), policy("B-200")
    correct(first, "Número", "B-200")
    assert (state(first), state(second)) == ("duplicate", "ready")
    bin_documents([second.pk], by=staff)
    assert state(first) == "ready"
    restore_documents([second.pk], by=staff)
    assert (state(first), state(second)) == ("ready", "duplicate")
    correct(first, "Número", "A-100")
    assert state(second) == "ready"
    correct(first, "Número", "B-200")
    assert state(first) == "duplicate"
    erase_documents([second.pk], Way.ERASURE, by=admin)
    assert state(first) == "ready"


def test_a_copy_does_not_go_out_when_its_exported_original_is_corrected_or_disposed_of(staff, admin):
    first, copy = taught(), policy(note="2ª via")
    exported(csv_profile(), staff)
    settle_duplicate(copy, is_copy=True, by=staff)
    correct(first, "Prêmio", "9,00")
    assert (state(first), state(copy)) == ("ready", "copy")
    erase_documents([first.pk], Way.ERASURE, by=admin)
    assert state(copy) == "copy"


@pytest.mark.long
def test_a_copy_takes_the_place_of_an_original_that_goes_to_the_bin(client, staff):
    first, copy = taught(), policy(note="2ª via")
    exported(profile := csv_profile(), staff)
    settle_duplicate(copy, is_copy=True, by=staff)
    bin_documents([first.pk], by=staff)
    assert state(copy) == "ready"
    restore_documents([first.pk], by=staff)
    assert (state(first), state(copy)) == ("duplicate", "ready")
    client.force_login(staff)
    address = reverse("exports-withdrawn")
    assert "A-100.pdf" in client.get(address).text
    client.post(address, {"document": first.pk, "profile": profile.pk})
    settle_duplicate(first, is_copy=True, by=staff)
    assert "Nothing has been withdrawn" in client.get(address).text


@pytest.mark.long
def test_a_copy_stays_marked_while_a_new_field_has_reached_only_one_of_the_two(staff):
    first, copy = taught(["Número", "Vencimento"]), policy(note="2ª via")
    profile = csv_profile()
    exported(profile, staff)
    teach_field(copy, "Prêmio", "money", "1.200,50", by=None)
    while claim := claim_next("read"):
        assert exported(profile, staff, "File") in ([], [("A-100.pdf",)])
        run_claim(claim)
    assert (state(first), state(copy)) == ("ready", "duplicate")


@pytest.mark.long
def test_chosen_key_fields_replace_the_default(client, staff):
    taught()
    other = policy(premium="1.200,51")
    assert state(other) == "ready"
    call, route = caller(client, staff), f"/document-types/{policy_type().pk}/key"
    assert call("put", route, names=["nada"]).json()["reason"] == "no_field"
    assert call("put", route, names=["numero", "VENCIMENTO"]).json() == {"names": ["Número", "Vencimento"]}
    assert state(other) == "duplicate"
    set_key(policy_type(), [], by=staff)
    assert reasons(other) == ["rechecking"]
    assert state(other) == "ready"


def test_a_confined_user_never_learns_of_another_units_document(client, staff, admin):
    first, copy = taught(unit="Sul"), policy(note="2ª via", unit="Norte")
    assert state(copy) == "duplicate"  # While nobody is confined, units are only labels.
    north = confined("Norte")
    client.force_login(north)
    assert not likely_duplicates(north)
    assert str(first.pk) not in client.get(reverse("readiness", args=[copy.pk])).text
    assert reasons(copy) == []
    tend_handover()
    assert state(copy) == "ready"
    merge_unit(Unit.objects.get(name="Sul"), Unit.objects.get(name="Norte"), by=admin)
    assert state(copy) == "duplicate"
