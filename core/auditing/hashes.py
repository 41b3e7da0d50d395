"""What the audit chain hashes. Every stored chain and export depends on this form: it must never change."""

import hashlib
import json
from datetime import UTC
from decimal import Decimal
from typing import Any

START = "0" * 64  # What the first entry follows.


def content(entry: Any) -> str:
    """Write an entry as one line of ASCII, the same from any database and in any time zone."""
    # Milliseconds, because `dumpdata` keeps no more. SQLite gives None for a time that was overwritten.
    at = entry.at and entry.at.astimezone(UTC).isoformat(timespec="milliseconds")
    details = json.loads(json.dumps(entry.details), parse_float=_number)
    values = [str(entry.uid), at, entry.actor_id, entry.action, entry.subject, details]
    return json.dumps(values, sort_keys=True, separators=(",", ":"))


def digest(entry: Any) -> str:
    return _sha256(content(entry))


def link_hash(previous: str, sequence: int, pk: int, entry_digest: str) -> str:
    return _sha256(f"{previous}:{sequence}:{pk}:{entry_digest}")


def _number(text: str) -> int | float:
    """Parse a JSON decimal, giving a whole number as an int.

    PostgreSQL writes 1e+23 out in full and drops the sign of -0.0, which would otherwise change the hash.
    """
    exact = Decimal(text)
    return int(exact) if exact == int(exact) else float(text)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
