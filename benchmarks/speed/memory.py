"""Memory over a long run."""

from benchmarks.speed.lab import children, megabytes, report

STEPS, STEP, QUICK_STEP = 10, 1000, 12


def memory(lab):
    """The files are uploaded again and again as new copies, and all their background work is done."""
    lab.learn(lab.first_of_each_class(3))
    step = QUICK_STEP if lab.quick else STEP
    if lab.quick:
        lab.skip_indexing()
    with lab.serve("--workers", 1) as site:
        for done in range(step, STEPS * step + 1, step):
            for start in range(0, step, len(lab.files)):
                lab.upload_all(site, lab.files[: step - start], f"{done} {start}")
            lab.wait_while("core_job", 1)
            workers = children(site.process.pid)
            readers = [child for worker in workers for child in children(worker)]
            sizes = [sum(map(megabytes, pids)) for pids in ([site.process.pid], workers, readers)]
            report(
                f"after {done:,}", "site {:.0f} MB, workers {:.0f} MB, their readers {:.0f} MB".format(*sizes)
            )
        assert not lab.query("SELECT 1 FROM documents_document WHERE status = 'queued'")
