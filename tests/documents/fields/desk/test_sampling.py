import hashlib

import pytest
from django.test import Client

from core.jobs import drain
from documents.fields.desk.oversight import set_oversight
from documents.fields.desk.sampling import lot_of, outcome
from documents.fields.models import Field, threshold
from documents.fields.values import public_values
from documents.models import Document
from tests.documents.fields.desk.clerk import Clerk, give, receipt


def test_the_share_drawn_is_the_share_asked_for():
    lots = [lot_of(Document(sha256=hashlib.sha256(b"%d" % n).hexdigest())) for n in range(5000)]
    assert sum(lot < 0.1 for lot in lots) == pytest.approx(500, abs=60)


@pytest.mark.long
def test_spot_checks_give_an_error_rate(clerk, admin):
    set_oversight(0.9, 1, by=None)
    first, right, wrong, dropped = (receipt(n) for n in (1, 2, 3, 4))
    asked = receipt(5, net="")
    give(first, "100,00")
    give(first, "21/04/2025", "dia", "date")
    assert clerk.queue() == [right, wrong, dropped, asked]
    assert public_values(right)["premio"]["flag"] is None
    for document, value in ((wrong, "307,38"), (asked, "507,38")):
        clerk.save(document, value, alone="on")
    for document in (right, wrong, asked):
        clerk.approve(document)
    page = Clerk(Client(), admin).client.get("/value-checks/").text
    assert page.count("1 of 4; 95% interval: 4.6% to 69.9%") == page.count("1 of 2;") == 2
    assert "1 of 4;" in clerk.client.get(f"/classes/{first.template_class_id}/").text

    clerk.save(right, "207,38", alone="on")  # Noticed after the approval.
    assert outcome(admin).values.wrong == 2
    set_oversight(0.9, 0, by=None)
    assert (clerk.queue(), outcome(admin).documents.count) == ([], 2)


def test_an_administrator_sets_the_threshold_and_every_field_is_read_again(client, admin, receipts):
    client.force_login(admin)
    revision = Field.objects.get().revision
    for bad in ("101", "-1", "nan", ""):
        assert client.post("/value-checks/", {"threshold": bad, "share": "2"}).context["form"].errors
    for value, rereads in (("90", 0), ("97.5", 1)):
        client.post("/value-checks/", {"threshold": value, "share": "2"})
        drain("read")
        assert (threshold(), Field.objects.get().revision) == (float(value) / 100, revision + rereads)
