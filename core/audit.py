"""Recording in the audit log. Every entry is made by `Action.record`."""

import uuid

from django.utils.functional import Promise

from core.auditing.hashes import digest
from core.auditing.linking import link_after_commit
from core.models import AuditEntry, User

LABELS: dict[str, str | Promise] = {}


class Action:
    """A kind of entry, declared beside the code that records it."""

    def __init__(self, code: str, label: str | Promise) -> None:
        self.code = code
        LABELS[code] = label

    def record(self, actor: User | None, subject: object = "", **details: object) -> AuditEntry:
        """Add an entry. Call it inside the transaction that makes the change, with ids and codes only."""
        entry = AuditEntry(actor=actor, action=self.code, subject=str(subject), details=details)
        entry.uid = uuid.uuid4()
        entry.digest = digest(entry)
        entry.save()
        link_after_commit()
        return entry
