"""Twenty people at the review desk while a bulk upload arrives."""

import random
import re
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.running import progress
from benchmarks.speed.lab import megabytes, report, spread, timed

REVIEWERS, COPIES, LOOKING_SECONDS = 20, 3, 2
PASSWORD = "sete-chaves-no-cofre"
USERS = f"""
from core.models import User
for number in range({REVIEWERS}):
    User.objects.create_user(f"revisor-{{number}}", password="{PASSWORD}", role="staff")
"""


def reviewers(lab):
    """From an empty base. Spot checks on a third of what is accepted keep everyone busy."""
    lab.env["TRIAGEM_SPOT_CHECK_SHARE"] = "0.33"
    lab.run("shell", "--command", USERS)
    truth, seconds, errors, finished = {}, defaultdict(list), Counter(), threading.Event()
    with lab.serve() as site, ThreadPoolExecutor(REVIEWERS) as people, ThreadPoolExecutor(3) as senders:
        desks = [Desk(site.url, number, seconds, errors) for number in range(REVIEWERS)]
        working = [people.submit(desk.work, truth, finished) for desk in desks]

        def send(numbered):
            number, file = numbered
            truth[lab.upload(site, file, number)["id"]] = file.parent.name

        try:
            files = lab.files[:100] if lab.quick else lab.files * COPIES
            uploading = timed(list, progress(senders.map(send, enumerate(files)), "uploading", len(files)))
            lab.wait_while("core_job WHERE kind = 'read'", 1)
        finally:
            finished.set()
        for person in working:
            person.result()
        peak = megabytes(site.process.pid, "VmHWM")
    report(f"{len(truth)} uploads", f"{len(truth) / uploading:.0f} a second")
    for step, times in seconds.items():
        report(f"{step} ({len(times)})", spread(times))
    report("errors", dict(errors) or "none")
    report("lines in the log", len(lab.log.read_text().splitlines()))
    report("the web process at its largest", f"{peak:.0f} MB")


class Desk:
    """Asks for what a browser would: the next document, its page image, and the decision."""

    def __init__(self, url, number, seconds, errors):
        self.url, self.seconds, self.errors, self.lots = url, seconds, errors, random.Random(number)
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        form = {"username": f"revisor-{number}", "password": PASSWORD}
        self.open(None, "/sign-in/", form | _hidden(self.open(None, "/sign-in/")))

    def open(self, step, path, form=None):
        started = time.perf_counter()
        try:
            with self.opener.open(self.url + path, form and urlencode(form).encode(), 120) as response:
                page = response.read().decode(errors="replace")
        except (URLError, OSError) as error:
            self.errors[f"{step}: {error}"] += 1
            return ""
        if step:
            self.seconds[step].append(time.perf_counter() - started)
        self.errors.update(re.findall(r'class="notice error" role="alert">([^<]+)', page))
        return page

    def work(self, truth, finished):
        page = ""
        while not finished.is_set():
            if shown := re.search(r'action="/documents/([^/]+)/decide/"', page):
                if f"{shown[1]}/pages/1/" in page:
                    self.open("a page's image, drawn for the first time", f"/documents/{shown[1]}/pages/1/")
                time.sleep(LOOKING_SECONDS * self.lots.uniform(0.5, 1.5))
                form = _hidden(page) | {"choice": truth[shown[1]]}
                page = self.open("a decision and the next document", f"/documents/{shown[1]}/decide/", form)
            else:
                time.sleep(LOOKING_SECONDS * self.lots.uniform(0.5, 1.5))
                page = self.open("asking for a document", "/review/")


def _hidden(page):
    return dict(re.findall(r'name="(csrfmiddlewaretoken|version)" value="([^"]*)"', page))
