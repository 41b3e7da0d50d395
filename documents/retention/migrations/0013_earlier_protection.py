"""Write the history of the records that exist, and ask about those whose protection is already in doubt."""

from django.db import migrations
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

BATCH = 1000


def write_history(apps, schema_editor):
    Change, Rule = apps.get_model("retention", "Change"), apps.get_model("retention", "Rule")
    names = {r.pk: r.code if r.code == r.subject else f"{r.code} {r.subject}" for r in Rule.objects.all()}
    lines = []
    for one in apps.get_model("retention", "RetentionDecision").objects.iterator():
        before, after = names.get(one.before.get("rule_id"), ""), names[one.rule_id]
        lines.append((one.created_at, one.record_id, "confirmed", before, after, one.reason, one.by_id))
        if one.undone_at:
            lines.append((one.undone_at, one.record_id, "undone", after, before, "", None))
    by_template = apps.get_model("retention", "Record").objects.filter(by_class_rule=True).exclude(rule=None)
    for pk, rule, at in by_template.values_list("pk", "rule", "confirmed_at").iterator():
        lines.append((at or timezone.now(), pk, "template", "", names[rule], "", None))
    columns = ("at", "document_id", "act", "before", "after", "reason", "by_id")
    lines.sort(key=lambda line: line[0])
    for start in range(0, len(lines), BATCH):
        Change.objects.bulk_create(Change(**dict(zip(columns, line))) for line in lines[start : start + BATCH])


def templates_left(apps):
    """Each time that a document left a template in which it was accepted or confirmed."""
    for one in apps.get_model("documents", "Decision").objects.iterator():
        if one.before.get("status") in ("accepted", "confirmed"):
            yield one.document_id, one.before.get("template_class_id"), one.created_at
        if one.undone_at:
            yield one.document_id, one.template_class_id, one.undone_at
    predictions = apps.get_model("documents", "Prediction").objects
    later = predictions.filter(document=OuterRef("document"), version__gt=OuterRef("version")).order_by("version")
    accepted = predictions.filter(status="accepted").annotate(left=Subquery(later.values("created_at")[:1]))
    yield from accepted.filter(left__isnull=False).values_list("document", "template_class", "left").iterator()


def lost_rules(apps):
    """The rules that records had through a template, and lost with it."""
    approvals = {one.template_class_id: one for one in apps.get_model("retention", "ClassRule").objects.all()}
    parents = dict(apps.get_model("models_registry", "TemplateClass")._base_manager.values_list("pk", "parent"))
    undecided = apps.get_model("retention", "Record").objects.filter(Q(rule=None) | Q(by_class_rule=True))
    held = dict(undecided.exclude(rule__destination="permanent").values_list("pk", "rule"))
    lost = set()
    for pk, node, left in templates_left(apps) if approvals else ():
        while node and not (node in approvals and approvals[node].approved_at <= left):
            node = parents.get(node)
        if node and pk in held and held[pk] != approvals[node].rule_id:
            lost.add((pk, approvals[node].rule_id))
    return lost


def ask(apps, schema_editor):
    Question, Custody = apps.get_model("retention", "Question"), apps.get_model("retention", "Custody")
    binned = apps.get_model("documents", "Document")._base_manager.filter(binned_at__isnull=False)
    protected = binned.filter(Q(record__rule__isnull=False) | Q(custody__dossier__gt=""))
    questions = [Question(document_id=pk, cause="binned") for pk in protected.values_list("pk", flat=True)]
    questions += [Question(document_id=pk, cause="former", rule_id=rule) for pk, rule in lost_rules(apps)]
    Question.objects.bulk_create(questions, BATCH)
    # A member in the bin counts for its dossier.
    dossiers = Custody.objects.filter(document__in=binned).exclude(dossier="").values("dossier")
    if Custody.objects.filter(dossier__in=dossiers).update(outdated=True):
        apps.get_model("core", "Job").objects.create(kind="outdated_terms", queue="read", priority=-1)


def forget(apps, schema_editor):
    for name in ("Change", "Question"):
        apps.get_model("retention", name).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("retention", "0012_tally")]

    operations = [
        migrations.RunPython(write_history, forget),
        migrations.RunPython(ask, migrations.RunPython.noop),
    ]
