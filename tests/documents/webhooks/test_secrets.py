"""Signing secrets at rest."""

import io
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from core.encryption import key_file
from core.jobs import drain
from documents.webhooks import targets
from documents.webhooks.models import WebhookTarget
from documents.webhooks.sending import new_secret, signature


@pytest.fixture(autouse=True)
def data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_the_row_does_not_hold_the_secret(target):
    assert target.secret.startswith("whsec_")
    assert target.secret.removeprefix("whsec_") not in str(WebhookTarget.objects.values().get())


def test_without_the_key_nothing_is_sent_and_that_shows_until_the_secret_is_replaced(
    target, receiver, client, admin
):
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    key_file().unlink()
    targets.send_test(target)
    drain("notify")

    assert receiver.requests == []
    assert "Cannot sign" in client.get("/webhooks/").text
    assert "Not sent: the secret cannot be decrypted" in client.get(f"/webhooks/{target.pk}/").text
    with pytest.raises(CommandError, match="Problems: 1"):
        call_command("verify", stdout=(out := io.StringIO()))
    assert f"undecryptable  webhook {target.pk}" in out.getvalue()

    targets.replace_secret(target, by=admin)
    targets.retry_deliveries(target)
    drain("notify")

    [sent] = receiver.requests
    id, timestamp = sent.headers["webhook-id"], sent.headers["webhook-timestamp"]
    assert sent.headers["webhook-signature"] == signature(target.secret, id, timestamp, sent.body)
    assert "Cannot sign" not in client.get("/webhooks/").text
    call_command("verify", stdout=io.StringIO())


def table_bytes():
    """What the database has on disk, as far as the webhooks' table may lie in it."""
    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        return file.read_bytes() + file.with_name(f"{file.name}-wal").read_bytes()
    with connection.cursor() as cursor:
        cursor.execute("CHECKPOINT")
        cursor.execute("SELECT pg_read_binary_file(pg_relation_filepath('documents_webhooktarget'))")
        return bytes(cursor.fetchone()[0])


@pytest.mark.django_db(transaction=True)
def test_the_migration_goes_both_ways_and_leaves_no_plain_copy_on_disk():
    secrets = [new_secret() for _ in range(60)]  # Several pages.
    for secret in secrets:
        WebhookTarget.objects.create(url="https://example.com/", events=[], secret=secret)
    loader = MigrationLoader(None)
    [migration] = [one for key, one in loader.disk_migrations.items() if "webhook_secrets" in key[1]]
    before = loader.project_state(("documents", migration.name), at_end=False)

    with connection.schema_editor() as editor:
        migration.unapply(before.clone(), editor)
    try:
        plain = before.apps.get_model("documents.WebhookTarget").objects.order_by("pk")
        assert [target.secret for target in plain] == secrets
        assert secrets[0].encode() in table_bytes()
    finally:
        with connection.schema_editor() as editor:
            migration.apply(before.clone(), editor)

    assert [target.secret for target in WebhookTarget.objects.order_by("pk")] == secrets
    on_disk = table_bytes()
    assert [secret for secret in secrets if secret.encode() in on_disk] == []
