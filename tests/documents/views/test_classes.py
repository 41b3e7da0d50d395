"""The templates page."""

import pytest
from django.urls import reverse
from django.utils import timezone

from core.units import confine_user, unit_named
from documents.fields.doctypes.models import DocumentType, Holding, Typing
from documents.fields.models import Field
from documents.listing import class_tree
from documents.views import classes
from models_registry.classes import ensure_class
from models_registry.models import Example, TemplateClass
from tests.factories import bare_document


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


def cards(client, **query):
    return {row.node.path: row for row in client.get("/classes/", query).context["branches"] if row.is_card}


def filed(path, *, example=False, status="confirmed", **fields):
    document = bare_document(
        "a.pdf", template_class=ensure_class(path), status=status, page_count=1, **fields
    )
    if example:
        Example.objects.create(document_id=document.pk, template_class=document.template_class, summary={})
    return document


def test_search_ignores_case_and_accents_and_pages_keep_their_insurer(client, monkeypatch):
    for path in ("Ipê / Apólice auto / v1", "Ipê / Apólice auto / v2", "Ipê / Boleto", "Duna / Apólice vida"):
        filed(path)
    assert list(cards(client, q="APOLICE ipe")) == ["ipe/apolice-auto/v1", "ipe/apolice-auto/v2"]
    assert list(cards(client, q="ipe/apolice-auto/v2")) == ["ipe/apolice-auto/v2"]
    assert "No template has “&lt;x” in its name" in client.get("/classes/", {"q": "<x"}).text
    monkeypatch.setattr(classes, "PAGE_SIZE", 2)
    rows = client.get("/classes/", {"page": 2}).context["branches"]
    assert [(row.node.name, row.documents) for row in rows] == [("Ipê", 3), ("v2", 1), ("Boleto", 1)]


def test_counts_are_those_of_the_tree_and_a_group_with_documents_is_a_template(client):
    filed("acme/auto")
    filed("acme/auto/v1", example=True)
    filed("acme/vida/v1", status="unknown")
    filed("acme/vida/v1", status="unknown", binned_at=timezone.now())
    filed("acme/vida/v1", binned_at=timezone.now())
    tree = {one.node.path: (one.documents, one.examples) for one in class_tree()}
    shown = {path: (row.documents, row.examples) for path, row in cards(client).items()}
    assert shown == {path: tree[path] for path in ("acme/auto", "acme/auto/v1", "acme/vida/v1")}
    assert f'href="{reverse("class", args=[ensure_class("acme/vida").pk])}"' in client.get("/classes/").text


def test_the_picture_is_of_an_example_that_the_user_may_see(client, staff):
    confine_user(staff, [unit_named("Norte", by=None)], by=None)
    theirs = [filed(path, example=True, unit="Sul") for path in ("acme/auto", "acme/vida")]
    filed("acme/auto", example=True, unit="Norte", binned_at=timezone.now())
    own = filed("acme/auto", example=True, unit="Norte")
    assert [(row.picture, row.documents) for row in cards(client).values()] == [(own.pk, 1), (None, 0)]
    page = client.get("/classes/").text
    assert f'loading="lazy" alt="" src="{reverse("thumbnail", args=[own.pk])}"' in page
    assert not any(str(document.pk) in page for document in theirs)


def test_templates_that_lack_fields_are_marked_and_lead_to_a_document(client, archivist):
    policy = DocumentType.objects.create(name="Apólice", key="apolice")
    for name, required in (("Número", True), ("prêmio", True), ("iof", False)):
        policy.members.create(name=name, type="text", required=required)

    def template(path, taught, proposed=()):
        node = ensure_class(path)
        Typing.objects.create(template_class=node, document_type=policy)
        for name in (*taught, *proposed):
            field = Field.objects.create(template_class=node, name=name, type="text")
            if name in taught:
                field.rules.create(content={})
        return node

    template("a/whole", ["numero", "premio"])
    template("a/proposed", ["numero"], ["premio"])
    template("a/only-proposed", [], ["numero", "premio"])
    Holding.objects.create(
        template_class=template("a/given-up", ["numero"]), key="premio", type="text", state="given_up"
    )
    TemplateClass.objects.filter(pk=ensure_class("a/archived").pk).update(archived=True)
    document = filed("a/bare")
    marked = {path: row.untaught for path, row in cards(client, fields="missing").items()}
    assert marked == {"a/bare": [], "a/only-proposed": [], "a/proposed": ["prêmio"]}
    assert len(cards(client)) == 6
    link = f'href="{reverse("document", args=[document.pk])}#fields"'
    assert link in client.get("/classes/").text
    client.force_login(archivist)  # Who teaches nothing.
    assert link not in client.get("/classes/").text
