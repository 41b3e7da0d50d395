import re
from datetime import date
from decimal import Decimal

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.jobs import drain
from core.models import AuditEntry, Role, User
from documents.fields import values
from documents.fields.extraction import parse_value
from documents.fields.models import Field, Origin, Rule, Value
from documents.fields.writing import as_written
from documents.models import Document
from tests.documents.fields.desk.clerk import Clerk, give, offer, read, receipt


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (("date", "2025-04-03"), "03/04/2025"),
        (("money", "-1234567.50"), "-R$ 1.234.567,50"),
        (("money", "1234.50", "en"), "1.234,50"),
        (("money", "1234.50", "br", "1.234,50 €"), "1.234,50"),
        (("number", "2025.125"), "2025,125"),
        (("cpf_cnpj", "52998224725"), "529.982.247-25"),
    ],
)
def test_values_are_written_as_in_brazil(given, shown):
    assert as_written(*given) == shown


@given(st.integers(-(10**13), 10**13), st.dates(date(1900, 1, 1), date(2099, 12, 31)))
def test_what_the_screen_writes_reads_back(cents, day):
    amount = f"{Decimal(cents).scaleb(-2):f}"
    for type, value in (("money", amount), ("date", day.isoformat())):
        assert parse_value(type, as_written(type, value), "br") == value


def test_values_lead_the_page_and_only_reviewers_may_change_them(clerk, receipts, archivist):
    page = clerk.open(receipts[1])
    assert page.index("R$ 200,00</textarea>") < page.index('class="verdict"')
    assert not re.search(r'id="highlighting"[^>]* checked', page)
    assert re.search(r'id="highlighting"[^>]* checked', clerk.open(receipt(4, path="acme/outro")))
    page = Clerk(Client(), archivist).open(receipts[1])
    assert ("R$ 200,00" in page, " readonly" in page, 'id="approval"' in page) == (True, True, False)


def test_a_value_typed_as_the_screen_writes_it_is_found_in_an_english_page(clerk):
    first, second = (
        receipt(n, due=f"Due: 04/0{n}/2025", net=f"Net: ${n},200.50", total=f"Paid: 0{n}/11/2025")
        for n in (1, 2)
    )
    give(first, "04/01/2025", "dia", "date", convention="en")
    give(first, "1,200.50")
    clerk.save(second, "2.200,50")
    clerk.save(second, "11/02/2025", "dia")
    rows = Value.objects.filter(document=second).order_by("name")
    assert [(row.value, row.printed.lstrip("$"), row.page) for row in rows] == [
        ("2025-02-11", "02/11/2025", 1),
        ("2200.50", "2,200.50", 1),
    ]
    # Copied from the page, it would mean another day than on the screen.
    assert "ambiguous_value" in clerk.save(second, "04/02/2025", "dia")
    clerk.save(second, "04/02/2025", "dia", convention="en")
    assert (read(second, name="dia"), Field.objects.get(name="dia").convention) == (["2025-04-02"], "en")


def test_a_bad_value_is_refused_and_one_off_the_page_stays_with_its_document(clerk, receipts):
    assert "not a valid value" in clerk.save(receipts[1], "duzentos")
    assert "at most 500" in clerk.save(receipts[1], "9" * 501)
    assert read(receipts[1]) == ["200.00"]
    assert "Saved for this document only" in clerk.save(receipts[1], "9,99")
    assert read(*receipts) == ["100.00", "9.99", "300.00"]


@pytest.mark.long
def test_a_colleagues_unseen_answer_is_not_replaced_in_silence(clerk, receipts):
    (seen,) = clerk.marks(receipts[1])
    give(receipts[1], "207,38", alone=True)
    assert "just answered “R$ 207,38”" in clerk.save(receipts[1], "1,00", seen=seen)
    assert read(receipts[1]) == ["207.38"]


def test_approving_makes_the_values_a_persons_and_opens_the_next(clerk, receipts):
    bare = receipt(4, net="")
    answer = clerk.approve(receipts[1])
    assert (answer.context["document"], "“recibo-2.pdf” was approved" in answer.text) == (bare, True)
    assert Value.objects.get(document=receipts[1]).origin == Origin.CONFIRMED
    assert "200" not in str(AuditEntry.objects.get(action="values_approved").details)
    assert "Give these values first" in clerk.approve(bare).text
    clerk.save(bare, absent="1")
    assert "No values wait for review" in clerk.approve(bare).text


def test_approval_of_what_changed_since_the_page_was_drawn_is_refused(clerk, receipts, monkeypatch):
    marks = clerk.marks(receipts[1])
    give(receipts[0], "107,38")
    assert "changed after the page was drawn: Premio" in clerk.approve(receipts[1], marks).text
    marks = clerk.marks(receipts[1])
    monkeypatch.setattr("documents.fields.desk.screen.SEEN", [lambda document: ["a table"]])
    assert "changed after you opened it" in clerk.approve(receipts[1], marks).text
    assert Value.objects.get(document=receipts[1]).origin == Origin.RULE


def test_other_doubts_queue_a_document_and_may_refuse_its_approval(clerk, receipts, monkeypatch):
    def refuse(document, by):
        raise RefusedError("cut", "The table is cut.")

    monkeypatch.setitem(values.DOUBTS, "test", lambda: Value.objects.filter(document=receipts[2]))
    monkeypatch.setattr("documents.fields.desk.approving.APPROVING", [refuse])
    assert clerk.queue() == [receipts[2]]
    assert "1 document has values to review" in clerk.client.get("/").text
    assert "The table is cut." in clerk.approve(receipts[2]).text
    assert Value.objects.get(document=receipts[2]).origin == Origin.RULE


@pytest.mark.long
def test_a_picked_candidate_teaches_its_own_place(clerk, receipts):
    twice = receipt(4, "Quantia devida: 400,00", net="Tarifa: 9,00", total="")
    other = receipt(5, "Quantia devida: 500,00", net="Tarifa: 9,00", total="")
    offer(twice, "conflict", "9,00", "400,00")
    marks = re.findall(r'name="candidate" value="(\w+)"', clerk.open(twice))
    assert "changed after you opened it" in clerk.save(twice, candidate="gone")
    clerk.save(twice, candidate=marks[1])
    assert (read(twice, other), Value.objects.get(document=twice).candidates) == (["400.00", "500.00"], [])


def test_one_approval_teaches_what_was_proposed(clerk, receipts):
    Rule.objects.all().delete()
    offer(receipts[1], "proposed", "207,38")
    offer(receipts[2], "proposed", "307,38")
    Value.objects.filter(document=receipts[0]).delete()
    assert "R$ 207,38</textarea>" in clerk.open(receipts[1])
    clerk.approve(receipts[1])
    drain("read")
    assert (read(*receipts[1:]), Rule.objects.get().source) == (["207.38", "307.38"], receipts[1])
    assert Value.objects.get(document=receipts[1]).origin == Origin.CONFIRMED


@pytest.mark.long
def test_colleagues_get_different_documents_and_a_skip_goes_round(clerk, receipts):
    Value.objects.update(flag="missing")
    colleague = Clerk(Client(), User.objects.create_user("rui", role=Role.STAFF))

    def given(who, after=""):
        return Document.objects.get(pk=who.client.get(f"/fields/next/?after={after}").url.split("/")[2])

    assert [given(clerk), given(colleague)] == receipts[:2]
    assert [given(clerk, receipts[0].pk), given(clerk, receipts[2].pk)] == [receipts[2], receipts[0]]
