"""A command's start, an idle site and its first result, beside another release."""

import random
import resource
import statistics
import time
from pathlib import Path

from benchmarks.running import progress, say
from benchmarks.speed.lab import Lab, children, report, spread, timed, unpacked

EXAMPLES = 10
WORKERS = 5  # Of a default `serve`: two that read, and one for each other queue.


def starting(lab):
    """The releases take turns, so that both meet the same load. Each runs once first, to compile its code."""
    labs = _taught(lab)
    for what, arguments in {"--help": ["--help"], "classify, one file": ["classify", lab.sample[0]]}.items():
        seconds = [[] for _ in labs]
        for _ in progress(range(4 if lab.quick else 11), what):
            for one, taken in zip(labs, seconds, strict=True):
                taken.append(timed(one.run, *arguments, clock=_ended_children))
        ours, theirs = (statistics.median(taken[1:]) for taken in seconds)
        report(f"{what}: CPU s", f"{ours:.2f}, {ours / theirs:.2f} of {lab.options.against}'s {theirs:.2f}")


def idle(lab):
    """Both sites run at once. With PostgreSQL, the server's own time is not counted."""
    labs, names = _taught(lab), ["this code", lab.options.against]
    with labs[0].serve() as ours, labs[1].serve() as theirs:
        sites = [ours, theirs]
        for one, site in zip(labs, sites, strict=True):
            while len(one.query("SELECT 1 FROM core_heartbeat")) < WORKERS:
                time.sleep(0.5)
            one.upload_all(site, lab.sample[:1] * 6)  # So that the readers' children run too.
            _settle(one)

        say(f"idling for {(seconds := 20 if lab.quick else 60)} s")
        before = [_nanoseconds(site.process.pid) for site in sites]
        time.sleep(seconds)
        for name, site, start in zip(names, sites, before, strict=True):
            used = (_nanoseconds(site.process.pid) - start) / 1e9
            report(f"{name}: idle, all processes", f"{used / seconds:.2%} of a core")

        figures = {"until a worker takes an upload": _until_taken, "from upload to result": _until_result}
        for what, measure in figures.items():
            waits = [[], []]
            for copy in progress(range(15 if lab.quick else 60), what):
                for one, site, taken in zip(labs, sites, waits, strict=True):
                    time.sleep(random.uniform(0.3, 0.5))  # Out of step with any polling.
                    taken.append(measure(one, site, f"{what} {copy}"))
                    _settle(one)
            for name, taken in zip(names, waits, strict=True):
                report(f"{name}: {what}", spread(taken))


def _until_taken(lab, site, copy):
    lab.upload(site, lab.sample[0], copy)
    return timed(_settle, lab, "kind = 'read' AND state = 'waiting'", 0.002)


def _until_result(lab, site, copy):
    return timed(lab.upload, site, lab.sample[0], copy, 60)


def _taught(lab):
    labs = [lab, Lab(lab.folder / "earlier", lab.options, unpacked(lab.options.against, lab))]
    for one in labs:
        one.env.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
        one.learn(lab.sample[:EXAMPLES])
        one.skip_indexing()
    return labs


def _settle(lab, jobs="state <> 'failed'", pause=0.1):
    while lab.query(f"SELECT 1 FROM core_job WHERE {jobs} LIMIT 1"):
        time.sleep(pause)


def _ended_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _nanoseconds(pid):
    """On a processor, for the living threads of a process and its descendants. Clock ticks are too coarse."""
    own = sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return own + sum(map(_nanoseconds, children(pid)))
