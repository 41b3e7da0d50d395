import pytest
from django.test import Client
from django.urls import reverse

from core.jobs import drain
from core.models import AuditEntry
from core.tokens import issue_token
from documents.bundles.splitting import split_bundle
from documents.bundles.undoing import undo_split
from documents.models import Document
from documents.review import correct_class
from documents.reviewing.queue import waiting_documents
from models_registry.models import Example
from tests.documents.bundles.test_bundles import joined
from tests.factories import POLICY, upload_bytes

DATA, STARTS = joined()


@pytest.fixture
def bundle(db):
    return upload_bytes(DATA, "maço.pdf")


def examples():
    return set(Example.objects.values_list("document_id", flat=True))


def test_an_undo_returns_the_template_and_the_example(bundle, staff):
    correct_class(bundle, "maço", by=staff)
    parts = split_bundle(bundle, STARTS, by=staff)
    drain("read")
    correct_class(Document.objects.get(pk=parts[0].pk), POLICY, by=staff)
    assert examples() == {parts[0].pk}
    undo_split(bundle, by=staff)
    left = Document.objects.get()
    assert (left.status, left.template_class.path, left.retention_only) == ("confirmed", "maco", False)
    assert examples() == {bundle.pk}
    assert AuditEntry.objects.get(action="bundle_rejoined").details == {"documents": 2}


def test_the_page_shows_the_effect_refuses_a_stale_form_and_undoes_once(bundle, staff, client):
    parts = split_bundle(bundle, STARTS, by=staff)
    client.force_login(staff)
    url = reverse("bundle-undo", args=[bundle.pk])
    assert url in client.get(reverse("document", args=[bundle.pk])).text
    assert parts[1].filename in client.get(url).text
    assert "changed after" in client.post(url, {"version": bundle.version - 1}, follow=True).text
    assert Document.objects.count() == 3
    assert "was undone" in client.post(url, {"version": bundle.version}, follow=True).text
    drain("read")
    assert list(waiting_documents()) == list(Document.objects.all()) == [bundle]
    assert "is not split" in client.post(url, follow=True).text
    assert len(split_bundle(bundle, STARTS, by=staff)) == Document.objects.count() - 1 == 2


def test_the_api_splits_and_undoes(bundle, staff, archivist):
    api, reader = (Client(headers={"Authorization": f"Bearer {issue_token(u)}"}) for u in (staff, archivist))
    url = f"/api/v1/documents/{bundle.pk}/split"

    def send(starts):
        return api.post(url, {"starts": starts}, content_type="application/json")

    assert [send(starts).status_code for starts in ([], [99], ["x"], [2] * 301)] == [422] * 4
    assert (api.get(url).status_code, api.delete(url).json()["reason"]) == (404, "not_split")
    made = send(STARTS).json()
    assert (made["starts"], len(made["parts"]), reader.get(url).json()) == (STARTS, 2, made)
    assert (reader.delete(url).status_code, api.delete(f"{url}?version=0").status_code) == (403, 409)
    assert api.delete(url).json()["status"] == "unknown"
    assert api.get(f"/api/v1/documents/{made['parts'][0]}").status_code == 404
