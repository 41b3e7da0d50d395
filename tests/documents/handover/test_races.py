"""Several connections at once."""

import uuid
from functools import partial

import pytest

from core.locks import run_unqueued
from documents.handover.exporting import export_new
from documents.handover.feed import changes_after
from documents.handover.models import Change, Handed
from tests.core.auditing.test_linking import at_once
from tests.documents.handover.office import correct, csv_profile, exported, policy, taught
from tests.overlapping import on_postgresql, uncommitted

pytestmark = pytest.mark.django_db(transaction=True)


def test_people_who_export_at_once_get_each_document_once(staff, admin):
    documents = [taught(), policy("B-200", done=False)]
    policy("B-200", note="2ª via")
    profile = csv_profile()
    at_once([partial(export_new, profile, by=user) for user in (staff, staff, admin, admin)])
    assert sorted(Handed.objects.values_list("document", flat=True)) == sorted(one.pk for one in documents)


@on_postgresql
def test_a_document_that_is_being_corrected_is_left_for_the_next_export(staff):
    document = taught()
    profile = csv_profile()
    with uncommitted(lambda: correct(document, "Prêmio", "9,00"), run_unqueued):
        assert export_new(profile, by=staff) == (None, 1)
    assert exported(profile, staff, "New or corrected", "Prêmio") == [("new", "9,00")]


@on_postgresql
def test_the_feed_skips_no_change_that_commits_after_a_later_one(staff):
    slow, quick = (Change(kind="erased", document_id=uuid.uuid4()) for _ in range(2))
    with uncommitted(slow.save, run_unqueued):
        quick.save()
        first = changes_after("", 10, staff)
    assert slow.pk < quick.pk
    assert (first.items, changes_after(first.next, 10, staff).items) == ([quick], [slow])
