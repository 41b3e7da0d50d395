"""The schema that the database has, which may be older than the code's."""

from collections.abc import Iterable
from typing import Any

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from core.errors import RefusedError

SIGNS_OF_USE = ("core_user", "core_auditentry", "documents_document")


def applied_migrations() -> list[str]:
    return sorted(f"{app}.{name}" for app, name in MigrationRecorder(connection).applied_migrations())


def models_at(migrations: Iterable[str]) -> Apps:
    """Give the models as these migrations left them. Refuses migrations that this release does not know."""
    loader, nodes = MigrationLoader(None), _nodes(migrations)
    if unknown := nodes - set(loader.graph.nodes):
        message = f"A later release of Triagem wrote this data ({'.'.join(min(unknown))}). Use that release."
        raise RefusedError("newer_schema", message)
    return loader.graph.make_state(nodes=sorted(nodes), real_apps=loader.unmigrated_apps).apps


def tables_of(apps: Apps) -> dict[str, Any]:
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def migrate_to(migrations: Iterable[str]) -> None:
    """Migrate until exactly these are applied. Going back drops data, so this is for an empty database."""
    wanted = _nodes(migrations)
    for backwards in (True, False):
        executor = MigrationExecutor(connection)
        applied = set(executor.loader.applied_migrations)
        chosen = applied - wanted if backwards else wanted - applied
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        plan = [(one, backwards) for one, _ in everything if (one.app_label, one.name) in chosen]
        if plan:
            executor.migrate([], plan[::-1] if backwards else plan)


def is_in_use() -> bool:
    """Say whether anyone has used this database. The rows that Triagem adds by itself do not count."""
    with connection.cursor() as cursor:
        for table in set(SIGNS_OF_USE) & set(connection.introspection.table_names(cursor)):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _nodes(migrations: Iterable[str]) -> set[tuple[str, str]]:
    return {(app, name) for app, _, name in (migration.partition(".") for migration in migrations)}
