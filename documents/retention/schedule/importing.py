"""Comparing a table that has been read with an edition's stored rules, and storing it."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import storable
from documents.retention import jobs
from documents.retention.custody.impact import Impact, impact_of
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import catch_up, lock_custody
from documents.retention.models import Edition, Rule
from documents.retention.schedule.editing import FIELDS, as_changed, path_of, store_change
from documents.retention.schedule.hierarchy import parent_code
from documents.retention.schedule.reading import Table

IMPORTED = Action("schedule.imported", gettext_lazy("Imported a retention schedule"))
OUTCOMES = ("added", "updated", "unchanged", "differs", "skipped")
MAX_NAME = 200


def find_edition(name: str) -> Edition:
    """The edition of that name, or a new one that is not saved yet."""
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= MAX_NAME:
        raise RefusedError("bad_name", _("An edition needs a name of up to 200 characters."))
    same = (edition for edition in Edition.objects.all() if edition.name.casefold() == name.casefold())
    edition = next(same, Edition(name=name))
    if edition.retired:
        raise ConflictError("edition_retired", _("A retired edition cannot be changed."))
    return edition


def compare(table: Table, edition: Edition, update: bool) -> dict[str, Rule]:
    """Set each row's outcome, and return the edition's rules by code.

    A stored rule is replaced only on request, as an archivist may have completed it since. It keeps its
    suspension by holds unless the row says otherwise.
    """
    stored = {rule.code: rule for rule in edition.rules.all()} if edition.pk else {}
    for row in table.kept:
        if rule := stored.get(row.rule.code):
            if row.suspended is None:
                row.rule.suspended_by_holds = rule.suspended_by_holds
            same = _values(rule) == _values(row.rule)
            row.outcome = "unchanged" if same else "updated" if update else "differs"
    return stored


def replacements(table: Table, stored: dict[str, Rule]) -> dict[Rule, Rule]:
    """Each stored rule that would be replaced, and its new terms. Call with the result of `compare`."""
    updated = ((stored[row.rule.code], row.rule) for row in table.kept if row.outcome == "updated")
    return {old: as_changed(old, _values(new)) for old, new in updated}


def impact_of_update(table: Table, stored: dict[str, Rule]) -> Impact:
    """What replacing the stored rules would do. Call with the result of `compare`."""
    return impact_of({old.pk: new for old, new in replacements(table, stored).items()})


def totals(table: Table) -> dict[str, int]:
    outcomes = Counter(row.outcome for row in table.rows)
    return {name: outcomes[name] for name in OUTCOMES} | {
        "usable": sum(not row.rule.heading for row in table.kept),
        "headings": sum(row.rule.heading for row in table.kept),
        "to_complete": sum(row.rule.to_complete for row in table.kept),
    }


def import_schedule(
    table: Table, name: str, by: User | None, update: bool = False, reason: str = ""
) -> Edition:
    """Store all of the table or none of it. The reason goes into the history of each rule that changes."""
    require_every_unit(by)
    reason = cleaned_reason(reason, required=False)
    with transaction.atomic():
        lock_custody()
        edition = find_edition(name)
        edition.save()
        stored = compare(table, edition, update)
        rows = {row.rule.code: row for row in table.kept}

        def store(code: str) -> Rule | None:
            if code in rows and code not in stored:
                row = rows[code]
                above = row.parent or ""
                if "parent" not in table.layout.fields:
                    # A supplement's rules go under those that the edition already has.
                    above = max(above, parent_code(code, earlier), key=lambda c: (len(c), c))
                rule = Rule(edition=edition, parent=store(above), **_values(row.rule))
                rule.full_path = path_of(rule)
                rule.save()
                stored[code] = rule
            return stored.get(code)

        earlier = set(stored)
        for code in rows:
            store(code)
        for code, row in rows.items():
            if row.outcome == "updated":
                store_change(stored[code], _values(row.rule), by, reason)
        catch_up()
        counts = totals(table)
        if changed := counts["added"] + counts["updated"]:
            IMPORTED.record(by, edition.pk, added=counts["added"], updated=counts["updated"])
    if changed:
        jobs.refresh_suggestions()
    return edition


def _values(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in FIELDS if name != "parent_id"}
