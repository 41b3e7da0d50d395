import pytest

from tests.mail_servers import message
from tests.support import Installation

CHECK = """
from core.jobs import drain
from documents.mailboxes.managing import *
check_now(Mailbox.objects.get())
drain("notify")
"""


@pytest.mark.long
def test_after_a_restore_only_what_came_since_the_backup_is_taken(tmp_path, dovecot):
    variables = {"TRIAGEM_MAILBOX_ALLOW_PRIVATE": "true", "TRIAGEM_ENCRYPTION_KEY": "k" * 32}
    first, second = (Installation(tmp_path / name, **variables) for name in "ab")
    account = dovecot.account()
    values = account.form(marks_read=True, by=None)
    account.deliver(message())
    first.migrated().run(
        "shell", "-c", f"from documents.mailboxes.managing import *; add_mailbox(**{values!a}){CHECK}"
    )
    first.run("backup", tmp_path / "backup")
    account.deliver(message())
    first.run("shell", "-c", CHECK)
    assert all(account.flags())

    second.migrated().run("restore", tmp_path / "backup")
    second.run("shell", "-c", CHECK)
    assert second.query("SELECT state FROM mailboxes_arrival") == [("taken",)] * 2
    assert second.query("SELECT COUNT(*) FROM documents_document") == [(2,)]
    second.run("verify")
    second.env["TRIAGEM_ENCRYPTION_KEY"] = "x" * 32
    refused = second.run("verify", check=False)
    assert "mailbox 1" in refused.stdout + refused.stderr
