"""Figures that a job counts: they equal those counted at once, say their age, and keep to units."""

import json
import re

import pytest
from django.urls import reverse
from django.utils import timezone

from core.jobs import drain
from core.models import Job
from core.units import confine_user, unit_named
from documents import figures
from documents.access import documents_for
from documents.figures import COUNT, Figures, counted_apart, forget_figures
from documents.models import Document
from tests.documents.retention.custody.test_pages import dated, make_rule
from tests.factories import bare_document, teach, upload
from tests.units.branches import confined

PAGES = (
    "activity",
    "supervision",
    "matrix",
    "caution",
    "due",
    "disposal",
    "schedule",
    "class-rules",
    "dossiers",
)


@counted_apart
def documents(viewer):
    return documents_for(viewer).count()


@pytest.fixture
def large(db, monkeypatch):
    monkeypatch.setattr(figures, "LIVE_UP_TO", 0)
    for number, unit in enumerate(("Norte", "Sul", "Sul")):
        bare_document(f"{number}.pdf", unit=unit_named(unit, by=None).name)


def test_a_small_archive_is_counted_at_once_and_nothing_is_stored(admin):
    bare_document("a.pdf")
    assert documents.read(admin) == figures.Counted(1)
    assert not Figures.objects.exists()


def test_an_old_count_is_shown_with_its_time_until_the_new_one_comes(large, admin):
    assert documents.read(admin) == documents.read(admin) == figures.Counted(None, coming=True)
    assert drain(COUNT.queue) == 1
    first = documents.read(admin)
    assert (first.value, first.coming) == (3, False)
    bare_document("new.pdf")
    Figures.objects.update(fresh_until=timezone.now())
    assert documents.read(admin) == figures.Counted(3, first.at, coming=True)
    drain(COUNT.queue)
    assert documents.read(admin).value == 4


def test_each_set_of_units_has_its_own_count_even_if_the_asker_is_moved(large, admin):
    north, south, mover = confined("n", "Norte"), confined("s", "Sul"), confined("m", "Norte")
    for user in (admin, south, mover):
        documents.read(user)
    confine_user(mover, [unit_named("Sul", by=None)], by=None)
    drain(COUNT.queue)
    assert [documents.read(user).value for user in (admin, south, north)] == [3, 2, None]
    drain(COUNT.queue)
    assert documents.read(north).value == 1


def test_a_failed_count_is_told_and_not_asked_for_again(large, admin, client):
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    client.get(reverse("activity"))
    Job.objects.update(state=Job.State.FAILED)
    page = client.get(reverse("activity")).text
    assert "The latest count failed" in page and 'hx-select="#figures"' not in page
    assert Job.objects.get().state == Job.State.FAILED


def test_what_nobody_asks_for_is_forgotten(large, admin):
    documents.read(admin)
    forget_figures()
    assert Figures.objects.update(fresh_until=timezone.now() - figures.KEPT_FOR) == 1
    forget_figures()
    assert not Figures.objects.exists()


def test_pages_show_the_same_figures_either_way_and_store_no_name(client, admin, monkeypatch):
    def shown(address):
        html = client.get(address).text.partition("<main")[2]
        return re.sub(r"Counted on [^\n]*|<[^>]*>|\d+\xa0minutes?", " ", html).split()

    teach()
    template = upload().template_class
    dated(make_rule(6))
    Document.objects.update(unit=unit_named("Zilda Prado", by=None).name)
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    addresses = [*map(reverse, PAGES), reverse("due", query={"unit": "Zilda Prado"})]
    addresses += [reverse("class", args=[template.pk]), reverse("reads", query={"user": admin.pk})]
    live = list(map(shown, addresses))
    monkeypatch.setattr(figures, "LIVE_UP_TO", 0)
    assert all("being counted" in client.get(address).text for address in addresses[:-2])
    list(map(client.get, addresses[-2:]))
    drain(COUNT.queue)
    assert list(map(shown, addresses)) == live
    assert "Counted on" in client.get(addresses[0]).text
    stored = json.dumps(list(Figures.objects.values_list("options", "value")))
    assert "Zilda" not in stored and template.name not in stored
