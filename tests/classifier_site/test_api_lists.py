"""The API's lists, classes and retention."""

import datetime
import uuid

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from classifier_site.api import api as root
from core.tokens import issue_token
from documents.models import Document
from documents.retention.custody.holds import place_hold
from documents.retention.custody.listing import VIEWS
from documents.retention.models import Record
from documents.taxonomy.editing import archive_class, merge_class, rename_class
from models_registry.classes import ensure_class
from tests.documents.retention.records import make_record, make_rule
from tests.factories import HOME, POLICY, teach
from tests.support import ROOT

LISTS = ["documents", "classes", *(f"retention/{name}" for name in ("records", "rules", "editions", "holds"))]


class Api(Client):
    def ask(self, route, /, **query):
        return self.get(f"/api/v1/{route}", query)

    def tell(self, route, /, **body):
        response = self.post(f"/api/v1/{route}", body, "application/json")
        return response.status_code, response.json()

    def ids(self, route, /, **query):
        """Of every page, two at a time."""
        page = self.ask(route, limit=2, **query).json()
        rest = self.ids(route, **{**query, "cursor": page["next"]}) if page["next"] else []
        return [str(item["id"]) for item in page["items"]] + rest


@pytest.fixture
def api(admin):
    return Api(headers={"Authorization": f"Bearer {issue_token(admin)}"})


def ids(*rows):
    return [str(row.pk) for row in rows]


def test_paging_survives_ties_arrivals_and_the_loss_of_its_edge(api):
    expected = sorted(ids(*(make_record() for _ in range(5))), reverse=True)
    Document.objects.update(uploaded_at=timezone.now())
    first = api.ask("documents", limit=2).json()
    make_record()
    Document.objects.filter(pk=expected[1]).update(binned_at=timezone.now())
    assert [item["id"] for item in first["items"]] + api.ids("documents", cursor=first["next"]) == expected
    assert api.ask("documents", cursor=first["next"], date_from="2020-01-01").status_code == 422


def test_documents_are_filtered_as_on_the_page(api):
    (policy,), (home,) = (Document.objects.filter(template_class__path=p) for p in (POLICY, HOME) if teach(p))
    dated = [make_record(date=datetime.date(2020, 1, day), unit="São Paulo") for day in (3, 2, 1)]
    named = make_record(name="orçamento.txt", external_id="A-1")
    assert api.ids("documents", **{"class": "aurora"}) == ids(policy)
    assert api.ids("documents", class_id=home.template_class_id, status="confirmed") == ids(home)
    assert api.ids("documents", date_to="03/01/2020") == api.ids("documents", unit="sao")[::-1] == ids(*dated)
    assert api.ids("documents", q="orcamento") == api.ids("documents", external_id="A-1") == ids(named)
    assert api.ask("documents", external_id="A-1").json()["items"] == [
        api.ask(f"documents/{named.pk}").json()
    ]


@pytest.mark.parametrize("route", LISTS)
def test_a_longer_page_takes_no_more_queries(api, admin, route):
    for number in range(4):
        rule = make_rule(edition=str(number))
        document = make_record(rule)
        Record.objects.filter(pk=document.pk).update(suggested=rule)
        Document.objects.filter(pk=document.pk).update(template_class=ensure_class(f"c{number}"))
        place_hold([document.pk], "Processo", by=admin)
    counts = []
    for limit in (1, 1, 4):  # The first request also notes the token's use.
        with CaptureQueriesContext(connection) as queries:
            assert len(api.ask(route, limit=limit).json()["items"]) == limit
        counts.append(len(queries))
    assert counts[1] == counts[2]


@pytest.mark.parametrize("route", LISTS)
def test_no_parameter_breaks_a_list(api, route):
    for query in ({"limit": 0}, {"limit": 201}, {"cursor": "x:y"}, {"stauts": "review"}):
        assert api.ask(route, **query).status_code == 422, query
    for parameter in api.ask("openapi.json").json()["paths"][f"/api/v1/{route}"]["get"]["parameters"]:
        for value in ("", "\x00", "-1", "9" * 30, str(2**63 - 1), "ç'\"%*", "0001-01-01", "9999-12-31", "/"):
            assert api.ask(route, **{parameter["name"]: value}).status_code in (200, 422), (parameter, value)


@pytest.mark.parametrize(
    "query",
    [{"status": "lost"}, {"date_from": "31/02/2020"}, {"q": "!"}, {"class": "none"}, {"class_id": 999}],
)
def test_a_filter_that_means_nothing_is_refused(api, query):
    assert api.ask("documents", **query).status_code == 422


@pytest.mark.parametrize("route", ["classes", "retention/rules", "retention/holds"])
def test_an_id_of_nothing_is_not_found(api, route):
    assert [api.ask(f"{route}/{id}").status_code for id in (999, 10**30, "x")] == [404, 404, 422]


def test_a_class_is_created_once_and_found_by_what_it_was(api, admin):
    status, made = api.tell("classes", path="Acme / Apólice")
    assert (status, made["path"], made["full_name"]) == (201, "acme/apolice", "Acme / Apólice")
    assert api.tell("classes", path="acme/apolice") == (200, made)
    assert api.tell("classes", path="/")[0] == 422
    rename_class(ensure_class("acme"), "Apex", by=admin)
    assert api.ids("classes", path="acme/apolice") == [str(made["id"])]
    heir = ensure_class("apex/auto")
    merge_class(ensure_class("apex/apolice"), heir, by=admin)
    shown = api.ask(f"classes/{made['id']}").json()
    assert (shown["id"], shown["old_paths"]) == (heir.pk, ["apex/apolice"])
    archive_class(heir, by=admin)
    assert api.ids("classes", archived=True) == api.ids("classes", path="apex/auto") == ids(heir)
    assert api.ids("classes", path="other") == []


def test_rules_are_listed_by_edition_and_found_by_words(api):
    rules = [make_rule(code=code, subject=f"Sinistros {code}") for code in ("3", "2", "1")]
    edition = api.ask("retention/editions").json()["items"][0]
    assert api.ids("retention/rules", edition=edition["id"]) == ids(*rules[::-1])
    assert api.ids("retention/rules", edition=edition["id"], q="sinistros 2", usable=True) == ids(rules[1])
    assert api.ask(f"retention/rules/{rules[0].pk}").json()["edition"] == edition["name"] == "Tests"


def test_a_rule_is_confirmed_with_the_pages_checks(api):
    document, long, short = make_record(), make_rule(120), make_rule(12)
    Record.objects.update(suggested=long)
    (record,) = api.ask("retention/records", view="waiting").json()["items"]
    route, seen = f"documents/{document.pk}/retention", {"version": record["version"]}
    assert api.tell(route, rule=short.pk, **seen)[1]["reason"] == "reason_needed"
    assert api.tell(route, rule=10**30, **seen)[1]["reason"] == "no_rule"
    status, shown = api.tell(route, rule=short.pk, reason="Cópia", **seen)
    assert (status, shown["rule"]["id"], shown["state"]) == (200, short.pk, "event")
    assert api.tell(route, rule=long.pk, **seen)[0] == 409
    listed = {view for view in (*VIEWS, "waiting") if api.ids("retention/records", view=view)}
    assert listed == {"event", "all"}
    assert api.ids("retention/records", rule=long.pk) == []


def test_a_hold_is_placed_extended_and_released(api):
    one, other = ids(make_record(), make_record())
    assert api.tell("retention/holds", documents=[one], reason=" ")[0] == 422
    assert api.tell("retention/holds", documents=[one, str(uuid.uuid4())], reason="Ação")[0] == 422
    status, hold = api.tell("retention/holds", documents=[one], reason="Ação")
    assert (status, hold["placed_by"], hold["released_by"]) == (201, "admin", None)
    route = f"retention/holds/{hold['id']}"
    assert api.tell(f"{route}/documents", documents=[one, other])[1]["documents"] == 2
    assert api.ids("retention/records", view="held", hold=hold["id"]) == [one, other]
    assert api.ids("retention/holds", released=False) == [str(hold["id"])]
    assert [api.tell(f"{route}/release", reason="Encerrada")[0] for _ in range(2)] == [200, 409]
    assert api.ids("retention/holds", released=False) == api.ids("retention/records", view="held") == []


def test_the_manual_has_every_route():
    manual = (ROOT / "docs/developer/api.md").read_text()
    paths = root.get_openapi_schema(path_prefix="/")["paths"]
    routes = [f"`{method.upper()} {path}`" for path, methods in paths.items() for method in methods]
    assert [route for route in routes if route not in manual] == []
