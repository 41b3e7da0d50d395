from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from core import jobs
from core.errors import ConflictError
from core.jobs import drain
from core.models import AuditEntry, Job
from documents.classification import score
from documents.curation import rebuild
from documents.curation.examples import remove_example
from documents.models import Extraction
from documents.review import change_terms, correct_class
from documents.storage.files import original_name
from models_registry import base
from models_registry.layout.detail import read_detail
from models_registry.models import Example, Scheme, Signature
from tests.factories import HOME, LIFE, POLICY, POLICY_TWIN, summary_of, teach, upload

pytestmark = pytest.mark.django_db


@pytest.fixture
def taught(monkeypatch):
    monkeypatch.setattr(rebuild, "BATCH", 1)
    monkeypatch.setattr(jobs, "RETRY_DELAY", timedelta())
    return teach(POLICY) + teach(HOME) + teach(LIFE)


def finish(run):
    drain("train")
    drain("read")
    run.refresh_from_db()
    return run


def signed():
    return sorted(Signature.objects.values_list("scheme__method", "example__template_class__path"))


def test_the_old_signatures_serve_until_the_switch(taught):
    run = rebuild.start_rebuild("published", by=None)
    drain("train", 2)
    run.refresh_from_db()
    during = upload(HOME, 1)
    assert (run.state, round(run.progress, 2)) == ("running", 0.67)
    assert (during.template_class.path, during.predictions.get().scheme[:7]) == (HOME, "profile")

    assert finish(run).state == "done"
    assert signed() == [("published", path) for path in (POLICY, HOME, LIFE)]
    assert Scheme.objects.count() == 1
    assert upload(HOME, 2).predictions.get().scheme[:9] == "published"
    assert AuditEntry.objects.filter(action__in=["rebuild_started", "rebuild_finished"]).count() == 2


def test_corrections_and_removals_made_meanwhile_reach_the_new_base(taught, admin):
    run = rebuild.start_rebuild("published", by=admin)
    drain("train", 2)
    correct_class(taught[0], "other", by=admin)
    remove_example(taught[1].pk, by=admin)
    assert finish(run).result["examples"] == 2
    assert signed() == [("published", LIFE), ("published", "other")]


def test_a_documents_own_terms_stay_redacted(taught, admin):
    assert "aurora" in str(Example.objects.get(document_id=taught[0].pk).summary).lower()
    change_terms(taught[0], added=["Aurora"], released=[], by=admin)
    before = Example.objects.get(document_id=taught[0].pk).summary
    finish(rebuild.start_rebuild("profile", by=admin))
    after = Example.objects.get(document_id=taught[0].pk).summary
    assert after == before
    assert "Aurora" not in str(after["lines"])


def test_a_lost_original_keeps_its_summary_and_is_reported(taught):
    default_storage.delete(original_name(taught[1].sha256))
    run = finish(rebuild.start_rebuild("profile", by=None))
    assert (run.state, run.result["unread"]) == ("done", [str(taught[1].pk)])
    assert upload(HOME, 1).template_class.path == HOME


def test_a_killed_rebuild_resumes_where_it_was(taught):
    run = rebuild.start_rebuild("published", by=None)
    drain("train", 1)
    first = Signature.objects.get(scheme__method="published").pk
    jobs.claim_next("train").held().update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    assert finish(run).state == "done"
    assert (Signature.objects.count(), Signature.objects.earliest("pk").pk) == (3, first)


def test_a_cancelled_rebuild_leaves_nothing_even_from_a_worker_in_mid_batch(taught, admin):
    before = signed()
    run = rebuild.start_rebuild("published", by=admin)
    drain("train", 1)
    claim = jobs.claim_next("train")
    rebuild.cancel_rebuild(run, by=admin)
    jobs.run_claim(claim)
    assert (finish(run).state, run.options["cancelled"]) == ("failed", True)
    left = Job.objects.filter(kind__in=[rebuild.REBUILD.name, rebuild.DISCARD.name])
    assert (signed(), rebuild.current_rebuild(), left.count()) == (before, None, 0)
    with pytest.raises(ConflictError):
        rebuild.cancel_rebuild(run, by=admin)


def test_a_failed_rebuild_leaves_the_old_base_and_can_be_retried(taught, monkeypatch):
    before = signed()
    with monkeypatch.context() as broken:
        broken.setattr(rebuild, "extract_again", lambda document: 1 / 0)
        run = finish(rebuild.start_rebuild("published", by=None))
    assert (run.state, run.options["cancelled"], signed()) == ("failed", False, before)
    jobs.retry_job(Job.objects.get(state="failed"))
    drain("train")
    assert base.base_state().scheme.method == "published"


def test_only_one_rebuild_runs_at_a_time(taught):
    rebuild.start_rebuild("profile", by=None)
    with pytest.raises(ConflictError):
        rebuild.start_rebuild("published", by=None)


def test_new_preprocessing_starts_one_rebuild_that_also_rereads_waiting_documents(taught, monkeypatch):
    waiting = upload("duna/apolice-fianca/v1")
    fresh = dict(Extraction.objects.values_list("pk", "summary"))
    Extraction.objects.update(summary=summary_of("as an earlier version read it").to_json())
    assert rebuild.rebuild_if_outdated() is None
    monkeypatch.setattr(base, "PREPROCESSING", base.PREPROCESSING + 1)
    run = rebuild.rebuild_if_outdated()
    assert rebuild.rebuild_if_outdated() is None
    finish(run)
    waiting.refresh_from_db()
    assert dict(Extraction.objects.values_list("pk", "summary")) == fresh
    assert base.base_state().scheme.preprocessing == base.PREPROCESSING
    assert waiting.base_revision == base.base_state().revision


def test_a_match_that_straddles_the_switch_uses_the_new_base(taught, monkeypatch):
    summary = base.Summary.from_json(taught[0].extraction.summary)
    states = [base.base_state()]
    finish(rebuild.start_rebuild("published", by=None))
    real = base.base_state
    monkeypatch.setattr(base, "base_state", lambda: states.pop() if states else real())
    monkeypatch.setattr(base, "_loaded", None)
    outcome = score(summary)
    assert (outcome.class_id, outcome.scheme[:9]) == (taught[0].template_class_id, "published")


def test_the_command_waits_for_the_switch(taught, capsys, monkeypatch):
    monkeypatch.setattr("core.commands.prepare_database", lambda: None)
    call_command("rebuild", method="published")
    assert capsys.readouterr().out == "3 examples signed with the method published\n"
    assert {method for method, _ in signed()} == {"published"}


def test_examples_with_the_first_releases_details_serve_until_they_are_rebuilt():
    teach(POLICY)
    Scheme.objects.update(preprocessing=1)
    signature = Signature.objects.get()
    signature.detail = read_detail(bytes(signature.detail))[0].tobytes()
    signature.save()
    base.advance(reload=True)
    assert (upload(POLICY, 1).reason, upload(POLICY_TWIN, 1).reason) == ("matched", "other_labels")
