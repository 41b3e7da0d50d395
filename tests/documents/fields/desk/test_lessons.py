import dataclasses
from datetime import timedelta

import pytest
from django.test import Client

from core.errors import RefusedError
from core.jobs import drain
from core.models import Role, Unit, User
from core.tokens import issue_token
from documents.deletion.erasing import erase_documents
from documents.fields import searching
from documents.fields.desk import weighing
from documents.fields.desk.models import Change
from documents.fields.models import Field, Lesson, Rule, Value
from documents.fields.undoing import undo_lesson
from documents.hooks import Way
from documents.models import Document
from documents.readers.models import Read
from documents.reading import Problem, UnreadableError
from documents.review import correct_class
from tests.documents.fields.desk.clerk import Clerk, give, read, receipt


@pytest.fixture
def api(staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    return lambda document, route, **body: Client().post(
        f"/api/v1/documents/{document.pk}/{route}", body, "application/json", headers=headers
    )


def test_a_lesson_shows_what_it_would_change_waits_and_can_be_undone(clerk, receipts, monkeypatch):
    monkeypatch.setattr(weighing, "BATCH", 1)
    rules = list(Rule.objects.values("pk", "content", "source"))
    clerk.save(receipts[0], "R$ 107,38")
    assert read(*receipts) == ["107.38", "200.00", "300.00"]
    page = clerk.open(receipts[0])
    assert all(text in page for text in ("in 2 other documents", "recibo-3.pdf", "R$ 300,00", "R$ 307,38"))
    assert Read.objects.filter(document_id=receipts[2].pk).exists()
    assert "in 2 other documents" in clerk.open(receipts[1])  # It follows the clerk who went on.

    lesson = Lesson.objects.last()
    clerk.settle(lesson, "teach")
    assert (read(*receipts), Change.objects.count()) == (["107.38", "207.38", "307.38"], 0)
    assert "settled meanwhile" in clerk.settle(lesson, "alone")
    clerk.settle(lesson, "undo")
    assert read(*receipts) == ["100.00", "200.00", "300.00"]
    assert list(Rule.objects.values("pk", "content", "source")) == rules
    assert "already been undone" in clerk.settle(lesson, "undo")


@pytest.mark.long
def test_a_declined_lesson_changes_its_own_document_only(clerk, receipts):
    clerk.save(receipts[0], "107,38")
    clerk.settle(Lesson.objects.last(), "alone")
    assert read(*receipts) == ["107.38", "200.00", "300.00"]
    assert not Value.objects.get(document=receipts[0]).teaches


def test_a_lesson_that_only_fills_flagged_values_does_not_interrupt(clerk, receipts):
    changed = [receipt(n, net=f"Quantia devida: {n}00,00") for n in (4, 5)]
    assert read(*changed) == [None, None]
    clerk.save(changed[0], "400,00")
    assert (read(receipts[1], changed[1]), Lesson.objects.last().state) == (["200.00", "500.00"], "taught")


@pytest.mark.long
def test_a_lesson_is_weighed_again_if_the_field_has_learned_since(clerk, receipts):
    clerk.save(receipts[0], "107,38")
    lesson = Lesson.objects.last()
    give(receipt(4, net="Prêmio líquido: R$ 4.400,00"), "4.400,00")
    assert "worked out again" in clerk.settle(lesson, "teach")
    assert (read(receipts[1]), Lesson.objects.get(pk=lesson.pk).state) == (["200.00"], "asking")


@pytest.mark.long
def test_a_lesson_that_cannot_be_weighed_is_left_to_the_person(clerk, receipts, monkeypatch):
    monkeypatch.setattr(weighing, "reader_of", None)
    monkeypatch.setattr("core.jobs.RETRY_DELAY", timedelta())
    clerk.save(receipts[0], "107,38")
    assert ("could not be worked out" in clerk.open(receipts[0]), read(receipts[1])) == (True, ["200.00"])


def test_other_units_changes_are_neither_counted_nor_named_and_go_with_an_erasure(receipts):
    Document.objects.exclude(pk=receipts[2].pk).update(unit="norte")
    user = User.objects.create_user("norte", role=Role.STAFF)
    user.units.add(Unit.objects.create(name="norte"))
    clerk = Clerk(Client(), user)
    clerk.save(receipts[0], "107,38")
    listed = clerk.client.get(f"/documents/{receipts[0].pk}/lessons/{Lesson.objects.last().pk}/").text
    for page in (clerk.open(receipts[0]), listed):
        assert ("in 1 other document" in page, "recibo-3" in page, "307,38" in page) == (True, False, False)
    erase_documents([receipts[2].pk], Way.ERASURE, by=None)
    assert [change.old for change in Change.objects.all()] == ["200.00"]


def test_the_api_teaches_at_once_or_for_one_document_and_undoes(api, receipts):
    body = {"name": "premio", "type": "money", "value": "9,99"}
    assert api(receipts[1], "fields", **body).json()["reason"] == "value_not_found"
    assert api(receipts[1], "fields", **body | {"name": "novo"}, this_document_only=True).status_code == 422
    alone = api(receipts[1], "fields", **body, this_document_only=True).json()
    taught = api(receipts[0], "fields", **body | {"value": "107,38"}).json()
    drain("read")
    assert (read(*receipts), alone["notice"]) == (["107.38", "9.99", "307.38"], "")
    assert api(receipts[0], f"lessons/{alone['lesson']}/undo").status_code == 404
    for document, answer in ((receipts[1], alone), (receipts[0], taught)):
        assert api(document, f"lessons/{answer['lesson']}/undo").status_code == 200
    drain("read")
    assert read(*receipts) == ["100.00", "200.00", "300.00"]


def test_a_newer_decision_stands_in_the_way_of_an_undo(clerk, receipts):
    first, second = Lesson.objects.get(), give(receipts[0], "107,38")
    with pytest.raises(RefusedError, match="answered again"):
        undo_lesson(first, by=None)
    clerk.approve(receipts[0])
    with pytest.raises(RefusedError, match="has approved"):
        undo_lesson(second, by=None)
    third = give(receipts[1], "207,38")
    correct_class(receipts[1], "acme/outro", by=None)
    with pytest.raises(RefusedError, match="changed after"):
        undo_lesson(third, by=None)


@pytest.mark.long
def test_undoing_keeps_a_rule_that_another_lesson_taught_too_and_the_last_undo_nothing(db):
    first, second, third = (receipt(n) for n in (1, 2, 3))
    lessons = [give(first, "100,00"), give(second, "200,00")]
    undo_lesson(lessons[0], by=None)
    drain("read")
    assert (read(first, third), Rule.objects.get().source) == (["100.00", "300.00"], second)
    undo_lesson(give(third, "23/04/2025", "dia", "date"), by=None)
    drain("read")
    assert [*Field.objects.values_list("name"), *Value.objects.filter(name="dia")] == [("premio",)]


def raising(problem):
    def reader(*args, **options):
        raise UnreadableError(problem)

    return reader


def giving(**changes):
    real = searching.pages_words
    return lambda document, numbers, **options: {
        number: dataclasses.replace(real(document, [1])[1], **changes) for number in numbers
    }


def test_a_failure_of_the_reader_is_named(api, db, monkeypatch):
    document = receipt(1)
    Document.objects.update(page_count=25)
    for reader, status, words in [
        (raising(Problem.TOO_COMPLEX), 422, "more time or memory"),
        (raising(Problem.PASSWORD_NEEDED), 422, "needs a password"),
        (raising(Problem.DAMAGED), 422, "damaged"),
        (giving(words=(), unread="awaiting_ocr"), 503, "still being recognised"),
        (giving(words=(), unread="ocr_unavailable"), 422, "Install Tesseract"),
        (giving(), 422, "first 20 of the document's 25 pages"),
    ]:
        monkeypatch.setattr(searching, "pages_words", reader)
        answer = api(document, "fields", name="premio", type="money", value="9,99")
        assert (answer.status_code, words in answer.json()["message"]) == (status, True), answer.json()
