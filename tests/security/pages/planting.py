"""An installation with hostile text in every place where a user's text enters."""

import csv
import datetime
import io
import json
from unittest.mock import patch
from urllib.parse import urlencode

from django.core.files.base import ContentFile
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone

from core.jobs import drain
from core.models import Role, Unit, User
from core.signin.mappings import add_mapping
from core.tables import read_sheets
from core.tokens import issue_token
from documents.bin import bin_documents
from documents.bundles.splitting import split_bundle
from documents.disputes.standing import open_conflicts
from documents.fields.columns.saving import create_view
from documents.fields.desk.models import Change
from documents.fields.doctypes.editing import choose_type, save_check, save_member, save_type
from documents.fields.models import Lesson
from documents.fields.teaching import teach_field
from documents.inflow.folders import learn_document
from documents.inflow.jobs import zip_runs
from documents.intake import Details, receive_document
from documents.mail import UNNAMED
from documents.mailboxes.models import Mailbox
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import file_on_own_dates, record_event
from documents.retention.custody.field_uses import use_fields
from documents.retention.custody.holds import open_hold, place_hold, release_hold
from documents.retention.custody.models import Hold
from documents.retention.custody.overrides import override_period
from documents.retention.custody.standing import drop_criterion, stand_for
from documents.retention.decisions import approve_class_rule, confirm_retention, withdraw_class_rule
from documents.retention.disposal import acknowledging, batches, drafts
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Organisation
from documents.retention.dossiers.joining import join_dossiers
from documents.retention.history.imports import BACKLOG, HISTORY, receive_table
from documents.retention.history.jobs import start_import
from documents.retention.modelling import jobs as training
from documents.retention.models import ClassRule, Rule
from documents.retention.schedule.importing import import_schedule
from documents.retention.schedule.reading import read_schedule
from documents.review import correct_class
from documents.samples import text_pdf
from documents.taxonomy.jobs import DIVISION
from documents.webhooks.models import WebhookTarget
from models_registry.classes import ensure_class
from models_registry.models import TemplateClass, TrainingText
from models_registry.text.model import TextModel
from models_registry.text.settings import Settings
from tests.documents.fields.tables.statements import type_table
from tests.documents.handover.planting import handover_pages, plant_copies, plant_export, plant_profile
from tests.documents.reading.samples import pages
from tests.documents.retention.modelling.conftest import FILLERS, WordModel
from tests.factories import give_taxpayer
from tests.messages import eml, message
from tests.security.parsers import zipped

PLANTED = set()
LONG_AGO = datetime.date(2001, 2, 3)
WORDING = [
    "Condições gerais do seguro de automóvel, com cobertura para colisão, incêndio e roubo.",
    "O pagamento do prêmio vence todo mês, e a franquia vale para cada sinistro avisado.",
    "A seguradora responde pelos danos até o limite indicado nas condições particulares.",
]


def hostile(place, more="\r\nX-Zq: 1\x1b[2J\u202e\x00/..\\"):
    """A formula that leaves any attribute, tag or template. `zq` and the place's name find it again."""
    PLANTED.add(place)
    return f"=zq{place}\"' onzq=1><zq>{{{{7|add:zq}}}}{{%zq%}}%(zq)s{more}"


def line(place):
    """For a place that takes no path and no control character."""
    return hostile(place, "")


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def pdf(number, wording=WORDING):
    lines = [
        line("pdftext"),
        *wording,
        f"Referência: {line('value')}",
        f"Emitido em: 0{number % 9 + 1}/02/2001",
    ]
    about = dict.fromkeys(("title", "author", "subject", "creator"), line("metadata"))
    return ContentFile(
        text_pdf([*lines, f"Via {number}"], **about), f"{hostile('file', chr(27) + chr(0x202E))}.pdf"
    )


def plant(client):
    """Signs the client in as an administrator, who is returned."""
    # The form refuses such a name; a directory of users might not.
    admin, second = (User.objects.create_user(line("user") + n, role=Role.ADMIN) for n in "12")
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    issue_token(admin, label=line("token"), by=admin)
    add_mapping("group", line("mapping"), role=Role.STAFF, by=admin)
    rule = _schedule(admin)
    _templates(admin, rule)
    field = line("field")
    asked = {"q": line("viewwords"), f"from.{field}": line("bound"), "column": field, "sort": field}
    create_view(line("view"), QueryDict(urlencode(asked)), shared=True, by=admin)
    _custody(admin, second, rule)
    _imports(client, admin, rule)
    _protection(admin, rule)
    for name in ("matrix-snapshot", "matrix-validate", "research", "mislabels-start", "trade-start"):
        assert client.post(reverse(name)).status_code == 302
    taught = TemplateClass.objects.get(name__contains="zqsubclass")
    assert client.post(reverse("class-propose", args=[taught.pk])).status_code == 302
    drain("read")
    drain("train")
    _model(admin)
    plant_copies(admin, line("file"), line("value"))
    plant_profile(line("profile"), line("columntitle"))
    plant_export(admin)
    WebhookTarget.objects.create(url=f"http://127.0.0.1/{line('webhook')}", events=[], paused=True)
    account = {"host": "127.0.0.1", "port": 1, "username": line("mailbox"), "folder": line("mailfolder")}
    fault = {"fault": "folder", "fault_detail": line("serverfolders")}
    Mailbox.objects.create(**account, **fault, unit=Unit.objects.earliest("pk"), paused=True)
    return admin


def unlinked_pages():
    """Pages that show planted text, and that a crawl of a few links of each shape may miss."""
    kept = Document.objects.get(custody__dossier_number__contains="zqdossier").pk
    joined = Document.objects.filter(custody__dossier_number__contains="zqprocess").earliest("pk").pk
    whole = Document.objects.get(split__isnull=False).pk
    lesson = _asking_lesson()
    taught, other = TemplateClass.objects.exclude(parent=None).values_list("pk", flat=True)
    mail, attached = (
        Document.objects.filter(arrivals__isnull=False).values_list("arrivals__message", "pk").get()
    )
    return [
        *(reverse("document", args=[pk]) for pk in (mail, attached)),
        reverse("person-erase", query={"id": attached}),
        *(reverse("documents", query={"q": word}) for word in ("zqpdftext", "zqhtml")),
        reverse("documents", query={"sort": line("field")}),
        reverse("bin-erase", query={"id": Document.with_binned.exclude(binned_at=None).get().pk}),
        *(
            reverse("document", args=[d.pk])
            for d in Document.objects.filter(source_path__contains="zqfolder")
        ),
        reverse("terms", args=[kept]),
        *handover_pages(User.objects.earliest("pk")),
        reverse("person-erase", query={"id": kept}),
        reverse("class-merge", args=[other], query={"to": taught}),
        *(reverse(name, args=[kept]) for name in ("document", "custody", "record")),
        *(reverse(name, args=[joined]) for name in ("custody", "record", "dossier", "api:get_dossier")),
        *(reverse(name, args=[whole]) for name in ("bundle-undo", "api:get_split")),
        reverse("customer", args=[Document.objects.get(field_values__name="cpf").pk], query={"field": "cpf"}),
        reverse("lesson", args=[lesson.document_id, lesson.pk]),
        reverse("terms", args=[lesson.document_id]),
        reverse("hold", args=[Hold.objects.latest("pk").pk]),
        *(reverse("class-divide", args=[run.options["class"], run.pk]) for run in DIVISION.runs()),
        *(
            reverse(name, args=[open_conflicts().earliest("pk").pk])
            for name in ("conflict", "api:get_conflict")
        ),
        *(reverse("upload-zip-run", args=[run.pk]) for run in zip_runs()),
    ]


def _asking_lesson():
    """A lesson that waits for confirmation, since it would change another document's value."""
    lesson = Lesson.objects.earliest("pk")
    Lesson.objects.filter(pk=lesson.pk).update(state=Lesson.State.ASKING)
    row = lesson.field.values.filter(origin="rule", flag="").earliest("pk")
    Change.objects.get_or_create(lesson=lesson, document=row.document, old=row.value, new=line("value"))
    return lesson


def _model(by):
    """A version whose pages name the rules. Its weights are a stand-in: training takes a minute."""
    labels = [rule.pk for rule in Rule.objects.filter(code__contains="zq")]
    texts = [
        TrainingText(key=f"{n}{word}", text=f"recibo {word}{'s' * 3 * n}", label=labels[n])
        for n in (0, 1)
        for word in FILLERS
    ]
    TrainingText.objects.bulk_create(texts)
    weights = json.dumps({"labels": labels, "table": {"recibo": [0.9, 0.1]}}).encode()
    with (
        patch.object(TextModel, "from_bytes", WordModel),
        patch("models_registry.training_process.has_tensorflow", return_value=True),
        patch.object(training, "train_apart", return_value=weights),
    ):
        training.start_training(Settings(), by=by)
        drain("train")
        drain("read")


def _receive(file, by, **options):
    details = Details(hostile("path"), hostile("externalid"), hostile("unit"), LONG_AGO)
    return receive_document(file, details, by=by, **options)[0]


def _schedule(by):
    data = table(
        ["Code", "Subject", "Current phase", "Intermediate phase", "Destination", "Notes"],
        [
            line("code"),
            hostile("rule"),
            "1 ano a contar do arquivamento",
            "1 ano",
            "Eliminação",
            hostile("notes"),
        ],
        ["2", hostile("rule"), f"Até a {line('ruleevent')}", line("period"), line("destination"), ""],
    )
    PLANTED.difference_update({"destination", "period"})  # Only the preview shows these.
    for edition in ("old", "new"):
        import_schedule(read_schedule(read_sheets(data, "table")), hostile("edition") + edition, by)
    return Rule.objects.filter(code__contains="zq").earliest("pk")


def _templates(by, rule):
    path = f"{line('class')}/{hostile('subclass', chr(27))}"
    for number in range(2):
        learn_document(pdf(number), path, Details(), by=by)
    learn_document(pdf(2, WORDING[:2]), f"{line('class')}/other", Details(), by=by)
    strange = [f"{text} Recibo de quitação {n} emitido pela tesouraria." for n, text in enumerate("abcdefgh")]
    alike = [_receive(pdf(n), by) for n in (3, 4)]
    for number in (5, 6):
        _receive(pdf(number, strange), by)
    _receive(ContentFile(pages(*WORDING), f"{line('file')}.pdf"), by)
    _receive(ContentFile(b"no PDF", f"{line('file')}.pdf"), by)
    _receive(ContentFile(f"<p>Texto {hostile('html')}".replace("<zq>", "&lt;zq>").encode(), "page.html"), by)
    drain("read")
    first = Document.objects.get(filename__contains="zq", sha256=alike[0].sha256)
    correct_class(first, path, by=by, redact=[line("pdftext")])
    teach_field(first, line("field"), "text", line("value"), by=by)
    teach_field(first, "emitido", "date", "04/02/2001", by=by, convention="br")
    give_taxpayer(first)
    type_table(first, line("table"), line("cell"), by)
    use_fields(first.template_class, event_field="emitido", event_name=hostile("fieldevent"), by=by)
    approve_class_rule(first.template_class, rule, by=by)
    document_type = save_type(line("doctype"), by=by)
    choose_type(first.template_class, document_type, by=by)
    total, part = (
        save_member(document_type, line(name), "money", required=False, by=by) for name in ("total", "part")
    )
    save_check(document_type, total.name, add=[part.name], by=by)
    notice = [f"Aviso {n} de vistoria marcada pelo perito, na oficina indicada abaixo." for n in "abcdefgh"]
    for number, label in ((7, path), (8, path), (8, f"{line('class')}/other")):
        learn_document(pdf(number, notice), label, Details(), by=by)


def _custody(by, second, rule):
    names = ("name", "unit", "city", "committee", "signers", "gazette")
    organisation = Organisation.current()
    for name in names:
        setattr(organisation, name, line(f"organisation{name}"))
    organisation.save()
    kept, binned, *due = (_receive(pdf(n), by, retention_only=True) for n in range(10, 17))
    drain("read")
    for document in (kept, *due):
        confirm_retention(
            Document.objects.get(pk=document.pk).record, rule, by=by, reason=hostile("decision")
        )
    file_on_own_dates([document.pk for document in due], by=by)
    bin_documents([binned.pk], by=by)
    set_dossier(kept, hostile("dossier"), by=by)
    record_event([kept.pk], LONG_AGO, hostile("event"), by=by)
    override_period(kept, datetime.date(2090, 1, 1), hostile("override"), by=by)
    release_hold(place_hold([kept.pk], hostile("hold"), by=by), hostile("release"), by=by)
    place_hold([kept.pk], hostile("hold"), by=by)
    for document, steps in zip(due, range(4), strict=False):
        batch = drafts.draft_batch([document.pk], by=by)
        remarks = {batch.lines.get().pk: hostile("remark")}
        drafts.edit_batch(batch, with_notice=steps == 2, remarks=remarks, by=by)
        batches.submit_batch(batch, by=by)
        if steps == 0:
            batches.send_back(batch, hostile("sentback"), by=second)
        if steps >= 2:
            batches.approve_batch(batch, acknowledging.notes_to_acknowledge(batch), by=second)
        if steps == 2:
            batches.publish_notice(batch, timezone.localdate(), hostile("published"), by=by)
        if steps == 3:
            execute_batch(batch, by=second)


def _protection(by, rule):
    node = ensure_class(line("issuer"))
    first, second = (_receive(pdf(n, WORDING[1:]), by) for n in (21, 22))
    whole = _receive(ContentFile(pages(*WORDING[:2]), f"{line('file')}.pdf"), by)
    drain("read")
    approve_class_rule(node, rule, by=by)
    for number, document in enumerate((first, second)):
        correct_class(Document.objects.get(pk=document.pk), node, by=by)
        set_dossier(document, f"{line('process')}{number}", by=by)
    join_dossiers(first, second, hostile("joined"), by=by)
    withdraw_class_rule(ClassRule.objects.get(template_class=node), by=by, reason=hostile("withdrawal"))
    split_bundle(Document.objects.get(pk=whole.pk), [2], by=by)
    hold = open_hold(hostile("hold"), by=by)
    stand_for(hold, people=[f"{line('person')} Silva", "Outro Nome"], search={"q": line("words")}, by=by)
    drop_criterion(hold.criteria.get(person="Outro Nome"), hostile("dropped"), by=by)


def _imports(client, by, rule):
    rows = [["text", "label", line("column")], [f"Recibo {hostile('cell')}", rule.code, hostile("cell")]]
    uses = {HISTORY: {"text": "text", "label": "label"}, BACKLOG: {"text": "text", "unit": line("column")}}
    for kind in (HISTORY, HISTORY, BACKLOG):
        run = receive_table(ContentFile(table(*rows), line("table")), kind, by=by)
        if columns := uses.pop(kind, None):
            start_import(run, {"columns": columns, "label_map": {}, "edition": rule.edition_id})
    files = (f"{line('attachment')}.txt", b"Recibo anexo"), (f"{line('refused')}.xml", b"<a/>")
    mail = message(*files, subject=line("forwarded"), sender="", body=line("body"))
    data = f"From: {line('sender')}\n".encode() + eml(mail, subject=line("subject"), sender="")
    receive_document(ContentFile(data, UNNAMED), by=by)
    members = {
        f"../{line('folder')}/{line('member')}.pdf": pdf(20).read(),
        "manifest.csv": table(["file", "unit"], [line("manifest"), "x"]),
    }
    answer = client.post(reverse("upload-zip"), {"file": ContentFile(zipped(members), f"{line('zip')}.zip")})
    assert answer.status_code == 200, answer.content
