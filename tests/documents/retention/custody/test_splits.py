"""Protection through a split, its undo, and the upgrade of earlier splits."""

import datetime
import uuid
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from core.errors import ConflictError
from core.jobs import drain
from core.models import Job
from documents.bin import bin_documents
from documents.bundles import splitting
from documents.bundles.models import Split
from documents.bundles.undoing import undo_split
from documents.deletion.erasing import erase_documents
from documents.deletion.preview import erasure_obstacles
from documents.hooks import Way
from documents.intake import Details, receive_document
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import held_among, place_hold, release_hold
from documents.retention.custody.models import Custody
from documents.retention.custody.overrides import override_period
from documents.retention.custody.scheduling import terms_of
from documents.retention.decisions import approve_class_rule
from documents.retention.disposal.drafts import draft_batch
from documents.retention.models import ClassRule, Record
from documents.retention.protection.discarding import discard_records
from documents.retention.protection.effects import shortens
from documents.retention.protection.models import Act, Change, Question
from documents.retention.records import update_records
from documents.review import correct_class
from documents.storage.files import readable_bytes
from tests.documents.bundles.test_bundles import joined
from tests.documents.retention.records import END, give_rule, make_record, make_rule, term
from tests.factories import HOME, POLICY, teach, upload_bytes

MIGRATION = import_module("documents.migrations.0017_earlier_splits")
LONG_AGO = datetime.date(2001, 2, 3)


@pytest.fixture
def split(staff, monkeypatch):
    """Splits any record in two, unread. The first part has the bytes of `found`, if that is given."""

    def cut(original, found=None):
        data = [readable_bytes(found) if found else uuid.uuid4().bytes, uuid.uuid4().bytes]
        monkeypatch.setattr(splitting, "_cut", lambda *_: [ContentFile(one, "parte.txt") for one in data])
        original.page_count = 2
        parts = splitting.split_bundle(original, [2], by=staff)
        Job.objects.filter(subject__in=[str(part.pk) for part in parts]).delete()
        update_records(parts)
        return parts

    return cut


def rule_of(document):
    return Record.objects.get(pk=document.pk).rule


def erasable(*documents):
    return {document for document, obstacle in erasure_obstacles(documents) if not obstacle}


def ended(rule=None, day=LONG_AGO, **details):
    document = make_record(rule or make_rule(), **details)
    record_event([document.pk], day, name=END, by=None)
    return document


def test_parts_inherit_details_and_every_protection(split, admin):
    rule, until = make_rule(), datetime.date(2090, 1, 1)
    original = ended(rule, external_id="AP-7", unit="Matriz", date=datetime.date(2000, 1, 1))
    set_dossier(original, "77", by=admin)
    override_period(original, until, "Acordo", by=admin)
    hold = place_hold([original.pk], "Processo", by=admin)
    parts = split(original)
    for part in parts:
        assert (part.external_id, part.unit, part.date) == ("AP-7", "Matriz", original.date)
        assert (rule_of(part), term(part).ends_on) == (rule, until)
        assert Custody.objects.get(pk=part.pk).dossier == Custody.objects.get(pk=original.pk).dossier
        assert Change.objects.filter(document=part, act=Act.INHERITED).exists()
    assert (rule_of(original), hold.held.count()) == (rule, 3)


def test_parts_of_a_record_in_no_dossier_fall_due_with_it(split):
    original = ended()
    assert [term(part) for part in split(original)] == [term(original)] * 2
    assert term(original).ends_on == datetime.date(2006, 2, 3)


def test_a_template_rule_outlives_the_split_and_the_parts_own_templates(staff, admin):
    examples = teach(POLICY) + teach(HOME)
    data, starts = joined()
    original, permanent = upload_bytes(data), make_rule(destination="permanent")
    correct_class(original, "maço", by=staff)
    approve_class_rule(original.template_class, permanent, by=admin)
    for example in examples:
        approve_class_rule(example.template_class, make_rule(1), by=admin)
    parts = splitting.split_bundle(original, starts, by=staff)
    drain("read")
    assert [rule_of(one) for one in (original, *parts)] == [permanent] * 3
    assert Question.objects.exclude(rule=None).exists()
    assert set(Question.objects.values_list("document", flat=True)) == {part.pk for part in parts}
    assert not erasable(original, *parts)
    assert bin_documents([original.pk, *(part.pk for part in parts)], by=staff).moved == 0


def test_a_part_that_was_already_stored_gains_and_loses_nothing(split, staff):
    longer = make_rule(1200)
    found, original = ended(longer, external_id="próprio"), ended(external_id="AP-7")
    hold = place_hold([original.pk], "Processo", by=None)
    assert split(original, found)[0] == found
    found.refresh_from_db()
    assert (rule_of(found), found.external_id, held_among([found.pk])) == (longer, "próprio", {found.pk})
    release_hold(hold, "Encerrado", by=None)
    assert found not in undo_split(original, by=staff)
    assert Document.objects.filter(pk=found.pk).exists()

    shorter = ended(make_rule(1))
    split(make_record(make_rule(destination="permanent")), shorter)
    assert not erasable(shorter)


def test_later_protection_reaches_the_same_pages_however_deep(split, admin):
    original = make_record()
    first, second = split(original)
    inner = split(first)[0]
    hold = place_hold([inner.pk], "Processo", by=None)
    assert erasable(original, first, second, inner) == {second}
    release_hold(hold, "Encerrado", by=None)
    hold = place_hold([original.pk], "Processo", by=None)
    assert not erasable(first, second, inner)
    release_hold(hold, "Encerrado", by=None)
    give_rule(original, make_rule(destination="permanent"))
    assert not erasable(first, second, inner)
    discard_records([second.pk], "Página em branco", by=admin)
    assert erasable(first, second, inner) == {second}


def test_an_undo_gives_the_original_what_its_parts_gained(split, staff, admin):
    original, until = ended(), datetime.date(2090, 1, 1)
    first, second = split(original)
    override_period(first, until, "Acordo", by=admin)
    assert erasable(original, second) == {original, second}
    undo_split(original, by=staff)
    assert (term(original).ends_on, Document.objects.get()) == (until, original)

    bare = make_record()
    give_rule(split(bare)[0], permanent := make_rule(destination="permanent"))
    parts = undo_split(bare, by=staff)
    assert (rule_of(bare), erasable(bare, *parts)) == (permanent, set())


@pytest.mark.parametrize("code", ["part_held", "part_in_batch", "part_split"])
def test_an_undo_is_refused_while_a_part_must_stay(split, staff, admin, code):
    original = ended()
    give_rule(part := split(original)[1], rule_of(original))
    {
        "part_held": lambda: place_hold([part.pk], "Processo", by=None),
        "part_in_batch": lambda: draft_batch([part.pk], by=admin),
        "part_split": lambda: split(part),
    }[code]()
    with pytest.raises(ConflictError, match="parte") as refusal:
        undo_split(original, by=staff)
    assert refusal.value.code == code
    assert not Document.with_binned.exclude(binned_at=None).exists()


def test_an_undo_passes_over_an_erased_part_and_a_shared_hold(split, staff):
    original = make_record()
    first, second = split(original)
    assert erase_documents([first.pk], Way.ERASURE, by=None).gone
    place_hold([original.pk, second.pk], "Processo", by=None)
    assert undo_split(original, by=staff) == [second]
    assert held_among([second.pk])


days = st.none() | st.sampled_from([LONG_AGO, datetime.date(2020, 5, 6)])
protections = st.fixed_dictionaries(
    {
        "rule": st.sampled_from([None, 0, 1, 2, 3]),
        "event": days,
        "until": st.sampled_from([None, None, datetime.date(2010, 1, 1), datetime.date(2090, 1, 1)]),
        "dossier": st.sampled_from(["", "", "1", "2"]),
    }
)


@pytest.mark.long
@settings(
    max_examples=40, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.tuples(protections, protections, protections, protections), st.tuples(days, days))
def test_no_split_or_undo_makes_a_record_erasable_sooner(split, staff, admin, drawn, dates):
    def protect(document, rule, event, until, dossier):
        if rule is not None:
            give_rule(document, rules[rule])
        if event:
            record_event([document.pk], event, name=END, by=admin)
        if until and rule is not None:
            override_period(document, until, "Acordo", by=admin)
        if dossier:
            set_dossier(document, dossier, by=admin)

    def safely(act):
        everyone = list(Document.with_binned.all())
        terms, free = terms_of(one.pk for one in everyone), erasable(*everyone)
        result = act()
        assert not shortens(terms, terms_of(terms))
        assert erasable(*everyone) <= free
        return result, free

    with transaction.atomic():
        rules = [
            make_rule(12),
            make_rule(120),
            make_rule(1, "Prescrição"),
            make_rule(destination="permanent"),
        ]
        original, found, mate = *(make_record(date=date) for date in dates), make_record()
        for document, protection in zip((original, found, mate), drawn, strict=False):
            protect(document, **protection)
        (_found, part), free = safely(lambda: split(original, found))
        assert original in free or not erasable(part)
        protect(part, **drawn[3])
        _parts, free = safely(lambda: undo_split(original, by=staff))
        overridden = drawn[0]["until"]  # An archivist's earlier date for the original stands.
        assert part in free or overridden or not erasable(original)
        transaction.set_rollback(True)


def as_released(original, count=2):
    """What a split left before parts inherited anything."""
    parts = [
        receive_document(ContentFile(uuid.uuid4().bytes, "p.txt"), Details(), by=None)[0]
        for _ in range(count)
    ]
    Document.objects.filter(pk__in=[part.pk for part in parts]).update(parent=original)
    Document.objects.filter(pk=original.pk).update(
        status="retention_only", retention_only=True, bundle_starts=[1, 2], template_class=None
    )
    Record.objects.filter(pk=original.pk, by_class_rule=True).update(rule=None, by_class_rule=False)
    Job.objects.all().delete()
    update_records(parts)
    return parts


def test_the_upgrade_protects_earlier_parts_from_the_first_moment(staff):
    rule = make_rule(1200)
    original = ended(rule, external_id="AP-7", date=LONG_AGO)
    hold = place_hold([original.pk], "Processo", by=None)
    parts = as_released(original)
    inner = as_released(parts[0])
    MIGRATION.describe_splits(apps, None)
    assert not erasable(*parts, *inner)
    drain("read")
    assert (Job.objects.filter(kind="hand_down").count(), hold.held.count()) == (0, 5)
    for part in Document.objects.exclude(parent=None):
        assert (part.external_id, part.date, rule_of(part)) == ("AP-7", LONG_AGO, rule)
        assert term(part) == term(original)
    assert undo_split(parts[0], by=staff) == inner
    MIGRATION.forget_splits(apps, None)
    assert not Split.objects.exists()


@pytest.mark.parametrize("approved_first", [True, False])
def test_the_upgrade_asks_about_the_rule_that_an_earlier_split_dropped(admin, approved_first):
    original, permanent = teach(POLICY)[0], make_rule(destination="permanent")
    approve_class_rule(original.template_class, permanent, by=admin)
    family = [original, *as_released(original)]
    if not approved_first:
        ClassRule.objects.update(approved_at=timezone.now())
    MIGRATION.describe_splits(apps, None)
    drain("read")
    assert Question.objects.filter(rule=permanent).count() == (3 if approved_first else 0)
    assert erasable(*family) == (set() if approved_first else set(family))
