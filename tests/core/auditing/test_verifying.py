import uuid
from datetime import UTC, datetime

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from core.auditing import verifying
from core.auditing.hashes import START, content, digest
from core.auditing.linking import link_entries
from core.auditing.verifying import verify_chain
from core.errors import RefusedError
from core.models import AuditEntry, AuditHead
from tests.core.auditing.actions import AWKWARD, NOTED, entry, problems

pytestmark = pytest.mark.django_db


def test_the_hashed_form_never_changes():
    at = datetime(2026, 3, 1, 2, 3, 4, 567999, UTC)
    details = {"b": 2.0, "a": ["ç", 0.25]}
    made = AuditEntry(uid=uuid.UUID(int=1), at=at, actor_id=7, action="done", subject="9", details=details)
    assert content(made) == (
        '["00000000-0000-0000-0000-000000000001","2026-03-01T02:03:04.567+00:00",7,"done","9",'
        '{"a":["\\u00e7",0.25],"b":2}]'
    )


class TestStoredForm(TestCase):
    words = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=8)
    leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)

    @given(st.dictionaries(words, st.lists(leaves | words, max_size=5), max_size=4))
    def test_details_come_back_from_the_database_with_their_digest(self, value):
        made = NOTED.record(None, value=value, awkward=AWKWARD)
        assert digest(AuditEntry.objects.get(pk=made.pk)) == made.digest


def test_an_empty_log_is_intact_and_its_head_stays_good():
    verdict = verify_chain()
    assert (verdict.intact, verdict.entries, verdict.head) == (True, 0, f"0:{START}")
    NOTED.record(None)
    assert problems(verdict.head) == []


def test_a_renamed_user_and_another_time_zone_break_nothing(chain, staff, settings):
    staff.username, settings.TIME_ZONE = "renamed", "Asia/Kathmandu"
    staff.save()
    verdict = verify_chain()
    assert (verdict.intact, verdict.entries, verdict.head) == (True, 5, f"5:{entry(5).get().hash}")


@pytest.mark.parametrize(
    "change",
    [
        {"at": datetime(2020, 1, 1, tzinfo=UTC)},
        {"actor": None},
        {"action": "other"},
        {"subject": "4"},
        {"details": {"template": "aurora/apólice", "share": 0.51}},
        {"details": []},
    ],
    ids=str,
)
def test_a_changed_entry_is_named(chain, change):
    entry(3).update(**change)
    assert problems() == [("changed", 3)]


def test_a_changed_entry_with_a_new_digest_is_named(chain):
    entry(3).update(subject="x")
    entry(3).update(digest=digest(entry(3).get()))
    assert problems() == [("out_of_place", 3)]


@pytest.mark.parametrize(("number", "code"), [(1, "missing"), (3, "missing"), (5, "cut_off")])
def test_a_removed_entry_is_named_also_after_more_were_recorded(chain, number, code):
    entry(number).delete()
    assert problems() == [(code, number)]
    NOTED.record(None)
    assert problems() == [("missing", number)]


def test_an_emptied_log_is_cut_off(chain):
    AuditEntry.objects.all().delete()
    assert problems() == [("cut_off", 1)]


@pytest.mark.parametrize(("number", "named"), [(0, 0), (3, 3), (6, 6), (None, 6)])
def test_an_inserted_entry_is_named_and_stops_no_linking(chain, number, named):
    forged = AuditEntry.objects.create(action="forged", sequence=number)
    assert [(p.code, p.number, p.id) for p in verify_chain().problems] == [("inserted", named, forged.pk)]
    later = NOTED.record(None)
    assert not verify_chain().intact
    assert AuditEntry.objects.get(pk=later.pk).hash


def test_reordered_entries_are_named(chain):
    AuditEntry.objects.filter(sequence__in=(2, 3)).update(sequence=5 - F("sequence"))
    assert problems()[0] == ("out_of_place", 2)


def test_an_entry_moved_on_the_page_by_its_id_is_named(chain):
    entry(2).update(id=F("id") + 100)
    assert problems() == [("out_of_place", 2)]


def test_a_changed_or_deleted_head_shows(chain):
    AuditHead.objects.update(hash="f" * 64)
    assert problems() == [("head_differs", 5)]
    AuditHead.objects.all().delete()
    assert problems()[0] == ("inserted", 1)


def test_every_break_is_counted_and_the_first_are_listed(chain, monkeypatch):
    monkeypatch.setattr(verifying, "MOST_LISTED", 2)
    entry(1).delete()
    AuditEntry.objects.filter(sequence__in=(3, 5)).update(subject="x")
    assert (verify_chain().problem_count, problems()) == (3, [("missing", 1), ("changed", 3)])


def test_what_a_crash_left_unlinked_is_linked_but_not_laundered(chain):
    _, tampered = NOTED.record(None, "a"), NOTED.record(None, "b")
    AuditEntry.objects.filter(pk=tampered.pk).update(subject="c")
    assert verify_chain().linked_now == 2
    assert problems() == [("changed", 7)]


def test_a_noted_head_holds_while_the_log_grows(chain):
    head = verify_chain().head
    NOTED.record(None)
    for typed in (head, f" {head.upper()}\n", head.replace(":", "\t"), entry(2).get().hash):
        assert problems(typed) == []
    assert problems(head.replace("5:", "4:")) == [("noted_head_differs", 4)]


def test_only_a_noted_head_shows_a_tail_cut_with_its_head(chain):
    head = verify_chain().head
    AuditEntry.objects.filter(sequence__gt=3).delete()
    AuditHead.objects.update(count=3, hash=entry(3).get().hash)
    assert (problems(), problems(head)) == ([], [("cut_off", 4)])
    assert problems(head[2:]) == [("noted_head_differs", 3)]


def test_only_a_noted_head_shows_a_chain_that_was_computed_again(chain):
    head = verify_chain().head
    entry(2).update(subject="x")
    entry(2).update(digest=digest(entry(2).get()))
    AuditEntry.objects.update(sequence=None)
    AuditHead.objects.all().delete()
    link_entries()
    assert (problems(), problems(head)) == ([], [("noted_head_differs", 5)])


@pytest.mark.parametrize(
    "head", ["", "5", "5:abc", "x" * 64, f"-1:{START}", f"{'9' * 5000}:{START}"], ids=len
)
def test_a_malformed_head_is_refused_and_not_ignored(head):
    with pytest.raises(RefusedError, match="number:hash"):
        verify_chain(head)
