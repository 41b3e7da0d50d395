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
    assert "is not PDF" in (folder / "_refused/photo.jpg.reason.txt").read_text()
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
