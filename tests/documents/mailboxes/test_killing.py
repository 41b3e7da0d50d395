"""A real worker, killed in the middle of a download and again between storing and marking."""

import hashlib
import select
import socket
import threading
from contextlib import suppress

from tests.mail_servers import message
from tests.support import Installation, eventually


def relay(listener, port, worker, fatal):
    """Pass one connection on to the server, and kill the worker instead of passing `fatal` on."""
    with (
        listener.accept()[0] as near,
        socket.create_connection(("127.0.0.1", port)) as far,
        suppress(OSError),
    ):
        while data := (line := select.select([near, far], [], [])[0][0]).recv(2**16):
            if fatal and fatal in data:
                worker.kill()
                worker.wait()
                return
            (far if line is near else near).sendall(data)


def test_a_killed_worker_loses_nothing_and_repeats_nothing(tmp_path, dovecot):
    account, triagem = (
        dovecot.account(),
        Installation(tmp_path, TRIAGEM_MAILBOX_ALLOW_PRIVATE="true").migrated(),
    )
    sent = [message(), message(("a.pdf", bytes(500_000))) + b"KILL\r\n" * 3, message(), message()]
    account.deliver(*sent)

    def stored():
        return sorted(sha256 for (sha256,) in triagem.query("SELECT sha256 FROM documents_document"))

    def marked():
        return [bool(flags) for flags in account.flags()]

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(90)
        values = {
            "host": "127.0.0.1",
            "port": listener.getsockname()[1],
            "security": "none",
            "unit": "Matriz",
        }
        values |= {"username": account.username, "secret": account.password, "by": None}
        triagem.run("shell", "-c", f"from documents.mailboxes.managing import *; add_mailbox(**{values!a})")

        def work_until(fatal):
            # As if the dead worker's lease had run out.
            triagem.query("UPDATE core_job SET lease_ends_at = created_at WHERE state = 'running'")
            with triagem.start("worker", "notify") as worker:
                line = threading.Thread(target=relay, args=[listener, dovecot.plain_port, worker, fatal])
                line.start()
                line.join(120)
                assert worker.poll() == (-9 if fatal else None), triagem.log.read_text()

        work_until(b"KILL")
        assert (len(stored()), marked()) == (1, [True, False, False, False])
        work_until(b" STORE ")
        assert (len(stored()), marked()) == (2, [True, False, False, False])
        work_until(None)

    assert eventually(lambda: all(marked()))
    assert stored() == sorted(hashlib.sha256(raw).hexdigest() for raw in sent)
    assert triagem.query("SELECT state, COUNT(*) FROM mailboxes_arrival GROUP BY state") == [("taken", 4)]
