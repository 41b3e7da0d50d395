import re
import ssl
import subprocess
import time

import pytest

from documents.webhooks import sending
from documents.webhooks.sending import Answer, new_secret, send
from tests.documents.webhooks.receivers import receiving
from tests.support import ROOT, program

SECRET = new_secret()


@pytest.fixture
def verify():
    """The receiver's check, as the manual prints it."""
    scope = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/developer/webhooks.md").read_text(), re.S)[1], scope)
    return scope["verify"]


def test_the_manuals_check_accepts_a_delivery_and_nothing_else(receiver, verify, monkeypatch):
    assert send(receiver.url, SECRET, "one", b'{"a": 1}').accepted
    (request,) = receiver.requests
    headers = dict(request.headers)
    assert verify(SECRET, headers, request.body)
    assert not verify(new_secret(), headers, request.body)
    assert not verify(SECRET, headers, b'{"a": 2}')
    assert not verify(SECRET, {**headers, "webhook-id": "two"}, request.body)
    assert not verify(SECRET, {}, request.body)
    monkeypatch.setattr(time, "time", lambda: int(headers["webhook-timestamp"]) + 600)
    assert not verify(SECRET, headers, request.body)


def test_the_signature_is_that_of_the_standard_webhooks_example():
    secret, id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    signed = sending.signature(secret, id, 1614265330, b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_neither_a_redirect_nor_a_proxy_is_followed(receiver, monkeypatch):
    receiver.status = 307
    with receiving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        answer = send(f"{receiver.url}?chave=ação", SECRET, "one", b"{}")
    assert (answer.status, answer.accepted, proxy.requests) == (307, False, [])
    assert [request.path for request in receiver.requests] == ["/hook?chave=a%C3%A7%C3%A3o"]


@pytest.mark.parametrize(
    ("start", "expected"),
    [(b"", Answer(fault="timeout")), (b"HTTP/1.1 200 OK\r\n\r\n", Answer(200))],
    ids=["before the status", "in the body"],
)
def test_an_answer_that_never_ends_is_left(receiver, monkeypatch, start, expected):
    def drip(request):
        request.wfile.write(start)
        while request.wfile.write(b"x"):
            time.sleep(0.02)

    receiver.answer = drip
    monkeypatch.setattr(sending, "TOTAL_SECONDS", 600 if start else 0.5)
    assert send(receiver.url, SECRET, "one", b"{}") == expected


def test_a_certificate_must_be_trusted_and_name_the_host(settings, names, tmp_path, monkeypatch):
    settings.WEBHOOK_ALLOW_PRIVATE = True
    names["receiver.test"] = names["other.test"] = ["127.0.0.1"]
    options = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=receiver.test -addext"
    command = [program("openssl"), *options.split(), "subjectAltName=DNS:receiver.test"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with receiving(tls) as receiver:
        port = receiver.server_port
        assert send(f"https://receiver.test:{port}", SECRET, "one", b"{}").fault == "tls"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert send(f"https://other.test:{port}", SECRET, "one", b"{}").fault == "tls"
        assert send(f"https://receiver.test:{port}", SECRET, "one", b"{}").accepted
    assert [request.headers["Host"] for request in receiver.requests] == [f"receiver.test:{port}"]
