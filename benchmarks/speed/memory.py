"""Memory over a long run."""

from pathlib import Path

from benchmarks.speed.lab import megabytes, report

DOCUMENTS, STEP = 10_000, 1000


def memory(lab):
    """The files are uploaded again and again as new copies, and all their background work is done."""
    lab.learn(lab.first_of_each_class(3))
    with lab.serve("--workers", 1) as site:
        for done in range(STEP, DOCUMENTS + 1, STEP):
            for start in range(0, STEP, len(lab.files)):
                lab.upload_all(site, lab.files[: STEP - start], f"{done} {start}")
            lab.wait_while("core_job", 1)
            workers = _children(site.process.pid)
            readers = [child for worker in workers for child in _children(worker)]
            sizes = [sum(map(megabytes, pids)) for pids in ([site.process.pid], workers, readers)]
            report(
                f"after {done:,}", "site {:.0f} MB, workers {:.0f} MB, their readers {:.0f} MB".format(*sizes)
            )
        assert not lab.query("SELECT 1 FROM documents_document WHERE status = 'queued'")


def _children(pid):
    return [
        child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]
