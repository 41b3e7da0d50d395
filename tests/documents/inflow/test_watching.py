import zipfile

import pytest
from django.db import OperationalError

from core.errors import RefusedError
from documents.inflow import watching
from documents.models import Document

PDF = b"%PDF-1.4\nbody\n%%EOF\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "rh").mkdir(parents=True)
    return tmp_path / "in"


@pytest.fixture
def wait(db, folder):
    """Looks, lets the seconds pass, looks again, and gives the stored documents' source paths."""
    now = [0]
    watcher = watching.Watcher(folder, lambda: now[0])

    def wait(seconds):
        watcher.look()
        now[0] += seconds
        watcher.look()
        return sorted(Document.objects.values_list("source_path", flat=True))

    return wait


def test_a_pdf_is_taken_only_when_whole_and_quiet(folder, wait):
    (folder / "rh/a.pdf").write_bytes(PDF[:12])
    assert wait(30) == []
    (folder / "rh/a.pdf").write_bytes(PDF)
    assert wait(4) == []
    assert wait(1) == ["rh/a.pdf"]
    (folder / "rh/a.pdf").write_bytes(PDF)
    assert wait(5) == ["rh/a.pdf"]
    assert sorted(path.name for path in (folder / "_received/rh").iterdir()) == ["a (2).pdf", "a.pdf"]


def test_links_and_temporary_names_are_left_alone(folder, wait, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.pdf").write_bytes(PDF)
    (folder / "a.pdf").symlink_to(tmp_path / "out/a.pdf")
    (folder / "out").symlink_to(tmp_path / "out")
    (folder / "b.pdf.part").write_bytes(PDF)
    assert wait(100) == []


def test_refused_files_go_aside_with_the_reason(folder, wait):
    (folder / "photo.jpg").write_bytes(b"picture")
    with zipfile.ZipFile(folder / "day.zip", "w") as archive:
        archive.writestr("a.pdf", PDF)
        archive.writestr("in.zip", "")
    assert wait(60) == ["day.zip/a.pdf"]
    assert "no kind that is read" in (folder / "_refused/photo.jpg.reason.txt").read_text()
    assert (folder / "_refused/day.zip.reason.txt").read_text().startswith("1 of 2 files were taken.\nin.zip")


def test_a_file_stays_until_its_document_is_committed(folder, wait, monkeypatch):
    def fail(*args, **options):
        raise OperationalError

    (folder / "a.pdf").write_bytes(PDF)
    with monkeypatch.context() as broken, pytest.raises(OperationalError):
        broken.setattr(watching, "receive_document", fail)
        wait(5)
    assert wait(0) == ["a.pdf"]


def test_an_unreachable_folder_is_waited_for(folder, wait):
    (folder / "a.pdf").write_bytes(PDF)
    away = folder.rename(folder.with_name("away"))
    assert wait(5) == []
    away.rename(folder)
    assert wait(5) == ["a.pdf"]


def test_the_data_folder_cannot_be_watched(settings):
    with pytest.raises(RefusedError, match="own data"):
        watching.Watcher(settings.DATA_DIR.parent)


def test_a_folder_or_a_zip_names_its_process(folder, wait):
    (folder / "Processo 12-2024").mkdir()
    (folder / "Processo 12-2024/a.pdf").write_bytes(PDF)
    with zipfile.ZipFile(folder / "23000.012345_2024-11.zip", "w") as archive:
        archive.writestr("b.txt", "b")
    wait(5)
    numbers = Document.objects.values_list("filename", "custody__dossier_number")
    assert dict(numbers) == {"a.pdf": "12/2024", "b.txt": "23000.012345/2024-11"}


def test_a_manifest_describes_the_files_that_come_beside_it(folder, wait):
    (folder / "rh/manifesto.csv").write_text("arquivo;id\na.pdf;A\nb.pdf;B\n")
    (folder / "rh/a.pdf").write_bytes(PDF)
    assert wait(5) == []  # A CSV has no end by which to tell that it is whole.
    assert wait(55) == ["rh/a.pdf"]
    for name in ("rh/a.pdf", "b.pdf", "rh/b.pdf"):
        (folder / name).write_bytes(name.encode().join([PDF, PDF]))
    wait(300)
    wait(2)
    assert sorted(Document.objects.values_list("source_path", "external_id")) == [
        *(("b.pdf", ""), ("rh/a.pdf", ""), ("rh/a.pdf", "A"), ("rh/b.pdf", "B"))
    ]
    assert (folder / "_received/rh/manifesto.csv").exists()


@pytest.mark.parametrize(
    ("manifests", "reason"),
    [
        ({"manifest.csv": "file,id\nz.pdf,Z"}, "Row 2: None of these files is “z.pdf”."),
        ({"manifest.csv": "name,id\na.pdf,A"}, "needs a column named “file”"),
        (
            {"manifest.csv": "file,id\na.pdf,A", "manifest.tsv": "file\tid\na.pdf\tB"},
            "more than one manifest",
        ),
    ],
)
def test_a_manifest_of_no_use_goes_aside_and_its_files_go_in(folder, wait, manifests, reason):
    for name, text in manifests.items():
        (folder / name).write_text(text)
    (folder / "a.pdf").write_bytes(PDF)
    assert wait(60) == ["a.pdf"]
    wait(600)
    assert reason in (folder / "_refused/manifest.csv.reason.txt").read_text()
    assert Document.objects.get().external_id == ""
