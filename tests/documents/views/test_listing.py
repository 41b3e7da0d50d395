import datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from models_registry.classes import ensure_class
from tests.factories import bare_document


def stored(name, path="acme/auto", status="accepted", **fields):
    return bare_document(name, template_class=ensure_class(path), status=status, **fields)


def listed(client, **filters):
    return sorted(
        document.filename for document in client.get("/documents/", filters).context["page"].documents
    )


def test_filters_select_their_documents(client):
    stored("a", unit="Sinistros", date=datetime.date(2020, 5, 1))
    stored("b", "acme-two", "review", external_id="X-77", uploaded_at="2021-01-02T01:00Z")
    stored("c", status="unknown")
    assert listed(client, template=ensure_class("acme").pk) == ["a"]
    assert listed(client, status="waiting") == ["b", "c"]
    assert listed(client, unit="sinis") == ["a"]
    assert listed(client, q="x-77") == ["b"]
    assert listed(client, date_from="01/05/2020") == listed(client, date_to="2020-05-01") == ["a"]
    assert listed(client, uploaded_to="2021-01-01") == ["b"]
    assert listed(client, uploaded_from="2021-01-02") == ["a", "c"]


@pytest.mark.parametrize(
    "query", ["status=x", "template=x", f"template={10**30}", "date_to=2020-13-01", "q=%00", "template=0"]
)
def test_a_bad_filter_is_named_and_lists_nothing(client, query):
    stored("a")
    response = client.get(f"/documents/?{query}")
    assert (response.status_code, response.context["page"].documents) == (400, [])
    assert f'id="id_{query.partition("=")[0]}_error"' in response.text


@pytest.mark.parametrize("url", ["/", "/documents/", "/classes/"])
def test_queries_do_not_grow_with_the_documents(client, url, django_assert_num_queries):
    stored("first")
    with CaptureQueriesContext(connection) as few:
        client.get(url)
    count = len(few)
    for number in range(60):
        stored(str(number), f"acme/{number}")
    with django_assert_num_queries(count):
        client.get(url)


def test_the_tree_counts_what_is_below_each_class(client):
    stored("a")
    stored("b", "acme/vida")
    stored("c", "acme-two")
    tree = [(b.node.path, b.documents) for b in client.get("/classes/").context["branches"]]
    assert tree == [("acme", 2), ("acme/auto", 1), ("acme/vida", 1), ("acme-two", 1)]
