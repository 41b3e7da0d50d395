"""Administrators' work on units, and the upgrade from typed names."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from core.models import Unit, User
from core.signin.mappings import add_mapping
from core.units import unit_key
from documents.access import documents_for
from documents.bin import bin_documents
from documents.models import Document
from tests.factories import bare_document
from tests.units.branches import confined, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def client(admin):
    return signed_in(admin)


def seen(user):
    return sorted(documents_for(User.objects.get(pk=user.pk)).values_list("filename", flat=True))


def page_of(name):
    return reverse("unit", args=[Unit.objects.get(name=name).pk])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("Sul", "Created “Sul”"),
        (" NORTE", "“Norte” already exists"),
        ("\x00 ", "Type the unit"),
        ("a" * 201, "200"),
    ],
)
def test_creating_a_unit(client, name, answer):
    confined("nair", "Norte")
    assert answer in client.post(reverse("units"), {"name": name}, follow=True).text
    assert Unit.objects.count() == 1 + (name == "Sul")


def test_a_renamed_unit_keeps_its_documents_and_its_users(client):
    nair, _saulo = confined("nair", "Norte"), confined("saulo", "Sul")
    binned = bare_document("b", unit="Norte")
    bare_document("a", unit="Norte"), bare_document("c", unit="Sul"), bin_documents([binned.pk], by=None)

    assert "Merge the two" in client.post(page_of("Norte"), {"name": "sul"}).text
    client.post(page_of("Norte"), {"name": "Nordeste"})

    assert seen(nair) == ["a"]
    assert Document.with_binned.get(pk=binned.pk).unit == "Nordeste"


def test_a_merge_needs_a_tick_and_leaves_nobody_unrestricted(client):
    nair, saulo, _other = confined("nair", "Norte"), confined("saulo", "Sul"), confined("leo", "Leste")
    for name, unit in (("a", "Norte"), ("b", "Sul"), ("c", "Leste"), ("d", "")):
        bare_document(name, unit=unit)
    mapping = add_mapping("group", "/norte", unit=Unit.objects.get(name="Norte"), by=None)
    form = {"target": Unit.objects.get(name="Sul").pk}

    client.post(page_of("Norte"), form)
    assert seen(nair) == ["a"]
    client.post(page_of("Norte"), {**form, "understood": "on"})
    assert seen(nair) == seen(saulo) == ["a", "b"]
    assert not Unit.objects.filter(name="Norte").exists()
    mapping.refresh_from_db()
    assert mapping.unit.name == "Sul"


def test_only_an_unused_unit_is_removed(client):
    confined("nair", "Norte")
    for name in ("Sul", "Leste"):
        client.post(reverse("units"), {"name": name})
    bin_documents([bare_document("a", unit="Sul").pk], by=None)
    for unit in list(Unit.objects.all()):
        client.post(reverse("unit-remove", args=[unit.pk]))
    assert list(Unit.objects.values_list("name", flat=True)) == ["Norte", "Sul"]


def test_documents_without_a_unit_can_be_found_and_given_one(client):
    nair, bare, _other = confined("nair", "Norte"), bare_document("a"), bare_document("b", unit="Sul")
    assert "Documents without a unit: 1." in client.get(reverse("units")).text
    assert client.get(reverse("documents"), {"status": "no_unit"}).context["page"].documents == [bare]
    client.post(reverse("selection-unit", query={"status": "no_unit"}), {"all": "on", "unit": "norte"})
    assert seen(nair) == ["a"]


def test_the_upgrade_makes_one_unit_of_each_name_in_its_most_usual_spelling(staff):
    typed = ["São Paulo", "São Paulo", "SAO  PAULO", "Sinistros", ""]
    documents = [bare_document("a", unit=name) for name in typed]
    bin_documents([documents[3].pk], by=None)

    import_module("documents.migrations.0019_units_from_text").make_units(apps, None)

    assert list(Unit.objects.values_list("name", "key")) == [
        (n, unit_key(n)) for n in ("São Paulo", "Sinistros")
    ]
    assert sorted(Document.with_binned.values_list("unit", flat=True)) == [
        "",
        "Sinistros",
        *["São Paulo"] * 3,
    ]
    assert len(seen(staff)) == 4
