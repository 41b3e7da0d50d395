"""Encrypt the webhooks' secrets, and leave no plain copy in the table's old pages."""

from django.db import migrations, models, transaction

from core.encryption import decrypt, encrypt

SCRUB = {"postgresql": "VACUUM FULL documents_webhooktarget", "sqlite": "PRAGMA wal_checkpoint(TRUNCATE)"}


def encrypt_secrets(apps, schema_editor):
    targets = list(apps.get_model("documents.WebhookTarget").objects.all())
    for target in targets:
        target.encrypted_secret = encrypt(target.secret)
        target.save()
    if targets:
        transaction.on_commit(lambda: schema_editor.execute(SCRUB[schema_editor.connection.vendor]))


def decrypt_secrets(apps, schema_editor):
    for target in apps.get_model("documents.WebhookTarget").objects.all():
        target.secret = decrypt(target.encrypted_secret)
        target.save()


class Migration(migrations.Migration):
    dependencies = [("documents", "0019_units_from_text")]

    operations = [
        migrations.AddField("webhooktarget", "encrypted_secret", models.TextField(null=True)),
        migrations.AlterField("webhooktarget", "secret", models.CharField(max_length=64, null=True)),
        migrations.RunPython(encrypt_secrets, decrypt_secrets),
        migrations.RemoveField("webhooktarget", "secret"),
        # SQLite does this by copying the table, and `secure_delete` zeroes the pages of the old one.
        migrations.AlterField("webhooktarget", "encrypted_secret", models.TextField()),
        migrations.AlterField(
            "webhookdelivery",
            "fault",
            models.CharField(
                blank=True,
                choices=[
                    ("private_address", "The address is not public"),
                    ("unresolved", "The host name was not found"),
                    ("timeout", "No answer in time"),
                    ("tls", "The certificate or the TLS handshake failed"),
                    ("connection", "The connection failed"),
                    ("undecryptable", "Not sent: the secret cannot be decrypted"),
                ],
                max_length=16,
            ),
        ),
    ]
