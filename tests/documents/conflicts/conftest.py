import pytest

from documents.disputes.standing import open_conflicts
from documents.review import correct_class
from tests.documents.conflicts.invoices import NEW, make_slip


@pytest.fixture
def slip(staff):
    return make_slip(staff)


@pytest.fixture
def conflict(slip, staff):
    correct_class(slip.noticed, NEW, by=staff)
    return open_conflicts().get()
