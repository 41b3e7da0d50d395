from importlib import import_module

import pytest
from django.apps import apps

from core.errors import RefusedError
from core.jobs import drain
from documents.fields.doctypes import editing
from documents.fields.doctypes.models import DocumentType, Holding, Member, Typing
from documents.fields.doctypes.placing import type_name
from documents.fields.editing import remove_field
from documents.fields.models import Field
from documents.fields.teaching import mark_absent
from documents.review import correct_class, undo_decision
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import merge_class, move_class, rename_class
from models_registry.classes import ensure_class
from models_registry.models import TemplateClass
from tests.documents.fields.doctypes.cases import (
    OTHER,
    V1,
    V2,
    approve,
    caller,
    fields_in,
    filed,
    give,
    seen_on,
    shown,
    taught,
    type_of,
)
from tests.documents.fields.tables import statements
from tests.factories import upload_bytes

pytestmark = pytest.mark.django_db
upgrade = import_module("documents.fields.doctypes.migrations.0002_todays_names")


def field_of(path, name="contrato"):
    return Field.objects.get(template_class__path=path, name=name)


@pytest.mark.parametrize(
    ("full_name", "name"),
    [
        ("Aurora / Apólice auto / v2", "Apólice auto"),
        ("Itaú / Boleto / novo", "Boleto"),
        ("Aurora / Boleto", "Boleto"),
        ("Aurora / boleto-v2", "boleto"),
        ("Aurora / Auto / Endosso / 2024 / frente", "Auto Endosso"),
        ("Boleto / Versão 3", "Boleto"),
        ("irs / 1040", "1040"),
        ("v1", "v1"),
    ],
)
def test_a_path_names_its_type(full_name, name):
    assert type_name(full_name) == upgrade.type_name(full_name) == name


def test_siblings_are_proposed_a_field_and_other_types_are_not(client, staff):
    earlier, unrelated = filed(OTHER, "Nº do contrato: B-200"), filed("acme/carta/v1", "Contrato: C-300")
    first = taught()
    give(first, "ramo", "text", "seguro")
    later = filed(V2, "Contr.: D-400")
    assert (shown(earlier)["contrato"], shown(later)["contrato"]) == ("proposed B-200", "proposed D-400")
    assert shown(unrelated) == {}
    given = caller(client, staff)("get", f"/documents/{later.pk}").json()["fields"]["contrato"]
    assert (given["value"], given["flag"]) == (None, "proposed")
    client.force_login(staff)
    assert (
        "Not yet taught in this template: contrato, ramo"
        in client.get(f"/classes/{later.template_class_id}/").text
    )


def test_one_approval_teaches_the_new_template(client, staff):
    taught()
    second, third = filed(V2, "Nº do contrato: B-200"), filed(V2, "Nº do contrato: C-300")
    client.force_login(staff)
    approve(client, second, seen_on(client, second))
    assert (shown(second), shown(third)) == ({"contrato": "B-200"}, {"contrato": "C-300"})


@pytest.mark.long
def test_a_siblings_lesson_is_tried_on_the_documents_that_wait():
    taught()
    second, third = filed(V2, "Referência: 77"), filed(OTHER, "Referência: 88")
    assert shown(third) == {"contrato": "missing"}
    give(second, value="77")
    assert shown(third) == {"contrato": "proposed 88"}


def test_only_a_required_field_is_asked():
    taught()
    document = filed(V1, "Sem cobrança")
    assert shown(document) == {"contrato": "missing"}
    editing.save_member(type_of(V1), "CONTRATO", "text", required=False, by=None)
    drain("read")
    assert shown(document) == shown(filed(V1, "Nada consta")) == {"contrato": ""}
    editing.save_member(type_of(V1), "contrato", "text", required=True, by=None)
    drain("read")
    assert shown(document) == {"contrato": "missing"}


@pytest.mark.long
def test_a_field_added_to_the_type_is_looked_for_by_its_name():
    give(document := filed(V1, "Contrato: A-100", "Dt. vencto: 23/04/2025"))
    editing.save_member(type_of(V1), "vencimento", "date", required=True, by=None)
    drain("read")
    assert shown(document)["vencimento"] == "proposed 2025-04-23"


@pytest.mark.long
def test_a_removed_field_comes_back_only_when_asked_for(client, staff):
    first, second = taught(), filed(V2, "Contrato: B-200")
    remove_field(field_of(V2), by=staff)
    give(first, "ramo", "text", "seguro")
    assert list(shown(filed(V2, "Contrato: C-300"))) == ["ramo"]
    client.force_login(staff)
    page = f"/classes/{second.template_class_id}/"
    assert "lacks some of its type's fields and tables: contrato" in client.get(page).text
    client.post(f"{page}document-type/", {"try": ""})
    drain("read")
    assert shown(second)["contrato"] == "proposed B-200"


@pytest.mark.long
def test_removing_a_field_where_it_was_taught_takes_back_its_loans_but_no_answer(staff):
    taught()
    second, third = filed(V2, "Contrato: B-200"), filed(V2, "Nada consta")
    mark_absent(third, "contrato", by=staff)
    remove_field(field_of(V1), by=staff)
    drain("read")
    assert (shown(second), shown(third)) == ({}, {"contrato": ""})
    assert not Field.objects.exists() and not DocumentType.objects.exists()


@pytest.mark.long
def test_a_field_removed_from_the_type_stays_where_it_was_taught(staff):
    first, second = taught(), filed(V2, "Contrato: B-200")
    editing.remove_member(Member.objects.get(), by=staff)
    give(first, "ramo", "text", "seguro")
    assert (list(shown(first)), list(shown(second))) == (["contrato", "ramo"], ["ramo"])


@pytest.mark.long
def test_each_insurer_keeps_its_own_type_for_a_name():
    taught()
    theirs, waiting = filed(OTHER, "Contrato: 200"), filed("beta/fatura/v2", "Nº contrato: 300")
    give(theirs, type="number", value="200")
    assert sorted(type_of(V1).members.values_list("type", flat=True)) == ["number", "text"]
    assert (fields_in("beta/fatura/v2"), shown(waiting)) == (
        {"contrato": "number"},
        {"contrato": "proposed 300"},
    )
    filed(V2, "Contrato: 400")
    assert fields_in(V2) == {"contrato": "text"}


@pytest.mark.long
def test_a_renamed_template_keeps_its_type_and_a_moved_one_takes_that_of_its_place(staff):
    taught()
    rename_class(ensure_class("acme/fatura"), "Cobrança", by=staff)
    assert shown(filed("acme/cobranca/v2", "Contrato: B-200")) == {"contrato": "proposed B-200"}
    stray = filed("beta/avulsos/v1", "Contrato: C-300")
    move_class(stray.template_class, ensure_class("beta/fatura"), by=staff)
    drain("read")
    assert (shown(stray), DocumentType.objects.get().name) == ({"contrato": "proposed C-300"}, "fatura")


@pytest.mark.long
def test_a_merge_carries_what_was_taught_and_not_what_was_lent(staff):
    taught()
    lent = filed(V2, "Contrato: 200")
    give(own := filed("beta/carta/v1", "Contrato: 300"), type="number", value="300")
    merge_class(own.template_class, lent.template_class, by=staff)
    drain("read")
    assert (fields_in(V2), shown(lent)) == ({"contrato": "number"}, {"contrato": "200"})
    assert [one.name for one in DocumentType.objects.all()] == ["fatura"]
    merge_class(filed("gama/fatura/v1", "Contrato: D-4").template_class, ensure_class("gama/carta"), by=staff)
    drain("read")
    assert fields_in("gama/carta") == {}


@pytest.mark.long
def test_a_division_hands_down_the_type_and_what_was_removed(staff):
    give(taught("acme/fatura"), "ramo", "text", "seguro")
    document = filed("beta/fatura", "Contrato: B-200")
    remove_field(field_of("beta/fatura", "ramo"), by=staff)
    drain("read")
    (child,) = divide_class(document.template_class, [("curta", [str(document.pk)])], by=staff)
    drain("read")
    assert (type_of(child.path).name, shown(document)) == ("fatura", {"contrato": "proposed B-200"})


def test_a_mistyped_template_still_goes_when_its_decision_is_undone(staff):
    taught()
    document = filed("bteta/fatura/v1", "Contrato: B-200")
    assert shown(document)
    undo_decision(document.decisions.get(), by=staff)
    drain("read")
    assert not TemplateClass.objects.filter(path__startswith="bteta").exists()


@pytest.mark.long
def test_a_chosen_type_holds_for_new_versions_until_it_is_undone(client, staff):
    call, _ = caller(client, staff), taught()
    old = filed("beta/cobranca/v1", "Contrato: B-200")
    route = f"/classes/{old.template_class.parent_id}/document-type"
    answer = call("put", route, document_type=type_of(V1).pk).json()
    assert answer["document_type"]["classes"] == [V1, "beta/cobranca/v1"]
    new = filed("beta/cobranca/v2", "Contrato: C-300")
    assert (shown(old), shown(new)) == ({"contrato": "proposed B-200"}, {"contrato": "proposed C-300"})
    assert call("delete", f"/document-types/{type_of(V1).pk}").json()["reason"] == "type_in_use"
    assert call("put", route, document_type=None, automatic=True).json() == {"document_type": None}
    assert shown(old) == shown(new) == {}


@pytest.mark.long
def test_a_template_without_a_type_neither_lends_nor_borrows(staff):
    first, second = taught(), filed(V2, "Contrato: B-200")
    editing.choose_type(first.template_class, None, by=staff)
    drain("read")
    assert (shown(first), shown(second)) == ({"contrato": "A-100"}, {})


@pytest.mark.long
def test_a_siblings_table_is_proposed():
    statements.give(statements.statement(1, "acme/extrato/v1"))
    document = statements.statement(2, "beta/extrato/v1")
    pdf = statements.table_pdf(
        "Repasses", ("Contrato", "Produto", "Pago em", "Seu ganho"), statements.lines(3)
    )
    correct_class(reworded := upload_bytes(pdf), "gama/extrato/v1", by=None)
    drain("read")
    assert statements.flags(document) == statements.flags(reworded) == {"comissoes": "proposed"}
    assert [cell.printed for cell in reworded.grids.get().column("comissao")] == [
        row[3] for row in statements.lines(3)
    ]
    assert [column["name"] for column in Member.objects.get().columns] == [
        c["name"] for c in statements.COLUMNS
    ]


@pytest.mark.parametrize(
    ("name", "type", "reason"),
    [
        ("\x00", "text", "invalid_name"),
        ("x" * 61, "text", "invalid_name"),
        ("cor", "colour", "invalid_type"),
        ("linhas", "table", "no_table"),
        ("Número", "date", "type_differs"),
    ],
)
def test_a_bad_member_is_refused(name, type, reason):
    document_type = editing.save_type("Boleto", by=None)
    editing.save_member(document_type, "numero", "text", required=True, by=None)
    with pytest.raises(RefusedError) as refusal:
        editing.save_member(document_type, name, type, required=True, by=None)
    assert (refusal.value.code, Member.objects.count()) == (reason, 1)


def test_types_are_made_renamed_and_removed_by_the_api(client, staff):
    call = caller(client, staff)
    route = f"/document-types/{call('post', '/document-types', name='Apólice').json()['id']}"
    assert call("post", "/document-types", name=" APOLICE").status_code == 409
    member = call("post", f"{route}/members", name="cpf", type="cpf", required=False).json()
    assert call("put", route, name="Proposta").json()["members"] == [member]
    assert (member["type"], member["required"]) == ("cpf_cnpj", False)
    assert call("delete", f"{route}/members/{member['id']}").status_code == 204
    assert [(one["name"], one["members"]) for one in call("get", "/document-types").json()["items"]] == [
        ("Proposta", [])
    ]
    assert (call("delete", route).status_code, call("get", route).status_code) == (204, 404)


def test_the_upgrade_keeps_namesakes_apart_and_asks_taught_templates_nothing():
    give(first := taught(), "ramo", "text", "seguro")
    give(other := filed(OTHER, "Contrato: 200"), type="number", value="200")
    upgrade.drop_types(apps, None)
    assert (fields_in(OTHER), Holding.objects.count(), Typing.objects.count()) == (
        {"contrato": "number"},
        0,
        0,
    )

    upgrade.make_types(apps, None)
    members = DocumentType.objects.get(name="fatura").members.values_list("name", "type", "required")
    assert list(members) == [("contrato", "text", True), ("ramo", "text", True), ("contrato", "number", True)]
    assert (shown(first)["contrato"], shown(other)) == ("A-100", {"contrato": "200"})
    assert shown(filed(OTHER, "Contrato: 300")) == {"contrato": "300"}
    assert shown(filed(V2, "Contrato: D-400"))["contrato"] == "proposed D-400"
