"""Placing, deciding and releasing, on the pages and through the API."""

import pytest
from django.urls import reverse

from core.models import AuditEntry
from core.tokens import issue_token
from documents.bin import bin_documents
from documents.models import Document
from documents.retention.custody.holds import held_among, place_hold
from documents.retention.custody.models import Criterion, Hold
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import ask
from tests.documents.retention.records import make_record, make_rule

CPF = "529.982.247-25"


@pytest.fixture
def api(client, archivist):
    headers = {"Authorization": f"Bearer {issue_token(archivist)}"}

    def call(path="", body=None):
        url = f"/api/v1/retention/holds{path}"
        if body is None:
            return client.get(url, headers=headers)
        return client.post(url, body, "application/json", headers=headers)

    return call


def test_a_person_is_held_from_the_holds_page_and_a_refusal_keeps_what_was_typed(desk, arrive):
    refused = desk.post(reverse("hold-place"), {"people": CPF})
    assert (refused.status_code, CPF in refused.text, Hold.objects.count()) == (400, True, 0)
    form = {"people": f"Brandão <b>Zuleica\r\n\r\n{CPF}", "any_order": "on", "reason": "Processo"}
    page = desk.post(reverse("hold-place"), form, follow=True)
    assert "0 documents are under the hold" in page.text
    assert "Brandão &lt;b&gt;Zuleica (in any order)" in page.text
    documents = {arrive(CPF).pk, arrive("Zuleica B. Brandão").pk}
    assert held_among(documents) == documents


def test_a_persons_request_offers_a_hold_and_shows_it(client, admin, arrive):
    client.force_login(admin)
    assert f'name="people" value="{CPF}"' in client.post(reverse("person"), {"person": CPF}).text
    client.post(reverse("hold-place"), {"people": CPF, "reason": "Processo"})
    arrive(CPF)
    assert "It is under a legal hold." in client.post(reverse("person"), {"person": CPF}).text


def test_all_that_match_a_search_stands_and_ticked_documents_do_not(desk, arrive):
    first, binned = arrive("Sinistro"), arrive("Sinistro")
    bin_documents([binned.pk], by=None)
    url = reverse("selection-retention", query={"q": "sinistro"})
    desk.post(url, {"id": first.pk, "action": "hold", "reason": "Um"})
    later = arrive("Sinistro")
    assert held_among([first.pk, binned.pk, later.pk]) == {first.pk}
    page = desk.post(url, {"all": "1", "action": "hold", "reason": "Todos"}, follow=True)
    assert "3 documents are under the hold" in page.text
    assert held_among([arrive("Sinistro").pk])


@pytest.mark.parametrize("query", [{"date_to": "30/02"}, {"template": "999"}, {"q": "¿?"}, {"to.nada": "1"}])
def test_a_mistyped_search_holds_nothing(desk, query):
    desk.post(reverse("selection-retention", query=query), {"all": "1", "action": "hold", "reason": "Um"})
    assert not Hold.objects.exists()


def test_a_whole_due_list_is_held_as_it_is(desk):
    rule = make_rule()
    inside, outside = make_record(rule, unit="Sul"), make_record(rule)
    url = reverse("due-act", query={"view": "event", "unit": "Sul"})
    desk.post(url, {"all": "1", "action": "hold", "reason": "Auditoria"})
    assert held_among([inside.pk, outside.pk, make_record(rule, unit="Sul").pk]) == {inside.pk}


def test_the_records_with_a_question_lead_to_the_questions(desk):
    asked, _other = make_record(make_rule()), make_record(make_rule())
    assert "waits here for an archivist" in desk.get(reverse("due"), {"view": "question"}).text
    ask(Document.objects.filter(pk=asked.pk), Cause.TEMPLATE, rule=make_rule(1))
    page = desk.get(reverse("due"), {"view": "question"})
    assert (list(page.context["page"]), "Answer the questions" in page.text) == ([asked], True)


def test_a_release_shows_its_effect_and_needs_a_reason(desk, archivist, arrive, stand):
    twice, _once = arrive(CPF), arrive(CPF)
    place_hold([twice.pk], "Outro", by=None)
    hold = stand(CPF)
    url = reverse("hold-release", args=[hold.pk])
    effect = desk.get(url).context["effect"]
    assert (effect.covered, effect.freed, effect.unprotected) == (2, 1, 1)
    assert "Give a reason" in desk.post(url, follow=True).text
    assert CPF not in desk.post(url, {"reason": "Acordo"}, follow=True).text
    assert AuditEntry.objects.get(action="hold_released").actor == archivist
    assert "has been released" in desk.post(url, {"reason": "De novo"}, follow=True).text
    assert desk.post(reverse("hold-place"), {"people": CPF, "hold": hold.pk}).status_code == 400


def test_a_mistyped_person_is_taken_off_with_a_reason(desk, stand):
    url = reverse("hold", args=[stand("Zuleika").pk])
    form = {"criterion": Criterion.objects.get().pk}
    assert "Zuleika" in desk.post(url, form, follow=True).text
    page = desk.post(url, form | {"reason": "Grafia errada"}, follow=True).text
    assert ("Zuleika" in page, "Grafia errada" in page) == (False, True)


def test_an_archivist_decides_on_the_files_that_cannot_be_searched(desk, arrive, stand):
    hers, other = (arrive(text, "a.pdf", password="segredo") for text in ("Um", "Dois"))
    hold, url = stand(CPF), reverse("holds-waiting")
    shown = desk.get(url).context
    assert set(shown["page"]) == {hers, other}
    desk.post(url, {"action": "hold", "id": hers.pk, "hold": hold.pk})
    form = {"action": "clear", "id": other.pk, "seen": shown["seen"], "finding": "Outro cliente"}
    page = desk.post(url, form, follow=True)
    assert ("No document waits" in page.text, held_among([hers.pk, other.pk])) == (True, {hers.pk})


def test_a_hold_stands_through_the_api(api, arrive):
    placed = api(body={"reason": "Processo", "people": [CPF]})
    assert (placed.status_code, placed.json()["documents"]) == (201, 0)
    path = f"/{placed.json()['id']}"
    api(f"{path}/documents", {"search": {"q": "sinistro", "date_from": "01/02/2020"}})
    arrive(CPF)
    shown = api(path).json()
    texts = [one["text"] for one in shown["stands_for"]]
    assert (shown["documents"], texts[0], texts[1].startswith("Words: sinistro · ")) == (1, CPF, True)
    assert api(f"{path}/effect").json()["freed"] == 1
    assert api(f"{path}/release", {"reason": "Fim"}).json()["stands_for"] == []


@pytest.mark.parametrize(
    "body",
    [{}, {"people": ["a"]}, {"search": {"query": "x"}}, {"search": {"class": "x"}}, {"search": {"q": "?"}}],
)
def test_the_api_refuses_a_hold_that_would_not_be_what_was_meant(api, body):
    assert api(body={"reason": "Processo", **body}).status_code in (400, 422)
    assert not Hold.objects.exists()
