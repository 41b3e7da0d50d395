import pytest
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import drain
from documents.inflow.folders import learn_document
from documents.intake import Details
from documents.models import Document
from documents.reports.confusion import judged_decisions
from documents.retention.decisions import approve_class_rule
from documents.retention.models import Record
from documents.retention.protection.questions import open_questions
from documents.retention.schedule.rules import usable_rules
from documents.review import correct_class, undo_decision
from documents.taxonomy import dividing, editing, jobs
from models_registry.classes import class_by_id, ensure_class, search_classes
from models_registry.models import Evaluation, TemplateClass
from tests.factories import HOME, LIFE, POLICY, sample_file, teach, upload


def paths():
    return list(TemplateClass.objects.values_list("path", flat=True))


def test_every_old_path_leads_to_the_same_class(staff):
    leaf = ensure_class("a/b/c")
    editing.rename_class(ensure_class("a"), "Seguros Ágil", by=staff)
    editing.move_class(ensure_class("a/b"), None, by=staff)
    assert [ensure_class(path) for path in ("a/b/c", "seguros-agil/b/c", "b/c")] == [leaf] * 3
    assert paths() == ["b", "b/c", "seguros-agil"]


@pytest.mark.parametrize("change", [editing.move_class, editing.merge_class])
def test_a_class_cannot_go_inside_itself(staff, change):
    with pytest.raises(RefusedError, match="into itself"):
        change(ensure_class("a"), ensure_class("a/b"), by=staff)


def test_a_clash_offers_a_merge(client, staff):
    one, other = ensure_class("a"), ensure_class("b")
    client.force_login(staff)
    response = client.post(reverse("class-rename", args=[one.pk]), {"name": "B"})
    assert response.url == f"/classes/{one.pk}/merge/?to={other.pk}"


def test_a_merge_takes_children_ids_and_paths_along(staff):
    old, twin, only = ensure_class("a/x"), ensure_class("b/x"), ensure_class("a/y")
    editing.merge_class(ensure_class("a"), ensure_class("b"), by=staff)
    assert (class_by_id(old.pk), ensure_class("a/x"), ensure_class("a/y")) == (twin, twin, only)
    assert paths() == ["b", "b/x", "b/y"]


def test_a_class_merges_into_its_own_parent(staff):
    ensure_class("a/x/x/y"), ensure_class("a/x/y")
    editing.merge_class(ensure_class("a/x"), ensure_class("a"), by=staff)
    assert paths() == ["a", "a/x", "a/x/y", "a/y"]


def test_history_and_matching_follow_a_merge(staff):
    teach(POLICY, (1, 2, 3))
    decision = correct_class(upload(POLICY, 4), POLICY, by=staff)
    target = ensure_class("other")
    editing.merge_class(ensure_class(POLICY), target, by=staff)
    assert list(judged_decisions().values_list("template_class", "suggested")) == [(target.pk, target.pk)]
    assert upload(POLICY, 5).template_class == target
    decision.refresh_from_db()
    assert undo_decision(decision, by=staff).template_class == target


def test_a_merge_warns_of_an_approval_and_does_not_carry_it_over(client, staff, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 1)
    teach(POLICY, (1, 2)), teach(HOME)
    node, target = ensure_class(POLICY), ensure_class(HOME)
    approve_class_rule(node, usable_rules().first(), by=None)
    client.force_login(staff)
    url = f"/classes/{node.pk}/merge/?to={target.pk}"
    assert "keep theirs until an archivist decides" in client.get(url).text
    client.post(url)
    drain("read")
    assert Record.objects.get(document__template_class=target, document__questions=None).rule is None
    assert [question.document.record.rule for question in open_questions()] == [usable_rules().first()] * 2
    assert upload(POLICY, 3).record.rule is None


def test_an_archived_class_is_neither_matched_nor_offered_until_restored(staff):
    [kept] = teach(POLICY)
    node = ensure_class(POLICY)
    editing.archive_class(ensure_class("aurora"), by=staff)
    waiting = upload(POLICY, 1)
    assert (waiting.template_class, search_classes("aurora")) == (None, [])
    assert Document.objects.get(pk=kept.pk).template_class == node
    with pytest.raises(RefusedError, match="archived"):
        ensure_class(POLICY)
    editing.restore_class(node, by=staff)
    drain("read")
    assert Document.objects.get(pk=waiting.pk).template_class == node


@pytest.mark.parametrize("at_once", [150, 0])
def test_dividing_proposes_the_types_and_history_follows(client, staff, monkeypatch, at_once):
    monkeypatch.setattr(dividing, "AT_ONCE_UP_TO", at_once)
    for path, seed in [(POLICY, 1), (POLICY, 2), (POLICY, 3), (LIFE, 1), (LIFE, 2)]:
        learn_document(sample_file(path, seed), "mixed", Details(), by=None)
    correct_class(upload(POLICY, 4), "mixed", by=staff)
    client.force_login(staff)
    url = client.post(reverse("class-propose", args=[ensure_class("mixed").pk])).url
    assert drain("train") == (0 if at_once else 1)
    assert [len(group) for group in Evaluation.objects.get().result["groups"]] == [4, 2]
    client.post(url, {"name-0": "Auto", "name-1": ""})
    auto = TemplateClass.objects.get(path="mixed/auto")
    assert (auto.documents.count(), auto.parent.documents.count()) == (4, 2)
    assert list(judged_decisions().values_list("template_class", "suggested")) == [(auto.pk, auto.pk)]
    assert upload(POLICY, 5).template_class == auto
