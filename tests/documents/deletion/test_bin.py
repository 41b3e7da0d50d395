import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from core.jobs import drain
from core.models import Job
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.fields.editing import remove_field
from documents.fields.models import Value
from documents.fields.teaching import teach_field
from documents.hooks import Way
from documents.inflow.jobs import receive_zip
from documents.intake import receive_document
from documents.models import Decision, Document
from documents.reports.jobs import CROSS_VALIDATION, SNAPSHOT
from documents.review import correct_class
from documents.taxonomy.dividing import start_division
from documents.taxonomy.editing import merge_class
from models_registry.classes import ensure_class
from models_registry.models import Example
from tests.documents.deletion.traces import CLASS, receipt, run_jobs, zipped
from tests.factories import HOME, POLICY, sample_file, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db


def found(client, query):
    return list(client.get(reverse("documents"), {"q": query}).context["page"].documents)


def cells(route, kind):
    run = kind.runs().get()
    assert run.result["pairs"]
    for row, column, _count in run.result["pairs"]:
        yield reverse(route, query={"run": run.pk, "row": row, "column": column or "none"})


def test_an_archivist_bins_and_restores_a_document_whole(client, archivist):
    document = upload_bytes(receipt("zimbro"))
    correct_class(document, CLASS, by=None)
    run_jobs()
    client.force_login(archivist)
    page = client.post(reverse("document-bin", args=[document.pk]), follow=True)
    assert list(page.context["page"]) == [document]
    assert (found(client, ""), found(client, "zimbro"), Example.objects.count()) == ([], [], 0)
    assert client.get(reverse("download", args=[document.pk])).status_code == 404
    assert "is in the bin" in client.get(reverse("document", args=[document.pk])).text
    assert client.post(reverse("bin-erase"), {"id": document.pk, "understood": "on"}).status_code == 403

    client.post(reverse("bin-restore"), {"id": document.pk})
    assert found(client, "zimbro") == [document]
    assert Example.objects.get().document_id == document.pk


def test_a_selection_is_binned_but_for_what_is_protected(client, protect):
    held, free = upload(seed=1), upload(seed=2)
    protect(held)
    page = client.post(reverse("selection-bin"), {"id": [held.pk, free.pk]}, follow=True)
    assert [str(message) for message in page.context["messages"]] == [
        "1 document was moved to the bin.",
        "1 document stays. Held against bin.",
    ]
    assert list(Document.objects.all()) == [held]


@pytest.mark.parametrize("read_first", [False, True])
def test_work_that_was_waiting_resumes(client, read_first):
    document, _ = receive_document(ContentFile(receipt("zimbro"), "a.pdf"), by=None)
    if read_first:
        drain("read")
    assert bin_documents([document.pk], by=None) == (1, {})
    run_jobs()
    assert restore_documents([document.pk], by=None) == (1, {})
    run_jobs()
    assert [one.status for one in found(client, "zimbro")] == ["unknown"]
    assert not Example.objects.exists()


def test_the_same_bytes_restore_it_and_say_so(client, admin):
    document = upload()
    bin_documents([document.pk], by=None)
    assert "has been restored" in client.post(reverse("upload"), {"file": sample_file()}).text
    assert "already uploaded" in client.post(reverse("upload"), {"file": sample_file()}).text
    bin_documents([document.pk], by=None)
    run = receive_zip(ContentFile(zipped({"a.pdf": sample_file().read()}), "a.zip"), by=admin)
    run_jobs()
    assert "has been restored" in client.get(reverse("upload-zip-run", args=[run.pk])).text
    assert list(Document.objects.all()) == [document]


def test_it_follows_a_merge_while_in_the_bin(admin):
    (document,) = teach()
    bin_documents([document.pk], by=None)
    merge_class(document.template_class, ensure_class(HOME), by=admin)
    restore_documents([document.pk], by=None)
    assert Document.objects.get().template_class.path == Example.objects.get().template_class.path == HOME


def test_it_follows_a_merge_that_ended_while_it_was_being_matched(admin):
    document, gone = upload(), ensure_class(POLICY)
    merge_class(gone, ensure_class(HOME), by=admin)
    Document.objects.update(template_class=gone)
    bin_documents([document.pk], by=None)
    run_jobs()
    assert Document.with_binned.get().template_class.path == HOME


def test_its_flagged_values_leave_the_queue(client):
    first, second = upload_bytes(receipt(holder="um")), upload_bytes(receipt(holder=""))
    for document in (first, second):
        correct_class(document, CLASS, by=None)
    teach_field(first, "categoria", "text", "um", by=None)
    run_jobs()
    Value.objects.filter(document=second).update(flag="missing")
    assert len(client.get(reverse("field-queue")).context["page"]) == 1
    bin_documents([second.pk], by=None)
    assert len(client.get(reverse("field-queue")).context["page"]) == 0


def test_a_field_removed_meanwhile_is_no_longer_found_in_it(client, admin):
    document = upload_bytes(receipt(holder="um"))
    correct_class(document, CLASS, by=None)
    field = teach_field(document, "categoria", "text", "um", by=None).field
    teach_field(document, "categoria", "text", "zimbro", by=None)
    assert found(client, "zimbro") == [document]
    bin_documents([document.pk], by=None)
    remove_field(field, by=admin)
    run_jobs()
    restore_documents([document.pk], by=None)
    run_jobs()
    assert found(client, "zimbro") == []


@pytest.mark.parametrize("erasing", [False, True])
def test_pages_and_jobs_that_knew_it_still_work(client, admin, erasing):
    examples = teach(POLICY, (900, 901, 902)) + teach(HOME, (900, 901))
    correct_class(examples[2], HOME, by=admin)
    stays, decided = upload(seed=1), upload(seed=2)
    client.post(reverse("decide", args=[decided.pk]), {"choice": POLICY, "version": decided.version})
    decision, node = Decision.objects.get(document=decided), ensure_class(POLICY)
    for start in ("mislabels-start", "matrix-snapshot", "matrix-validate"):
        client.post(reverse(start))
    division = start_division(node, "fine", by=admin)
    run_jobs(), drain("train")
    assert client.get(reverse("mislabels")).context["pairs"]

    ids = [document.pk for document in (*examples, decided)]
    if erasing:
        erase_documents(ids, Way.ERASURE, by=admin)
    else:
        bin_documents(ids, by=admin)

    names = ("home", "documents", "review", "base", "mislabels", "matrix", "matrix-validated", "activity")
    for address in (
        *map(reverse, (*names, "classes", "caution", "jobs", "audit", "bin", "upload")),
        *cells("matrix-cell", SNAPSHOT),
        *cells("matrix-validated-cell", CROSS_VALIDATION),
        *(reverse(name, args=[node.pk]) for name in ("class", "base-class")),
        reverse("class-divide", args=[node.pk, division.pk]),
        reverse("document", args=[stays.pk]),
    ):
        page = client.get(address, follow=True)
        assert page.status_code == 200, address
        assert address == reverse("bin") or decided.filename not in page.text, address
    assert client.post(reverse("undo", args=[decision.pk])).status_code == (404 if erasing else 302)
    run_jobs()
    assert not Job.objects.exists()
