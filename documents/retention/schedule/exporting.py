"""An edition as a table that imports again unchanged."""

from documents.retention.models import Edition, Rule
from documents.retention.schedule.hierarchy import code_order
from documents.retention.schedule.periods import describe_months

# Not translated, so that the file reads the same in any installation.
HEADER = (
    "code",
    "subject",
    "current_phase",
    "current_event",
    "intermediate_phase",
    "intermediate_event",
    "destination",
    "notes",
    "scope_note",
    "parent_code",
    "heading_only",
    "to_complete",
    "suspended_by_holds",
)


def export_rows(edition: Edition) -> list[list[str]]:
    rules = sorted(edition.rules.select_related("parent"), key=lambda rule: code_order(rule.code))
    return [_row(rule) for rule in rules]


def period_text(months: int | None) -> str:
    return "" if months is None else describe_months(months)


def _row(rule: Rule) -> list[str]:
    return [
        rule.code,
        rule.subject,
        period_text(rule.current_months),
        rule.current_event,
        period_text(rule.intermediate_months),
        rule.intermediate_event,
        rule.destination,
        rule.notes,
        rule.scope_note,
        rule.parent.code if rule.parent else "",
        *("yes" if flag else "no" for flag in (rule.heading, rule.to_complete, rule.suspended_by_holds)),
    ]
