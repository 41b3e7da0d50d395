"""Give each member of a dossier its number and issuer, and mark the dossiers that mix issuers.

No record changes its dossier, so no term changes.
"""

import re

from django.db import migrations
from django.db.models import Count, F, Q

NATIONAL = (
    r"^\D*([0-9]{5}\W[0-9]{6}\W?(19|20)[0-9]{2}\W?[0-9]{2}"
    r"|[0-9]{7}\W[0-9]{8}\W?(19|20)[0-9]{2}\W?[0-9]{2}"
    r"|[0-9]{7}\W[0-9]{2}\W?(19|20)[0-9]{2}\W?[1-9]\W?[0-9]{2}\W?[0-9]{4})$"
)
TYPED_PROCESS = re.compile(r"(?:processo|process|proc|sei|nup)(?:administrativo|adm|sei)?(?:no?|nro?|num|numero)?(\d+)")


def scope_numbers(apps, schema_editor):
    members = apps.get_model("retention", "Custody").objects.exclude(dossier="")
    classes = apps.get_model("models_registry", "TemplateClass").objects
    members.update(number_key=F("dossier"))

    for key in set(members.filter(dossier_number__regex=NATIONAL).values_list("dossier", flat=True)):
        members.filter(dossier=key).update(in_process=True, number_key=re.sub(r"\D", "", key))
    typed = members.filter(dossier_by_person=True, in_process=False, dossier__regex="^(proc|sei|nup)")
    for key, number in dict(typed.values_list("dossier", "dossier_number")).items():
        if found := TYPED_PROCESS.fullmatch(key):
            of_a_year = re.fullmatch(r"\D*[\d.]+\D+(19|20)\d\d", number)
            members.filter(dossier=key).update(in_process=True, number_key=found[1].lstrip("0") if of_a_year else found[1])

    classified = members.filter(in_process=False, document__status__in=("accepted", "confirmed"))
    for pk, path in classes.filter(parent=None, merged_into=None).values_list("pk", "path"):
        below = Q(document__template_class__path__startswith=f"{path}/")
        classified.filter(below | Q(document__template_class=pk, dossier_by_person=False)).update(issuer=pk)

    mixed = members.values("dossier").annotate(issuers=Count("issuer", distinct=True)).filter(issuers__gt=1)
    members.filter(dossier__in=mixed.values("dossier")).update(mixed=True)


def keep_processes(apps, schema_editor):
    """Without the sender's mark, a field would move a record out of its process."""
    apps.get_model("retention", "Custody").objects.filter(dossier_by_sender=True).update(dossier_by_person=True)


class Migration(migrations.Migration):
    dependencies = [("retention", "0008_issuers")]

    operations = [migrations.RunPython(scope_numbers, keep_processes)]
