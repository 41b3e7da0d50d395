"""What the people of test_concurrent.py do. Each runs in a `triagem shell` of its own."""

import random
import time
from contextlib import suppress

from django.core.files.base import ContentFile
from django.db import connection, transaction

from core.errors import RefusedError
from core.jobs import drain
from core.models import Role, User
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.models import Decision, Document
from documents.retention.custody.holds import open_hold
from documents.retention.custody.standing import stand_for
from documents.retention.decisions import approve_class_rule, withdraw_class_rule
from documents.retention.models import ClassRule, Rule
from documents.review import correct_class, undo_decision
from documents.samples import make_sample, text_pdf
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import merge_class
from models_registry.classes import ensure_class
from tests.documents.retention.records import make_rule
from tests.factories import HOME, LIFE, POLICY, sample_file, teach
from tests.support import eventually

PERSON = "Zuleica Tavares"

# The database itself notes each document that has had a rule or an approved template, or names the person.
WITNESS = f"""
CREATE TABLE witness (document uuid, why text);
CREATE TABLE stage (name text);
CREATE FUNCTION saw_rule() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO witness SELECT NEW.document_id, 'rule' WHERE NEW.rule_id IS NOT NULL; RETURN NEW; END $$;
CREATE FUNCTION saw_document() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO witness SELECT NEW.id, 'person' WHERE NEW.filename ^@ '{PERSON}';
    INSERT INTO witness SELECT NEW.id, 'template' FROM models_registry_templateclass
        WHERE id = NEW.template_class_id AND path = '{POLICY}' AND NEW.status IN ('accepted', 'confirmed')
        AND NEW.binned_at IS NULL;
    RETURN NEW; END $$;
CREATE TRIGGER saw AFTER INSERT OR UPDATE ON retention_record FOR EACH ROW EXECUTE FUNCTION saw_rule();
CREATE TRIGGER saw AFTER INSERT OR UPDATE ON documents_document FOR EACH ROW EXECUTE FUNCTION saw_document();
"""


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def reached(stage):
    return bool(sql(f"SELECT 1 FROM stage WHERE name = '{stage}'"))


def reach(stage):
    sql(f"INSERT INTO stage VALUES ('{stage}')")


def until_the_end():
    while not reached("end"):
        yield time.sleep(0.05)


def tried():
    """A refusal takes the whole act back, and the person goes on."""
    return suppress(RefusedError, Document.DoesNotExist)


def set_up():
    sql(WITNESS)
    for role in Role:
        User.objects.create_user(role, role=role)
    make_rule(12, code="short")
    approve_class_rule(ensure_class(POLICY), make_rule(destination="permanent", code="ever"), by=None)
    for path in (POLICY, HOME, LIFE):
        teach(path)
    drain("read")


def archivist():
    """Two acts that are left open until a worker waits behind them, and then many in a row."""
    by, rules = User.objects.get(role=Role.ARCHIVIST), list(Rule.objects.filter(code__in=["short", "ever"]))
    node, waiting = ensure_class(LIFE), "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    for seed, act in enumerate([_approve, _withdraw], 1):
        receive_document(sample_file(LIFE, seed), by=None)
        with transaction.atomic():
            act(node, rules[0], by)
            connection.copy().cursor().execute(f"INSERT INTO stage VALUES ('open {seed}')")
            eventually(lambda: sql(waiting))
        eventually(lambda seed=seed: reached(f"read {seed}"))
        newest = Document.objects.latest("uploaded_at")
        print(newest.status, newest.record.rule_id is not None, flush=True)
    reach("free")
    dice = random.Random(1)
    for _turn in until_the_end():
        if reached("half") and not reached("held"):
            with tried(), transaction.atomic():
                stand_for(open_hold("Ação", by=by), people=[PERSON], by=by)
                reach("held")
        with tried():
            dice.choice([_approve, _withdraw])(
                ensure_class(dice.choice([HOME, LIFE])), dice.choice(rules), by
            )


def _approve(node, rule, by):
    approve_class_rule(node, rule, by=by)


def _withdraw(node, _rule, by):
    for approval in ClassRule.objects.filter(template_class=node):
        withdraw_class_rule(approval, by=by)


def worker():
    for seed in (1, 2):
        eventually(lambda seed=seed: reached(f"open {seed}"))
        drain("read")
        reach(f"read {seed}")
    for _turn in until_the_end():
        drain("read")


def staff(turns):
    eventually(lambda: reached("free"))
    by, dice = User.objects.get(role=Role.STAFF), random.Random(2)
    for turn in range(turns):
        if turn == turns // 2:
            reach("half")
            eventually(lambda: reached("held"))
        name = f"{PERSON if turn > turns // 2 and turn % 3 == 0 else 'arquivo'} {turn}.pdf"
        sample = make_sample(dice.choice([POLICY, HOME, LIFE]), 100 + turn).data
        with tried():
            receive_document(
                ContentFile(text_pdf([f"Recado {turn}"]) if turn % 3 == 0 else sample, name), by=by
            )
        with tried():
            document = dice.choice(Document.objects.order_by("-uploaded_at")[:5])
            if turn % 7 == 6 and document.template_class:
                (part,) = divide_class(document.template_class, [("parte", [str(document.pk)])], by=by)
                merge_class(part, ensure_class("outros"), by=by)
            else:
                correct_class(document, dice.choice([POLICY, HOME, "outros"]), by=by)
        with tried():
            if decision := turn % 2 and Decision.objects.filter(standing=True, by=by).last():
                undo_decision(decision, by=by)
            (restore_documents if turn % 3 else bin_documents)([document.pk], by=by)
    receive_document(ContentFile(text_pdf(["Recado que ninguém guarda"]), "recado.pdf"), by=by)
    reach("end")


def administrator():
    eventually(lambda: reached("free"))
    by, dice = User.objects.get(role=Role.ADMIN), random.Random(3)
    for _turn in until_the_end():
        with tried():
            newest = Document.with_binned.order_by("-uploaded_at")[:6]
            erase_documents([dice.choice(newest).pk], Way.ERASURE, by=by)
    drain("read")
    erase_documents(Document.with_binned.values_list("pk", flat=True), Way.ERASURE, by=by)
