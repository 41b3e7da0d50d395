"""Which unit a document goes into, and the same bytes in two units."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from core.models import Unit
from core.units import unit_key
from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import Details, receive_document
from documents.models import Document
from documents.storage.files import original_name
from tests.units.branches import confined, signed_in

pytestmark = pytest.mark.django_db


def send(user, name="a.txt", data=b"Recibo de pagamento", **form):
    return signed_in(user).post("/api/v1/documents", {"file": ContentFile(data, name), **form})


@pytest.fixture
def north():
    return confined("nair", "São Paulo")


@pytest.fixture
def south():
    return confined("saulo", "Curitiba")


@pytest.mark.parametrize("typed", ["", " ", "São Paulo", "SAO  PAULO ", "são\xa0paulo", "Sa\u0303o Paulo"])
def test_a_user_with_one_unit_sends_into_it_however_it_is_typed(north, typed):
    assert send(north, unit=typed).json()["unit"] == "São Paulo"


@given(st.text(st.characters(codec="latin-1", categories=["Lu", "Zs", "Nd"])))
def test_case_and_spacing_never_make_another_unit(name):
    assert unit_key(f" {name.lower()}".replace(" ", "  ")) == unit_key(name)


def test_another_unit_is_refused_alike_whether_or_not_it_exists(north, south):
    known, unknown = (send(north, unit=name) for name in ("Curitiba", "Manaus"))
    assert (known.status_code, known.json()["reason"]) == (403, "not_your_unit")
    assert known.json() == unknown.json()
    assert (Document.objects.count(), Unit.objects.count()) == (0, 2)


def test_a_user_with_two_units_must_choose():
    both = confined("bia", "Norte", "Sul")
    assert send(both).json() == {
        "reason": "unit_required",
        "message": "Choose one of your units: Norte, Sul.",
    }
    assert send(both, unit="sul").json()["unit"] == "Sul"


@pytest.mark.parametrize("binned", [False, True])
def test_bytes_that_another_unit_holds_are_answered_like_new_ones(north, south, binned):
    theirs = send(south, "cliente.txt", external_id="77", date="2020-01-02").json()
    if binned:
        bin_documents([theirs["id"]], by=south)
    stored = list(Document.with_binned.values())

    same, new = (
        send(north, process="1/2020").json(),
        send(north, data=b"Recibo de pagamentO", process="1/2020").json(),
    )

    assert {key for key in new if new[key] != same[key]} - {"uploaded_at"} == {"id", "sha256"}
    assert list(Document.with_binned.filter(pk=theirs["id"]).values()) == stored
    again = send(north).json()
    assert (again["id"], again["duplicate"]) == (same["id"], True)


def test_the_bytes_stay_until_both_documents_are_gone(
    north, south, admin, django_capture_on_commit_callbacks
):
    first, second = send(north).json(), send(south).json()
    call_command("verify")
    for document, stays in ((first, True), (second, False)):
        with django_capture_on_commit_callbacks(execute=True):
            erase_documents([document["id"]], Way.ERASURE, by=admin)
        assert default_storage.exists(original_name(first["sha256"])) is stays
        call_command("verify")


def test_the_head_office_files_the_same_bytes_for_each_unit_that_it_names(north, south, staff):
    first = send(staff).json()["id"]
    assert send(north).json()["id"] != first  # A confined user does not see a document without a unit.
    assert send(staff, unit="curitiba").json()["id"] == first
    assert send(staff, unit="Matriz").json()["duplicate"] is False
    assert send(staff).json()["duplicate"] is True
    assert sorted(Document.objects.values_list("unit", flat=True)) == ["Curitiba", "Matriz", "São Paulo"]


def test_units_are_only_labels_while_nobody_is_confined(staff):
    first, second = (send(staff, unit=name).json() for name in ("Norte", "Sul"))
    assert (second["id"], second["unit"]) == (first["id"], "Norte")


def test_a_confined_user_cannot_move_a_document_out_of_their_units(north, south):
    pk, client = send(north).json()["id"], signed_in(north)
    for address, form in ((reverse("describe", args=[pk]), {}), (reverse("selection-unit"), {"id": pk})):
        assert (
            "Choose one of your units" in client.post(address, {**form, "unit": "Curitiba"}, follow=True).text
        )
    client.post(reverse("describe", args=[pk]), {"unit": ""})
    assert Document.objects.get().unit == "São Paulo"


def test_erasing_the_last_document_of_a_typed_unit_leaves_no_name(admin, north):
    documents = [
        receive_document(ContentFile(b"%d" % n, "a.txt"), Details(unit=unit), by=None)[0]
        for n, unit in enumerate(("Maria Souza", "Maria Souza", "São Paulo"))
    ]
    erase_documents([documents[0].pk], Way.ERASURE, by=admin)
    assert Unit.objects.count() == 2
    erase_documents([document.pk for document in documents], Way.ERASURE, by=admin)
    assert list(Unit.objects.values_list("name", flat=True)) == ["São Paulo"]
