import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('models_registry', '0007_followed_revisions'),
        ('retention', '0007_suspend_the_insurance_rule'),
    ]

    operations = [
        migrations.AddField(
            model_name='custody',
            name='dossier_by_sender',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='custody',
            name='in_process',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='custody',
            name='issuer',
            field=models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='models_registry.templateclass'),
        ),
        migrations.AddField(
            model_name='custody',
            name='mixed',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='custody',
            name='number_key',
            field=models.CharField(blank=True, db_default='', max_length=200),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(fields=['number_key', 'issuer', 'in_process', 'dossier'], name='dossier_numbers'),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(condition=models.Q(('mixed', True)), fields=['dossier'], name='mixed_dossiers'),
        ),
    ]
