"""A webhook's receiver, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        with suppress(OSError):
            self.server.answer(self)

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    status = 204

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.url = [], f"http://127.0.0.1:{self.server_port}/hook"

    def server_bind(self):
        """Without the base class's look-up of the host's name."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def answer(self, request):
        request.send_response(self.status)
        request.send_header("Location", f"{self.url}/elsewhere")
        request.end_headers()

    @property
    def events(self):
        return [json.loads(request.body) for request in self.requests]


@contextmanager
def receiving(tls=None):
    with Receiver() as receiver:
        if tls:
            receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
