from django.db import migrations
from django.utils import timezone


def end_access(apps, schema_editor):
    """End the sessions and tokens of users who are deactivated, so that reactivating them revives none."""
    apps.get_model("core", "User").objects.filter(is_active=False).update(session_epoch=1)
    tokens = apps.get_model("core", "ApiToken").objects
    tokens.filter(user__is_active=False, revoked_at=None).update(revoked_at=timezone.now())


def revoke_expiring_tokens(apps, schema_editor):
    """Revoke tokens that have an end, which the older schema would make last for ever."""
    tokens = apps.get_model("core", "ApiToken").objects
    tokens.filter(expires_at__isnull=False, revoked_at=None).update(revoked_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("core", "0006_sign_in")]

    operations = [migrations.RunPython(end_access, revoke_expiring_tokens)]
