"""The benchmark of pages reaches every route, and no page's queries grow with the archive."""

import pytest
from django.urls import path

from benchmarks.page_walk import archive, measuring, routes
from documents.models import Document
from tests.test_routes import ROUTES, walk


def test_every_get_route_has_an_address_or_an_excuse():
    assert routes.forgotten(ROUTES) == []
    named = {*routes.EXCUSED, *(name for names, _values in routes.ARGUMENTS for name in names.split())}
    assert named <= {route.name for route in ROUTES if routes.takes_get(route)}


def test_a_new_route_with_arguments_is_noticed():
    new = walk([path("new/<int:pk>/", lambda request, pk: None, name="new")])
    assert routes.forgotten(new) == ["new"]


@pytest.mark.long
def test_every_page_answers_and_its_queries_do_not_grow_with_the_archive(db):
    archive.seed(demo=False)
    visits, seeded, found = routes.visits(), Document.with_binned.count(), []
    client = measuring.client_of("administrator", "test")
    for times in (6, 11):
        with measuring.undone():
            archive.multiply(times * seeded)
            assert Document.with_binned.count() == times * seeded
            found.append({visit.label: measuring.cost_of(visit, client) for visit in visits})
    small, large = found
    need_the_demo = {"customer", "documents, ending in 30 days", "documents, two ranges"}
    assert {label for label, cost in large.items() if cost.fault} == need_the_demo
    more = {label: len(cost.queries) - len(small[label].queries) for label, cost in large.items()}
    # The first asks for each row of its one page, and the second for each batch of a file.
    assert {label for label, count in more.items() if count > 0} <= {"conflicts", "reads, export"}
