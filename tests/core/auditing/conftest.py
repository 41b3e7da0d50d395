import pytest

from core.auditing.linking import link_entries
from tests.core.auditing.actions import NOTED


@pytest.fixture
def chain(staff):
    """Five linked entries."""
    for number in range(1, 6):
        NOTED.record(staff, number, template="aurora/apólice", share=0.5)
    link_entries()
