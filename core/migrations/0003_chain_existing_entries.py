"""Chains the entries that were recorded before there was a chain, in the order of their ids."""

import uuid

from django.db import migrations

from core.auditing.hashes import digest, link_hash

STATEMENT = "UPDATE core_auditentry SET uid = %s, digest = %s, sequence = %s, previous = %s, hash = %s WHERE id = %s"


def chain(apps, schema_editor):
    connection = schema_editor.connection
    entries = apps.get_model("core", "AuditEntry").objects.using(connection.alias).order_by("id")
    Head = apps.get_model("core", "AuditHead")
    if Head.objects.using(connection.alias).exists():
        return  # Run again, this must not give a tampered log a new chain.
    head, batch = Head(pk=1), list(entries[:2000])
    while batch:
        rows = []
        for entry in batch:
            entry.uid, previous = uuid.uuid4(), head.hash
            entry.digest = digest(entry)
            head.count += 1
            head.hash = link_hash(previous, head.count, entry.pk, entry.digest)
            rows.append((entry.uid.hex, entry.digest, head.count, previous, head.hash, entry.pk))
        with connection.cursor() as cursor:
            cursor.executemany(STATEMENT, rows)
        head.save(using=connection.alias)
        batch = list(entries.filter(id__gt=batch[-1].pk)[:2000])


class Migration(migrations.Migration):
    dependencies = [("core", "0002_audit_chain")]

    operations = [migrations.RunPython(chain, migrations.RunPython.noop)]
