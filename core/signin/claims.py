"""What an ID token says about a person, in the terms of the group mappings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.models import GroupMapping
from core.text import storable

GOOGLE = "https://accounts.google.com"
GROUP_CLAIMS = ("groups", "roles")
LONGEST_SUBJECT = 255
MOST_GROUPS = 5000

Kind = GroupMapping.Kind


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    name: str  # Only suggests a username. It proves nothing.
    memberships: frozenset[tuple[str, str]]  # Each a mapping's kind and name.
    groups_left_out: bool  # Entra sends a marker instead of more than 200 groups.


def person_in(claims: Mapping[str, Any], issuer: str) -> Person:
    subject = _text(claims.get("sub"))
    if not subject or subject != storable(subject) or len(subject) > LONGEST_SUBJECT:
        raise RefusedError("invalid_subject", _("The provider did not say who you are."))
    memberships = {(Kind.GROUP.value, name) for claim in GROUP_CLAIMS for name in _texts(claims.get(claim))}
    email, domain = _text(claims.get("email")).lower(), _text(claims.get("hd")).lower()
    if email and claims.get("email_verified") in (True, "true"):
        # Anyone may keep a private Google account under an address that was once theirs.
        if issuer != GOOGLE or domain or email.endswith("@gmail.com"):
            memberships.add((Kind.EMAIL.value, email))
        if domain:
            memberships.add((Kind.DOMAIN.value, domain))
    elsewhere = claims.get("_claim_names")
    left_out = bool(claims.get("hasgroups")) or (isinstance(elsewhere, dict) and "groups" in elsewhere)
    name = _text(claims.get("preferred_username")) or email
    return Person(issuer, subject, name, frozenset(memberships), left_out)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _texts(value: object) -> list[str]:
    items = value[:MOST_GROUPS] if isinstance(value, list) else [value]
    return [text for text in map(_text, items) if text]
