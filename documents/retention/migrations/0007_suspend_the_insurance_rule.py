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
        if custodies.filter(Q(pk__in=held) | Q(dossier__in=dossiers)).update(outdated=True):
            _enqueue(apps, "outdated_terms")


def forget(apps, schema_editor):
    """Leave only a state and a kind of job that the earlier release knows."""
    custodies = apps.get_model("retention", "Custody").objects
    suspended = custodies.filter(Q(state="suspended") | Q(suspended_days__gt=0))
    records = apps.get_model("retention", "Record").objects.filter(pk__in=suspended.values("pk"))
    for rule in records.exclude(rule=None).values_list("rule", flat=True).distinct():
        _enqueue(apps, "reschedule", rule)
    custodies.filter(state="suspended").update(state="event")


def _enqueue(apps, kind, subject=""):
    apps.get_model("core", "Job").objects.create(kind=kind, subject=subject, queue="read", priority=-1)


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial"), ("retention", "0006_suspension")]

    operations = [migrations.RunPython(suspend, forget)]
