"""An upgrade to a better redactor. The earlier one is today's, made blind to one word."""

import datetime
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from classifier_site.upgrading import redo_outdated
from core import jobs
from core.jobs import drain
from core.models import Job
from documents.bin import bin_documents
from documents.curation import redacting
from documents.curation.rebuild import current_rebuild, start_rebuild
from documents.deletion.erasing import erase_documents
from documents.fields.models import Rule as FieldRule
from documents.fields.teaching import teach_field
from documents.hooks import Way
from documents.models import Document, Extraction, Prediction
from documents.privacy.finder import Search
from documents.retention import redacting as retention_redacting
from documents.retention.decisions import confirm_retention, undo_retention
from documents.retention.history.imports import HISTORY, remove_import, run_import
from documents.retention.models import Edition, Record, Rule
from documents.review import change_terms, correct_class
from documents.runs import Run
from documents.samples import text_pdf
from documents.storage.files import original_name
from models_registry import base
from models_registry.holdout import is_held_out, split
from models_registry.models import TrainingText
from tests.documents.deletion.traces import scan
from tests.factories import upload_bytes

pytestmark = pytest.mark.django_db

NAME = "Wanderleia"
SUBJECTS = [f"{thing} {how}" for thing in ("ata", "nota", "guia", "lista") for how in "bcdfghjklm"]


@pytest.fixture
def earlier(monkeypatch):
    @contextmanager
    def release():
        find = Search.without_digits

        def blind(search, people):
            return [span for span in find(search, people) if NAME not in search.text[span.start : span.end]]

        with monkeypatch.context() as patched:
            patched.setattr(base, "PREPROCESSING", base.PREPROCESSING - 1)
            patched.setattr(Search, "without_digits", blind)
            yield

    monkeypatch.setattr(jobs, "RETRY_DELAY", timedelta())
    return release


@pytest.fixture
def rule(db):
    edition = Edition.objects.create(name="Test")
    return Rule.objects.create(edition=edition, code="1", subject="Recibos", destination="permanent")


def receipt(number):
    lines = [
        "Recibo de pagamento do seguro de transporte de cargas",
        f"Nome: {NAME} Souza",
        f"Sra. {NAME}",
        f"Parcela: {number}",
        "Declaramos que recebemos a quantia referente ao contrato zimbrolado abaixo descrito",
        "O pagamento quita a parcela e mantém a cobertura durante toda a vigência",
        "Guarde este comprovante junto da apólice para qualquer consulta futura",
        "Dúvidas podem ser tratadas com a central de atendimento nos dias úteis",
    ]
    return upload_bytes(text_pdf(lines))


def import_history(texts):
    run = Run(kind=HISTORY, options={"file": "h.csv", "columns": {"text": "t", "label": "l", "date": "d"}})
    table = "t;l;d\n" + "".join(f"{text};5 anos;2020-03-04\n" for text in texts)
    run_import(run, table.encode(), lambda share: None)
    return run


def work():
    while drain("train") + drain("read") + drain("ocr"):
        pass


def holders():
    return scan({"name": NAME.encode()}).get("name", set())


def test_no_redacted_text_keeps_the_name_and_no_result_changes(earlier, rule, admin):
    with earlier():
        example = receipt(1)
        correct_class(example, "acme/recibo", by=admin, redact=["zimbrolado"])
        accepted, binned, waiting = receipt(2), receipt(3), receipt(4)
        confirm_retention(Record.objects.get(pk=example.pk), rule, by=admin)
        start_rebuild("published", by=admin)  # Its signatures keep the text itself.
        work()
        Record.objects.update(evidence={"words": [NAME.lower(), "recibo"], "model": None})
        confirm_retention(Record.objects.get(pk=accepted.pk), rule, by=admin)
        bin_documents([binned.pk], by=admin)
        import_history([f"Nome: {NAME} Souza. Pedido de férias"])
    assert {f"models_registry_{table}" for table in ("example", "signature", "trainingtext")} <= holders()
    assert "retention_record" in holders()
    assert (accepted.status, NAME in str(Extraction.objects.get(pk=binned.pk).summary)) == ("accepted", True)
    results = list(Document.with_binned.order_by("pk").values()), Prediction.objects.count()

    redo_outdated()
    work()

    assert not {place for place in holders() if place.startswith(("models_registry", "retention"))}
    assert NAME not in str(list(Extraction.objects.values_list("summary")))
    assert (list(Document.with_binned.order_by("pk").values()), Prediction.objects.count()) == results
    texts = dict(TrainingText.objects.values_list("document_id", "text"))
    assert ["zimbrolado" in texts[document.pk] for document in (example, accepted)] == [False, True]
    assert Record.objects.get(pk=accepted.pk).evidence == {"words": ["recibo"], "model": None}
    assert Record.objects.get(pk=waiting.pk).suggested == rule
    assert redacting.redact_if_outdated() is None


def test_imported_texts_keep_their_identity_and_their_side(earlier, admin):
    texts = [f"Nome: {NAME} Souza. Assunto: {subject}" for subject in SUBJECTS]
    with earlier():
        run = import_history(texts)
    rows = TrainingText.objects.order_by("pk").values_list("pk", "key", "label", "date", "created_at")
    meaning = {rows[0][2]: 1}

    def held_out():
        return [text.rpartition(":")[2] for text in split(meaning)[1].texts]

    before = list(rows), held_out()
    redacting.redact_if_outdated()
    work()
    cleaned = [row.text for row in TrainingText.objects.all()]
    assert (list(rows), held_out(), rows[0][3]) == (*before, datetime.date(2020, 3, 4))
    assert NAME not in str(cleaned)
    assert [text.rpartition(":")[2] for text in cleaned if is_held_out(text)] != before[1]
    assert import_history(texts).result["added"] == 0

    import_history([text.replace(NAME, "Mariana") for text in texts])  # Twins, once they are redacted.
    assert held_out() == before[1] * 2
    assert remove_import(run, by=admin) == len(texts)


def test_a_field_rule_loses_the_name_and_still_gives_its_value(earlier, admin):
    with earlier():
        correct_class(document := receipt(17), "acme/recibo", by=admin)
        work()
        teach_field(document, "parcela", "number", "17", by=admin)
    assert NAME.lower() in str(FieldRule.objects.get().content)
    redo_outdated()
    work()
    assert NAME.lower() not in str(FieldRule.objects.get().content)
    assert receipt(23).field_values.get().value == "23"


@pytest.mark.parametrize("act", ["undo", "erase", "terms"])
def test_what_a_person_does_while_a_text_is_redacted_stands(earlier, rule, admin, monkeypatch, act):
    with earlier():
        document = receipt(1)
        batch = confirm_retention(document.record, rule, by=admin)
    own_text = retention_redacting.own_text

    def interrupted(stale):
        text = own_text(stale)
        if act == "terms":
            change_terms(document, added=["zimbrolado"], released=[], by=admin)
        elif act == "undo":
            undo_retention(batch, by=admin)
        else:
            monkeypatch.setattr("documents.hooks.MAY_DELETE", [])
            erase_documents([document.pk], Way.ERASURE, by=admin)
        return text

    monkeypatch.setattr(retention_redacting, "own_text", interrupted)
    redacting.redact_if_outdated()
    work()
    left = [(NAME in row.text, "zimbrolado" in row.text) for row in TrainingText.objects.all()]
    assert (left, redacting.current_redaction()) == ([(False, False)] * (act == "terms"), None)


def test_a_newer_reading_keeps_its_own_summary(monkeypatch):
    document, summarise = receipt(1), redacting.summarise

    def overtaken(reading):
        Extraction.objects.update(reading={"newer": 1}, summary={"newer": 1})
        return summarise(reading)

    monkeypatch.setattr(redacting, "summarise", overtaken)
    redacting.redact_summary(document.pk)
    assert Extraction.objects.get().summary == {"newer": 1}


def test_it_shows_its_progress_and_resumes_after_a_kill_and_a_failure(earlier, monkeypatch, client, admin):
    with earlier():
        import_history([f"Nome: {NAME} Souza. Assunto: {subject}" for subject in SUBJECTS[:3]])
    monkeypatch.setattr(redacting, "BATCH", 1)
    client.force_login(admin)
    assert redacting.redact_if_outdated() == redacting.redact_if_outdated()
    drain("train", 1)
    for page in ("rebuilds", "models"):
        assert 'value="25"' in client.get(reverse(page)).text

    jobs.claim_next("train").held().update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    with monkeypatch.context() as broken:
        broken.setattr(retention_redacting, "redact_again", lambda text: 1 / 0)
        drain("train")
    assert "Retry its job" in client.get(reverse("models")).text
    assert TrainingText.objects.filter(text__contains=NAME).count() == 2

    jobs.retry_job(Job.objects.get(state="failed"))
    work()
    assert not TrainingText.objects.filter(text__contains=NAME).exists()
    assert "redacted again" not in client.get(reverse("models")).text


@pytest.mark.parametrize("command", ["worker", "rqworker"])
def test_every_kind_of_worker_starts_the_work(earlier, monkeypatch, command):
    with earlier():
        base.base_state()
    monkeypatch.setattr("core.commands.prepare_database", lambda: None)
    monkeypatch.setattr("core.management.commands.worker.Command.handle", lambda *args, **options: None)
    monkeypatch.setattr(
        "django_rq.management.commands.rqworker.Command.handle", lambda *args, **options: None
    )
    call_command(command, "read")
    assert current_rebuild().options["upgrade"]
    assert redacting.current_redaction().state == "waiting"


def test_the_rebuild_command_needs_no_worker_for_the_texts(earlier, monkeypatch):
    with earlier():
        import_history([f"Nome: {NAME} Souza. Pedido de férias"])
    monkeypatch.setattr("core.commands.prepare_database", lambda: None)
    call_command("rebuild")
    assert TrainingText.objects.get().text == "Nome: █. Pedido de férias"


def test_a_new_installation_has_nothing_to_redo():
    receipt(1)
    work()
    redo_outdated()
    assert not Job.objects.exists()


def test_an_example_whose_original_is_lost_is_redacted_from_its_stored_reading(earlier, admin):
    with earlier():
        correct_class(document := receipt(1), "acme/recibo", by=admin)
    default_storage.delete(original_name(document.sha256))
    redo_outdated()
    work()
    assert ("models_registry_example" in holders(), receipt(2).status) == (False, "accepted")
