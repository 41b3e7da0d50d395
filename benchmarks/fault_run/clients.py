"""Senders and reviewers that use the API, try again as real ones would, and note what was acknowledged."""

import hashlib
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.client import HTTPException
from queue import Empty, Queue
from typing import Any

from django.core.files.base import ContentFile

from documents.samples import Sample, make_sample
from tests.support import Site, eventually

SENDERS, REVIEWERS = 4, 2
REVIEW_EVERY = 4
RETRY_SECONDS = 0.5


class GaveUpError(Exception):
    pass


@dataclass
class Ledger:
    uploads: dict[str, str] = field(default_factory=dict)  # Id by digest.
    decisions: dict[str, str] = field(default_factory=dict)  # Class by id.
    answers: Counter[str] = field(default_factory=Counter)
    surprises: list[str] = field(default_factory=list)


class Clients:
    def __init__(self, port: int, token: str) -> None:
        self.site, self.token = Site(f"http://127.0.0.1:{port}", None, None), token
        self.ledger = Ledger()
        self.to_send: Queue[tuple[Sample, bool]] = Queue()
        self.to_review: Queue[tuple[str, str]] = Queue()
        self.ending, self.counting = threading.Event(), threading.Lock()
        self.offered = 0
        work = [(self.to_send, self.upload)] * SENDERS + [(self.to_review, self._review)] * REVIEWERS
        for arguments in work:
            threading.Thread(target=self._work, args=arguments, daemon=True).start()

    def offer(self, samples: list[Sample]) -> None:
        for sample in samples:
            self.offered += 1
            self.to_send.put((sample, self.offered % REVIEW_EVERY == 0))

    @property
    def unfinished(self) -> int:
        return self.to_send.unfinished_tasks + self.to_review.unfinished_tasks

    def upload(self, sample: Sample, reviewed: bool) -> str:
        status, document = self.call("/documents", sample=sample)
        if status not in (200, 202):
            raise GaveUpError(f"An upload was answered {status}.")
        self.ledger.uploads[hashlib.sha256(sample.data).hexdigest()] = document["id"]
        if reviewed:
            self.to_review.put((document["id"], sample.path))
        return document["id"]

    def decide(self, id: str, path: str) -> bool:
        """False while the document is queued. The version keeps a repeated request from counting twice."""
        while True:
            status, document = self.call(f"/documents/{id}")
            if status != 200:
                raise GaveUpError(f"The acknowledged document {id} was answered {status}.")
            if document["status"] == "queued":
                return False
            if document["status"] == "confirmed":  # It was saved, and the answer was lost.
                break
            status, _ = self.call(f"/documents/{id}/review", {"class": path, "version": document["version"]})
            if status == 200:
                break
            if status != 409:
                raise GaveUpError(f"A review of {id} was answered {status}.")
        self.ledger.decisions[id] = path
        return True

    def teach(self, path: str) -> None:
        """Teach a template and a field. Workers then write to the storage, so a full one stops jobs too."""
        sample = make_sample(path, 0)
        id = self.upload(sample, reviewed=False)
        eventually(lambda: self.decide(id, path))
        field = {"name": "numero", "type": "text", "value": sample.values["numero"]}
        if (answer := self.call(f"/documents/{id}/fields", field))[0] != 200:
            raise GaveUpError(f"A field could not be taught: {answer}")
        self.ledger.answers.clear()

    def call(self, path: str, body: Any = None, sample: Sample | None = None) -> tuple[int, Any]:
        while not self.ending.is_set():
            form = {"file": ContentFile(sample.data, sample.filename)} if sample else None
            try:
                status, answer = self.site.api(self.token, path, form=form, body=body)
            except (OSError, HTTPException):
                self._count("no answer")
            except ValueError as error:
                # Not JSON, such as the page of a 500. A kill can leave no body at all.
                self._count("not JSON" if getattr(error, "doc", True) else "no answer")
            else:
                self._count(f"{status} {answer['reason']}" if status >= 400 else str(status))
                if status < 500:
                    return status, answer
            time.sleep(RETRY_SECONDS)
        raise GaveUpError("The run ended before a request was answered.")

    def _review(self, id: str, path: str) -> None:
        if not self.decide(id, path):
            time.sleep(RETRY_SECONDS)
            self.to_review.put((id, path))

    def _count(self, answer: str) -> None:
        with self.counting:
            self.ledger.answers[answer] += 1

    def _work(self, tasks: Queue[Any], do: Any) -> None:
        while not self.ending.is_set():
            try:
                task = tasks.get(timeout=RETRY_SECONDS)
            except Empty:
                continue
            try:
                do(*task)
            except Exception as error:
                self.ledger.surprises.append(repr(error))
            tasks.task_done()
