import pytest

from core.errors import ConflictError
from core.jobs import drain
from core.models import AuditEntry, Job
from core.redacted import Summary
from documents.bin import bin_documents, restore_documents
from documents.intake import receive_document
from documents.models import Document, Prediction
from documents.review import change_terms, correct_class, should_enrol, undo_decision
from documents.samples import text_pdf
from models_registry.base import base_state, match
from models_registry.models import Example, TemplateClass
from tests.documents.conflicts.invoices import OLD, arrive, learn
from tests.factories import HOME, LIFE, POLICY, POLICY_TWIN, sample_file, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db


def shown(document):
    drain("read")
    document.refresh_from_db()
    return document.status, document.template_class and document.template_class.path


def example_text(document):
    return str(Example.objects.get(document_id=document.pk).summary)


def test_one_correction_teaches_the_next_upload(staff):
    teach(HOME)
    correct_class(upload(seed=1), POLICY, by=staff)
    assert shown(upload(seed=2))[1] == POLICY


def test_waiting_documents_are_scored_again_and_predictions_only_grow(staff):
    first, waiting = upload(seed=1), upload(seed=2)
    correct_class(first, POLICY, by=staff)
    assert shown(waiting)[1] == POLICY
    assert [p.template_class_id for p in waiting.predictions.order_by("version")] == [
        None,
        first.template_class_id,
    ]


def test_undo_withdraws_the_example_and_what_it_decided(staff):
    first = upload(seed=1)
    decision = correct_class(first, "wrong/class", by=staff)
    follower = upload_bytes(sample_file(seed=1).read() + b"\n")
    assert shown(follower) == ("accepted", "wrong/class")
    undo_decision(decision, by=staff)
    assert not Example.objects.exists()
    assert shown(first) == shown(follower) == ("unknown", None)
    with pytest.raises(ConflictError):
        undo_decision(decision, by=staff)


@pytest.mark.parametrize("remade_by", ["terms", "bin"])
def test_undo_reaches_what_an_example_decided_before_it_was_made_anew(staff, remade_by):
    first = upload(seed=1)
    decision = correct_class(first, "wrong/class", by=staff)
    follower = upload_bytes(sample_file(seed=1).read() + b"\n")
    if remade_by == "terms":
        change_terms(first, added=["zimbro"], released=[], by=staff)
    else:
        bin_documents([first.pk], by=staff)
        restore_documents([first.pk], by=staff)
    assert shown(follower) == ("accepted", "wrong/class")
    undo_decision(decision, by=staff)
    assert shown(follower) == ("unknown", None)


def test_undoing_a_second_decision_brings_back_the_first(staff):
    document = upload()
    first = correct_class(document, "a", by=staff)
    undo_decision(correct_class(document, "b", by=staff), by=staff)
    assert shown(document) == ("confirmed", "a")
    assert Example.objects.get().template_class.path == "a"
    assert list(document.decisions.filter(standing=True)) == [first]


def test_unreviewed_uploads_and_confirmed_certainties_do_not_grow_the_base(staff):
    teach(seeds=[0])
    for seed in range(1, 21):
        upload(seed=seed)
    sure = upload_bytes(sample_file(seed=0).read() + b"\n")
    assert sure.status == "accepted"
    assert not correct_class(sure, POLICY, by=staff).enrolled
    assert Example.objects.count() == 1


def test_an_unrelated_pdf_is_unknown():
    teach(POLICY)
    teach(HOME)
    recipe = [
        "Bata os ovos com o açúcar até dobrar de volume,",
        "junte a farinha peneirada e asse em forno médio.",
    ]
    assert upload_bytes(text_pdf(recipe)).status == "unknown"


def test_a_small_class_is_recognised_beside_a_large_neighbour():
    teach(POLICY, range(100, 160))
    teach(POLICY_TWIN, range(100, 103))
    assert {shown(upload(POLICY_TWIN, seed))[1] for seed in range(5)} == {POLICY_TWIN}


def test_a_stale_version_is_refused_and_creates_no_class(staff):
    document = upload()
    seen = document.version
    correct_class(document, "a", by=staff, version=seen)
    with pytest.raises(ConflictError):
        correct_class(document, "b", by=staff, version=seen, rescored_is_fresh=True)
    assert shown(document) == ("confirmed", "a")


def test_a_decision_records_the_prediction_that_the_reviewer_saw(staff):
    document = upload(seed=1)
    seen = document.version
    teach()
    assert shown(document)[1] == POLICY
    decision = correct_class(document, POLICY, by=staff, version=seen, rescored_is_fresh=True)
    assert decision.prediction.template_class is None


def test_an_unreadable_file_can_be_classed_and_teaches_nothing(staff):
    document = upload_bytes(b"not a pdf")
    assert not correct_class(document, LIFE, by=staff).enrolled
    assert shown(document) == ("confirmed", LIFE)


def test_a_decision_made_before_reading_stands_and_is_enrolled_later(staff):
    document, _ = receive_document(sample_file(), by=staff)
    correct_class(document, POLICY, by=staff)
    assert shown(document) == ("confirmed", POLICY)
    assert Example.objects.get().document_id == document.pk


def test_changing_terms_derives_the_example_again(staff):
    document = upload_bytes(
        text_pdf(["Segurado: Joana Prado Neves", "cobertura do projeto zabumba em vigor"])
    )
    correct_class(document, POLICY, by=staff, redact=["ZABUMBA"])
    assert "zabumba" not in example_text(document)
    assert "Joana" not in example_text(document)
    change_terms(document, added=[], released=["Joana Prado Neves"], by=staff)
    assert "zabumba" in example_text(document)
    assert "Joana" in example_text(document)


def test_the_audit_log_says_who_decided_what(staff):
    document = upload()
    undo_decision(correct_class(document, POLICY, by=staff), by=staff)
    entries = AuditEntry.objects.filter(subject=document.pk, actor=staff).order_by("id")
    assert [(e.action, e.details["template"]) for e in entries] == [
        ("class_corrected", POLICY),
        ("decision_undone", POLICY),
    ]


@pytest.mark.parametrize("way", ["terms", "confirmation"])
def test_a_redaction_term_revises_an_example_without_judging_again_what_it_filed(staff, way):
    example, filed = learn(1), arrive(2, path=OLD)
    before = base_state()
    if way == "terms":
        change_terms(example, added=["farelo"], released=[], by=staff)
    else:
        undo_decision(correct_class(example, OLD, by=staff, redact=["farelo"]), by=staff)
    assert "farelo" not in example_text(example)
    assert Document.objects.get(pk=filed.pk).base_revision == filed.base_revision != 0
    assert (base_state().epoch, base_state().revision) == (before.epoch, before.revision + 1)
    # The base that this process had loaded holds the new redaction, and not the old.
    revised = Summary.from_json(Example.objects.get().summary)
    assert match(revised)[0].candidates[0].similarity == pytest.approx(1)
    assert match(Summary.from_json(filed.extraction.summary))[0].candidates[0].similarity < 0.999


def test_a_term_that_changes_no_feature_leaves_the_base_alone(staff):
    example = learn(1)
    drain("read")
    before = base_state().revision
    change_terms(example, added=["zimbro"], released=[], by=staff)
    assert base_state().revision == before
    assert not Job.objects.filter(kind="rescore").exists()


@pytest.mark.parametrize(
    ("status", "drawn", "same_class", "is_example", "teach", "base_changed", "enrols"),
    [
        ("accepted", "", False, False, False, False, True),  # A correction.
        ("confirmed", "", False, True, False, False, True),  # An example changes class.
        ("review", "", True, False, False, False, True),  # The product was unsure.
        ("unknown", "", True, False, False, False, True),
        ("accepted", "", True, False, False, True, False),  # It was sure, and right.
        ("accepted", "", True, False, True, False, True),  # An example is asked for.
        ("review", "uniform", True, False, False, False, False),  # It was sure, and drew lots.
        ("review", "aimed", True, False, False, False, True),  # It asked because the document was unusual.
        ("confirmed", "", True, False, False, False, False),  # Said twice.
        ("confirmed", "", True, False, False, True, True),  # Said again of a base that has changed.
        ("confirmed", "", True, True, True, True, False),  # It already teaches this.
    ],
)
def test_a_decision_enrols_only_if_it_tells_the_base_something(
    db, status, drawn, same_class, is_example, teach, base_changed, enrols
):
    reason, revision = "spot_check" if drawn else "", base_state().revision + base_changed
    document = Document(status=status, reason=reason, template_class_id=1, base_revision=revision)
    chosen, seen = TemplateClass(pk=1 if same_class else 2), Prediction(spot_check=drawn)

    assert should_enrol(document, chosen, seen, is_example=is_example, teach=teach) is enrols
