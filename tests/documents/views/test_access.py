import re
import uuid

import pytest
from django.urls import reverse

ID = uuid.uuid4()
READING = [
    *(reverse(name) for name in ("home", "documents", "finished-rows", "classes")),
    *(reverse(name, args=[ID]) for name in ("document", "ready", "download", "thumbnail", "terms")),
    reverse("page", args=[ID, 1]),
]
CHANGING = [
    *(reverse(name, args=[ID]) for name in ("decide", "describe", "retry", "unlock", "change-terms")),
    reverse("undo", args=[1]),
]


def statuses(send, urls):
    return {send(url).status_code for url in urls}


def test_a_visitor_is_sent_to_sign_in(client):
    client.logout()
    for url in [*READING, *CHANGING, "/upload/", "/review/", "/matrix/", "/classes/search/"]:
        assert client.get(url).url.startswith(reverse("sign-in"))


def test_wrong_methods_are_refused(client):
    assert statuses(client.post, [*READING, "/review/", "/classes/search/"]) == {405}
    assert statuses(client.get, CHANGING) == {405}
    assert client.put("/upload/").status_code == 405


def test_an_archivist_cannot_review(client, archivist):
    client.force_login(archivist)
    assert statuses(client.post, CHANGING) == {403}
    assert statuses(client.get, ["/review/", "/matrix/"]) == {403}


def test_an_archivist_sees_a_document_without_its_forms(client, archivist, arrive):
    url = reverse("document", args=[arrive().pk])
    assert f'action="{url}decide/"' in client.get(url).text
    client.force_login(archivist)
    response = client.get(url)
    assert response.status_code == 200
    assert re.findall(f'action="{url}([^"]*)"', response.text) == ["bin/"]


def test_staff_cannot_see_the_matrix(client):
    assert client.get("/matrix/").status_code == 403


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("/", "Bring documents"),
        ("/documents/", "No documents yet"),
        ("/review/", "Nothing is waiting for you"),
        ("/classes/", "No templates yet"),
        ("/matrix/", "No decisions yet"),
    ],
)
def test_an_empty_page_says_so(client, admin, url, advice):
    client.force_login(admin)
    assert advice in client.get(url).text


def test_hostile_names_stay_text(client, admin, arrive, decide):
    hostile = '"><img src=x onerror=alert(1)>'
    document = arrive(name=f"{hostile}.pdf", unit=hostile, external_id=hostile, source_path=hostile)
    url = reverse("document", args=[document.pk])
    pages = [decide(document, f"{hostile} / {hostile}"), client.post(f"{url}terms/change/", {"add": hostile})]
    client.force_login(admin)
    pages += [client.get(address) for address in ("/", "/documents/", "/classes/", "/matrix/", url)]
    pages += [client.get("/classes/search/", {"q": f"{hostile} / {hostile} {hostile}"})]
    for page in pages:
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
