"""Tells SQLite's planner which indexes narrow a search little.

Without statistics it expects ten rows for any value, and reads a whole unit or status to find fifty ids.
ANALYZE would make the plans depend on the day it last ran, so the same estimates are written everywhere.
"""

from typing import Any

from django.apps import apps
from django.db import connections
from django.db.models import BooleanField, Field

ROWS = 2**20  # What SQLite assumes of a table.
ROWS_A_UNIT, ROWS_A_STATE, ROWS_A_KEY = 10_000, 1000, 10
# Besides those with choices, the columns whose values many rows share.
SHARED = {"reason", "flag", "template_class_id", "rule_id", "field_id", "profile_id", "user_id"}
TUNED_BY_HAND = ("core", "models_registry")


def write_estimates(using: str, **_signal: Any) -> None:
    """Store the estimates. Call it after migrating, since SQLite forgets those of a rebuilt table."""
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    tables = {
        model._meta.db_table: {field.column: field for field in model._meta.concrete_fields}
        for model in apps.get_models()
        if model._meta.app_label not in TUNED_BY_HAND and model.__module__.startswith("documents.")
    }
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT t.name, i.name, c.name FROM sqlite_master t, pragma_index_list(t.name) i, "
            "pragma_index_info(i.name) c WHERE t.type = 'table' AND NOT i.partial ORDER BY c.seqno"
        )
        indexes: dict[tuple[str, str], list[Any]] = {}
        for table, index, column in cursor.fetchall():
            if table in tables:
                indexes.setdefault((table, index), []).append(tables[table].get(column))
        rows = [(*names, line) for names, fields in indexes.items() if (line := _estimate(fields))]
        cursor.execute("ANALYZE sqlite_master")  # Creates the table.
        cursor.execute("DELETE FROM sqlite_stat1")
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", rows)
        cursor.execute("ANALYZE sqlite_master")  # Reads it again.


def _is_coarse(field: "Field[Any, Any] | None") -> bool:
    if field is None:
        return False
    return bool(field.choices) or isinstance(field, BooleanField) or field.column in {"unit", *SHARED}


def _estimate(fields: list[Any]) -> str:
    """Write an index's line of sqlite_stat1: all rows, then those matching one column, two, and so on.

    It is empty where SQLite's own guess serves.
    """
    if len(fields) > 1 and fields[0] and fields[0].primary_key:  # Or the key's own index would always win.
        return f"{ROWS}{' 1' * len(fields)}"
    if not _is_coarse(fields[0]):
        return ""
    rows = [ROWS, ROWS_A_UNIT if fields[0].column == "unit" else ROWS_A_STATE]
    for field in fields[1:]:
        rows.append(max(rows[-1] // 20, 1) if _is_coarse(field) else min(rows[-1], ROWS_A_KEY))
    return f"{' '.join(map(str, rows))} noskipscan"
