"""What the upgrade makes of records that had lost protection. tests/deployment starts from the old schema."""

from importlib import import_module

from django.apps import apps

from documents.bin import bin_documents
from documents.retention.models import Record
from documents.review import correct_class
from tests.documents.retention.protection.conftest import asked, erasable
from tests.documents.retention.records import give_rule
from tests.factories import HOME, LIFE, POLICY, teach, upload

migration = import_module("documents.retention.migrations.0013_earlier_protection")


def test_rules_that_were_lost_with_a_template_protect_again(policy, forever, brief, staff):
    decided, untouched, (binned,) = upload(POLICY, 2), upload(POLICY, 3), teach(HOME)
    for document in (policy, decided):
        correct_class(document, LIFE, by=staff, enrol=False)
    give_rule(decided, brief)
    bin_documents([binned.pk], by=staff)
    Record.objects.filter(pk=policy.pk).update(rule=None, by_class_rule=False)
    migration.forget(apps, None)
    assert erasable(policy)

    migration.write_history(apps, None)
    migration.ask(apps, None)
    assert (asked(policy), erasable(policy)) == ([("former", forever)], False)
    assert (asked(decided), asked(untouched), asked(binned)) == ([], [], [("binned", None)])
    assert [(change.act, change.reason) for change in decided.changes.all()] == [("confirmed", "Teste")]
