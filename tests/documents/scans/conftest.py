import pytest

from documents.reading.pool import Pool


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("documents.reading.client._pool", pool := Pool())
    yield monkeypatch
    pool.close()
