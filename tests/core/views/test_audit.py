import uuid
from datetime import datetime

import pytest
from django.urls import reverse
from django.utils.timezone import make_aware

from core.models import AuditEntry


def subjects(client, **query):
    return [entry.subject for entry in client.get("/audit/", query).context["page"]]


@pytest.fixture
def entries(staff):
    for subject, actor, action, at in [
        ("a", None, "user_created", datetime(2026, 3, 1, 23, 59)),
        ("b", staff, "user_changed", datetime(2026, 3, 2, 0, 0)),
        ("c", None, "user_changed", datetime(2026, 3, 3, 12, 0)),
    ]:
        AuditEntry.objects.create(subject=subject, actor=actor, action=action, at=make_aware(at))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "cba"),
        ({"actor": "none"}, "ca"),
        ({"action": "user_changed"}, "cb"),
        ({"subject": " b "}, "b"),
        ({"since": "2026-03-02"}, "cb"),
        ({"until": "2026-03-01"}, "a"),
        ({"actor": "none", "action": "user_changed"}, "c"),
    ],
)
def test_filters_narrow_the_log_by_local_days(as_admin, entries, query, expected):
    assert subjects(as_admin, **query) == list(expected)


def test_the_log_is_filtered_by_user(as_admin, entries, staff):
    assert subjects(as_admin, actor=staff.pk) == ["b"]


@pytest.mark.parametrize(
    "query",
    [
        {"actor": "x"},
        {"until": "9999-12-31"},
        {"subject": "\0"},
        {"since": "2026-03-03", "until": "2026-03-01"},
    ],
)
def test_a_faulty_filter_is_explained(as_admin, entries, query):
    response = as_admin.get("/audit/", query)
    assert "errorlist" in response.text
    assert response.context["rows"] == []


def test_the_log_is_paged(as_admin):
    AuditEntry.objects.bulk_create(AuditEntry(action="retired_action", subject=str(n)) for n in range(52))
    assert subjects(as_admin, page=2) == ["1", "0"]


def test_details_read_as_words_and_stay_text(as_admin):
    details = {"role": "admin", "active": False, "old_paths": ["<i>", "b"]}
    AuditEntry.objects.create(action="user_changed", details=details)
    response = as_admin.get("/audit/")
    [(_, label, shown)] = response.context["rows"]
    assert label == "Changed a user"
    assert dict(shown) == {"Role": "Administrator", "Active": "no", "Old paths": "<i>, b"}
    assert "&lt;i&gt;, b" in response.text


def test_a_documents_id_links_to_it(as_admin):
    entry = AuditEntry.objects.create(action="any", subject=str(uuid.uuid4()))
    assert f'href="{reverse("document", args=[entry.subject])}"' in as_admin.get("/audit/").text


def test_a_document_is_found_by_the_short_id_that_the_log_shows(as_admin, entries):
    entry = AuditEntry.objects.create(action="any", subject=str(uuid.uuid4()))
    assert subjects(as_admin, subject=entry.subject[:8]) == [entry.subject]
