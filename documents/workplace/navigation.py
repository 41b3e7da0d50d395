"""The sidebar and its tabs, drawn from one table.

A page lies under the entry whose address is the longest beginning of its own, so the page of one dossier
needs no line here. Who sees an entry is read from its view's `allow`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from django.urls import get_script_prefix, resolve, reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.access import admits
from core.models import Role, User


@dataclass(frozen=True)
class Entry:
    """A page, or a group of entries that opens at its first."""

    label: str | Promise
    route: str
    below: tuple["Entry", ...] = ()
    count: str = ""  # A key of `counts.counts_for`.
    icon: str = ""  # An id in static/icons.svg.
    every_unit: bool = False  # The page refuses confined users.


def _group(label: str | Promise, *below: Entry, count: str = "", icon: str = "") -> Entry:
    return Entry(label, below[0].route, below, count, icon)


_INBOX = _group(
    _("Inbox"),
    Entry(pgettext_lazy("inbox", "Everything"), "inbox"),
    Entry(_("Templates"), "review", count="templates"),
    Entry(_("Values"), "field-queue", count="values"),
    Entry(_("To split"), "bundles", count="bundles"),
    Entry(pgettext_lazy("tab", "Duplicates"), "duplicates", count="duplicates"),
    Entry(_("Messages"), "messages-to-check", count="messages"),
    Entry(_("Conflicts"), "conflicts", count="conflicts"),
    count="inbox",
    icon="inbox",
)
_DOCUMENTS = _group(
    _("Documents"),
    Entry(_("All documents"), "documents"),
    Entry(_("Customers"), "customers"),
    Entry(_("Saved views"), "saved-views"),
    Entry(_("Bin"), "bin"),
    icon="documents",
)
_TEMPLATES = _group(
    _("Templates"),
    Entry(_("All templates"), "classes"),
    Entry(_("Document types"), "doctypes"),
    icon="templates",
)
_RETENTION = _group(
    _("Retention"),
    Entry(_("To decide"), "retention", count="records"),
    Entry(_("Groups"), "record-groups"),
    Entry(_("Questions"), "questions", count="questions"),
    _group(
        _("Records"),
        Entry(_("All records"), "records"),
        Entry(_("Dossiers"), "dossiers"),
        Entry(_("Legal holds"), "holds"),
        Entry(_("History and backlog"), "history"),
    ),
    _group(
        pgettext_lazy("tab", "Periods"),
        Entry(_("Due dates"), "due", count="due"),
        Entry(_("Disposal batches"), "disposal"),
        Entry(_("Dates and dossiers from fields"), "field-uses", every_unit=True),
        count="due",
    ),
    _group(
        pgettext_lazy("tab", "Rules"),
        Entry(_("Retention schedule"), "schedule"),
        Entry(_("Template rules"), "class-rules"),
    ),
    count="retention",
    icon="retention",
)
_QUALITY = _group(
    _("Quality"),
    Entry(_("Supervision"), "supervision"),
    _group(
        pgettext_lazy("tab", "Recognition"),
        Entry(_("Confusion matrix"), "matrix"),
        Entry(_("Activity"), "activity"),
        Entry(_("Caution"), "caution"),
        Entry(_("Experiments"), "research"),
    ),
    _group(
        _("Examples"),
        Entry(_("Example base"), "base"),
        Entry(_("Likely mislabels"), "mislabels"),
        Entry(_("Rebuild"), "rebuilds"),
    ),
    Entry(_("Values"), "value-checks"),
    Entry(_("Retention models"), "models"),
    icon="quality",
)
_ADMINISTRATION = _group(
    _("Administration"),
    Entry(_("Operations"), "jobs", count="failed-jobs"),
    _group(
        pgettext_lazy("tab", "Access"),
        Entry(_("Users"), "users"),
        Entry(_("Units"), "units"),
        Entry(_("Sign-in settings"), "sign-in-settings"),
    ),
    _group(
        _("Connections"),
        Entry(_("Mailboxes"), "mailboxes", count="failed-mailboxes"),
        Entry(_("API tokens"), "tokens"),
        Entry(_("Webhooks"), "webhooks", count="failed-webhooks"),
        count="failed-connections",
    ),
    _group(
        _("Privacy"),
        Entry(_("A person's documents"), "person"),
        Entry(_("Who read what"), "reads"),
        Entry(_("Audit log"), "audit"),
    ),
    count="failed",
    icon="administration",
)
_HOME = Entry(_("Home"), "home", icon="home")
_EXPORTS = _group(
    _("Exports"),
    Entry(pgettext_lazy("tab", "To export"), "exports", count="exports"),
    Entry(pgettext_lazy("tab", "Profiles"), "export-profiles"),
    Entry(pgettext_lazy("tab", "Withdrawn"), "exports-withdrawn"),
    count="exports",
    icon="exports",
)

SECTIONS = (_HOME, _INBOX, _DOCUMENTS, _TEMPLATES, _EXPORTS, _RETENTION, _QUALITY, _ADMINISTRATION)

# Pages whose addresses do not tell where they belong.
_BELONG_TO = {
    "group": "review",
    "lesson": "field-queue",
    "bundle-undo": "documents",
    "selection-retention": "due",
    "field-remove": "classes",
    "table-remove": "classes",
    "field-rule-remove": "classes",
    "table-rule-remove": "classes",
}


def sections_for(user: User) -> list[Entry]:
    """The sections and tabs that the user may open. For an archivist, retention comes first."""
    sections = _open_to(user, SECTIONS)
    if user.role == Role.ARCHIVIST:
        sections.sort(key=lambda section: section.icon not in ("home", "retention"))
    return sections


def trail_to(sections: Sequence[Entry], path: str, route: str = "") -> tuple[Entry, ...]:
    """The section, tab and inner tab that the page lies under; none for a page of the user's account."""
    if route := _BELONG_TO.get(route, "documents" if route.startswith(("selection-", "upload")) else ""):
        path = reverse(route)
    found = {
        len(address): trail
        for trail in trails(sections)
        if path.startswith(address := reverse(trail[-1].route)) and (trail[-1] != _HOME or path == address)
    }
    return found[max(found)] if found else ()


def trails(entries: Sequence[Entry]) -> Iterator[tuple[Entry, ...]]:
    """For every page, the entries that lead to it."""
    for entry in entries:
        if entry.below:
            yield from ((entry, *rest) for rest in trails(entry.below))
        else:
            yield (entry,)


def _open_to(user: User, entries: Sequence[Entry]) -> list[Entry]:
    kept = []
    for entry in entries:
        below = _open_to(user, entry.below)
        if len(below) > 1:
            kept.append(replace(entry, route=below[0].route, below=tuple(below)))
        elif below:  # One page needs no tabs, and goes by its own name.
            kept.append(replace(below[0], icon=entry.icon))
        elif not entry.below and _may_open(user, entry):
            kept.append(entry)
    return kept


def _may_open(user: User, page: Entry) -> bool:
    return admits(_roles(page.route), user) and not (page.every_unit and user.is_confined)


@cache
def _roles(route: str) -> tuple[Role, ...]:
    view = resolve("/" + reverse(route).removeprefix(get_script_prefix())).func
    return view.allowed_roles  # type: ignore[attr-defined]
