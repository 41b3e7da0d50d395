from datetime import timedelta

import pytest
from django.utils import timezone

from core.accounts import create_user
from core.models import Role
from core.rates import Tally
from core.views import provider, reset
from tests.core.signin.people import PASSWORD, sign_in


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    for limit in (reset.asks, provider.starts):
        monkeypatch.setattr(limit, "_tally", Tally())


@pytest.fixture(autouse=True)
def wait(monkeypatch):
    """Stops the clock, and moves it on when called."""
    moments = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: moments[-1])
    return lambda **time: moments.append(moments[-1] + timedelta(**time))


@pytest.fixture
def ana(db):
    return create_user("ana", Role.STAFF, PASSWORD, email="ana@acme.example", by=None)


@pytest.fixture
def boss(db):
    """The browser of the only administrator."""
    create_user("boss", Role.ADMIN, PASSWORD, by=None)
    return sign_in("boss")
