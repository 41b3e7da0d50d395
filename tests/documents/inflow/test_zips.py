import datetime
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.jobs import drain
from core.models import Job
from documents.inflow import jobs, zips
from documents.models import Document
from documents.samples import make_sample
from models_registry.models import Example

pytestmark = pytest.mark.django_db(transaction=True)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def send(client, staff):
    client.force_login(staff)
    return lambda data, **form: client.post(
        "/upload/zip/", {"file": SimpleUploadedFile("a.zip", data), **form}
    )


def test_bad_entries_get_a_reason_and_the_rest_proceed(send, client, settings, storage_folder):
    settings.MAX_UPLOAD_BYTES = 100
    files = {"locked.txt": "a", "broken.txt": "b", "in.zip": "c", "big.txt": "d" * 101, "../../ok.txt": "e"}
    files |= {"__MACOSX/x.txt": "f", ".hidden": "g", "manifest.csv": "arquivo;data\nok.txt;31/01/2024"}
    data = bytearray(zipped(files))
    first = data.index(b"PK\1\2")
    data[first + 8] |= 1
    data[data.index(b"PK\1\2", first + 4) + 16] ^= 1
    url = send(data, unit="RH").json()["url"]
    drain("read")
    assert [row.get("refusal", "")[:20] for row in client.get(url).json()["rows"]] == [
        *("The ZIP protects thi", "This file is damaged", "The file is not a ZI", "The file is larger t", "")
    ]
    stored = Document.objects.values_list("source_path", "unit", "date").get()
    assert stored == ("ok.txt", "RH", datetime.date(2024, 1, 31))
    assert list((storage_folder / "zips").iterdir()) == []


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"a.txt": "a"})[:-9], "damaged or incomplete"),
        (zipped({"[Content_Types].xml": "a"}), "office document"),
        (zipped({"folder/": ""}), "no documents"),
        (zipped(dict.fromkeys("abcd", "a")), "may hold 3 files"),
        (zipped(dict.fromkeys("ab", bytes(9 * 2**20))), "may expand to"),
    ],
    ids=["cut", "office", "empty", "many", "expanding"],
)
def test_a_zip_beyond_the_limits_is_refused_whole(send, monkeypatch, data, words):
    monkeypatch.setattr(zips, "MOST_FILES", 3)
    assert words in send(data).text
    assert not jobs.zip_runs().exists()


@pytest.mark.parametrize("encoding", ["cp850", "utf-8"])
def test_unmarked_names_are_decoded(encoding):
    raw = "ação.pdf".encode(encoding)
    data = zipped({"x" * len(raw): "a"}).replace(b"x" * len(raw), raw)
    assert zips.Zip(io.BytesIO(data), len(data)).paths == ["ação.pdf"]


def test_an_interrupted_unpacking_resumes(send, client, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_FILES", 2)
    url = send(zipped({f"{n}.txt": str(n) for n in range(5)})).json()["url"]
    read = zips.Zip.read
    with monkeypatch.context() as broken:
        broken.setattr(zips.Zip, "read", lambda self, place: 1 / 0 if place == 3 else read(self, place))
        drain("read")
    assert (len(client.get(url).json()["rows"]), Document.objects.count()) == (2, 3)
    Job.objects.update(not_before=jobs.timezone.now())
    drain("read")
    answer = client.get(url).json()
    assert (answer["state"], ["already" in row["html"] for row in answer["rows"]]) == ("done", [False] * 5)


def test_a_labelled_zip_teaches_once_it_is_started(send, client):
    pdf = make_sample("duna/endosso/v1").data
    url = send(zipped({"all/Duna/Endosso/a.pdf": pdf, "all/Other/b.pdf": pdf}), teach="on").json()["url"]
    drain("read")
    assert "Duna / Endosso" in client.get(url).json()["card"]
    assert not Document.objects.exists()
    client.post(url, {"answer": "start"})
    drain("read")
    assert Example.objects.get().template_class.path == "duna/endosso"
    assert "already confirmed as" in client.get(url).json()["rows"][1]["refusal"]


def test_an_archivist_neither_teaches_nor_sees_another_zip(send, client, archivist):
    url = send(zipped({"a.txt": "a"})).json()["url"]
    client.force_login(archivist)
    assert client.get(url).status_code == 404
    assert send(zipped({"a/a.pdf": "a"}), teach="on").status_code == 403
    assert client.post("/upload/", {"file": io.BytesIO(b"%PDF-"), "label": "a"}).status_code == 403


def test_a_zip_that_nobody_starts_is_deleted(send, client, storage_folder):
    send(zipped({"a/a.pdf": "a"}), teach="on")
    jobs.zip_runs().update(created_at=jobs.timezone.now() - 2 * jobs.KEPT_FOR)
    client.get("/upload/")
    assert list((storage_folder / "zips").iterdir()) == []
