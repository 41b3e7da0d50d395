from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('documents', '0017_earlier_splits'),
        ('models_registry', '0007_followed_revisions'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name='document',
            name='sha256',
            field=models.CharField(db_index=True, max_length=64),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['unit', 'status', 'uploaded_at', 'id'], name='documents_d_unit_e851e6_idx'),
        ),
    ]
