from django.db import migrations, models

from core.text import fold
from documents.fields.keys import NameKey, Rank
from documents.fields.ranking import rank_of

BATCH = 5000


def fill_keys(apps, schema_editor):
    values, last = apps.get_model("fields", "Value").objects.order_by("pk"), 0
    statement = 'UPDATE fields_value SET "key" = %s, "rank" = %s WHERE id = %s'
    with schema_editor.connection.cursor() as cursor:
        while rows := list(values.filter(pk__gt=last).values_list("pk", "name", "type", "value")[:BATCH]):
            keys = [(fold(name), rank_of(type, value), pk) for pk, name, type, value in rows]
            cursor.executemany(statement, keys)
            last = rows[-1][0]
    schema_editor.connection.check_constraints()  # PostgreSQL builds no index while checks are pending.


class Migration(migrations.Migration):
    dependencies = [("fields", "0005_trials")]

    operations = [
        migrations.AddField("value", "key", NameKey(db_default="", default="")),
        migrations.AddField("value", "rank", Rank(null=True)),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddIndex(
            "value", models.Index(fields=["key", "flag", "rank", "document"], name="values_in_order")
        ),
        migrations.AddIndex(
            "value", models.Index(fields=["document", "key", "flag", "rank"], name="values_of_a_document")
        ),
    ]
