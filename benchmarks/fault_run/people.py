"""People who work on the same few documents and templates at once, through the pages. None tries twice."""

import threading
from collections import Counter, defaultdict
from contextlib import closing
from http.client import HTTPConnection
from random import Random
from urllib.parse import urlencode

import psycopg

from benchmarks.fault_run.stack import Stack

CSRF = "0" * 32
NEWEST = "SELECT id, version FROM documents_document WHERE status <> 'queued' AND binned_at IS NULL"
NEWEST += " ORDER BY uploaded_at DESC LIMIT 8"
BINNED = "SELECT id FROM documents_document WHERE binned_at IS NOT NULL"


class Answers:
    """The status of every answer, by act."""

    def __init__(self) -> None:
        self.by_act: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.counting = threading.Lock()

    def add(self, act: str, answer: object) -> None:
        with self.counting:
            self.by_act[act][str(answer)] += 1


class Person:
    """Picks what to act on from the database, where a person would look at a page."""

    def __init__(self, stack: Stack, session: str, template: str, answers: Answers, seed: int) -> None:
        self.stack, self.session, self.template, self.answers = stack, session, template, answers
        self.lots = Random(seed)

    def work(self, rounds: int, done: list[str], enough: threading.Event) -> None:
        """Do every act in each round, in an order of their own. Then review until there has been `enough`."""
        with psycopg.connect(self.stack.postgres.url, autocommit=True) as self.database:
            for _ in range(rounds):
                for act in self.lots.sample(ACTS, len(ACTS)):
                    done.append(self._do(act))
            while not enough.is_set():
                self._do(self.lots.choice(["correct", "undo"]))

    def correct(self) -> None:
        for id, version in self._pick(NEWEST):
            choice = self.lots.choice([self.template, f"{self.template}/{self._new_name()}"])
            self._post(f"/documents/{id}/decide/", choice=choice, version=version)

    def undo(self) -> None:
        for (id,) in self._pick("SELECT id FROM documents_decision WHERE standing ORDER BY id DESC LIMIT 4"):
            self._post(f"/decisions/{id}/undo/")

    def merge(self) -> None:
        for id, parent in self._pick(self._parts("id, parent_id")):
            self._post(f"/classes/{id}/merge/?to={parent}")

    def rename(self) -> None:
        for (id,) in self._pick(self._parts("id")):
            self._post(f"/classes/{id}/rename/", name=self._new_name())

    def divide(self) -> None:
        for (id,) in self._pick(
            f"SELECT id FROM models_registry_templateclass WHERE path = '{self.template}'"
        ):
            if "/divide/" in (page := self._post(f"/classes/{id}/divide/")):
                self._post(page, **{"name-0": self._new_name()})

    def settle(self) -> None:
        for (id,) in self._pick("SELECT id FROM documents_conflict WHERE settled_at IS NULL"):
            self._post(f"/conflicts/{id}/settle/", answer=self.lots.choice(["keep", "move"]))

    def bin(self) -> None:
        for id, _version in self._pick(NEWEST):
            self._post(f"/documents/{id}/bin/")

    def restore(self) -> None:
        for (id,) in self._pick(BINNED):
            self._post("/bin/restore/", id=id)

    def erase(self) -> None:
        for id, _version in self._pick(NEWEST):
            self._post("/person/erase/", id=id, understood="on")

    def _do(self, act: str) -> str:
        self.act = act
        getattr(self, act)()
        return act

    def _parts(self, columns: str) -> str:
        return f"SELECT {columns} FROM models_registry_templateclass WHERE path ^@ '{self.template}/'"

    def _new_name(self) -> str:
        return f"parte-{self.lots.getrandbits(32):x}"

    def _pick(self, sql: str) -> list[tuple]:
        rows = self.database.execute(sql).fetchall()
        return self.lots.sample(rows, min(len(rows), 1))

    def _post(self, path: str, **form: object) -> str:
        """Post a form, and return the address that the answer leads to."""
        headers = {
            "Cookie": f"sessionid={self.session}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(HTTPConnection("127.0.0.1", self.stack.port, timeout=150)) as connection:
            connection.request("POST", path, urlencode(form), headers)
            response = connection.getresponse()
            response.read()
        self.answers.add(self.act, response.status)
        return response.headers.get("Location", "")


ACTS = ["correct"] * 4 + ["undo", "merge", "rename", "divide", "settle", "bin", "restore", "erase"]
