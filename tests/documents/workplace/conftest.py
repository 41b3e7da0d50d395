import datetime

import pytest
from django.utils import timezone

from core.models import Unit
from tests.factories import bare_document


@pytest.fixture
def confine():
    def to_unit(user, name):
        user.units.add(Unit.objects.get_or_create(name=name)[0])
        vars(user).pop("unit_names", None)
        return user

    return to_unit


@pytest.fixture
def waiting(db):
    """Makes a document that has waited for so many days: for a template, unless told otherwise."""

    def make(name, days=0, **fields):
        since = timezone.now() - datetime.timedelta(days=days, minutes=1)
        usual = {"status": "unknown", "reason": "no_match", "uploaded_at": since, "base_revision": 2**40}
        return bare_document(name, **usual | fields)

    return make
