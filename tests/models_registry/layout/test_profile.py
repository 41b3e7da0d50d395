from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.privacy import summarise
from documents.reading import read_pdf
from documents.samples import TEMPLATES, make_sample
from models_registry.layout.match import Caution, Verdict
from models_registry.layout.methods import MemoryBase
from models_registry.layout.review_loop import run_review_loop
from tests.factories import HOME, POLICY, POLICY_TWIN, summary_of

fingerprint = MemoryBase().fingerprint


@cache
def summary(path, seed):
    return summarise(read_pdf(make_sample(path, seed).data))


def sample(path, seed):
    return fingerprint(summary(path, seed))


def base_of(*fingerprints):
    """Each argument is one class's examples."""
    flat = [(label, member) for label, members in enumerate(fingerprints) for member in members]
    return MemoryBase(examples=[(key, *pair) for key, pair in enumerate(flat)])


def test_one_example_of_each_template_is_enough():
    base = base_of(*([sample(path, 0)] for path in TEMPLATES))
    assert [base.match(sample(path, 1)).candidates[0].label for path in TEMPLATES] == list(
        range(len(TEMPLATES))
    )


@pytest.mark.parametrize("examples", [1, 5])
@pytest.mark.parametrize(("known", "new"), [(POLICY, POLICY_TWIN), ("aurora/boleto/v1", "boreal/boleto/v1")])
def test_an_unseen_near_twin_is_asked_about(known, new, examples):
    base = base_of([sample(known, seed) for seed in range(examples)])
    assert {base.match(sample(new, seed)).verdict.status for seed in range(5)} == {"review"}
    assert base.match(sample(known, 5)).verdict is Verdict.MATCHED


@pytest.mark.parametrize("scanned", [False, True])
@pytest.mark.parametrize("lines", [2, None])
def test_a_summary_is_matched_as_its_fingerprint_is(scanned, lines):
    base = base_of([sample(POLICY, 0), sample(POLICY, 1)], [sample(POLICY_TWIN, 0)])
    for whole in (summary(POLICY, 0), summary(POLICY_TWIN, 1), summary(HOME, 0)):
        query = replace(whole, lines=whole.lines[:lines], scanned=scanned)
        assert base.matcher.match_summary(query) == base.match(fingerprint(query))


def test_another_insurers_document_is_unknown():
    assert base_of([sample(POLICY, 0)]).match(sample(HOME, 0)).verdict is Verdict.NO_MATCH


def test_an_enrolled_document_gets_its_own_class_among_many_like_it():
    odd = sample(POLICY, 0)
    found = base_of([sample(POLICY, seed) for seed in range(1, 6)], [odd]).match(odd)
    assert (found.candidates[0].label, found.confidence, found.verdict) == (1, 1, Verdict.MATCHED)


def test_one_document_in_two_classes_goes_to_a_person():
    both = sample(POLICY, 0)
    found = base_of([both], [both]).match(both)
    assert (found.verdict, found.confidence) == (Verdict.CONFLICTING_LABELS, 0.5)


def test_caution_moves_the_point_of_asking():
    base = base_of([sample(POLICY, 0)])
    assert base.match(sample(POLICY, 1), Caution.BOLD).verdict is Verdict.MATCHED
    assert base.match(sample(POLICY, 1), Caution.STRICT).verdict.status == "review"


def test_metadata_changes_nothing():
    assert fingerprint(replace(summary(POLICY, 0), metadata=())).detail == sample(POLICY, 0).detail


@given(st.text(), st.text())
def test_any_text_finds_itself(text, other):
    query = fingerprint(summary_of(text))
    found = base_of([query], [fingerprint(summary_of(other))]).match(query)
    assert 0 in [candidate.label for candidate in found.candidates if candidate.similarity > 0.999]
    assert 0 <= found.confidence <= 1


def test_the_review_loop_asks_about_each_template_and_little_else():
    labels = [label for label in range(len(TEMPLATES)) for _ in range(6)]
    loop = run_review_loop([sample(path, seed) for path in TEMPLATES for seed in range(6)], labels, seed=0)
    assert {labels[number] for number in loop.asked} == set(labels)
    assert (len(loop.asked) < 2 * len(TEMPLATES), loop.silent_errors) == (True, [])
