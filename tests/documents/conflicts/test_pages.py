import pytest
from django.test import Client

from core.tokens import issue_token
from tests.documents.conflicts.invoices import NEW, OLD, is_held, shown

pytestmark = pytest.mark.django_db


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def api(staff):
    return Client(headers={"Authorization": f"Bearer {issue_token(staff)}"})


def post(api, route, **body):
    return api.post(f"/api/v1{route}", body, content_type="application/json")


def test_the_page_after_a_correction_offers_the_move_and_the_next_its_undo(client, slip):
    form = {"choice": NEW, "version": slip.noticed.version}
    asked = client.post(f"/documents/{slip.noticed.pk}/decide/", form, follow=True)
    address = asked.redirect_chain[-1][0]
    assert address.startswith("/conflicts/")
    assert all(f"/documents/{d.pk}/pages/1/" in asked.text for d in (slip.noticed, slip.example))
    assert "The example filed 1 other document." in asked.text
    assert client.get("/review/").url == f"/documents/{slip.filed.pk}/"  # It can be left for later.
    assert "Choose whether" in client.post(f"{address}settle/", {"answer": "x"}, follow=True).text
    moved = client.post(f"{address}settle/", {"answer": "move"}, follow=True)
    assert f"{address}undo/" in moved.text
    assert "1 other document follows it" in moved.text
    assert "has been settled" in client.post(f"{address}settle/", {"answer": "keep"}, follow=True).text
    assert address in client.get("/conflicts/").text
    assert "The answer was undone" in client.post(f"{address}undo/", follow=True).text
    assert is_held(slip.filed)


def test_a_correction_in_bulk_leads_to_the_conflict(client, slip):
    response = client.post("/selection/template/", {"choice": NEW, "id": [slip.noticed.pk]})
    assert response.url.startswith("/conflicts/")


def test_any_reviewer_finds_it_later_and_an_archivist_only_sees_it(client, slip, conflict, admin, archivist):
    client.force_login(admin)
    assert "1 correction contradicts an example" in client.get("/").text
    assert 'href="/conflicts/"' in client.get("/inbox/").text
    assert f"/conflicts/{conflict.pk}/" in client.get("/conflicts/").text
    for document in (slip.noticed, slip.example, slip.filed):
        assert f"/conflicts/{conflict.pk}/settle/" in client.get(f"/documents/{document.pk}/").text
    client.force_login(archivist)
    page = client.get(f"/documents/{slip.filed.pk}/").text
    assert "A correction contradicts an example" in page
    assert "/conflicts/" not in page


def test_the_api_shows_settles_and_reopens_it(api, slip):
    conflict = post(api, f"/documents/{slip.noticed.pk}/review", **{"class": NEW}).json()["conflict"]
    assert (conflict["state"], conflict["filed"], conflict["corrected"]["class"]) == ("open", 1, NEW)
    assert [(side["id"], side["class"]) for side in conflict["examples"]] == [(str(slip.example.pk), OLD)]
    assert api.get("/api/v1/conflicts").json()["items"] == [conflict]
    listed = api.get("/api/v1/documents").json()["items"]
    assert [document["conflict"] for document in listed] == [conflict, conflict, conflict, None]

    route = f"/conflicts/{conflict['id']}"
    assert post(api, f"{route}/settle", answer="maybe").status_code == 422
    assert post(api, f"{route}/undo").status_code == 409
    assert post(api, f"{route}/settle", answer="move").json()["state"] == "moved"
    assert post(api, f"{route}/settle", answer="keep").json()["reason"] == "not_open"
    assert shown(slip.filed) == ("accepted", NEW)
    assert api.get("/api/v1/conflicts").json()["items"] == []
    assert len(api.get("/api/v1/conflicts?settled=true").json()["items"]) == 1
    assert post(api, f"{route}/undo").json() == api.get(f"/api/v1{route}").json() == conflict
    assert api.get(f"/api/v1/conflicts/{10**30}").status_code == 404
