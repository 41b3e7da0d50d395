"""Holds protect every unit's documents, and their words stay with the unit that wrote them."""

import pytest
from django.db import transaction
from django.urls import reverse

from core.errors import ForbiddenError
from core.units import find_unit
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.doubts import clear_documents, doubtful_documents
from documents.retention.custody.holds import (
    extend_hold,
    held_among,
    holds_for,
    newest_criterion,
    open_hold,
    place_hold,
    release_hold,
)
from documents.retention.custody.standing import drop_criterion, stand_for
from documents.units import merge_unit, rename_unit
from tests.documents.deletion.traces import run_jobs
from tests.documents.retention.records import make_record
from tests.documents.retention.units.branches import SHARED_PROCESS, archivist_of

HOLDS = "/api/v1/retention/holds"


@transaction.atomic
def stand(by, people=(), search=None):
    hold = open_hold("Ação de Fulana", by=by)
    stand_for(hold, people=people, search=search, by=by)
    return hold


def test_a_search_holds_every_units_documents_and_counts_only_ones_own(desk, desk_of, south):
    ours, theirs = make_record(unit="Norte"), make_record(unit="Sul")
    placed = desk.post(HOLDS, {"reason": "Ação de Fulana", "search": {}}, "application/json").json()
    later = make_record(unit="Sul")
    assert held_among([ours.pk, theirs.pk, later.pk]) == {ours.pk, theirs.pk, later.pk}
    assert (placed["documents"], desk.get(f"{HOLDS}/{placed['id']}/effect").json()["covered"]) == (1, 1)
    other = desk_of(south)
    page = other.get(reverse("custody", args=[theirs.pk])).text
    assert ("placed outside your unit" in page, "Fulana" in page) == (True, False)
    assert other.get(f"/api/v1/documents/{theirs.pk}/retention").json()["held"] is True
    assert other.get(HOLDS).json()["items"] == []


def test_a_search_is_lifted_only_by_the_head_office_whatever_it_has_found(north, desk, archivist):
    hold = stand(north, ["Fulana de Tal"])
    with pytest.raises(ForbiddenError):
        release_hold(hold, "x", by=north)
    with pytest.raises(ForbiddenError):
        drop_criterion(hold.criteria.get(), "x", by=north)
    for url in (reverse("holds"), reverse("hold", args=[hold.pk])):
        assert reverse("hold-release", args=[hold.pk]) not in desk.get(url).text
    release_hold(hold, "Acordo com Beltrano", by=archivist)
    assert desk.get(f"{HOLDS}/{hold.pk}").json()["release_reason"] == ""
    assert "Beltrano" not in desk.get(reverse("holds")).text


@pytest.mark.parametrize("reach", ["nobody", "added", "dossier"])
def test_a_branch_releases_a_hold_that_keeps_only_its_own_documents(north, desk, archivist, reach):
    ours, theirs = make_record(unit="Norte"), make_record(unit="Sul")
    hold = place_hold([ours.pk], "Auditoria", by=north)
    if reach == "added":
        extend_hold(hold, [theirs.pk], by=archivist)
    for document in (ours, theirs) if reach == "dossier" else ():
        set_dossier(document, SHARED_PROCESS, by=None)
    answer = desk.post(f"{HOLDS}/{hold.pk}/release", {"reason": "Encerrada"}, "application/json")
    expected = (200, "Encerrada", set()) if reach == "nobody" else (403, None, {theirs.pk})
    assert (answer.status_code, answer.json().get("release_reason"), held_among([theirs.pk])) == expected


def test_a_hold_is_read_by_those_who_have_all_the_units_of_its_writers(north, south, archivist):
    both = archivist_of("Norte", "Sul")
    hold, head_offices = stand(north, ["Fulana de Tal"]), stand(archivist, ["Sicrana de Tal"])
    assert [list(holds_for(user)) for user in (north, south, both)] == [[hold], [], [hold]]
    stand_for(hold, people=["Beltrano de Tal"], by=both)
    assert [list(holds_for(user)) for user in (north, both, archivist)] == [[], [hold], [head_offices, hold]]


def test_only_who_can_read_every_search_clears_a_document(north, south, desk):
    ours, theirs = make_record(name="a.pdf", unit="Norte"), make_record(name="b.pdf", unit="Sul")
    run_jobs()
    stand(north, ["Fulana de Tal"])
    assert list(doubtful_documents(north)) == [ours]
    assert clear_documents([ours.pk, theirs.pk], "Nada consta", seen=newest_criterion(), by=north) == 1
    stand(south, ["Sicrana de Tal"])
    with pytest.raises(ForbiddenError):
        clear_documents([ours.pk], "Nada consta", seen=newest_criterion(), by=north)
    page = desk.get(reverse("holds-waiting")).text
    assert ("a.pdf" in page, "b.pdf" in page, "Stop waiting" in page) == (True, False, False)


@pytest.mark.parametrize("change", ["rename", "merge"])
def test_a_hold_on_a_unit_follows_its_new_name(north, admin, change):
    before, hold = make_record(unit="Norte"), stand(north, search={"unit": "norte"})
    if change == "rename":
        rename_unit(find_unit("Norte"), "Manaus", by=admin)
    else:
        archivist_of("Manaus")
        merge_unit(find_unit("Norte"), find_unit("Manaus"), by=admin)
    later, old_name, other = (make_record(unit=unit) for unit in ("Manaus", "Norte", "Sul"))
    assert held_among(one.pk for one in (before, later, old_name, other)) == {
        before.pk,
        later.pk,
        old_name.pk,
    }
    assert list(holds_for(archivist_of("Manaus"))) == [hold]
