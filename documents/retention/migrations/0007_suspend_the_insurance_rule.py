from django.db import migrations
from django.db.models import Q

SHIPPED = {
    "edition__name": "Triagem",
    "code": "SUSEP 605",
    "subject": "Documentos de operações de seguro",
    "current_months": 60,
    "current_event": "O mais recente entre o ato, o fim da vigência do contrato e a extinção das obrigações",
    "intermediate_months": None,
    "intermediate_event": "",
    "destination": "elimination",
}


def suspend(apps, schema_editor):
    """Let holds suspend the shipped insurance rule, unless it was edited."""
    rules = apps.get_model("retention", "Rule").objects.filter(**SHIPPED, changes=None)
    if rules.update(suspended_by_holds=True):
        custodies = apps.get_model("retention", "Custody").objects
        held = apps.get_model("retention", "HeldDocument").objects.values("document")
        dossiers = custodies.filter(pk__in=held).exclude(dossier="").values("dossier")
        _compute_again(apps, custodies.filter(Q(pk__in=held) | Q(dossier__in=dossiers)))


def forget(apps, schema_editor):
    custodies = apps.get_model("retention", "Custody").objects
    _compute_again(apps, custodies.filter(Q(state="suspended") | Q(suspended_days__gt=0)))
    custodies.filter(state="suspended").update(state="event")


def _compute_again(apps, custodies):
    if custodies.update(outdated=True):
        apps.get_model("core", "Job").objects.create(kind="outdated_terms", queue="read", priority=-1)


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial"), ("retention", "0006_suspension")]

    operations = [migrations.RunPython(suspend, forget)]
