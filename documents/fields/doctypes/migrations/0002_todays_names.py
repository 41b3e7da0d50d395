"""Give each template with fields a document type, made of the names that its templates have."""

import re

from django.db import migrations

from core.text import fold
from models_registry.classes import slug_of

NUMBERED = r"(?:v|vers[aã]o|version|layout|leiaute)[ _-]?\d[\w. -]*"
VERSION = re.compile(rf"{NUMBERED}|(?:19|20)\d\d(?:[ ._-]\d+)*", re.IGNORECASE)


def type_name(full_name):
    first, *rest = full_name.split(" / ")
    names = rest[:-1] if len(rest) > 1 else [name for name in rest if not VERSION.fullmatch(name)]
    while len(names) > 1 and VERSION.fullmatch(names[-1]):
        names.pop()
    return re.sub(rf"(?i)(?<=\w)[ _-]+{NUMBERED}$", "", " ".join(names or [first]))[:100]


def make_types(apps, schema_editor):
    """A template that was taught is asked nothing new: what only its siblings have counts as given up."""
    DocumentType, Member, Typing, Holding = (
        apps.get_model("doctypes", name) for name in ("DocumentType", "Member", "Typing", "Holding")
    )
    fields = apps.get_model("fields", "Field").objects.filter(template_class__merged_into=None)
    types, members, templates = {}, {}, {}
    for field in fields.select_related("template_class").order_by("pk"):
        node, identity = field.template_class, (fold(field.name), field.type)
        name = type_name(node.full_name)
        if (key := slug_of(name)) not in types:
            types[key], members[key] = DocumentType.objects.create(key=key, name=name), set()
        if identity not in members[key]:
            Member.objects.create(document_type=types[key], name=field.name, type=field.type)
            members[key].add(identity)
        templates.setdefault((node, key), set()).add(identity)
    for (node, key), own in templates.items():
        Typing.objects.create(template_class=node, document_type=types[key], path=node.path)
        Holding.objects.bulk_create(
            Holding(template_class=node, key=one[0], type=one[1], state="own" if one in own else "given_up")
            for one in members[key]
        )


def drop_types(apps, schema_editor):
    """Lent fields go too, since without their lenders they would be missing from every document."""
    Field, Holding = apps.get_model("fields", "Field"), apps.get_model("doctypes", "Holding")
    lent = set(Holding.objects.filter(state="lent").values_list("template_class", "key", "type"))
    for field in Field.objects.filter(rules=None):
        if (field.template_class_id, fold(field.name), field.type) in lent:
            field.values.filter(origin="rule").delete()
            field.delete()
    Holding.objects.all().delete()
    apps.get_model("doctypes", "Typing").objects.all().delete()
    apps.get_model("doctypes", "DocumentType").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = (("doctypes", "0001_initial"), ("fields", "0002_candidates"))
    operations = (migrations.RunPython(make_types, drop_types),)
