"""Checking the audit chain from its first entry to its head."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from core.auditing.hashes import START, digest, link_hash
from core.auditing.linking import link_entries
from core.errors import RefusedError
from core.models import AuditEntry, AuditHead

MOST_LISTED = 20
_HEAD = re.compile(r"(?:(\d{1,18})[:\s]+)?([0-9a-f]{64})", re.ASCII)
_MESSAGES = {
    "changed": _("Entry %(number)s was changed after it was recorded."),
    "inserted": _("Entry %(number)s was inserted from outside Triagem."),
    "missing": _("Entry %(number)s is missing."),
    "out_of_place": _("Entry %(number)s was moved, or does not follow the entry before it."),
    "cut_off": _("The end of the log was cut off, from entry %(number)s on."),
    "head_differs": _("The last entry, %(number)s, does not match the stored head."),
    "noted_head_differs": _("The log up to entry %(number)s is not the one whose head was noted."),
}


@dataclass(frozen=True)
class Problem:
    code: str
    number: int  # The place in the chain.
    id: int | None = None  # The row, where there is one.

    @property
    def message(self) -> str:
        return _MESSAGES[self.code] % {"number": self.number}


@dataclass
class Verdict:
    head: str  # As stored. Worth noting only if the chain is intact.
    linked_now: int
    entries: int = 0
    problem_count: int = 0
    problems: list[Problem] = field(default_factory=list)  # The first few.

    @property
    def intact(self) -> bool:
        return not self.problem_count


def parse_head(text: str) -> tuple[int | None, str]:
    """Read a hash that someone wrote down: NUMBER:HASH from a verification, or a hash from an export."""
    found = _HEAD.fullmatch(text.strip().lower())
    if not found:
        message = _("Give the head as a verification showed it (number:hash), or a hash from an export.")
        raise RefusedError("invalid_head", str(message))
    return (int(found[1]) if found[1] else None), found[2]


def verify_chain(noted_head: str | None = None) -> Verdict:
    """Check every entry's hashes. Other processes may go on writing.

    With `noted_head`, a hash that was written down earlier, also check that the chain still passes through
    it, which proves that nothing before it was rewritten.
    """
    noted = (0, START) if noted_head is None else parse_head(noted_head)
    linked_now = link_entries()
    # In this order, an entry that is linked meanwhile cannot seem to lie beyond the head.
    last = AuditEntry.objects.aggregate(last=Max("sequence"))["last"] or 0
    head = AuditHead.objects.filter(pk=1).first() or AuditHead()
    verdict = Verdict(str(head), linked_now)

    def entries() -> Iterator[AuditEntry]:
        linked = AuditEntry.objects.filter(sequence__lte=max(last, head.count)).order_by("sequence", "id")
        for entry in linked.iterator(chunk_size=500):
            verdict.entries += 1
            yield entry

    for problem in _problems(entries(), head, *noted):
        verdict.problem_count += 1
        if len(verdict.problems) < MOST_LISTED:
            verdict.problems.append(problem)
    return verdict


def _problems(
    entries: Iterator[AuditEntry], head: AuditHead, noted_number: int | None, noted_hash: str
) -> Iterator[Problem]:
    """Yield every break in the chain. It goes on after one, so that an old break cannot hide a new one."""
    reached, previous = 0, START
    met = noted_hash == START and noted_number == 0
    for entry in entries:
        number = entry.sequence or 0
        if number <= reached or number > head.count:
            yield Problem("inserted", number, entry.pk)
            continue
        if number > reached + 1:
            yield Problem("missing", reached + 1)
            previous = entry.previous
        if code := _fault(entry, number, previous):
            yield Problem(code, number, entry.pk)
        reached, previous = number, entry.hash
        met = met or (entry.hash == noted_hash and noted_number in (None, number))
    if reached < max(head.count, noted_number or 0):
        yield Problem("cut_off", reached + 1)
    elif previous != head.hash:
        yield Problem("head_differs", reached)
    if not met and (noted_number or 0) <= reached:
        yield Problem("noted_head_differs", reached if noted_number is None else noted_number)


def _fault(entry: AuditEntry, number: int, previous: str) -> str | None:
    if not entry.digest:
        return "inserted"
    if entry.digest != digest(entry):
        return "changed"
    if entry.previous != previous or entry.hash != link_hash(previous, number, entry.pk, entry.digest):
        return "out_of_place"
    return None
