import pytest

from core.jobs import drain
from documents.fields import knowledge
from documents.fields.jobs import reconsider
from documents.fields.models import Field, Origin, Rule, Value
from documents.review import correct_class
from documents.samples import text_pdf
from tests.documents.fields.test_fields import give, values
from tests.factories import upload_bytes

pytestmark = pytest.mark.django_db


def bill(net, total):
    document = upload_bytes(
        text_pdf(["Recibo de pagamento do seguro", f"Líquido: {net},00", f"Total: {total},00"])
    )
    correct_class(document, "acme/bill", by=None)
    drain("read")
    return document


def test_correcting_one_document_asks_about_the_others_instead_of_rewriting_them():
    first, second, third = bill(10, 11), bill(20, 22), bill(30, 33)
    give(first, "valor", "money", "11,00")
    give(second, "valor", "money", "20,00")
    row = Value.objects.get(document=third)
    assert (row.value, row.flag) == ("", "conflict")
    assert {(one["value"], one["page"]) for one in row.candidates} == {("30.00", 1), ("33.00", 1)}


def test_a_confirmation_settles_the_others_and_is_tried_only_once(monkeypatch):
    first, second, third = bill(10, 10), bill(20, 22), bill(30, 33)
    field = give(first, "valor", "money", "10,00").field
    Value.objects.filter(document=second).update(value="22.00", flag="", origin=Origin.CONFIRMED)
    reconsider(field)
    drain("read")
    assert values(third) == {"valor": "33.00"}
    revision = Field.objects.get().revision
    monkeypatch.delattr(knowledge.extraction, "try_rules")
    reconsider(field)
    drain("read")
    assert (Field.objects.get().revision, values(bill(40, 44))) == (revision, {"valor": "44.00"})


def test_a_rule_of_the_first_format_still_reads_and_is_learned_again_from_its_lesson():
    first, second = bill(10, 11), bill(20, 22)
    field = give(first, "valor", "money", "11,00").field
    learned = Rule.objects.get().content
    newer = ("first", "last", "passes")
    spots = [
        {
            **spot,
            "anchors": [{k: v for k, v in anchor.items() if k not in newer} for anchor in spot["anchors"]],
        }
        for spot in learned["spots"]
    ]
    Rule.objects.update(content={"version": 1, "spots": spots})
    assert (values(bill(30, 33)), Rule.objects.get().content) == ({"valor": "33.00"}, learned)
    Rule.objects.update(content={"version": 1, "spots": spots}, source=second)
    assert (values(bill(40, 44)), field.rules.get().content["version"]) == ({"valor": "44.00"}, 1)
