import csv
import datetime
import io
from urllib.parse import quote

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from core.units import confine_user, unit_named
from documents import listing
from documents.fields.columns import filtering, finding
from documents.fields.doctypes.models import Member
from documents.fields.models import Value
from documents.models import Document
from documents.readers.models import Read
from documents.retention.custody.models import Criterion, HeldDocument
from documents.search import paging


@pytest.fixture(params=["few", "many"])
def plan(request, monkeypatch):
    """A large archive is asked in another way, which must give the same answers."""
    if request.param == "many":
        monkeypatch.setattr(filtering, "FEW", 0)
        monkeypatch.setattr(finding, "COUNT_UP_TO", 0)


def exported(client, query, **data):
    response = client.post(f"{reverse('selection-export', args=['csv'])}?{query}", data or {"all": "1"})
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


def day(offset):
    return str(timezone.localdate() + datetime.timedelta(offset))


def test_amounts_compare_as_numbers_across_insurers_and_spellings(policy, listed, plan):
    policy("nine", premio="9.00")
    policy("thousand", "Boreal/Auto/v1", PRÊMIO="1234.56")
    policy("refund", "Duna/Vida/v1", Premio=("number", "-20"))
    policy("none", segurado="Ana")
    assert listed("sort=Prêmio") == ["refund", "nine", "thousand", "none"]
    assert listed("sort=-premio") == ["thousand", "nine", "refund", "none"]
    assert listed("from.premio=9&to.PREMIO=R$ 1.234,56&sort=premio") == ["nine", "thousand"]
    assert listed("to.premio=-0,01") == ["refund"]
    assert listed("is.premio=1,234.56") == ["thousand"]
    assert listed("type=auto&sort=premio") == ["nine", "thousand", "none"]


def test_text_and_codes_ignore_case_accents_and_punctuation(policy, listed):
    for name in ("Zeca", "álvaro", "Maria Lima", "Bia"):
        policy(name, segurado=name, cpf="12345678909" if name == "Bia" else "")
    assert listed("sort=@customer") == ["álvaro", "Bia", "Maria Lima", "Zeca"]
    assert listed("from.segurado=b&to.segurado=M&sort=segurado") == ["Bia", "Maria Lima"]
    assert listed("is.segurado=ALVARO") == ["álvaro"]
    assert listed("is.@taxpayer=123.456.789-09") == ["Bia"]
    assert listed("q=lima&sort=segurado") == ["Maria Lima"]


def test_a_range_from_today_says_how_many_are_in_doubt(client, api, policy, listed, plan):
    for name, offset in (("past", -1), ("today", 0), ("last", 30), ("later", 31)):
        policy(name, fim_vigencia=day(offset), premio="10.00")
    policy("unsure", fim_vigencia=f"{day(5)}?", premio="10.00")
    policy("unread", fim_vigencia="?", premio="1.00")
    policy("bill", "Aurora/Boleto/v1", vencimento=day(5))
    query = "from.@end=hoje&to.@end=today+30"
    assert listed(f"{query}&sort=-@end") == ["last", "today"]
    assert "2 more documents may belong here" in client.get(f"/documents/?{query}").text
    assert [api(query)["in_doubt"], api(f"{query}&from.premio=5")["in_doubt"]] == [2, 1]
    assert listed(f"{query}&doubtful=1&sort=@end") == ["unread", "unsure"]
    assert listed("sort=@end") == ["past", "today", "last", "later", "bill", "unread", "unsure"]
    assert "in_doubt" not in api("sort=@end")


@pytest.mark.parametrize("sort", ["@end", "-@end"])
def test_pages_and_exports_have_one_order_through_ties_and_gaps(client, api, policy, plan, monkeypatch, sort):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    for number, end in enumerate(["2027-03-01", "", "2027-01-01", "2027-03-01", "?", "2027-03-01", "", ""]):
        policy(f"a{number}", fim_vigencia=end)
    policy("other name", "Boreal/Vida/v1", termino_vigencia=("date", "2027-02-01"))
    Document.objects.filter(filename__in=["a4", "a6", "a7"]).update(uploaded_at=timezone.now())
    rows = exported(client, f"sort={sort}")
    ends = ["2027-01-01", "2027-02-01", *["2027-03-01"] * 3]
    assert [row["End date"] for row in rows] == [*sorted(ends, reverse=sort[0] == "-"), *[""] * 4]

    pages = [client.get("/documents/", {"sort": sort}).context["page"]]
    while pages[-1].has_next:
        pages.append(client.get("/documents/", {"sort": sort, "after": pages[-1].edges[1]}).context["page"])
    back = [
        client.get("/documents/", {"sort": sort, "before": one.edges[0]}).context["page"] for one in pages[1:]
    ]
    answers = [api(f"sort={sort}&limit=3")]
    while answers[-1]["next"]:
        answers.append(api(f"sort={sort}&limit=3&cursor={answers[-1]['next']}"))
    files = [row["File"] for row in rows]
    assert [one.filename for page in pages for one in page.documents] == files
    assert [item["file"] for answer in answers for item in answer["items"]] == files
    assert [page.documents for page in back] == [page.documents for page in pages[:-1]]


def test_a_cursor_outlives_its_document_and_serves_no_other_order(api, policy):
    first, *_ = [policy(name, segurado=name) for name in ("Ana", "Bia", "Caio")]
    cursor = api("sort=segurado&limit=1")["next"]
    first.delete()
    policy("Abel", segurado="Abel")
    assert [item["file"] for item in api(f"sort=segurado&cursor={cursor}")["items"]] == ["Bia", "Caio"]
    for query in (f"sort=-segurado&cursor={cursor}", f"cursor={cursor}", "sort=segurado&cursor=é"):
        assert api(query)["reason"] == "invalid_cursor"


def test_a_document_with_two_fields_for_one_role_is_listed_once_by_the_one_shown(policy, listed, plan):
    policy("both", fim_vigencia="2027-05-01", termino_vigencia=("date", "2027-01-01"))
    policy("second", fim_vigencia="?", termino_vigencia=("date", "2027-02-01"))
    twice = policy("twice", fim_vigencia="2027-03-01")
    Value.objects.create(document=twice, name="FIM_VIGENCIA", type="date", value="2020-01-01")
    assert listed("sort=@end") == ["second", "twice", "both"]
    assert (listed("to.@end=02/2027"), listed("to.@end=02/2027&doubtful=1")) == (["second"], [])


def test_a_filter_by_name_keeps_those_that_a_sort_by_role_has_no_value_for(policy, listed, plan):
    policy("cast", fim_vigencia="2027-05-01")
    policy("early", fim_vigencia="2026-05-01")
    policy("uncast", "Duna/Aviso/v1", fim_vigencia="2027-01-01")
    Member.objects.filter(document_type__key="aviso").update(role="none")
    assert listed("from.fim_vigencia=01/2027&sort=@end") == ["cast", "uncast"]


@pytest.mark.parametrize(
    ("query", "reason", "said"),
    [
        ("from.fin=1", "unknown_field", "No template has a field called “fin”"),
        ("sort=-fin", "unknown_field", "“fin”"),
        ("column=fin", "unknown_field", "“fin”"),
        ("from.@start=today", "unknown_field", "Start date: No field has this meaning"),
        ("to.fim_vigencia=31/02/2027", "invalid_date", "fim_vigencia: “31/02/2027” is not a date"),
        ("from.premio=muito", "invalid_bound", "“muito” is not a number"),
        ("from.premio=1.234", "ambiguous_bound", "Write 1234 or, for a fraction, 1,2340"),
        ("from.premio=5&to.premio=4", "invalid_bound", "ends before it begins"),
        ("is.cpf=123", "invalid_bound", "not valid for the type CPF or CNPJ"),
        ("from.numero=5", "ambiguous_field", "numero:number, numero:text"),
        ("type=99999", "no_type", "No document type"),
        ("mark=nice", "invalid_request", "“mark” is one of"),
        ("view=99999", "no_view", "does not exist"),
    ],
)
def test_a_wrong_filter_is_named_and_lists_nothing(client, api, policy, query, reason, said):
    policy("a.pdf", fim_vigencia="2027-01-01", premio="1.00", cpf="12345678909", numero="7")
    policy("b.pdf", "Duna/Vida/v1", numero=("number", "7"))
    page, answer = client.get(f"/documents/?{query}"), api(query)
    assert (page.status_code, said in page.text, "a.pdf" in page.text) == (400, True, False)
    assert (answer["reason"], said in answer["message"]) == (reason, True)
    client.post(f"{reverse('selection-unit')}?{query}", {"all": "1", "unit": "Sul"})
    assert not Document.objects.filter(unit="Sul").exists()


def test_namesakes_of_different_types_are_told_apart(policy, listed):
    policy("text", numero="7")
    policy("number", "Duna/Vida/v1", numero=("number", "7"))
    assert listed("is.numero=7") == ["number", "text"]
    assert listed("from.numero:number=5") == listed("type=Vida&from.numero=5") == ["number"]


def test_the_page_shows_the_business_and_marks_doubt(client, policy, monkeypatch):
    monkeypatch.setitem(listing.MARKS, "fine", listing.Mark("All fine", "success", lambda: Q(filename="a")))
    known = policy("a", segurado="Ana Lima", cpf="12345678909", numero="77-1", fim_vigencia="2027-01-02")
    unsure = policy("b", segurado="Bia", cpf="12345678909?", fim_vigencia="2027-01-03?")
    response = client.get("/documents/")
    assert f'<a href="{reverse("customer", args=[known.pk])}">Ana Lima' in response.text
    assert reverse("customer", args=[unsure.pk]) not in response.text
    assert "77-1" in response.text and "02/01/2027" in response.text
    assert 'title="Not sure enough">03/01/2027' in response.text
    assert [len(row.marks) for row in response.context["rows"]] == [0, 1]
    assert client.get("/documents/?mark=fine").context["page"].documents == [known]


def test_chosen_columns_are_given_out_on_the_record(client, api, policy):
    policy("a", segurado="Ana", premio="5.00?")
    client.get("/documents/")
    assert not Read.objects.exists()
    assert [one.label for one in client.get("/documents/?column=PREMIO").context["headings"]] == ["premio"]
    assert Read.objects.count() == 1
    columns = api("column=@customer&column=Prêmio&column=@end")["items"][0]["columns"]
    assert (columns["@customer"]["value"], columns["Prêmio"]["flag"], columns["@end"]) == (
        "Ana",
        "doubtful",
        None,
    )
    assert "columns" not in api("")["items"][0]


def test_the_forms_become_addresses_worth_keeping(client, policy):
    policy("a", premio="5.00")
    assert (
        client.get("/documents/?unit=&q=a&field=premio&from=1&to=&is=").url == "/documents/?from.premio=1&q=a"
    )
    assert client.get("/documents/?field=&column=@none&column=premio").url == "/documents/?column=premio"
    forgotten = client.get("/documents/?field=&from=1,50")
    assert "Choose the field" in forgotten.text and 'value="1,50"' in forgotten.text


def test_an_export_has_the_lists_columns_as_people_typed_them(client, policy):
    sure, unsure = (
        policy(n, "Aurora/Apólice Auto/v1", Prêmio=v) for n, v in (("a", "1234.5"), ("b", "9.00?"))
    )
    rows = exported(client, "column=premio&sort=premio", id=[unsure.pk, sure.pk])
    assert [(row["Template"], row["Prêmio"], row["Fields to review"]) for row in rows] == [
        ("Aurora / Apólice Auto / v1", "1234.50", ""),
        ("Aurora / Apólice Auto / v1", "", "Prêmio"),
    ]


def test_all_that_match_counts_from_the_day_on_which_the_list_was_drawn(client, policy):
    policy("then", fim_vigencia=day(-1))
    policy("now", fim_vigencia=day(0))
    shown = timezone.now() - datetime.timedelta(1)
    Document.objects.update(uploaded_at=shown)
    assert [row["File"] for row in exported(client, "is.@end=today", all="1", shown_at=shown)] == ["then"]


def test_a_hold_on_a_list_by_values_takes_just_what_it_showed(client, archivist, policy):
    client.force_login(archivist)
    cheap, _dear = policy("a", premio="1.00"), policy("b", premio="9.00")
    posted = {"all": "1", "action": "hold", "reason": "Processo"}
    response = client.post(f"{reverse('selection-retention')}?to.premio=5&sort=premio", posted, follow=True)
    assert "not those that match later" in response.text
    assert ([row.document for row in HeldDocument.objects.all()], Criterion.objects.count()) == ([cheap], 0)
    assert "Place a legal hold on this search" not in client.get("/documents/?to.premio=0").text
    client.post(f"{reverse('selection-retention')}?q=b&sort=premio&column=premio", posted)
    assert Criterion.objects.get().filters == {"q": "b"}


def test_other_units_and_the_bin_are_neither_listed_nor_counted(api, staff, policy, listed, plan):
    confine_user(staff, [unit_named("Sul", by=None)], by=None)
    for name, unit, amount in (("mine", "Sul", "1.00"), ("theirs", "Norte", "1.00"), ("doubt", "Norte", "?")):
        policy(name, unit=unit, premio=amount)
    Document.objects.filter(pk=policy("binned", unit="Sul", premio="1.00").pk).update(
        binned_at=timezone.now()
    )
    assert listed("sort=premio") == listed("from.premio=0") == ["mine"]
    assert api("from.premio=0")["in_doubt"] == 0


def test_a_page_makes_no_query_for_each_row(client, policy):
    counts = []
    for more in (1, 6):
        for _ in range(more):
            policy("a", segurado="Ana", cpf="12345678909", fim_vigencia="2027-01-01")
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/documents/?sort=@end&from.@end={quote('01/2027')}")
        counts.append(len(queries))
    assert counts[0] == counts[1]
