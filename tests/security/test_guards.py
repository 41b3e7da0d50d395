import hashlib
from unittest.mock import Mock

from django.db import OperationalError
from django.test import Client
from waitress.adjustments import Adjustments

from classifier_site import bodies
from core.models import ApiToken, AuditEntry
from core.tokens import issue_token
from tests.test_routes import ROUTES


def test_the_database_holds_a_tokens_hash_and_too_little_to_rebuild_it(staff):
    secret = issue_token(staff)
    stored = str([*ApiToken.objects.values(), *AuditEntry.objects.values()])
    assert hashlib.sha256(secret.encode()).hexdigest() in stored
    assert not any(secret[start : start + 12] in stored for start in range(len(secret) - 11))


def test_a_browsers_session_changes_nothing_without_its_csrf_token(admin):
    """What another site's page could make a signed-in browser send."""
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    let_in = [
        route.name
        for route in ROUTES
        if "POST" in route.methods and browser.post(route.url).status_code != (401 if route.is_api else 403)
    ]
    assert let_in == []


def test_a_large_upload_during_a_database_outage_is_told_to_come_back(monkeypatch):
    """Not 401: its sender would take a good token for a revoked one."""
    monkeypatch.setattr(bodies, "usable_token", Mock(side_effect=OperationalError))
    monkeypatch.setattr(bodies, "connection", Mock())
    request, body = bodies.GuardedChannel.parser_class(Adjustments()), bytes(bodies.MOST_STRANGER_BYTES + 1)
    request.received(b"POST / HTTP/1.1\r\nAuthorization: Bearer a\r\nContent-Length: %d\r\n\r\n" % len(body))
    request.received(body)
    assert (request.error.code, len(request.body_rcv)) == (503, 0)
