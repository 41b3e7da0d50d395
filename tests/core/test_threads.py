"""Requests that wait for long leave threads for the others."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection

import pytest
from django.core.files.base import ContentFile
from django.http import FileResponse, StreamingHttpResponse

from core.threads import PREVIEWS, RESULTS, STREAMS, THREADS, Share, limit_streams
from core.tokens import issue_token
from tests.factories import upload
from tests.support import Installation, eventually


@contextmanager
def used_up(share):
    with ExitStack() as stack:
        assert all(stack.enter_context(share.held()) for _ in range(share.size))
        yield


@pytest.mark.long
def test_uploads_beyond_the_cap_are_answered_at_once_and_the_site_stays_up(tmp_path):
    installation = Installation(tmp_path).migrated()
    token = installation.run("token", "robot", "--role", "staff").stdout.strip()
    uploads = THREADS + 6

    with installation.serve("--workers", 0) as site, ThreadPoolExecutor(uploads) as pool:
        forms = ({"file": ContentFile(f"Nota {number}".encode(), "nota.txt")} for number in range(uploads))
        calls = [pool.submit(site.api, token, "/documents?wait=120", form=form) for form in forms]
        eventually(lambda: sum(call.done() for call in calls) == uploads - RESULTS.size)
        health = HTTPConnection(site.url.removeprefix("http://"), timeout=60)
        health.request("GET", "/healthz")
        assert health.getresponse().status == 200
        installation.query("UPDATE documents_document SET status = 'unknown', reason = 'too_little_text'")
        statuses = sorted(call.result()[0] for call in calls)

    assert statuses == [200] * RESULTS.size + [202] * (uploads - RESULTS.size)


def test_an_upload_does_not_wait_while_its_share_is_used_up(client, staff, monkeypatch):
    monkeypatch.setattr("core.threads.time.sleep", lambda seconds: pytest.fail("It waited"))
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    with used_up(RESULTS):
        form = {"file": ContentFile(b"Nota", "nota.txt")}
        assert client.post("/api/v1/documents?wait=120", form, headers=headers).status_code == 202


def test_a_request_queues_for_a_thread_that_comes_free():
    share = Share(1, patience=60)
    with ThreadPoolExecutor(1) as pool:
        with share.held():
            queued = pool.submit(share.take)
            eventually(queued.running)
        assert queued.result()


def test_while_the_readers_are_stuck_only_new_pictures_give_way(client, staff, monkeypatch):
    client.force_login(staff, "django.contrib.auth.backends.ModelBackend")
    address = f"/documents/{upload().pk}"
    client.get(f"{address}/thumbnail/")
    monkeypatch.setattr(PREVIEWS, "_patience", 0)

    with used_up(PREVIEWS):
        assert client.get(f"{address}/thumbnail/").status_code == 200
        assert client.get(f"{address}/pages/1/")["Location"].endswith("no-preview.svg")
        assert client.get(f"{address}/pages/1/highlights/").status_code == 200
    assert client.get(f"{address}/pages/1/").status_code == 200


@pytest.mark.django_db(transaction=True)  # Closing a response closes an unfinished transaction.
def test_streams_beyond_the_cap_are_refused_until_one_ends_and_files_never(rf):
    def answer(response):
        return limit_streams(lambda request: response)(rf.get("/"))

    under_way = [answer(StreamingHttpResponse([b"zip"])) for _ in range(STREAMS.size)]
    assert answer(StreamingHttpResponse([b"zip"])).status_code == 503
    assert answer(FileResponse(io.BytesIO(b"pdf"))).status_code == 200
    for response in under_way:
        response.close()
    (later := answer(StreamingHttpResponse([b"zip"]))).close()
    assert later.status_code == 200
