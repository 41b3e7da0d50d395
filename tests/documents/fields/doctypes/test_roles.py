import pytest
from django.urls import reverse

from core.text import fold
from core.tokens import issue_token
from core.units import confine_user, unit_named
from documents.fields.doctypes.business import business_values
from documents.fields.doctypes.guessing import guess_roles
from documents.fields.doctypes.models import DocumentType, Identity, Typing
from documents.fields.models import Field, Value
from models_registry.classes import ensure_class
from tests.factories import bare_document


def guessed(*fields):
    roles = guess_roles(Identity(fold(name), type) for name, type in fields)
    return {role.value: [field.key for field in found] for role, found in roles.items()}


@pytest.mark.parametrize(
    ("role", "type", "names"),
    [
        (
            "customer",
            "text",
            ["Nome do Segurado", "segurado(a)", "Insured's name", "razão social do cliente"],
        ),
        ("taxpayer", "cpf_cnpj", ["CPF", "CPF/CNPJ", "cnpj_segurado", "customer tax id"]),
        ("number", "text", ["Nº da apólice", "numero", "Policy no.", "apolice"]),
        (
            "end",
            "date",
            ["Fim de vigência", "término", "vigência até", "Expiry date", "vencimento da apólice"],
        ),
        ("start", "date", ["inicio_vigencia", "Effective date"]),
        ("total", "money", ["Prêmio total", "valor total"]),
        (None, "cpf_cnpj", ["CNPJ", "CNPJ da seguradora", "cpf_corretor", "CPF do beneficiário"]),
        (
            None,
            "date",
            ["Data de nascimento", "vencimento", "validade da CNH", "emissão", "segurado", "data"],
        ),
        (
            None,
            "text",
            ["nome", "seguradora", "endereço do segurado", "nosso número", "apólice anterior", "fim"],
        ),
    ],
)
def test_a_role_is_guessed_only_from_a_name_that_says_it(role, type, names):
    assert [list(guessed((name, type))) for name in names] == [[role] if role else []] * len(names)


def test_the_surest_name_wins_and_a_bare_cnpj_needs_the_customer_to_be_the_only_party():
    assert guessed(("numero", "text"), ("apolice", "text")) == {"number": ["apolice"]}
    fields = [("segurado", "text"), ("cnpj", "cpf_cnpj")]
    assert guessed(*fields)["taxpayer"] == ["cnpj"]
    assert "taxpayer" not in guessed(*fields, ("corretora", "text"))


@pytest.fixture
def document(db):
    node = ensure_class("acme/auto")
    document = bare_document("a", template_class=node, status="accepted")
    for name, value, flag in (("segurado", "Ana", ""), ("locatario", "Bia", ""), ("numero", "7", "doubtful")):
        field = Field.objects.create(template_class=node, name=name, type="text")
        Value.objects.create(document=document, field=field, name=name, type="text", value=value, flag=flag)
    return document


@pytest.fixture
def members(document):
    kind = DocumentType.objects.create(name="Auto", key="auto")
    Typing.objects.create(template_class=document.template_class, document_type=kind)
    return [kind.members.create(name=field.name, type=field.type) for field in Field.objects.all()]


def customer(document):
    return getattr(business_values([document])[document.pk].customer, "value", None)


def test_a_template_without_a_type_has_its_business_too(document, django_assert_max_num_queries):
    other = bare_document("b")
    with django_assert_max_num_queries(4):
        found = business_values([document, other])
    own = found[document.pk]
    assert (own.sure("customer").value, own.number.value, own.sure("number")) == ("Ana", "7", None)
    assert found[other.pk].customer is None


def test_a_person_overrules_the_guess_and_can_return_to_it(client, staff, document, members):
    client.force_login(staff)
    insured, tenant, _number = members
    address = reverse("doctype-roles", args=[insured.document_type_id])
    assert "guessed from the names" in client.get(reverse("doctype", args=[insured.document_type_id])).text
    client.post(address, {f"role-{insured.pk}": ""})
    assert customer(document) is None
    client.post(address, {f"role-{tenant.pk}": "customer"})
    assert customer(document) == "Bia"
    assert "cannot have that meaning" in client.post(address, {f"role-{tenant.pk}": "end"}, follow=True).text
    client.post(address, {"guess": "1"})
    assert customer(document) == "Ana"


def test_the_api_sets_roles_for_whoever_has_every_unit(client, staff, members):
    _insured, tenant, number = members
    address, body = (
        f"/api/v1/document-types/{tenant.document_type_id}/roles",
        {"roles": {tenant.pk: "customer"}},
    )
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    answer = client.put(address, body, "application/json", headers=headers)
    assert answer.json()["roles"] == {str(tenant.pk): "customer", str(number.pk): "number"}
    confine_user(staff, [unit_named("Sul", by=None)], by=None)
    assert client.put(address, body, "application/json", headers=headers).status_code == 403
