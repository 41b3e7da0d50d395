import datetime as dt

import pytest
from django.urls import reverse
from django.utils import timezone

from core.tokens import issue_token
from documents.retention.custody.events import record_event
from documents.retention.custody.models import Event
from documents.retention.models import ClassRule, Record
from documents.retention.templatetags.custody import matter_url
from documents.review import correct_class
from tests.documents.retention.protection.conftest import LONG_AGO, asked, erasable, rule_of
from tests.documents.retention.records import END, make_record, make_rule, term
from tests.factories import HOME, POLICY, teach, upload


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def question(policy, forever, brief, staff):
    correct_class(policy, HOME, by=staff)
    return matter_url("template", forever, brief)


def answering(document, answer, **more):
    return {"shown_at": timezone.now().isoformat(), "id": document.pk, "answer": answer, **more}


def test_a_question_shows_its_effect_and_is_accepted_only_with_a_reason(desk, policy, brief, question):
    assert "has a question" in desk.get("/").text
    assert question.replace("&", "&amp;") in desk.get(reverse("questions")).text
    page = desk.get(question)
    assert (page.context["impact"].records, "04/03/2002" in page.text) == (1, True)
    assert not erasable(policy)

    desk.post(question, answering(policy, "accept"))
    assert not erasable(policy)
    done = desk.post(question, answering(policy, "accept", reason="<b>Era outro</b>"), follow=True)
    assert ("No question is waiting" in done.text, rule_of(policy)) == (True, brief)
    assert "&lt;b&gt;Era outro" in desk.get(reverse("custody", args=[policy.pk])).text
    again = desk.post(question, answering(policy, "keep"), follow=True)
    assert ("Look again" in again.text, rule_of(policy)) == (True, brief)


def test_an_answer_for_all_leaves_out_what_was_asked_after_the_page_was_shown(desk, policy, question, staff):
    form = answering(policy, "accept", all="1", reason="Eram outros")
    later = upload(POLICY, 2)
    correct_class(later, POLICY, by=staff)
    correct_class(later, HOME, by=staff)
    desk.post(question, form)
    assert (len(asked(policy)), len(asked(later))) == (0, 1)


def test_the_queue_asks_why_before_a_questioned_record_gets_the_shorter_rule(desk, policy, brief, question):
    url = desk.get(reverse("retention")).url
    assert url == reverse("record", args=[policy.pk])
    form = {"seen": f"{policy.pk}:{Record.objects.get(pk=policy.pk).version}:", "choice": brief.pk}
    page = desk.post(url, form)
    assert ("Give a reason" in page.text, "What this would do" in page.text) == (True, True)
    desk.post(url, form | {"reason": "Era outro"})
    assert (rule_of(policy), asked(policy)) == (brief, [])


def test_withdrawing_shows_the_count_and_needs_a_reason(desk, policy, forever):
    url = reverse("class-rule-withdraw", args=[ClassRule.objects.get(rule=forever).pk])
    assert "2 records have their rule through this approval" in desk.get(url).text
    desk.post(url)
    assert rule_of(policy) == forever
    assert "2 records that it covered" in desk.post(url, {"reason": "Errada"}, follow=True).text
    assert (asked(policy), policy.changes.first().reason) == ([("former", forever)], "Errada")


def test_undo_after_approving_for_the_template_takes_both_back(desk, forever):
    (document,) = teach(POLICY)
    form = {"seen": f"{document.pk}:{document.record.version}:", "choice": forever.pk}
    desk.post(reverse("record", args=[document.pk]), form | {"for_class": document.template_class_id})
    page = desk.post(reverse("retention-undo", args=[ClassRule.objects.get().batch]), follow=True)
    assert ("So was the approval" in page.text, ClassRule.objects.exists()) == (True, False)


def test_withdrawing_an_event_asks_first_only_where_it_shortens(desk):
    document = make_record(make_rule(12))
    for day in (LONG_AGO, dt.date(2002, 1, 1), dt.date(2150, 1, 1)):
        record_event([document.pk], day, END, by=None)
    url, (first, _second, last) = reverse("custody", args=[document.pk]), Event.objects.order_by("date")
    assert desk.post(url, {"withdraw": first.pk}).status_code == 302
    assert "What this would do" in desk.post(url, {"withdraw": last.pk}).text
    assert term(document).ends_on.year == 2151
    desk.post(url, {"withdraw": last.pk, "reason": "Ano errado"})
    assert term(document).ends_on.year == 2003


def test_an_archivist_drops_a_mistaken_upload_after_seeing_the_effect(desk, policy):
    url = reverse("custody", args=[policy.pk])
    assert "What this would do" in desk.post(url, {"action": "discard"}).text
    assert not erasable(policy)
    desk.post(url, {"action": "discard", "reason": "Arquivo pessoal"})
    assert erasable(policy)


def test_the_api_lists_and_answers_questions_and_gives_the_history(client, archivist, policy, question):
    headers = {"Authorization": f"Bearer {issue_token(archivist)}"}

    def call(path, body=None):
        if body:
            return client.post(f"/api/v1{path}", body, "application/json", headers=headers).status_code
        return client.get(f"/api/v1{path}", headers=headers).json()

    (item,) = call("/retention/questions")["items"]
    assert (item["document_id"], item["cause"]) == (str(policy.pk), "template")
    assert call(f"/documents/{policy.pk}/retention")["in_question"] is True
    path = f"/retention/questions/{item['id']}"
    assert [call(path, {"answer": answer}) for answer in ("accept", "keep", "keep")] == [422, 204, 409]
    history = call(f"/documents/{policy.pk}/retention/history")["items"]
    assert [(line["act"], line["by"]) for line in history[:2]] == [("kept", "archivist"), ("asked", None)]
