"""ZIPs' Unicode names, and ZIPs inside ZIPs."""

import io
import struct
import unicodedata
import zipfile
import zlib

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from core.errors import RefusedError
from core.jobs import drain
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.inflow import jobs, watching, zips
from documents.inflow.plans import plan_files
from documents.models import Document
from documents.reading import archives
from tests.messages import eml, image, zipped


def opened(data):
    return zips.Zip(io.BytesIO(data), len(data))


def with_unicode_path(name, checked=b"Carta _ 2024.pdf"):
    info = zipfile.ZipInfo("Carta _ 2024.pdf")
    field = b"\x01" + struct.pack("<I", zlib.crc32(checked)) + name
    info.extra = struct.pack("<HHB", 0x5455, 1, 0) + struct.pack("<HH", 0x7075, len(field)) + field
    return zipped({info: "a"})


def watch(folder):
    now = [0]
    watcher = watching.Watcher(folder, lambda: now[0])
    watcher.look()
    now[0] += watching.QUIET_SECONDS
    return watcher.look()


@pytest.fixture
def folder(db, tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@given(
    st.text(st.characters(categories=("L", "Pd")), min_size=1, max_size=30), st.sampled_from(["NFC", "NFD"])
)
def test_a_name_is_composed_whichever_way_it_was_written(name, form):
    written, expected = (
        unicodedata.normalize(form, f"{name}.pdf"),
        unicodedata.normalize("NFC", f"{name}.pdf"),
    )
    assert opened(with_unicode_path(written.encode())).paths == [expected]
    assert opened(zipped({written: "a"})).paths == [expected]


@pytest.mark.parametrize(
    "data", [with_unicode_path(b"Old.pdf", b"renamed since"), with_unicode_path(b"\xff")]
)
def test_a_stale_or_broken_unicode_path_is_ignored(data):
    assert opened(data).paths == ["Carta _ 2024.pdf"]


def test_a_watched_zip_with_a_unicode_path_meets_its_manifest(folder, shared_data):
    (folder / "a.zip").write_bytes((shared_data / "tricky/zip-unicode-path-a.zip").read_bytes())
    assert watch(folder) == {"_received": 1}
    assert Document.objects.values_list("filename", "external_id").get() == ("Carta – 2024.pdf", "Z-a")


def test_inner_zips_are_unpacked_in_slices_each_with_its_manifest(staff, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_FILES", 1)
    third = zipped({"c.txt": "c", "deep.zip": zipped({"d.txt": "d"})})
    inner = zipped({"x/a.txt": "b", "manifest.csv": "arquivo;id\na.txt;INNER\nz.txt;Z", "third.zip": third})
    data = zipped(
        {
            "a.txt": "a",
            "in.zip": inner,
            "manifesto.csv": "arquivo;id\na.txt;OUTER",
            "m.eml": eml(("e.txt", b"e")),
        }
    )
    run = jobs.receive_zip(ContentFile(data, "a.zip"), by=staff)
    drain("read")
    run.refresh_from_db()
    assert dict(Document.objects.exclude(filename="e.txt").values_list("source_path", "external_id")) == {
        **{"a.txt": "OUTER", "in.zip/x/a.txt": "INNER", "in.zip/third.zip/c.txt": "", "m.eml": ""}
    }
    assert Document.objects.get(filename="e.txt").source_path == "m.eml"
    refused = [(row["path"], row["refusal"]) for row in run.result["rows"] if "refusal" in row]
    assert refused == [
        ("in.zip/third.zip/deep.zip", "ZIPs are opened to a depth of 3. Send this one by itself.")
    ]
    assert run.result["problems"] == ["in.zip/manifest.csv: Row 3: None of these files is “z.txt”."]


def test_a_zip_that_an_earlier_release_was_unpacking_keeps_its_places(staff):
    data = zipped({"in.zip": zipped({"a.txt": "a", "b.txt": "b"}), "c.txt": "c"})
    run = jobs.receive_zip(ContentFile(data, "a.zip"), by=staff)
    del run.options["entries"]
    run.options["files"], run.result["total"] = plan_files(["in.zip", "c.txt"]).files, 2
    run.save(update_fields=["options", "result"])
    drain("read")
    assert Document.objects.values_list("filename", "source_path").get() == ("c.txt", "c.txt")


def test_the_limits_are_shared_by_all_levels(monkeypatch, settings):
    monkeypatch.setattr(archives, "ANY_EXPANSION_BELOW", 2**16)
    with pytest.raises(RefusedError, match="may expand to"):
        opened(zipped({f"{n}.zip": zipped({"a.txt": bytes(2**16)}) for n in range(3)}))
    stored = zipped({"a.txt": bytes(600)}, zipfile.ZIP_STORED)
    settings.MAX_ZIP_BYTES = 1000
    archive = opened(zipped({"1.zip": stored, "2.zip": stored}))
    assert archive.paths == ["1.zip/a.txt", "2.zip"]
    with pytest.raises(RefusedError, match="ZIPs inside a ZIP"):
        archive.read(1)
    monkeypatch.setattr(zips, "MOST_FILES", 3)
    with pytest.raises(RefusedError, match="may hold 3 files"):
        opened(zipped({f"{n}.zip": zipped(dict.fromkeys("ab", "a")) for n in range(2)}))


@pytest.mark.django_db
def test_an_inner_zip_teaches_as_a_folder_and_so_do_images():
    plan = plan_files(["Acme.zip/1.pdf", "Boreal/2.JPG", "Boreal/3.pdf.p7s", "Boreal/4.eml"], teach=True)
    assert [planned["label"] for planned in plan.files] == ["Acme", "Boreal", "Boreal", ""]


def test_a_watched_message_or_image_is_taken_as_soon_as_it_has_its_end(folder):
    files = {"a.eml": eml(("a.txt", b"a")), "b.jpg": image(9, 9, "JPEG"), "c.png": image(9, 9)}
    for name, data in files.items():
        (folder / name).write_bytes(data)
        (folder / f"cut-{name}").write_bytes(data[:-9])
    watch(folder)
    assert sorted(Document.objects.values_list("filename", flat=True)) == list(files)


def test_an_erasure_reaches_into_a_watched_zip_in_a_zip(folder, admin, django_capture_on_commit_callbacks):
    inner = {"in.zip": zipped({"goes.txt": "a", "stays.txt": "b"}), "only.zip": zipped({"again.txt": "a"})}
    (folder / "a.zip").write_bytes(zipped(inner))
    watch(folder)
    with django_capture_on_commit_callbacks(execute=True):
        erase_documents([Document.objects.get(filename="goes.txt").pk], Way.ERASURE, by=admin)
    left = opened((folder / "_received/a.zip").read_bytes())
    assert (left.paths, left.read(0).read()) == (["in.zip/stays.txt"], b"b")
