import csv
import datetime
import io

import pytest
from openpyxl import load_workbook

from core.errors import RefusedError
from core.jobs import drain
from core.models import AuditEntry, Job
from core.tokens import issue_token
from documents.fields import jobs, reports
from documents.fields.demo import FIELDS, fill_fields_demo
from documents.fields.models import Field, Rule, Value
from documents.fields.teaching import mark_absent, teach_field
from documents.fields.values import flagged_values, public_values
from documents.listing import find_documents
from documents.review import correct_class, undo_decision
from documents.samples import make_sample, text_pdf
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import merge_class, move_class, rename_class
from models_registry.classes import ensure_class
from tests.factories import POLICY, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db


def slip(number, path="acme/slip", *, label="Valor total", total="1.234,56", due="03/04/2025"):
    lines = ["Recibo de pagamento do seguro", f"Contrato: {number}", f"Vencimento: {due}"]
    document = upload_bytes(text_pdf([*lines, f"{label}: {total}" if total else "Sem cobrança"]))
    correct_class(document, path, by=None)
    drain("read")
    return document


def give(document, name="contrato", type="text", value="A-100", **options):
    lesson = teach_field(document, name, type, value, by=None, **options)
    drain("read")
    return lesson


def values(document):
    return {name: shown["value"] for name, shown in public_values(document).items()}


@pytest.fixture
def post(client, staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    return lambda document, **body: client.post(
        f"/api/v1/documents/{document.pk}/fields", body, "application/json", headers=headers
    )


def test_one_lesson_by_the_api_serves_earlier_and_later_documents(post, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 2)
    first, *earlier = teach(POLICY, (1, 2, 3))
    cpf = make_sample(POLICY, 1).values["cpf"]
    answer = post(first, name="cpf", type="cpf", value=cpf).json()
    assert (answer["class"], answer["fields"]["cpf"]["confidence"]) == (POLICY, 1)
    drain("read")
    documents = [*earlier, upload(POLICY, 4)]
    printed = [Value.objects.get(document=document, page=1, flag="").printed for document in documents]
    assert printed == [make_sample(POLICY, seed).values["cpf"] for seed in (2, 3, 4)]
    assert cpf not in str([*Rule.objects.values(), *AuditEntry.objects.values()])


def test_a_class_without_fields_gets_no_job():
    give(slip("A-100"))
    correct_class(slip("B-200", "acme/other"), "acme/third", by=None)
    assert not Job.objects.filter(kind__contains="fields").exists()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"value": "Z-999"}, "value_not_found"),
        ({"value": " "}, "invalid_value"),
        ({"type": "cpf"}, "invalid_value"),
        ({"type": "colour"}, "invalid_type"),
        ({"name": "\x00"}, "invalid_name"),
        ({"convention": "fr"}, "invalid_convention"),
    ],
)
def test_a_bad_lesson_is_refused_and_leaves_nothing(post, change, reason):
    answer = post(slip("A-100"), **{"name": "contrato", "type": "text", "value": "A-100"} | change)
    assert (answer.status_code, answer.json()["reason"], Field.objects.count()) == (422, reason, 0)


def test_an_unclassified_document_cannot_teach(post):
    assert post(upload(), name="a", type="text", value="b").status_code == 409


def test_an_unsettled_spelling_is_asked_on_the_page_and_assumed_by_the_api(post):
    document = upload_bytes(text_pdf(["Reference: K-1", "Due: 03/04/2025"]))
    correct_class(document, "acme/slip", by=None)
    with pytest.raises(RefusedError, match="two ways"):
        give(document, "due", "date", "03/04/2025")
    answer = post(document, name="due", type="date", value="03/04/2025").json()
    assert (answer["fields"]["due"]["value"], answer["convention_assumed"]) == ("2025-04-03", True)
    other = slip("B-200")
    answer = post(document, name="due", type="date", value="03/04/2025", convention="en").json()
    assert (answer["fields"]["due"]["value"], answer["convention_assumed"]) == ("2025-03-04", False)
    assert Value.objects.get(document=other).revision < Field.objects.get().revision


def test_a_name_has_one_type_under_an_insurer():
    give(slip("A-100"), "Número")
    other = slip("200", "acme/other")
    with pytest.raises(RefusedError, match="has the type Text"):
        give(other, "numero", "number", "200")
    assert give(other, "numero", "text", "200").field.name == "Número"


def test_a_correction_leaves_the_queue_and_adds_a_rule():
    give(slip("A-100"), "total", "money", "1.234,56")
    changed = [slip(f"B-{n}", label="Quantia devida", total=f"{n}0,00") for n in (2, 3)]
    assert [(row.document, row.value) for row in flagged_values()] == [(changed[0], ""), (changed[1], "")]
    give(changed[0], "total", "money", "20,00")
    assert (values(changed[1]), flagged_values().count()) == ({"total": "30.00"}, 0)


def test_an_absent_value_stays_absent(staff):
    first, bare = slip("A-100"), slip("B-200", total="")
    give(first, "total", "money", "1.234,56")
    mark_absent(bare, "total", by=staff)
    give(first, "total", "money", "1.234,56")
    assert (values(bare), flagged_values().count()) == ({"total": None}, 0)


def test_reclassifying_extracts_again_and_keeps_a_correction(staff):
    first, second = slip("A-100"), slip("B-200")
    give(first)
    give(first, "total", "money", "1.234,56")
    field, learned = give(second, "total", "money", "9,99")
    assert (field.name, learned) == ("total", False)
    decision = correct_class(second, "other/slip", by=staff)
    assert values(second) == {"total": "9.99"}
    undo_decision(decision, by=staff)
    drain("read")
    assert values(second) == {"contrato": "B-200", "total": "9.99"}


def test_an_answer_given_during_extraction_is_kept(monkeypatch):
    first, second = slip("A-100"), slip("B-200")
    teach_field(first, "contrato", "text", "A-100", by=None)
    read = jobs._read

    def interrupted(document, *rest):
        rows = read(document, *rest)
        teach_field(document, "contrato", "text", "C-300", by=None) if rows else None
        return rows

    monkeypatch.setattr(jobs, "_read", interrupted)
    drain("read")
    assert values(second) == {"contrato": "C-300"}


def test_fields_follow_a_rename_a_move_a_merge_and_a_division(staff):
    first, there = slip("A-100"), slip("B-200", "zeta/slip")
    give(first)
    rename_class(first.template_class, "receipt", by=staff)
    move_class(first.template_class, ensure_class("beta"), by=staff)
    merge_class(first.template_class, there.template_class, by=staff)
    drain("read")
    assert (values(there), Field.objects.get().template_class.path) == ({"contrato": "B-200"}, "zeta/slip")
    divide_class(there.template_class, [("v2", [str(there.pk)])], by=staff)
    assert values(slip("C-300", "zeta/slip/v2")) == {"contrato": "C-300"}
    assert (values(first), values(there)) == ({"contrato": "A-100"}, {"contrato": "B-200"})


def test_a_merge_keeps_namesakes_of_two_types_apart(staff):
    first, there = slip("A-100"), slip("B-200", "zeta/slip")
    give(first, "x")
    give(there, "x", "money", "1.234,56")
    merge_class(first.template_class, there.template_class, by=staff)
    drain("read")
    assert (values(first), values(there)) == (
        {"x": "1234.56", "x_2": "A-100"},
        {"x": "1234.56", "x_2": "B-200"},
    )


def test_values_are_searchable_until_their_field_is_removed(client, staff):
    first, second = slip("A-100"), slip("B-200", due="25/06/2025")
    field = give(first, "due", "date", "03/04/2025", convention="br").field
    assert list(find_documents({"q": "2025-06-25"})) == [second]
    client.force_login(staff)
    client.post(f"/fields/{field.pk}/remove/")
    drain("read")
    assert (list(find_documents({"q": "2025-06-25"})), values(first)) == ([], {})


def test_removing_a_rule_withdraws_what_it_found(client, staff):
    first, second = slip("A-100"), slip("B-200")
    give(first)
    client.force_login(staff)
    client.post(f"/fields/rules/{Rule.objects.get().pk}/remove/")
    drain("read")
    assert (values(first), values(second)) == ({"contrato": "A-100"}, {"contrato": None})


def test_one_export_covers_an_insurers_layouts(client, archivist):
    give(slip("A-100"), "due", "date", "03/04/2025", convention="br")
    give(slip("B-200", "acme/other", due="25/06/2025"), "due", "date", "25/06/2025")
    client.force_login(archivist)
    address = f"/classes/{ensure_class('acme').pk}/fields/export/?format="
    rows = csv.DictReader(io.StringIO(client.get(address + "csv").getvalue().decode("utf-8-sig")))
    assert [(row["Template"], row["due"]) for row in rows] == [
        ("acme / slip", "2025-04-03"),
        ("acme / other", "2025-06-25"),
    ]
    sheet = load_workbook(io.BytesIO(client.get(address + "xlsx").getvalue())).active
    assert sheet["E2"].value == datetime.datetime(2025, 4, 3)


def test_a_class_page_notices_a_changed_layout(client, staff, monkeypatch):
    monkeypatch.setattr(reports, "RECENT", 1)
    field = give(slip("A-100"), "total", "money", "1.234,56").field
    slip("B-200")
    slip("C-300", total="")
    health = reports.field_health(field)
    assert (health.recent.found, health.overall.found) == (0, 0.5)
    client.force_login(staff)
    assert "Has the layout changed?" in client.get(f"/classes/{field.template_class_id}/").text


def test_the_demos_policies_come_with_fields():
    _, other = teach(POLICY, (0, 1))
    fill_fields_demo()
    printed = dict(Value.objects.filter(document=other, flag="").values_list("name", "printed"))
    assert printed == {name: make_sample(POLICY, 1).values[name] for name in FIELDS}
