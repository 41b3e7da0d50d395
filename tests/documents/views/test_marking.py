"""Which template comes marked, and what the typed list and the form make of a name."""

from itertools import islice

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from core.jobs import drain
from documents.models import NEVER_OUTDATED, Document
from documents.reviewing.choices import suggested_choices
from documents.taxonomy.editing import archive_class, rename_class
from documents.taxonomy.versions import later_versions, next_version
from documents.teaching import withdraw_document
from models_registry.base import base_state
from models_registry.classes import LONGEST_NAME, ensure_class, slug_of
from models_registry.models import Scheme
from tests.factories import HOME, POLICY, teach


def marked(choices):
    return [choice.node.path for choice in choices if choice.selected]


def waiting(document, **fields):
    fields = {"status": "review", "reason": "weak_match", "confidence": 0.8, **fields}
    Document.objects.filter(pk=document.pk).update(**fields)
    document.refresh_from_db()
    return document


def test_only_what_is_likely_right_is_marked(arrive):
    teach()
    document = arrive(1)
    assert marked(suggested_choices(document)) == [POLICY]
    for fields, expected in [
        ({}, [POLICY]),
        ({"reason": "single_example"}, [POLICY]),
        ({"reason": "spot_check"}, [POLICY]),
        ({"confidence": 0.65}, []),
        ({"reason": "conflicting_labels", "confidence": 1}, []),
        ({"reason": "close_classes"}, []),
        ({"reason": "too_little_text"}, []),
        ({"reason": "of_another_kind", "confidence": 1}, []),
        ({"status": "unknown", "reason": "no_match"}, []),
        ({"base_revision": NEVER_OUTDATED}, []),
    ]:
        assert marked(suggested_choices(waiting(document, **fields))) == expected, fields


def test_method_a_is_marked_by_its_share_of_hashes(arrive):
    teach()
    document = arrive(1)
    Scheme.objects.filter(pk=base_state().scheme_id).update(method="published")
    assert marked(suggested_choices(waiting(document, confidence=0.6))) == [POLICY]
    assert marked(suggested_choices(waiting(document, confidence=0.55))) == []


def test_a_weak_suggestion_says_so(client, arrive):
    teach()
    document = arrive(1)
    assert "Unlikely" not in client.get(f"/documents/{waiting(document).pk}/").text
    assert "Unlikely" in client.get(f"/documents/{waiting(document, confidence=0).pk}/").text


def test_a_suggestion_whose_example_was_withdrawn_is_not_marked_and_goes_with_the_last(arrive):
    examples = {example.pk: example for example in teach(seeds=(900, 901))}
    document = waiting(arrive(1))
    withdraw_document(examples.pop(suggested_choices(document)[0].example.pk))
    assert [(choice.node.path, choice.selected) for choice in suggested_choices(document)] == [
        (POLICY, False)
    ]
    withdraw_document(*examples.values())
    assert suggested_choices(document) == []


def test_a_sheet_marks_only_what_is_likely_right_for_every_member(client, arrive):
    teach()
    first, second = (waiting(arrive(seed)) for seed in (1, 2))
    Document.objects.filter(status="review").update(group=first.pk)
    drain("read")
    assert marked(client.get(f"/documents/{first.pk}/group/").context["choices"]) == [POLICY]
    waiting(second, confidence=0.1)
    assert marked(client.get(f"/documents/{first.pk}/group/").context["choices"]) == []


def test_a_mark_that_is_older_than_the_typed_text_is_not_confirmed(client, arrive):
    teach(), ensure_class("Acme / v10")
    document = arrive(1)

    def post(text):
        data = {"choice": POLICY, "q": text, "version": document.version}
        return client.post(f"/documents/{document.pk}/decide/", data, follow=True)

    assert "Choose a template" in post("Acme / v1").text
    post(HOME)
    document.refresh_from_db()
    assert (document.status, document.template_class.path) == ("confirmed", HOME)


@pytest.mark.parametrize(
    ("name", "later"),
    [
        ("v1", "v2"),
        ("v09", "v10"),
        ("V007", "V008"),
        ("v99", "v100"),
        ("v1.9", "v1.10"),
        ("Apólice, versão 3", "Apólice, versão 4"),
        ("invoice--v1", "invoice--v2"),
        ("Rev. 04", "Rev. 05"),
        ("2", "3"),
        ("1.2", "1.3"),
        ("2016-03", "2016-03 v2"),
        ("2016-03 v2", "2016-03 v3"),
        ("ed. 2016", "ed. 2016 v2"),
        ("ACORD 125", "ACORD 125 v2"),
        ("125", "125 v2"),
        ("Prev 3", "Prev 3 v2"),
        ("Fatura", "Fatura v2"),
    ],
)
def test_a_version_counts_on_and_any_other_name_gets_one(name, later):
    assert next(later_versions(name)) == later


@seed(1)
@given(st.text("v19.- é", max_size=6), st.sampled_from([1, 50, 94, 97]))
def test_later_versions_are_distinct_and_fit(ending, length):
    name = ("x" * length + " " + ending)[:LONGEST_NAME].strip()
    names = list(islice(later_versions(name), 12))
    assert len({slug_of(one) for one in [name, *names]}) == 13
    assert max(map(len, names)) <= LONGEST_NAME


def test_the_next_version_passes_over_taken_archived_and_old_names(client, staff):
    first = ensure_class("Acme / Auto / v1")
    ensure_class("Acme / Auto / V2"), ensure_class("Acme / Auto / v50")
    archive_class(ensure_class("Acme / Auto / v3"), by=staff)
    rename_class(ensure_class("Acme / Auto / v4"), "Antiga", by=staff)
    proposed = next_version(first)
    assert proposed == "Acme / Auto / v5"
    assert client.get("/classes/search/", {"q": proposed}).context["typed"].marked == ""
    assert client.get("/classes/search/", {"q": proposed, "new": 1}).context["typed"].marked == proposed


def test_an_archived_name_is_not_offered_as_new(client, staff):
    archive_class(ensure_class("Acme"), by=staff)
    listed = client.get("/classes/search/", {"q": "Acme / Auto"}).text
    assert "is archived" in listed
    assert "New template" not in listed
