import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('documents', '0013_scans_left'),
    ]

    operations = [
        migrations.CreateModel(
            name='Band',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Sketch',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='sketch', serialize=False, to='documents.document')),
                ('values', models.BinaryField()),
            ],
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['status', 'base_revision'], name='documents_d_status_6f7347_idx'),
        ),
        migrations.AddField(
            model_name='band',
            name='sketch',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bands', to='documents.sketch'),
        ),
        migrations.AddIndex(
            model_name='band',
            index=models.Index(fields=['key', 'sketch'], name='documents_b_key_c13386_idx'),
        ),
    ]
