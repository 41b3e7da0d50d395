import ctypes
import platform
import signal
import socket
import sys
import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server

from classifier_site.bodies import GuardedChannel
from classifier_site.supervisor import supervised, working_in_a_thread
from classifier_site.upgrading import redo_outdated
from core.accounts import setup_key
from core.commands import TriagemCommand
from core.jobs import KINDS
from core.threads import THREADS
from documents.inflow.watching import check_watchable
from documents.privacy import redact_text
from documents.readers.pending import store_pending
from documents.retention.modelling.readiness import why_no_tensorflow

EVERY_INTERFACE = ("0.0.0.0", "::")
BESIDE_A_ZIP = 16 * 2**20  # Its manifest and the form.
SEND_BYTES = 2**18  # Waitress reads a send buffer's worth for each download: megabytes, by default.
LIGHT_QUEUES = ["notify"]  # They only wait for the network, which needs no process.

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # Options of glibc's `mallopt`.
_LARGE_BLOCK = 4 * 2**20


class Command(TriagemCommand):
    help = "Migrate the database, then start the site and its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--workers",
            type=int,
            default=2,
            help="processes that read PDFs (default 2); 0 starts no worker for any queue",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        share_one_heap()
        # A thread that holds the database's write lock waits this long for its turn after each query.
        sys.setswitchinterval(0.001)
        host = options["host"]
        listener = _listen(host, options["port"])
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BYTES)
        shown = "localhost" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        any_name = host in EVERY_INTERFACE and not settings.SITE_URL
        settings.ALLOWED_HOSTS.append("*" if any_name else shown)
        settings.MIDDLEWARE.append("core.threads.limit_streams")
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=THREADS,
            connection_limit=500,
            max_request_header_size=64 * 2**10,
            asyncore_use_poll=True,
            ident="Triagem",
            # Behind HTTPS, classifier_site.proxy judges them.
            clear_untrusted_proxy_headers=not settings.SECURE_PROXY_SSL_HEADER,
            # A file somewhat over the limit still reaches Django, which explains the refusal.
            max_request_body_size=max(2 * settings.MAX_UPLOAD_BYTES, settings.MAX_ZIP_BYTES + BESIDE_A_ZIP),
        )
        server.channel_class = GuardedChannel
        redo_outdated()
        store_pending()
        queues, light = ["read"] * options["workers"], []
        if queues:
            queues += sorted({kind.queue for kind in KINDS.values()} - {"read", *LIGHT_QUEUES})
            light = LIGHT_QUEUES
        commands = [["worker", queue] for queue in queues]
        if settings.WATCH_DIR:
            check_watchable(Path(settings.WATCH_DIR))
            commands.append(["watch", settings.WATCH_DIR])
        stop = _stop_on_signals()
        with supervised(commands, stop), working_in_a_thread(light, stop):
            self._announce(f"http://{shown}:{listener.getsockname()[1]}")
            # Redaction loads its word lists on first use, which the first correction should not wait for.
            threading.Thread(target=redact_text, args=["Ana Exemplo, 1"], daemon=True).start()
            server.run()
            _hang_up(server)

    def _announce(self, local: str) -> None:
        address = settings.SITE_URL or local
        lines = [f"Triagem is running at {address}/", f"Its data is in {settings.DATA_DIR}"]
        if key := setup_key():
            lines.append(f"Create the first administrator at {address}{reverse('setup')}?key={key}")
        if address != local:
            lines.append(f"It listens on {local}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        if reason := why_no_tensorflow():
            self.say(reason)


def _stop_on_signals() -> threading.Event:
    """Handle SIGTERM and Ctrl-C, and return the event that the first of them sets.

    The first signal closes the site and lets the jobs in hand finish. A second one does not wait for them.
    """
    stop = threading.Event()

    def leave(number: int, frame: object) -> None:
        if stop.is_set():
            sys.exit(128 + number)
        stop.set()
        sys.exit()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, leave)
    return stop


def _hang_up(server: Any) -> None:
    """Close the port and the idle connections, so that no caller waits while the jobs in hand finish."""
    server.socket.close()
    for channel in list(server.active_channels.values()):
        if not channel.requests:
            channel.handle_close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from error


def share_one_heap() -> None:
    """Make all threads use one heap. glibc would give each its own, as large as its largest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # Left to itself it keeps freed blocks of up to 32 MB, such as a whole upload, in that heap.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
