import html
import re

import pytest
from django.urls import reverse

from core.models import Role, User
from documents.workplace.navigation import SECTIONS, sections_for, trail_to, trails
from tests.test_routes import ROUTES

# The account's pages, and routes that never answer with a whole page.
OUTSIDE = ("password", "second-factor", "sign-out", "counts", "undo", "undo-group")
OUTSIDE += ("run-progress", "run-retry", "run-cancel")


def bars(page):
    """The links of the sidebar and of each row of tabs, as (address, label, whether it is marked)."""
    navs = re.findall(r'<nav (?:class="(?:section|inner)-tabs"|aria-label="Main").*?</nav>', page, re.S)
    link = r'<a href="([^"?]+)"( aria-current="\w+")?>.*?<span>(.*?)</span>'
    return [
        [(to, html.unescape(label), bool(on)) for to, on, label in re.findall(link, nav, re.S)]
        for nav in navs
    ]


def marked(page):
    return [label for bar in bars(page) for _, label, on in bar if on]


def sidebar(client, user):
    client.force_login(user)
    return [label for _, label, _ in bars(client.get("/").text)[0]]


def test_each_role_has_its_own_few_entries(client, staff, archivist, admin):
    shared = ["Documents", "Templates", "Exports"]
    assert sidebar(client, staff) == ["Home", "Inbox", *shared, "Supervision"]
    assert sidebar(client, archivist) == ["Home", "Retention", "Documents", "Templates"]
    assert sidebar(client, admin) == ["Home", "Inbox", *shared, "Retention", "Quality", "Administration"]


@pytest.mark.parametrize(
    ("role", "confined"),
    [(Role.STAFF, True), (Role.ARCHIVIST, False), (Role.ADMIN, True), (Role.ADMIN, False)],
)
def test_the_menus_lead_to_exactly_the_pages_that_a_user_may_open(client, db, confine, role, confined):
    user = User.objects.create_user("someone", role=role)
    client.force_login(confine(user, "Norte") if confined else user)
    reached, ahead = set(), {"/"}
    while ahead:
        reached.add(address := ahead.pop())
        page = client.get(address)
        assert page.status_code == 200, address
        found = bars(page.text)
        assert len(found[0]) <= 8
        assert all(sum(on for _, _, on in bar) == 1 for bar in found), address
        ahead |= {to for bar in found for to, _, _ in bar} - reached
    others = {reverse(trail[-1].route) for trail in trails(SECTIONS)} - reached
    assert {client.get(address).status_code for address in others} <= {403}


def test_every_route_lies_under_an_entry(admin):
    sections = sections_for(admin)
    pages = [route for route in ROUTES if route.roles and not route.is_api and route.name not in OUTSIDE]
    assert [route.name for route in pages if not trail_to(sections, route.url, route.name)] == []


def test_a_detail_page_marks_its_section_and_tabs(client, admin):
    client.force_login(admin)
    assert marked(client.get(f"/users/{admin.pk}/").text) == ["Administration", "Access", "Users"]
    assert marked(client.get("/users/sign-in/").text) == ["Administration", "Access", "Sign-in settings"]
    assert marked(client.get("/password/").text) == marked(client.get("/nowhere/").text) == []


def test_a_document_is_in_the_inbox_only_for_those_it_waits_for(client, staff, archivist, waiting):
    address = f"/documents/{waiting('novo.pdf').pk}/"
    client.force_login(staff)
    assert marked(client.get(address).text) == ["Inbox", "Templates"]
    client.force_login(archivist)
    assert marked(client.get(address).text) == ["Documents", "All documents"]


def search_box(page):
    form = re.search(r'<form role="search" action="/documents/">.*?</form>', page, re.S)[0]
    return [
        (name, html.unescape(value)) for name, value in re.findall(r'name="(.*?)".*? value="(.*?)"', form)
    ]


def test_the_search_box_keeps_the_lists_filters_and_no_others(client, staff):
    client.force_login(staff)
    query = {"q": '"><b>', "status": "review", "unit": "", "column": ["a", "b"], "after": "x"}
    kept = [("q", '"><b>'), ("status", "review"), ("column", "a"), ("column", "b")]
    assert sorted(search_box(client.get("/documents/", query).text)) == sorted(kept)
    assert search_box(client.get("/bin/", query).text) == [("q", "")]
