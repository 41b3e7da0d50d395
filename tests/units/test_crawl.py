"""Every page and route, asked as one branch, shows nothing of the other and changes nothing of it."""

import datetime
import io
import re
import uuid
import zipfile
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.conf import settings
from django.db import transaction
from django.test import override_settings
from django.urls import reverse

from core.access import ADMINS
from core.models import Role, User
from documents.disputes.standing import open_conflicts
from documents.models import Document
from documents.retention.disposal.models import batches_for
from documents.review import correct_class
from documents.taxonomy.dividing import start_division
from models_registry.classes import ensure_class
from tests.documents.handover.planting import handover_pages, plant_copies, plant_export, plant_profile
from tests.documents.retention.units.branches import keeping_suggestions, own_rule, plant_retention
from tests.security.pages.crawling import Answer, ask, crawl, name_of
from tests.test_routes import NOWHERE, ROUTES
from tests.units.branches import OTHER, POLICY, Branch, signed_in
from tests.units.test_gate import GUARDED

OPEN_ROUTES = [route for route in ROUTES if route.roles and route.roles != set(ADMINS)]
VOLATILE = re.compile(rb'(name="(csrfmiddlewaretoken|shown_at)" value|hx-headers)=("[^"]*"|\'[^\']*\')')
AGES = re.compile(rb">[^<>]*</time>")  # They grow between two crawls; the tag keeps the exact time.
# Templates are shared, so these change every unit's documents.
ON_TEMPLATES = ("class-rename", "class-move", "class-merge", "class-archive", "field-rule-remove")
ON_TEMPLATES += ("table-rule-remove",)
FOR_EVERY_UNIT = {
    *("schedule-import", "schedule-move", "schedule-count", "rule-new"),
    *("class-rule-withdraw", "field-uses", "disposal-organisation"),
}
PEOPLES_ACTS = {"places", "Decision", "Event", "HeldDocument", "rules"}
BODY = {
    "class": OTHER,
    "name": "novo",
    "type": "text",
    "value": "Via",
    "starts": [1, 2],
    "date": "2020-01-02",
}


def with_notice(branch):
    batch = batches_for(branch.user).earliest("pk")
    batch.with_notice = True
    batch.save()
    return batch


def fixed_pages(branch):
    """Those that a few links of each shape may miss, or that no link leads to."""
    policy, other = ensure_class(POLICY).pk, ensure_class(OTHER).pk
    return [
        *(reverse("document", args=[pk]) for pk in branch.documents.values_list("pk", flat=True)),
        reverse("api:get_split", args=[branch.documents.filter(split__isnull=False).earliest("pk").pk]),
        reverse("api:get_dossier", args=[branch.documents.filter(custody__dossier__gt="").earliest("pk").pk]),
        reverse("disposal-notice", args=[with_notice(branch).pk]),
        *(reverse(name, query={"q": "franquia"}) for name in ("documents", "api:list_documents")),
        *handover_pages(branch.user),
        reverse("class-merge", args=[other], query={"to": policy}),
        reverse(
            "class-divide", args=[policy, start_division(ensure_class(POLICY), "normal", by=branch.user).pk]
        ),
    ]


@pytest.fixture(scope="module")
def firm(django_db_setup, django_db_blocker, tmp_path_factory):
    """South taught the templates. North's pages are kept from before and after South's day of work."""
    default = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path_factory.mktemp("firm")}}
    storages = {**settings.STORAGES, "default": default}
    never_stalled = patch("core.operations.queues.STALLED_AFTER", datetime.timedelta(days=1))  # Its banner.
    with (
        django_db_blocker.unblock(),
        override_settings(STORAGES=storages),
        never_stalled,
        transaction.atomic(),
    ):
        north, south = Branch.open("znorte"), Branch.open("zsul")
        south.teach_policy()
        south.contradict_itself("vistoria prévia do imóvel segurado")
        north.contradict_itself("reparo da lataria e pintura do carro")
        own_rule(south.user.unit_names[0])  # The schedule is shared.
        plant_profile("Sistema", "Situação")
        for branch in (north, south):
            plant_copies(branch.user, f"{branch.word}file", f"{branch.word}value0")
        plant_export(north.user)
        north.work()
        plant_retention(north.user.unit_names[0], "znorte", "9911")
        client = signed_in(north.user)
        before = [answer for answer in crawl(client, fixed_pages(north)) if answer.status < 400]
        with keeping_suggestions():
            south.work()
            plant_export(south.user)
            plant_retention(south.user.unit_names[0], "zsul", "zsul9922")
        after = [ask(client, "GET", answer.url) for answer in before]
        theirs = crawl(signed_in(south.user), fixed_pages(south))
        yield SimpleNamespace(**locals())
        transaction.set_rollback(True)


@pytest.fixture
def site(firm, db, settings):
    settings.STORAGES = firm.storages
    return firm


def content(body):
    if not zipfile.is_zipfile(io.BytesIO(body)):
        return VOLATILE.sub(b"", AGES.sub(b"", body))
    archive = zipfile.ZipFile(io.BytesIO(body))
    return b"".join(
        name.encode() + archive.read(name) for name in archive.namelist() if "docProps" not in name
    )


def met(site, answer, sent=""):
    """South's words and ids in an answer, other than those that the request itself carried."""
    shown = (content(answer.body).decode(errors="ignore") + str(answer.headers)).lower()
    marks = {*re.findall(r"zsul[a-z]*", shown), *(str(pk) for pk in site.south_ids if str(pk) in shown)}
    return {mark for mark in marks if mark not in f"{answer.url} {sent}".lower()}


@pytest.fixture(autouse=True)
def south_ids(site):
    site.south_ids = list(site.south.documents.values_list("pk", flat=True))


def south_rows(site):
    """Every stored row that belongs to one of South's documents."""
    documents = Document.with_binned.filter(pk__in=site.south_ids).order_by("pk")
    rows = {"documents": list(documents.values()), "places": list(documents.values_list("unit", "binned_at"))}
    for model in GUARDED:
        for field in model._meta.concrete_fields:
            if field.related_model is Document:
                owned = model._base_manager.filter(**{f"{field.name}__in": site.south_ids})
                rows.setdefault(model.__name__, []).extend(owned.order_by("pk").values())
    rows["rules"] = list(documents.values_list("record__rule", "record__version"))
    return rows


def test_the_crawl_reaches_every_open_page_and_finds_the_branchs_own_words(site):
    reached = {answer.name for answer in site.theirs if answer.status in (200, 204, 302, 405)}
    assert {name_of(route.url) for route in OPEN_ROUTES} - reached == FOR_EVERY_UNIT
    shown = b"".join(content(answer.body) for answer in site.theirs).decode(errors="ignore")
    places = {"file", "text", "value", "path", "id", "unit", "user", "broken", "member"}
    assert {place for place in places if f"zsul{place}" not in shown} == set()
    assert open_conflicts().count() == 2


def test_no_page_shows_a_word_or_an_id_of_the_other_branch(site):
    known = {answer.url for answer in site.after}
    theirs = [answer.url for answer in site.theirs if answer.status < 400 and answer.url not in known]
    answers = [*site.after, *(ask(site.client, "GET", url) for url in theirs)]
    assert {answer.url: marks for answer in answers if (marks := met(site, answer))} == {}
    assert [answer.url for answer in answers if answer.status >= 500] == []


def test_the_other_branchs_work_changes_no_page_and_no_count(site):
    for before, after in zip(site.before, site.after, strict=True):
        if before.name == "second-factor":  # It offers a random key.
            continue
        if before.name == "holds-waiting":  # South's new hold on a person covers North's unreadable files.
            continue
        assert content(after.body).splitlines() == content(before.body).splitlines(), before.url
        assert after.status == before.status, before.url


def test_the_other_branchs_forms_change_nothing_of_theirs_and_tell_nothing(site):
    forms = {
        (name_of(action), *sorted(extra.items())): (action, form.values | extra)
        for answer in site.theirs
        for form in (answer.markup.forms if answer.markup else ())
        for action, extra in (*form.buttons, (form.action, {}))
        if form.method == "POST" and name_of(action) not in (*ON_TEMPLATES, "sign-out")
    }
    assert len(forms) > 25
    untouched, wrong = south_rows(site), {}
    for action, values in forms.values():
        # With `all`, North acts on its own documents, which may teach a template or hold a shared dossier.
        for everything in {False, "all" in values}:
            sent = {name: value for name, value in values.items() if everything or name != "all"}
            with transaction.atomic():
                response = site.client.post(action, sent)
                shown = response.getvalue() + site.client.get(reverse("bin")).content  # With the messages.
                changed = {table for table, rows in south_rows(site).items() if rows != untouched[table]}
                transaction.set_rollback(True)
            told = met(
                site, Answer(action, "", response.status_code, dict(response.headers), shown), str(sent)
            )
            if (changed := changed & PEOPLES_ACTS if everything else changed) or told:
                wrong[action] = (changed, told)
    assert wrong == {}


@pytest.mark.parametrize("role", Role.values)
def test_every_route_answers_another_units_document_like_one_that_never_existed(site, role):
    User.objects.filter(pk=site.north.user.pk).update(role=role)
    theirs = site.south.documents.filter(field_values__isnull=False, binned_at=None).latest("uploaded_at").pk
    never, wrong = uuid.uuid4(), []
    routes = [route for route in ROUTES if NOWHERE in route.url or (route.is_api and "/999" in route.url)]
    for route in routes:
        for method in route.methods:
            options = (
                {"data": BODY, "content_type": "application/json"} if route.is_api and method != "GET" else {}
            )
            answers = []
            for pk in (theirs, never):
                url = re.sub(f"{NOWHERE}|999", str(pk), route.url, count=1).replace("/999", "/1")
                answer = ask(site.client, method, url, **options)
                answers.append((answer.status, content(answer.body).replace(str(pk).encode(), b"")))
            if answers[0] != answers[1]:
                wrong.append(f"{method} {route.name}: {answers[0][0]}, and {answers[1][0]} for no document")
    assert len(routes) > 40
    assert wrong == []


def test_a_confined_administrator_is_refused_the_pages_that_span_all_units(site):
    closed = [route for route in ROUTES if route.roles == set(ADMINS)]
    assert {ask(site.client, route.methods[0], route.url).status for route in closed} == {403}


def test_a_conflict_between_branches_is_for_the_head_office(site):
    known = set(open_conflicts())
    copy = site.north.learn(site.north.pdf(), POLICY)
    correct_class(copy, OTHER, by=site.north.user)
    (conflict,) = set(open_conflicts()) - known
    assert conflict.parties.filter(document__in=site.south_ids).exists()

    for branch in (site.north, site.south):
        client = signed_in(branch.user)
        assert client.get(reverse("conflict", args=[conflict.pk])).status_code == 404
        assert (
            client.post(reverse("conflict-settle", args=[conflict.pk]), {"answer": "move"}).status_code == 404
        )
        assert len(client.get("/api/v1/conflicts").json()["items"]) == 1
    assert site.client.get(f"/api/v1/documents/{copy.pk}").json()["conflict"] is None
    head_office = signed_in(User.objects.create_user("matriz", role=Role.STAFF))
    assert "zsulfile" in head_office.get(reverse("conflict", args=[conflict.pk])).text
