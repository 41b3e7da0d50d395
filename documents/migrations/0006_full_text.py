"""The database's own full-text index over SearchEntry.words, and entries for the documents that exist."""

from django.db import migrations

from documents.search.words import indexed_words

ADD = "INSERT INTO documents_search(rowid, words) VALUES (new.id, new.words);"
REMOVE = "INSERT INTO documents_search(documents_search, rowid, words) VALUES ('delete', old.id, old.words);"
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE documents_search USING fts5(words, content='documents_searchentry',"
        " content_rowid='id', tokenize='ascii', columnsize=0)",
        f"CREATE TRIGGER documents_search_add AFTER INSERT ON documents_searchentry BEGIN {ADD} END",
        f"CREATE TRIGGER documents_search_remove AFTER DELETE ON documents_searchentry BEGIN {REMOVE} END",
        "CREATE TRIGGER documents_search_change AFTER UPDATE OF words ON documents_searchentry"
        f" WHEN old.words <> new.words BEGIN {REMOVE} {ADD} END",
    ],
    "postgresql": [
        "ALTER TABLE documents_searchentry ADD COLUMN vector tsvector GENERATED ALWAYS AS"
        " (array_to_tsvector(array_remove(string_to_array(words, ' '), ''))) STORED",
        "CREATE INDEX documents_search ON documents_searchentry USING gin (vector)",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER documents_search_{name}" for name in ("add", "remove", "change")),
        "DROP TABLE documents_search",
    ],
    "postgresql": ["ALTER TABLE documents_searchentry DROP COLUMN vector"],
}


def create_index(apps, editor):
    apps.get_model("documents", "SearchEntry").objects.all().delete()
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)
    documents = apps.get_model("documents", "Document").objects.order_by("uploaded_at")
    entries = apps.get_model("documents", "SearchEntry").objects
    jobs = apps.get_model("core", "Job").objects
    rows = documents.values_list("pk", "filename", "external_id", "extraction")
    for pk, filename, external_id, was_read in rows:
        entries.create(document_id=pk, words=indexed_words(filename) + indexed_words(external_id))
        if was_read:
            jobs.create(kind="index", subject=str(pk), queue="ocr", priority=-5)


def drop_index(apps, editor):
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("documents", "0005_search_index"), ("core", "0001_initial")]

    operations = [migrations.RunPython(create_index, drop_index)]
