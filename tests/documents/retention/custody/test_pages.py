import datetime as dt
import hashlib
import io
import zipfile

import pytest
from django.urls import reverse

from core.jobs import drain
from core.tokens import issue_token
from documents.retention.custody.dates import today
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import held_among, place_hold
from documents.retention.custody.models import Event, Hold
from documents.retention.disposal import batches
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from tests.documents.retention.records import END, make_record, make_rule, term

LONG_AGO = dt.date(2001, 3, 4)
HOSTILE = "=1+1<script>.txt"


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def api(client, archivist):
    headers = {"Authorization": f"Bearer {issue_token(archivist)}"}
    return lambda path, body: client.post(f"/api/v1{path}", body, "application/json", headers=headers)


def dated(rule, date=LONG_AGO, **options):
    document = make_record(rule, **options)
    record_event([document.pk], date, by=None)
    return document


def test_each_record_is_in_its_list_and_its_year(desk):
    rule = make_rule(6)
    expected = {
        "due": dated(rule, name=HOSTILE),
        "soon": dated(rule, today()),
        "event": make_record(rule),
        "permanent": dated(make_rule(1800, destination="permanent")),
        "held": dated(rule),
        "stuck": dated(make_rule(to_complete=True)),
    }
    place_hold([expected["held"].pk], "<script>", by=None)
    for view, document in expected.items():
        response = desk.get(reverse("due"), {"view": view})
        assert list(response.context["page"]) == [document], view
        assert b"<script>" not in response.content + desk.get(reverse("custody", args=[document.pk])).content
    rows = dict(response.context["chart"].rows)
    assert (rows["Past"], rows["Later"]) == (["2", "0"], ["0", "1"])
    assert rows[str(term(expected["soon"]).ends_on.year)] == ["1", "0"]


def test_the_list_costs_the_same_queries_however_long(desk, django_assert_max_num_queries):
    rule = make_rule()
    for _ in range(25):
        dated(rule)
    with django_assert_max_num_queries(30):
        assert len(desk.get(reverse("due")).context["page"]) == 25


def test_an_event_is_recorded_for_all_that_match(desk):
    rule = make_rule()
    inside, outside = make_record(rule, unit="Sul"), make_record(rule)
    url = reverse("due-act", query={"view": "event", "unit": "Sul"})
    assert b"is not a date" in desk.post(url, {"all": "1", "date": "30/02/2001"}, follow=True).content
    desk.post(url, {"all": "1", "date": "04/03/2001"})
    assert (term(inside).ends_on, term(outside).ends_on) == (dt.date(2006, 3, 4), None)


def test_a_search_is_held_and_released_with_reasons(desk):
    found, other = make_record(name="sinistro.txt"), make_record(name="boleto.txt")
    url = reverse("selection-retention", query={"q": "sinistro"})
    assert b"Give a reason" in desk.post(url, {"all": "1", "action": "hold"}, follow=True).content
    desk.post(url, {"all": "1", "action": "hold", "reason": "Auditoria"})
    assert held_among([found.pk, other.pk]) == {found.pk}
    hold = Hold.objects.get()
    desk.post(reverse("custody", args=[other.pk]), {"action": "hold", "hold": hold.pk})
    assert held_among([found.pk, other.pk]) == {found.pk, other.pk}
    assert (
        b"Fim" in desk.post(reverse("hold-release", args=[hold.pk]), {"reason": "Fim"}, follow=True).content
    )
    assert not held_among([found.pk, other.pk])


def test_a_rules_new_terms_are_shown_before_they_are_saved(desk):
    rule = make_rule(1200)
    document, url = dated(rule), reverse("rule", args=[rule.pk])
    form = {"code": rule.code, "subject": "A", "current_event": END, "destination": "elimination"}
    shown = desk.post(url, form | {"current": "5 anos"})
    assert b"Become due for elimination at once" in shown.content
    seen = {"previewed": shown.context["preview"].token, "reason": "Nova norma"}
    assert desk.post(url, form | {"current": "1 ano"} | seen).status_code == 200
    assert term(document).ends_on == dt.date(2101, 3, 4)
    desk.post(url, form | {"current": "5 anos"} | seen)
    assert term(document).ends_on == dt.date(2006, 3, 4)


def test_an_imported_change_is_shown_before_it_is_saved(desk):
    document = dated(make_rule(1200, event="", code="110"))
    file = io.BytesIO("Código;Assunto;Fase corrente;Destinação final\n110;A;1 ano;Eliminação\n".encode())
    shown = desk.post(reverse("schedule-import"), {"file": file, "edition": "Tests", "update": "on"})
    assert shown.context["impact"].counts == {"newly_due": 1, "earlier": 1}
    assert not term(document).is_due


def test_permanent_records_leave_as_a_bag_whose_checksums_hold(desk):
    document = dated(make_rule(destination="permanent"), name=HOSTILE)
    dated(make_rule())
    response = desk.get(reverse("due-export", args=["zip"]), {"view": "permanent"})
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    lines = (files["manifest-sha256.txt"] + files.pop("tagmanifest-sha256.txt")).decode().splitlines()
    assert {line[66:]: line[:64] for line in lines} == {
        n: hashlib.sha256(d).hexdigest() for n, d in files.items()
    }
    _header, row = files["metadata.csv"].decode().splitlines()
    assert all(text in row for text in (document.sha256, f'"\'{HOSTILE}"', "2006-03-04", "Permanent custody"))


def test_the_api_records_an_event_and_answers_with_the_term(api):
    document = make_record(make_rule())
    answer = api(f"/documents/{document.pk}/events", {"date": "29/02/2020"}).json()
    assert (answer["kept_until"], answer["phase"], answer["held"]) == ("2025-03-01", "due", False)
    assert answer["events"] == [{"name": END, "date": "2020-02-29", "state": "recorded"}]
    assert answer["rule"]["edition"] == "Tests"
    assert api(f"/documents/{document.pk}/events", {"date": ""}).json()["reason"] == "invalid_date"


def test_the_api_records_many_events_or_none(api):
    rule = make_rule()
    make_record(rule, external_id="A-1")
    assert api(f"/documents/{make_record(rule).pk}/dossier", {"number": "77.1"}).json()["dossier"] == "77.1"
    events = [{"external_id": "A-1", "date": "2001-03-04"}, {"dossier": "771", "date": "2002-03-04"}]
    refused = api("/retention/events", {"events": [*events, {"date": "2001-03-04"}]})
    assert (refused.status_code, refused.json()["message"][:8], Event.objects.count()) == (422, "Event 3:", 0)
    assert api("/retention/events", {"events": events}).json() == {"recorded": 2}


def test_an_old_link_says_when_its_document_was_eliminated(desk, api, archivist, admin):
    document = dated(make_rule())
    batch = draft_batch([document.pk], by=archivist)
    batches.submit_batch(batch, by=archivist)
    batches.approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    execute_batch(batch, by=admin)
    drain("read")
    answer = api(f"/documents/{document.pk}/events", {"date": "2001-03-04"})
    assert (answer.status_code, answer.json()["reason"]) == (410, "eliminated")
    assert f"in batch {batch}." in desk.get(reverse("document", args=[document.pk])).text
