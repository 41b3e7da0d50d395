import pytest

from documents.fields.desk.oversight import set_oversight
from tests.documents.fields.desk.clerk import Clerk, give, receipt


@pytest.fixture
def clerk(client, staff):
    return Clerk(client, staff)


@pytest.fixture
def receipts(db):
    """The first has taught the net premium. None is drawn for a spot check."""
    set_oversight(0.9, 0, by=None)
    documents = [receipt(n) for n in (1, 2, 3)]
    give(documents[0], "100,00")
    return documents
