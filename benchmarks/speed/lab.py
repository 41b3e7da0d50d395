"""An installation under measurement, and the labelled files."""

import random
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.core.files.base import ContentFile

from tests.support import Installation


class Lab(Installation):
    def __init__(self, folder, labelled):
        super().__init__(folder)
        self.files = sorted(labelled.glob("*/*.pdf"))
        random.Random(0).shuffle(self.files)
        self.token = self.run("token", "robot", "--role", "admin").stdout.strip()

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
            return list(pool.map(lambda n: self.upload(site, files[n], f"{copy} {n}"), range(len(files))))

    def wait_while(self, rows, pause=0.1):
        while self.query(f"SELECT 1 FROM {rows} LIMIT 1"):
            time.sleep(pause)


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def megabytes(pid, measure="VmRSS"):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields[measure].split()[0]) / 1024


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:.0f} ms, 95% {cuts[18] * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


def report(what, figure):
    print(f"  {what:<58}{figure}", flush=True)
