"""Suggestions and old names after the tree has changed, before any worker has run."""

from importlib import import_module

import pytest
from django.apps import apps

from core.tokens import issue_token
from documents.inflow.plans import plan_files
from documents.models import NEVER_OUTDATED, Document
from documents.review import correct_class, undo_decision
from documents.reviewing.choices import suggested_choices, typed_choices
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import archive_class, merge_class, rename_class
from documents.taxonomy.finding import class_at
from documents.taxonomy.models import MergedDocument
from models_registry.classes import LiteralPath, class_by_id, ensure_class
from tests.factories import HOME, POLICY, bare_document, teach, upload


@pytest.fixture
def api(client, staff):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {issue_token(staff)}"
    return client


@pytest.fixture
def divide(staff):
    def run(path, **groups):
        named = [(name, [str(one.pk) for one in documents]) for name, documents in groups.items()]
        divide_class(class_at(path), named, by=staff)

    return run


@pytest.fixture
def filed(staff):
    def file(path):
        return correct_class(bare_document("a.pdf"), path, by=staff).document

    return file


def suggested(document):
    return [choice.node.path for choice in suggested_choices(Document.objects.get(pk=document.pk))]


def left_out(document):
    fields = {"status": "review", "reason": "weak_match", "base_revision": NEVER_OUTDATED}
    Document.objects.filter(pk=document.pk).update(**fields)
    return document


def leads(path):
    return (node := class_at(path)) and node.path


def test_suggestions_follow_a_division(api, divide):
    [example], accepted, waiting = teach(), upload(POLICY, 1), left_out(upload(POLICY, 2))
    divide(POLICY, a=[example, accepted])
    assert suggested(accepted) == suggested(waiting) == [f"{POLICY}/a"]
    assert api.get(f"/api/v1/documents/{waiting.pk}").json()["class"] == f"{POLICY}/a"


def test_suggestions_follow_a_merge_once(staff):
    teach(), teach(HOME)
    document = upload(POLICY, 1)
    merge_class(class_at(POLICY), class_at(HOME), by=staff)
    [choice] = suggested_choices(Document.objects.get(pk=document.pk))
    assert (choice.node.path, choice.selected, choice.similarity > 0.5) == (HOME, True, True)


def test_an_archived_template_is_no_waiting_documents_answer(api, staff):
    teach()
    waiting = left_out(upload(POLICY, 1))
    archive_class(class_at("aurora"), by=staff)
    assert (suggested(waiting), api.get(f"/api/v1/documents/{waiting.pk}").json()["class"]) == ([], None)


def test_a_removed_template_is_neither_suggested_nor_found(api, staff):
    decision = correct_class(upload(), "Engano", by=staff)
    document = upload(POLICY, 1)
    undo_decision(decision, by=staff)
    assert suggested(document) == []
    assert api.get(f"/api/v1/classes/{decision.template_class_id}").status_code == 404


@pytest.mark.parametrize(("merged", "into"), [("alfa/auto", "beta/auto"), ("alfa", "beta")])
def test_an_old_name_and_id_follow_their_documents(staff, filed, divide, merged, into):
    ours, theirs = filed("antiga/auto"), filed("beta/auto")
    rename_class(class_at("antiga"), "alfa", by=staff)
    pk = ours.template_class_id
    merge_class(class_at(merged), class_at(into), by=staff)
    divide("beta/auto", b=[theirs])
    assert leads("alfa/auto") == "beta/auto"
    divide("beta/auto", a=[ours])
    assert [leads("alfa/auto"), leads("antiga/auto"), class_by_id(pk).path] == ["beta/auto/a"] * 3
    assert leads("beta/auto") == "beta/auto"


def test_each_name_of_several_merges_follows_its_own(staff, filed, divide):
    one, two, _three = filed("a"), filed("b"), filed("c")
    merge_class(class_at("a"), class_at("b"), by=staff)
    merge_class(class_at("b"), class_at("c"), by=staff)
    divide("c", x=[one, two])
    assert [leads("a"), leads("b")] == ["c/x", "c/x"]
    divide("c/x", y=[one])
    assert leads("a") == "c/x/y"


def test_a_name_whose_documents_were_scattered_is_free_and_its_neighbours_hold(staff, filed, divide):
    first, second, *_ = map(filed, ["alfa/auto", "alfa/auto", "alfa/vida", "beta/auto"])
    merge_class(class_at("alfa"), class_at("beta"), by=staff)
    divide("beta/auto", x=[first], y=[second])
    assert leads("alfa/auto") is None
    assert [ensure_class("alfa/auto").path, leads("alfa/vida")] == ["alfa/auto", "beta/vida"]


def test_a_division_across_a_merge_or_after_a_rename_leaves_old_names_alone(staff, filed, divide):
    documents = [filed(path) for path in ("typo", "typo", "old", "old")]
    rename_class(class_at("old"), "right", by=staff)
    merge_class(class_at("typo"), class_at("right"), by=staff)
    divide("right", v1=documents[::2], v2=documents[1::2])
    assert [leads("typo"), leads("old"), leads("typo/v2")] == ["right", "right", "right/v2"]


def test_a_merge_does_not_take_over_the_other_sides_old_names(staff):
    for path, name in (("beta/auto", "carro"), ("alfa/auto", "frota")):
        rename_class(ensure_class(path), name, by=staff)
    merge_class(class_at("alfa"), class_at("beta"), by=staff)
    assert [leads("beta/auto"), leads("alfa/auto")] == ["beta/carro", "beta/frota"]


def test_the_desk_says_where_an_old_name_leads_and_creates_it_again(client, staff):
    merge_class(ensure_class("Alfa / Auto").parent, ensure_class("Beta"), by=staff)
    client.force_login(staff)
    listed = client.get("/classes/search/", {"q": "Alfa / Auto"})
    assert "“Alfa / Auto” is an old name. It leads to “Beta / Auto”." in listed.text
    document, typed = bare_document("a.pdf"), listed.context["typed"]
    assert typed.marked == "beta/auto"
    client.post(f"/documents/{document.pk}/decide/", {"choice": typed.again_path, "version": 1})
    assert Document.objects.get().template_class.full_name == "Alfa / Auto"
    assert (typed_choices("Alfa / Auto").old_name, leads("alfa/auto")) == ("", "alfa/auto")


def test_the_plan_of_a_folder_says_where_an_old_name_leads(staff):
    merge_class(ensure_class("Alfa"), ensure_class("Beta"), by=staff)
    lines = plan_files(["Alfa/Auto/1.pdf", "Beta/2.pdf"], teach=True).report["classes"]
    assert [line["name"] for line in lines] == ["Alfa / Auto → Beta / Auto", "Beta"]


def test_the_api_creates_an_old_name_again_only_when_asked(api, staff):
    merge_class(ensure_class("alfa"), ensure_class("beta"), by=staff)
    bodies = [{"path": "alfa"}, *[{"path": "alfa", "anew": True}] * 2]
    answers = [api.post("/api/v1/classes", body, "application/json") for body in bodies]
    assert [(a.status_code, a.json()["path"]) for a in answers] == [
        (200, "beta"),
        (201, "alfa"),
        (200, "alfa"),
    ]


def test_the_old_name_of_an_archived_template_can_be_created_again(staff):
    rename_class(ensure_class("alfa"), "beta", by=staff)
    archive_class(class_at("beta"), by=staff)
    assert ensure_class(LiteralPath(typed_choices("alfa").again_path)).path == "alfa"


def test_the_migration_finds_the_documents_of_past_merges(staff, filed, divide):
    one, two, _three = filed("a"), filed("b"), filed("c")
    for path in "ab":
        merge_class(class_at(path), class_at("c"), by=staff)
    MergedDocument.objects.all().delete()
    divide("c", x=[one])
    import_module("documents.migrations.0011_merged_documents").note_past_merges(apps, None)
    divide("c", y=[two])
    assert [leads("a"), leads("b")] == ["c/x", "c/y"]
