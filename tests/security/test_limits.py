"""Each limit refuses on a real `triagem serve`, whose web process stays under the memory cap."""

import json
import re
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from core.rates import WRONG_TOKENS_A_MINUTE
from core.tables.sheets import MAX_CELL_CHARACTERS
from documents.inflow.plans import MOST_FILES
from documents.reading import MAX_PAGES, MAX_PREVIEW_PIXELS
from documents.retention.uploads import MOST_CELLS
from tests.documents.reading.samples import opened
from tests.security import oversized
from tests.security.oversized import MB
from tests.security.parsers import zipped
from tests.support import Installation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

MEMORY_CAP = 270 * MB
UPLOAD_MB, ZIP_MB = 40, 45


class Server:
    """The site, as its first administrator's browser sees it."""

    def __init__(self, site, installation):
        self.site, self.cookies = site, SimpleCookie()
        setup = site.setup_url.removeprefix(site.url)
        self.send("GET", setup)
        form = {"username": "admin", "password1": "um segredo longo", "password2": "um segredo longo"}
        assert self.post(setup, form)[0] == 302
        self.token = installation.run("token", "admin").stdout.strip()

    def send(self, method, path, body=None, headers=None):
        if headers is None:
            headers = self.browser_headers()
        with closing(HTTPConnection(urlsplit(self.site.url).netloc, timeout=120)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            for cookie in response.headers.get_all("Set-Cookie", ()):
                self.cookies.load(cookie)
            return response.status, response.read()

    def browser_headers(self):
        values = {name: morsel.value for name, morsel in self.cookies.items()}
        cookie = "; ".join(f"{name}={value}" for name, value in values.items())
        return {
            "Cookie": cookie,
            "X-CSRFToken": values.get("csrftoken", ""),
            "Content-Type": MULTIPART_CONTENT,
        }

    def post(self, path, form):
        status, body = self.send("POST", path, encode_multipart(BOUNDARY, form))
        return status, body.decode()

    def upload(self, data, name):
        return self.site.api(self.token, "/documents?wait=100", form={"file": ContentFile(data, name)})

    def figure(self, file, name):
        return int(
            re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{self.site.process.pid}/{file}").read_text())[1]
        )


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    limits = {"TRIAGEM_MAX_UPLOAD_MB": str(UPLOAD_MB), "TRIAGEM_MAX_ZIP_MB": str(ZIP_MB)}
    installation = Installation(tmp_path_factory.mktemp("limits"), **limits).migrated()
    with installation.serve("--workers", 1) as site:
        yield Server(site, installation)


@pytest.fixture
def server(running):
    Path(f"/proc/{running.site.process.pid}/clear_refs").write_text("5")  # Starts the peak afresh.
    yield running
    assert running.figure("status", "VmHWM") * 1024 < MEMORY_CAP
    assert running.send("GET", "/healthz")[0] == 200


def test_a_file_over_the_limit(server):
    status, answer = server.upload(bytes(UPLOAD_MB * MB + 1), "large.pdf")
    assert (status, answer["reason"]) == (413, "file_too_large")


def test_a_body_far_over_the_limit_is_refused_before_it_is_sent(server):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": str(10**12)}
    assert server.send("POST", "/api/v1/documents", headers=headers)[0] == 413


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/v1/documents", {}, 401),
        ("/api/v1/documents", {"Authorization": "Bearer trg_wrong"}, 401),
        ("/sign-in/", {"Cookie": f"sessionid={'a' * 32}; csrftoken={'a' * 32}"}, 403),
    ],
)
def test_a_strangers_body_never_reaches_the_disk(server, path, headers, status, chunked):
    body = encode_multipart(BOUNDARY, {"file": ContentFile(bytes(20 * MB), "large.pdf")})
    written = server.figure("io", "wchar")
    headers = {**headers, "Content-Type": MULTIPART_CONTENT}
    assert server.send("POST", path, iter([body]) if chunked else body, headers)[0] == status
    assert server.figure("io", "wchar") - written < MB


def test_a_users_body_does(server):
    written = server.figure("io", "wchar")
    assert server.post("/upload/", {"file": ContentFile(bytes(5 * MB), "large.pdf")})[0] == 200
    assert server.figure("io", "wchar") - written > 5 * MB


def test_a_chunk_header_that_never_ends(server):
    address = urlsplit(server.site.url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + b"1" * (2**16 + 1))
        assert b" 400 " in connection.recv(100)


def test_giant_json_and_forms(server):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    status, body = server.send("POST", "/api/v1/retention/events", b"[" + b"{}," * 10 * MB + b"{}]", headers)
    assert (status, json.loads(body)["reason"]) == (413, "request_too_large")
    headers = server.browser_headers() | {"Content-Type": "application/x-www-form-urlencoded"}
    for form in (urlencode({"person": "a" * 3 * MB}), "a=1&" * 200_000):
        assert server.send("POST", "/person/", form, headers)[0] == 400


DOCUMENTS = {
    "pages.pdf": (lambda: oversized.many_pages(MAX_PAGES + 1), "too_many_pages"),
    "content.pdf": (oversized.content_bomb, "too_complex"),
    "bomb.docx": (lambda: oversized.zip_bomb("word/document.xml"), "too_complex"),
    "lying.odt": (lambda: oversized.zip_bomb("content.xml", stated=99), "wrong_content"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_beyond_the_readers_limits_is_kept_with_its_reason(server, name):
    make, reason = DOCUMENTS[name]
    status, answer = server.upload(make(), name)
    assert (status, answer["reason"]) == (200, reason)


def test_a_giant_page_is_drawn_within_the_pixel_limit(server):
    answer = server.upload(oversized.giant_page(), "page.pdf")[1]
    status, image = server.send("GET", f"/documents/{answer['id']}/pages/1/")
    assert status == 200
    assert opened(image).width * opened(image).height <= MAX_PREVIEW_PIXELS


def test_a_giant_image_is_read_without_being_decoded(server):
    status, answer = server.upload(oversized.giant_image(), "image.pdf")
    assert (status, answer["page_count"]) == (200, 1)
    assert server.send("GET", f"/documents/{answer['id']}/pages/1/")[0] < 500


ZIP, PLAN, HISTORY, SCHEDULE = (
    "/upload/zip/",
    "/upload/plan/",
    "/retention/history/",
    "/retention/schedule/import/",
)
PAGE_LIMIT = "may hold 20 MB once expanded, and 200000 cells"
FILES = {
    "zip bytes": (ZIP, lambda: bytes(ZIP_MB * MB + 1), "larger than the limit"),
    "zip files": (
        ZIP,
        lambda: zipped({f"{n}.pdf": "" for n in range(MOST_FILES + 1)}, 0),
        "may hold 10000 files",
    ),
    "zip total": (ZIP, lambda: zipped({f"{n}.pdf": bytes(10 * MB) for n in range(3)}), "may expand to"),
    "zip entry": (ZIP, lambda: oversized.zip_bomb("manifest.csv", {"a.pdf": ""}), "larger than the limit"),
    "lying zip": (ZIP, lambda: oversized.zip_bomb("manifest.csv", {"a.pdf": ""}, stated=99), "is empty"),
    "manifest bytes": (ZIP, lambda: zipped({"manifest.csv": bytes(6 * MB), "a.pdf": ""}), "may hold 5 MB"),
    "manifest gzip": (
        ZIP,
        lambda: zipped({"manifest.csv": oversized.gzip_bomb(), "a.pdf": ""}, 0),
        "may hold 32 MB",
    ),
    "folder files": (PLAN, lambda: b"ab\n" * 10 * MB, "at most 10000 files"),
    "table bytes": (HISTORY, lambda: b"ab," * 12 * MB, PAGE_LIMIT),
    "table gzip": (HISTORY, oversized.gzip_bomb, PAGE_LIMIT),
    "workbook": (HISTORY, oversized.workbook_bomb, PAGE_LIMIT),
    "lying workbook": (HISTORY, lambda: oversized.workbook_bomb(stated=99), PAGE_LIMIT),
    "rows": (HISTORY, lambda: b"ab\n" * (MOST_CELLS + 1), PAGE_LIMIT),
    "columns": (HISTORY, lambda: b"ab," * MOST_CELLS, "16384 columns"),
    "quoted columns": (HISTORY, lambda: b'"a\n",' * MOST_CELLS, "16384 columns"),
    "cells": (HISTORY, lambda: (b"ab," * 999 + b"\n") * 3000, PAGE_LIMIT),
    "workbook cells": (HISTORY, lambda: zipped({"xl/worksheets/1.xml": b"<c/>" * MB}), PAGE_LIMIT),
    "repeated cells": (HISTORY, lambda: oversized.repeated_cells(400_000, 16_000), PAGE_LIMIT),
    "repeated text": (SCHEDULE, lambda: oversized.repeated_cells(1000, 100, "a" * 30_000), PAGE_LIMIT),
    "repeated manifest": (
        ZIP,
        lambda: zipped({"manifest.xlsx": oversized.repeated_cells(400_000, 20), "a.pdf": ""}),
        "too large once its cells are laid out",
    ),
    "endless workbook": (HISTORY, oversized.endless_xls, PAGE_LIMIT),
    "one cell": (HISTORY, lambda: b"a" * (MAX_CELL_CHARACTERS + 1), "a cell of more than"),
    "schedule bytes": (SCHEDULE, lambda: bytes(20 * MB + 1), PAGE_LIMIT),
    "schedule gzip": (SCHEDULE, oversized.gzip_bomb, PAGE_LIMIT),
    "schedule rows": (SCHEDULE, lambda: b"Code,Subject,Current\n" + b"1,a,\n" * 10_000, "up to 10000 rows"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_archive_or_a_table_beyond_its_limits(server, name):
    path, make, message = FILES[name]
    assert message in server.post(path, {"file": ContentFile(make(), "file"), "kind": "history_import"})[1]


def test_the_largest_table_that_the_history_page_takes(server):
    table = "html,label\n" + f"{'ção ' * 16}–,1\n" * (MOST_CELLS // 2 - 1)
    form = {"file": ContentFile(table.encode(), "file"), "kind": "history_import"}
    assert server.post(HISTORY, form)[0] == 302
    (page,) = re.findall(rf"{HISTORY}\d+/", server.send("GET", HISTORY)[1].decode())
    assert server.post(page, {"text": "html", "label": "label"})[0] == 302
    assert server.post(f"{page}cancel/", {})[0] == 302


def test_wrong_tokens_meet_the_rate_limit(server):
    """A minute may end during the test, so it sends more than twice the limit."""
    statuses = {
        server.site.api("trg_wrong", "/documents/none")[0] for _ in range(2 * WRONG_TOKENS_A_MINUTE + 1)
    }
    assert statuses == {401, 429}
