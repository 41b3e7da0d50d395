import subprocess
import sys

import pytest
from django.urls import reverse

from core.jobs import claim_next, drain
from core.models import Job
from core.tokens import issue_token
from documents.deletion.erasing import erase_documents
from documents.hooks import Way, after_classification
from documents.retention.decisions import Seen, confirm_records, undo_retention
from documents.retention.jobs import SUGGEST, refresh_suggestions, resume_suggestions
from documents.retention.models import Record, Rule
from documents.retention.suggesting import suggest_for_texts
from documents.retention.suggestions import following, making
from documents.review import correct_class
from models_registry.models import TrainingText
from tests.documents.retention.suggestions.memos import (
    HOLIDAY,
    RECIPE,
    REPAIR,
    decide,
    marked,
    memos,
    now,
    rule,
)
from tests.factories import HOME, POLICY, teach, upload


def suggestion(record):
    record = now(record)
    return record.suggested.code, record.source, record.unfamiliar


def page(desk, record, name="record"):
    return desk.get(reverse(name, args=[record.pk]))


def test_a_correction_reaches_alike_records_far_down_the_queue_and_undo_takes_it_back(monkeypatch):
    monkeypatch.setattr(following, "NEXT_IN_THE_QUEUE", 1)
    for record in memos(HOLIDAY, 4):
        decide(record, "2 anos")
    corrected, *others, last = memos(HOLIDAY) + memos(RECIPE, 3) + memos(HOLIDAY)
    before = suggestion(last), now(last).confidence
    assert before[0] == ("2 anos", "similar", False)

    batch = decide(corrected, "7 anos")
    assert suggestion(last) == ("7 anos", "similar", False)
    assert now(last).evidence["alternatives"][0][0] == rule("2 anos").pk
    assert now(others[-1]).suggested_at == others[-1].suggested_at

    undo_retention(batch, by=None)
    assert (suggestion(last), now(last).confidence) == (before[0], pytest.approx(before[1]))


def test_nothing_is_marked_until_a_correction_has_been_followed_and_then_it_appears_by_itself(desk):
    first, corrected, last = memos(HOLIDAY, 3)
    decide(first, "2 anos")
    drain("read")
    assert marked(page(desk, last)) == ["2 anos"]

    decide(corrected, "7 anos")
    waiting = page(desk, last)
    assert marked(waiting) == []
    assert reverse("record-suggestion", args=[last.pk]) in waiting.text
    assert page(desk, last, "record-suggestion").status_code == 204
    drain("read")
    assert marked(page(desk, last, "record-suggestion")) == ["7 anos"]


def test_an_agreement_keeps_the_next_record_marked(desk):
    first, second, last = memos(HOLIDAY, 3)
    decide(first, "2 anos")
    drain("read")
    decide(second, "2 anos")
    assert marked(page(desk, last)) == ["2 anos"]


def test_the_record_that_someone_has_open_comes_first(desk):
    *_others, last = memos(HOLIDAY, 12)
    Record.objects.update(suggested=None, source="", closeness=None, suggested_at=None)
    SUGGEST.enqueue()
    assert "on its way" in page(desk, last).text
    SUGGEST.run(claim_next("read"))
    assert Record.objects.get(pk=last.pk).source
    assert Record.objects.filter(source="").exists()


def test_a_documents_card_and_the_list_wait_for_a_suggestion_too(desk):
    (record,) = memos(HOLIDAY)
    Record.objects.update(suggested=None, source="", closeness=None, suggested_at=None)
    assert reverse("record-card", args=[record.pk]) in page(desk, record, "document").text
    assert page(desk, record, "record-card").status_code == 204
    assert "hx-trigger" in desk.get(reverse("records"), headers={"HX-Request": "true"}).text
    drain("read")
    for answer in (
        page(desk, record, "record-card"),
        desk.get(reverse("records"), headers={"HX-Request": "true"}),
    ):
        assert "Unlike anything decided" in answer.text
        assert "hx-trigger" not in answer.text


def test_a_text_unlike_anything_decided_says_so_and_bulk_confirmation_leaves_it_out(desk):
    decided, known = memos(HOLIDAY, 2)
    (strange,) = memos(f"{RECIPE} escala")
    decide(decided, "2 anos")
    known, strange = now(known), now(strange)
    assert "Unlike anything decided" in (shown := page(desk, strange)).text
    assert (marked(shown), marked(page(desk, known))) == ([], ["2 anos"])

    seen = [f"{one.pk}:{one.version}:{one.suggested_id}" for one in (known, strange)]
    answer = desk.post(reverse("records"), {"seen": seen, "action": "confirm"}, follow=True)
    assert (now(known).rule, now(strange).rule) == (rule("2 anos"), None)
    assert "1 record was left out" in answer.text
    answer = desk.post(reverse("records"), {"seen": seen[1:], "action": "confirm"})
    assert "only guesses" in answer.text
    assert now(strange).rule is None


@pytest.mark.parametrize(("likeliest", "expected"), [(0.25, []), (0.8, ["7 anos"])])
def test_a_cautious_choice_is_marked_unless_no_rule_is_likely(desk, likeliest, expected):
    (record,) = memos(HOLIDAY)
    evidence = {"alternatives": [[rule("2 anos").pk, likeliest]], "cautious": True}
    Record.objects.update(suggested=rule("7 anos"), source="similar", confidence=0.15, unfamiliar=False)
    Record.objects.update(evidence=evidence)
    assert marked(page(desk, record)) == expected


def test_a_guess_on_the_screen_is_left_out_though_a_better_suggestion_has_come_since(desk):
    decided, record = memos(HOLIDAY, 2)
    seen = f"{record.pk}:1:{record.suggested_id}:doubted"
    assert seen in desk.get(reverse("records")).text
    decide(decided, "2 anos")
    drain("read")
    desk.post(reverse("records"), {"seen": [seen], "action": "confirm"})
    assert now(record).rule is None


def test_a_decision_on_a_template_reaches_its_documents_and_leaves_one_that_changes_template(staff):
    (taught,) = teach(POLICY)
    other = upload(POLICY, 1)
    decide(taught, "6 anos")
    record = now(other)
    assert record.suggested.code == "6 anos"
    assert "template" in [record.source, *record.evidence["agreeing"]]

    (home,) = teach(HOME)
    decide(home, "7 anos")
    correct_class(other, HOME, by=staff)
    assert suggestion(other) == ("7 anos", "template", False)


def test_scoring_a_document_again_does_not_make_its_old_decision_the_newest():
    old, new, waiting = memos(HOLIDAY, 3)
    decide(old, "2 anos")
    decide(new, "7 anos")
    after_classification(now(old).document)
    refresh_suggestions()
    assert suggestion(waiting)[0] == "7 anos"


def test_what_a_worker_remembers_follows_erasure_and_a_change_of_label():
    (record,) = memos(HOLIDAY)
    decide(record, "2 anos")
    assert suggest_for_texts([HOLIDAY])[0].rule.code == "2 anos"
    TrainingText.objects.update(label=rule("3 anos").pk)
    assert suggest_for_texts([HOLIDAY])[0].rule.code == "3 anos"
    Record.objects.update(rule=None)
    assert erase_documents([record.pk], Way.ERASURE, by=None).gone
    assert suggest_for_texts([HOLIDAY])[0].unfamiliar


def test_a_change_while_a_batch_is_being_made_is_not_lost(monkeypatch):
    (record,) = memos(REPAIR)
    changes = [lambda: TrainingText.objects.create(key="a", text=REPAIR, label=rule("3 anos").pk)]

    def slowly(*args, **options):
        found = suggest_for_texts(*args, **options)
        if changes:
            changes.pop()()
            refresh_suggestions()
        return found

    monkeypatch.setattr(making, "suggest_for_texts", slowly)
    refresh_suggestions()
    assert suggestion(record)[0] == "3 anos"


def test_the_limit_on_remembered_texts_forgets_no_rule(monkeypatch):
    monkeypatch.setattr("documents.retention.suggestions.knowledge.MOST_TEXTS", 5)
    TrainingText.objects.create(key="old", text=REPAIR, label=rule("3 anos").pk)
    TrainingText.objects.bulk_create(
        TrainingText(key=n, text=HOLIDAY, label=rule("2 anos").pk) for n in range(9)
    )
    assert suggest_for_texts([REPAIR])[0].rule.code == "3 anos"


def test_suggestions_of_an_earlier_release_are_made_again_when_a_worker_starts():
    (record,) = memos(HOLIDAY)
    resume_suggestions()
    assert not Job.objects.filter(kind=SUGGEST.name).exists()
    Record.objects.update(closeness=None, group="", unfamiliar=False)
    resume_suggestions()
    assert now(record).unfamiliar


def test_a_schedule_without_rules_leaves_no_page_waiting(desk):
    Rule.objects.update(heading=True)
    (record,) = memos(HOLIDAY)
    assert "no rule that can be suggested" in page(desk, record).text
    assert not Job.objects.filter(kind=SUGGEST.name).exists()


def test_the_api_says_where_a_suggestion_came_from_and_when_it_is_behind(client, archivist):
    first, second, last = memos(HOLIDAY, 3)
    headers = {"Authorization": f"Bearer {issue_token(archivist, label='ERP')}"}

    def told():
        answer = client.get(reverse("api:get_retention", args=[last.pk]), headers=headers).json()
        return [answer[key] for key in ("source", "unfamiliar", "awaited")], answer["alternatives"]

    assert told()[0] == ["fallback", True, False]
    decide(first, "2 anos")
    assert told()[0] == ["fallback", True, True]
    drain("read")
    confirm_records([Seen(second.pk, 1, None)], rule("7 anos"), by=archivist)
    drain("read")
    state, alternatives = told()
    assert (state, alternatives[0]["code"]) == (["similar", False, False], "2 anos")


def test_the_site_does_not_load_scipy():
    code = "import django, sys; django.setup(); import classifier_site.urls; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
