import json
import os
import signal
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from documents.reading import Problem, ReaderUnavailableError, Reading, UnreadableError, protocol
from documents.reading.pool import Pool
from tests.documents.reading.samples import handmade, pages, stream

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")

GOOD = pages("Boleto")


@pytest.fixture
def pool():
    pool = Pool(size=2, requests=20)
    yield pool
    pool.close()


def read(pool, data=GOOD, **options):
    return Reading.from_json(json.loads(pool.run("read", data, {"password": None}, **options))).text


def pids(pool):
    return {child.process.pid for child in pool._children}


def signal_during_requests(monkeypatch, pool, signals):
    """Freeze the child before it can answer, then signal it once the file is in its pipe."""
    send = protocol.send

    def interrupted(pipe, header, body):
        if not (header and signals):
            return send(pipe, header, body)
        (pid,) = pids(pool)
        os.kill(pid, signal.SIGSTOP)
        send(pipe, header, body)
        return os.kill(pid, signals.pop())

    monkeypatch.setattr(protocol, "send", interrupted)


def test_a_child_is_reused_and_then_retired(pool):
    read(pool)
    first = pids(pool)
    for _ in range(18):
        read(pool)
    assert pids(pool) == first
    assert [read(pool), read(pool)] == ["Boleto"] * 2
    assert pids(pool).isdisjoint(first)


def test_a_child_killed_mid_file_gets_one_more_try(pool, monkeypatch):
    signals = [signal.SIGKILL]
    signal_during_requests(monkeypatch, pool, signals)
    assert (read(pool), signals) == ("Boleto", [])


@pytest.mark.parametrize("signals", [[signal.SIGKILL] * 2, [signal.SIGSTOP]], ids=["killed twice", "hung"])
def test_a_file_that_never_finishes_is_too_complex_and_the_next_is_read(pool, monkeypatch, signals):
    signal_during_requests(monkeypatch, pool, list(signals))
    with pytest.raises(UnreadableError, match=Problem.TOO_COMPLEX):
        read(pool, seconds=0.3)
    assert read(pool) == "Boleto"


def test_a_file_that_exhausts_memory_is_too_complex_and_the_next_is_read(pool):
    packer = zlib.compressobj(1)
    content = b"".join(packer.compress(b" " * 2**20) for _ in range(400)) + packer.flush()
    with pytest.raises(UnreadableError, match=Problem.TOO_COMPLEX):
        read(pool, handmade(stream(content, b"/Filter /FlateDecode")))
    assert read(pool) == "Boleto"


def test_threads_get_their_own_answers(pool):
    texts = [f"Documento {number}" for number in range(30)]
    files = [pages(text) for text in texts]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(lambda data: read(pool, data), files)) == texts
    assert len(pids(pool)) <= 2


def test_a_fork_starts_its_own_child_and_leaves_ours_alone(pool):
    read(pool)
    ours = pids(pool)
    if (fork := os.fork()) == 0:
        try:
            os._exit(0 if read(pool) == "Boleto" and pids(pool).isdisjoint(ours) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(fork, 0)[1] == 0
    assert (read(pool), pids(pool)) == ("Boleto", ours)


def test_a_child_ends_when_its_parent_dies():
    script = (
        "import os; from documents.reading.pool import *; print(Pool()._start().process.pid, flush=True);"
    )
    pid = int(subprocess.check_output([sys.executable, "-c", script + "os._exit(0)"]))

    def running():
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 10
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not running()


def test_a_broken_installation_is_not_blamed_on_the_file(pool, monkeypatch, tmp_path):
    (tmp_path / "pypdfium2.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ReaderUnavailableError):
        read(pool)
