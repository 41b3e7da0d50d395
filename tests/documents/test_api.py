import pytest
from django.core.files.base import ContentFile
from django.test import Client

from core.models import ApiToken
from core.tokens import issue_token, revoke_token
from tests.factories import POLICY, sample_file, upload

pytestmark = pytest.mark.django_db


@pytest.fixture
def api(staff):
    return Client(headers={"Authorization": f"Bearer {issue_token(staff)}"})


def review(api, document, body):
    return api.post(f"/api/v1/documents/{document.pk}/review", body, content_type="application/json")


def test_an_upload_is_202_while_queued_and_keeps_its_details(api):
    form = {"file": sample_file(), "external_id": "A-1", "unit": "Matriz", "date": "2021-03-04"}
    response = api.post("/api/v1/documents", form)
    expected = {
        "status": "queued",
        "class": None,
        "duplicate": False,
        "restored": False,
        "external_id": "A-1",
        "date": "2021-03-04",
    }
    assert response.status_code == 202
    assert response.json().items() >= expected.items()


def test_known_bytes_give_the_existing_document(api):
    document = upload()
    response = api.post("/api/v1/documents?wait=5", {"file": sample_file()})
    assert (response.status_code, response.json()["id"]) == (200, str(document.pk))
    assert response.json()["duplicate"] is True


def test_the_file_comes_back_unchanged_under_a_safe_name(api):
    data = sample_file().read()
    posted = api.post("/api/v1/documents", {"file": ContentFile(data, "apólice; x=<b>.pdf")}).json()
    response = api.get(f"/api/v1/documents/{posted['id']}/file")
    assert response.getvalue() == data
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''ap%C3%B3lice%3B%20x%3D%3Cb%3E.pdf"


def test_a_review_creates_the_class_and_its_repeat_is_stale(api):
    document = upload()
    body = {"class": POLICY, "version": document.version}
    answer = review(api, document, body).json()
    assert (answer["status"], answer["class"], answer["version"]) == (
        "confirmed",
        POLICY,
        document.version + 1,
    )
    assert api.get(f"/api/v1/documents/{document.pk}").json() == answer
    assert review(api, document, body).status_code == 409


@pytest.mark.parametrize(
    ("body", "status"), [({}, 422), ({"class": "/"}, 422), ({"class": "a", "redact": "x"}, 422), ("{", 400)]
)
def test_a_bad_review_gets_a_reason_and_a_message(api, body, status):
    response = review(api, upload(), body)
    assert (response.status_code, set(response.json())) == (status, {"reason", "message"})


def test_a_bad_date_or_a_missing_file_is_named(api):
    assert (
        api.post("/api/v1/documents", {"file": sample_file(), "date": "31/31/2020"}).json()["reason"]
        == "invalid_date"
    )
    assert api.post("/api/v1/documents", {"unit": "x"}).json()["message"] == "file: Field required"


@pytest.mark.parametrize("id", ["nonsense", "00000000-0000-0000-0000-000000000000"])
def test_an_unknown_id_is_404(api, id):
    assert api.get(f"/api/v1/documents/{id}").json()["reason"] == "not_found"


def test_a_revoked_token_stops_working(api):
    address = f"/api/v1/documents/{upload().pk}"
    assert api.get(address).status_code == 200
    revoke_token(ApiToken.objects.get(), by=None)
    assert api.get(address).status_code == 401


def test_openapi_names_the_class_field_as_it_is_sent(client):
    schemas = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    assert "class" in schemas["DocumentOut"]["properties"]
    assert schemas["ReviewIn"]["required"] == ["class"]
