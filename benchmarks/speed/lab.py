"""An installation under measurement, and the labelled files."""

import io
import os
import random
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.core.files.base import ContentFile

from benchmarks.running import progress
from tests.support import ROOT, Installation


class Lab(Installation):
    """`sample` is every so many of the files, class after class. `code` may hold another release."""

    def __init__(self, folder, options, code=ROOT):
        super().__init__(folder, PYTHONPATH=str(code), PYTHONDONTWRITEBYTECODE="")
        self.options, self.quick, self.code = options, options.quick, code
        self.files = sorted(options.folder.glob("*/*.pdf"))
        self.sample = self.files[options.every // 2 :: options.every]
        for files in (self.files, self.sample):
            random.Random(0).shuffle(files)
        self.token = self.run("token", "robot", "--role", "admin").stdout.strip()

    def command(self, *args):
        return [sys.executable, str(self.code / "manage.py"), *map(str, args)]

    def learn(self, files):
        for file in files:
            (self.folder / "taught" / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self.folder / "taught" / file.parent.name)
        self.run("learn", self.folder / "taught")

    def first_of_each_class(self, count):
        classes = {}
        for file in self.files:
            classes.setdefault(file.parent, []).append(file)
        return [file for files in classes.values() for file in files[:count]]

    def skip_indexing(self):
        """Spare the time that the examples' own pages would take."""
        self.query("DELETE FROM core_job WHERE kind IN ('index', 'check_bundle')")

    def upload(self, site, file, copy=None, wait=0):
        """A `copy` has the same pages in other bytes, so that it is no duplicate."""
        data = file.read_bytes() + (b"" if copy is None else f"\n%{copy}\n".encode())
        status, answer = site.api(
            self.token, f"/documents?wait={wait}", form={"file": ContentFile(data, file.name)}
        )
        assert status in (200, 202), answer
        return answer

    def upload_all(self, site, files, copy=0):
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(lambda n: self.upload(site, files[n], f"{copy} {n}"), range(len(files)))
            return list(progress(answers, "uploading", len(files)))

    def wait_while(self, rows, pause=0.1):
        def left():
            while count := self.query(f"SELECT count(*) FROM {rows}")[0][0]:
                yield count

        for _count in progress(left(), "waiting for jobs", shown="{item:,} left"):
            time.sleep(pause)


def unpacked(revision, lab):
    """The folder of a revision's code, taken from this repository."""
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(lab.folder / "code", filter="data")
    return lab.folder / "code"


def timed(function, *arguments, clock=time.perf_counter):
    started = clock()
    function(*arguments)
    return clock() - started


def children(pid):
    return [
        child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]


def cpu_seconds(pid):
    """User and system time of a process and of all its descendants, living or ended."""
    return sum(_times(pid)) + sum(map(cpu_seconds, children(pid)))


def ended_seconds(pid):
    """The CPU of a process's children that have ended."""
    return sum(_times(pid)[2:])


def _times(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return [int(count) / os.sysconf("SC_CLK_TCK") for count in ticks]


def megabytes(pid, measure="VmRSS"):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields[measure].split()[0]) / 1024


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:.0f} ms, 95% {cuts[18] * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


def report(what, figure):
    print(f"  {what:<58}{figure}", flush=True)
