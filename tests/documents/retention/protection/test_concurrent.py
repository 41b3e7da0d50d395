"""An archivist, a clerk, a worker and an administrator who tries to erase everything, each a process."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from tests.databases import SERVER_VARIABLE, new_database
from tests.servers import postgres_server
from tests.support import Installation

IMPORT = "from tests.documents.retention.protection.actors import *"


@pytest.fixture
def installation(tmp_path):
    with ExitStack() as stack:
        server = os.environ.get(SERVER_VARIABLE) or stack.enter_context(postgres_server()).url
        yield Installation(tmp_path, DATABASE_URL=new_database(server))


@pytest.mark.long
def test_on_postgresql_no_race_makes_a_record_erasable_sooner(installation):
    installation.migrated().run("shell", "-c", f"{IMPORT}; set_up()")
    with ExitStack() as stack:
        people = [
            stack.enter_context(
                installation.start(
                    "shell", "-v0", "-c", f"{IMPORT}; {act}", stdout=subprocess.PIPE, text=True
                )
            )
            for act in ("archivist()", "worker()", "staff(16)", "administrator()")
        ]
        printed = [person.communicate(timeout=300)[0] for person in people]
    assert [person.returncode for person in people] == [0] * 4, installation.log.read_text()

    during_approval, during_withdrawal = printed[0].splitlines()
    assert (during_approval, during_withdrawal) == ("accepted True", "accepted False")
    query = installation.query
    assert query("SELECT * FROM witness WHERE document NOT IN (SELECT id FROM documents_document)") == []
    assert {why for (why,) in query("SELECT why FROM witness")} == {"rule", "template", "person"}
    assert query("SELECT 1 FROM core_auditentry WHERE action = 'document_erased'"), "nothing was erased"
