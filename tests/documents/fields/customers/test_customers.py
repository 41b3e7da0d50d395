"""A customer's page and its route in the API."""

import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.taxpayers import is_taxpayer
from core.tokens import issue_token
from core.units import confine_user, unit_named
from documents.bin import bin_documents
from documents.fields.customers import finding, gathering
from documents.fields.customers.gathering import gather
from documents.fields.customers.numbers import policy_keys, read_number
from documents.fields.models import Field, Value
from documents.fields.values import index_values
from documents.fulltext.index import set_extra_text
from documents.readers.models import Read
from models_registry.classes import ensure_class
from tests.factories import bare_document

CPF, WRITTEN, OTHER, BROKER = "16899535009", "168.995.350-09", "52998224725", "11222333000181"
TYPES = {"cpf": "cpf_cnpj", "cnpj_corretor": "cpf_cnpj", "fim_vigencia": "date", "premio_total": "money"}
POLICY, BOLETO = "Aurora / Apólice auto / v1", "Aurora / Boleto / v1"

pytestmark = pytest.mark.django_db


def filed(name, path=POLICY, *, day=None, unit="", doubted=(), status="accepted", **values):
    node = ensure_class(path)
    date = day and datetime.date.fromisoformat(day)
    document = bare_document(name, template_class=node, status=status, date=date, unit=unit)
    for key, value in values.items():
        type = TYPES.get(key, "text")
        field = Field.objects.get_or_create(template_class=node, name=key, type=type)[0]
        flag = "doubtful" * (key in doubted)
        Value.objects.create(document=document, field=field, name=key, type=type, value=value, flag=flag)
    index_values(document)
    return document


def mentioning(name, text=f"Testemunha, CPF {WRITTEN}", **fields):
    set_extra_text(document := bare_document(name, **fields), text)
    return document


def names(entries):
    return [entry.document.filename for entry in entries]


def outline(customer):
    mentions = [document.filename for document, _ in customer.mentions]
    return [names(policy.entries) for policy in customer.policies], names(customer.loose), mentions


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def api(client, staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    return lambda **body: client.post("/api/v1/customers/lookup", body, "application/json", headers=headers)


def test_documents_are_grouped_by_policy_and_insurer_and_ordered_by_date():
    own = {"cpf": CPF, "segurado": "Rui Sant'Anna"}
    filed("endorsement", day="2025-06-01", numero="0005582 11740", fim_vigencia="2025-12-01", **own)
    filed("policy", day="2025-03-01", numero="5582-11740", fim_vigencia="2026-03-01", **own)
    filed("boleto", BOLETO, day="2025-04-01", apolice="558211740")
    filed("padded boleto", BOLETO, day="2025-05-01", apolice="5582.0011740")
    filed("elsewhere", "Boreal / Vida", day="2026-01-01", numero="5582-11740", cpf=CPF, segurado="Rui Prado")
    filed("no number", day="2024-01-01", numero="a emitir", cpf=CPF, segurado="RUI SANT’ANNA")
    filed("another insurer's boleto", "Aurora Sul / Boleto", apolice="5582-11740")
    filed("another's", numero="5582-11740", cpf=OTHER)
    filed("doubted number", BOLETO, apolice="5582-11740", doubted=["apolice"])
    filed("unsettled", BOLETO, apolice="5582-11740", status="review")
    filed("doubted CPF", numero="77", cpf=CPF, doubted=["cpf"])
    mentioning("witness", "CPF 168.995.\n350 - 09")
    customer = gather(None, CPF)
    assert outline(customer) == (
        [["elsewhere"], ["policy", "boleto", "padded boleto", "endorsement"]],
        ["no number"],
        ["witness", "doubted CPF"],
    )
    assert customer.names == ["Rui Prado", "Rui Sant'Anna"]
    aurora = customer.policies[1]
    assert (aurora.insurer, aurora.number.value, aurora.end.value) == ("Aurora", "5582-11740", "2025-12-01")
    assert [entry.type for entry in aurora.entries[:2]] == ["Apólice auto", "Boleto"]


def test_a_broker_is_not_given_its_customers_name(client):
    document = filed("policy", numero="12345", cpf=CPF, segurado="Rui Prado", cnpj_corretor=BROKER)
    customer = gather(None, BROKER)
    assert (customer.names, [entry.field for entry in customer.entries]) == ([], ["cnpj_corretor"])
    address = reverse("customer", args=[document.pk])
    card = client.get(reverse("document", args=[document.pk])).text
    assert f'href="{address}"' in card and f'href="{address}?field=cnpj_corretor"' in card
    assert "<h1>CNPJ 11.222.333/0001-81</h1>" in client.get(address, {"field": "cnpj_corretor"}).text
    assert "<h1>Rui Prado</h1>" in client.get(address).text


def test_a_value_counts_in_a_text_field_and_after_its_field_is_gone():
    filed("as text", documento=WRITTEN)
    filed("orphan", cpf=CPF)
    Field.objects.filter(name="cpf").delete()
    assert outline(gather(None, CPF)) == ([], ["as text", "orphan"], [])


def test_only_the_users_units_are_gathered_and_recorded(client, api, staff, admin):
    confine_user(staff, [unit_named("Norte", by=None)], by=None)
    seen = [filed("policy", unit="Norte", numero="12345", cpf=CPF), mentioning("witness", unit="Norte")]
    hidden = filed("theirs", unit="Sul", numero="67890", cpf=CPF, segurado="Sigiloso")
    filed("their boleto", BOLETO, unit="Sul", apolice="12345")
    filed("boleto of theirs", BOLETO, unit="Norte", apolice="67890")
    mentioning("their witness", unit="Sul")
    bin_documents([filed("binned", unit="Norte", numero="12345", cpf=CPF).pk], by=admin)
    page = client.post(reverse("customers"), {"number": WRITTEN}, follow=True)
    assert outline(page.context["customer"]) == ([["policy"]], [], ["witness"])
    assert page.redirect_chain == [(f"/customers/{seen[0].pk}/?field=cpf", 302)]
    assert "Sigiloso" not in page.text + api(number=CPF).text
    assert sorted(Read.objects.values_list("document_id", flat=True)) == sorted([one.pk for one in seen] * 2)
    assert client.get(reverse("customer", args=[hidden.pk])).status_code == 404


@pytest.mark.parametrize("few", [3, 1000])
def test_paging_gives_every_document_once(api, monkeypatch, few):
    monkeypatch.setattr(finding, "FEW", few)
    monkeypatch.setattr(gathering, "PAGE_SIZE", 2)
    monkeypatch.setattr(gathering, "MENTIONS", 2)
    for number in range(5):
        mentioning(f"m{number}")
    for number in range(5):
        filed(f"p{number}", cpf=CPF)

    def walk(cursor, items, onward):
        pages = [api(number=CPF).json()]
        while pages[-1][onward]:
            pages.append(api(number=CPF, **{cursor: pages[-1][onward]}).json())
        return sorted(item["filename"] for page in pages for item in page[items])

    assert walk("cursor", "without_policy", "next") == [f"p{number}" for number in range(5)]
    assert walk("mentions_cursor", "mentions", "next_mentions") == [f"m{number}" for number in range(5)]


def test_the_queries_do_not_grow_with_the_documents(client, django_assert_num_queries):
    def add(number):
        mentioning("witness")
        filed("boleto", BOLETO, apolice=f"9000{number}")
        return filed("policy", f"Aurora / Tipo {number}", numero=f"9000{number}", cpf=CPF)

    address = reverse("customer", args=[add(0).pk])
    with CaptureQueriesContext(connection) as few:
        client.get(address)
    count = len(few)
    for number in range(1, 8):
        add(number)
    with django_assert_num_queries(count):
        assert len(client.get(address).context["customer"].shown) == 24


def test_the_api_gives_the_same(api):
    values = {"numero": "12345", "cpf": CPF, "fim_vigencia": "2026-03-01", "premio_total": "731.20"}
    document = filed("policy", day="2025-03-01", segurado="Rui Prado", **values)
    answer = api(number=WRITTEN).json()
    assert (answer["number"], answer["names"], answer["next"]) == (CPF, ["Rui Prado"], None)
    (policy,) = answer["policies"]
    assert (policy["insurer"], policy["number"], policy["end"]) == ("Aurora", "12345", "2026-03-01")
    assert policy["documents"] == [
        {
            **{"id": str(document.pk), "filename": "policy", "insurer": "Aurora", "type": "Apólice auto"},
            **{"date": "2025-03-01", "date_is": "date", "field": "cpf"},
            "values": {"customer": "Rui Prado", "taxpayer": CPF, "number": "12345", "start": None}
            | {"end": "2026-03-01", "total": "731.20"},
        }
    ]


def test_a_number_that_is_only_mentioned_is_paged_without_entering_an_address(client, monkeypatch):
    monkeypatch.setattr(gathering, "MENTIONS", 1)
    assert "No document has this number" in client.post(reverse("customers"), {"number": CPF}).text
    mentioning("older")
    newer = mentioning("newer")
    first = client.post(reverse("customers"), {"number": CPF}).text
    assert f"<mark>{WRITTEN}</mark>" in first and 'method="post" action="/customers/#mentions"' in first
    second = client.post(reverse("customers"), {"number": CPF, "mentions": newer.pk})
    assert outline(second.context["customer"]) == ([], [], ["older"])
    refused = client.get(reverse("customer", args=[newer.pk]), follow=True)
    assert "has no customer&#x27;s CPF or CNPJ" in refused.text


def test_a_search_for_a_number_offers_the_page(client):
    filed("policy", cpf=CPF)
    offered = [
        f'name="number" value="{WRITTEN}"' in client.get("/documents/", {"q": q}).text
        for q in (CPF, "168 995 350 09", "168")
    ]
    assert offered == [True, True, False]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "Type a CPF"),
        ("Rui Prado", "use the search"),
        ("168.995.350-08", "valid CPF"),
        ("1689", "has 4"),
        ("11.222.333/0001-80", "valid CNPJ"),
        ("111.111.111-11", "valid CPF"),
        ("1" * 500, "Type a CPF"),
    ],
)
def test_an_invalid_number_is_refused_with_its_cause(client, api, typed, cause):
    page, answer = client.post(reverse("customers"), {"number": typed}), api(number=typed)
    assert (page.status_code, answer.status_code, answer.json()["reason"]) == (400, 422, "invalid_number")
    assert cause in page.text and cause in answer.json()["message"]


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        (" CPF nº 168 995 350 – 09\n", CPF),
        ("000168995350-09", CPF),
        ("1234567890", "01234567890"),
        ("CPF/CNPJ: 011.222.333/0001-81", BROKER),
        ("12.abc.345/01de-35", "12ABC34501DE35"),
    ],
)
def test_a_number_is_read_however_it_is_written(typed, number):
    assert read_number(typed) == number


@given(st.text("0123456789 .-/aÉ٣\0", max_size=20))
def test_any_text_is_a_valid_number_or_refused(typed):
    try:
        assert is_taxpayer(read_number(typed))
    except RefusedError as error:
        assert error.code == "invalid_number"


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=4), st.sampled_from(" -/"), st.integers(0, 4))
def test_a_policys_number_is_the_same_however_it_is_spaced_or_padded(parts, mark, zeros):
    keys = policy_keys("-".join(map(str, parts)))
    assert keys & policy_keys(mark.join("0" * zeros + str(part) for part in parts))
    assert keys & policy_keys("0" * zeros + "".join(map(str, parts)))
    assert not keys & policy_keys("-".join(map(str, [*parts, 1])))
