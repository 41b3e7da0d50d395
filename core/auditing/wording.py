"""Entries in the reader's words, and finding entries by those words."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Func, Q, QuerySet, TextField
from django.template.defaultfilters import yesno
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from core.audit import LABELS
from core.models import AuditEntry, Role, User
from core.text import fold

NOBODY = _("System or command line")
DETAIL_LABELS = {
    "active": _("Active"),
    "added": _("Terms added"),
    "released": _("Terms released"),
    "date": _("Date"),
    "days": _("Days"),
    "document": _("Document"),
    "documents": _("Documents"),
    "eliminated": _("Eliminated"),
    "examples_lost": _("Examples lost"),
    "notice": _("Public notice"),
    "number": _("Number"),
    "overrides": _("Overrides"),
    "permanent": _("Permanent custody"),
    "records": _("Records"),
    "rule": _("Rule"),
    "spared": _("Spared"),
    "host": _("Address"),
    "events": _("Events"),
    "enrolled": _("Kept as an example"),
    "fields": _("Fields"),
    "role": _("Role"),
    "template": _("Template"),
    "user": _("User"),
    "units": _("Units"),
    "all_units": _("All units"),
    "provider": _("Single sign-on"),
    "second_factor": _("Second factor"),
    "passwords": _("With a password"),
    "reason": _("Reason"),
    "email_changed": _("E-mail address changed"),
}


def action_label(entry: AuditEntry) -> str:
    return str(LABELS.get(entry.action, entry.action))


def readable_details(entry: AuditEntry) -> list[tuple[Any, str]]:
    # A log that was tampered with may hold anything, and must still show.
    details = dict(entry.details) if isinstance(entry.details, dict) else {"?": entry.details}
    if "role" in details and details["role"] in Role.values:
        details["role"] = Role(details["role"]).label
    return [
        (DETAIL_LABELS.get(key) or capfirst(key.replace("_", " ")), _readable(value))
        for key, value in details.items()
    ]


def _readable(value: object) -> str:
    if isinstance(value, bool):
        return str(yesno(value))
    if isinstance(value, dict):
        value = [f"{key}: {_readable(item)}" for key, item in value.items()]
    if isinstance(value, list):
        value = ", ".join(map(_readable, value))
    return "—" if value in (None, "") else str(value)


class _JsonText(Func):
    """A JSON value's keys and values as text. SQLite stores accented letters as escapes, which are undone."""

    template = "(%(expressions)s)::text"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        key = "CASE WHEN typeof(key) = 'text' THEN key ELSE '' END"
        value = "CASE WHEN type IN ('true', 'false') THEN type ELSE coalesce(atom, '') END"
        template = f"(SELECT group_concat({key} || ' ' || {value}, ' ') FROM json_tree(%(expressions)s))"
        return self.as_sql(compiler, connection, template=template, **extra)


def search_entries(entries: QuerySet[AuditEntry], text: str) -> QuerySet[AuditEntry]:
    """Keep the entries in which every word is part of the actor, the action, the subject or the details."""
    users = User.objects.values_list("pk", "username")
    entries = entries.alias(written=_JsonText("details"))
    for word in text.split():
        found = Q(actor__in=_named(word, users)) | Q(action__in=_named(word, LABELS.items()))
        found |= Q(action__icontains=word) | Q(subject__icontains=word) | Q(written__icontains=word)
        if not word.isascii():
            # SQLite ignores the case of ASCII letters only.
            for spelling in (word.lower(), word.upper(), word.title()):
                found |= Q(written__icontains=spelling)
        for key in _named(word, DETAIL_LABELS.items()):
            found |= Q(details__has_key=key)
        for role in _named(word, Role.choices):
            found |= Q(details__role=role)
        if fold(word) in fold(str(NOBODY)).split():
            found |= Q(actor=None)
        entries = entries.filter(found)
    return entries


def _named(word: str, names: Iterable[tuple[Any, Any]]) -> list[Any]:
    return [key for key, name in names if fold(word) in fold(str(name))]
