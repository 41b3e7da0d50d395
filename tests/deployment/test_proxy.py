"""The site behind a real nginx that speaks HTTPS."""

import re
import socket
import ssl
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.deployment.visitor import Visitor
from tests.factories import sample_file
from tests.support import ROOT, Installation, eventually, free_port, program, running

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    %s
}
"""


@contextmanager
def nginx(folder, port, upstream):
    """Runs the very server block that the manual gives."""
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout triagem.key -out triagem.crt"
    )
    names = ["-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [program("openssl"), *request.split(), *names], cwd=folder, check=True, capture_output=True
    )
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/operator/deployment.md").read_text(), re.DOTALL)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/triagem/", f"{folder}/")
    (folder / "nginx.conf").write_text(NGINX % block.replace("http://127.0.0.1:8000", upstream))

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with running([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        eventually(listening)
        yield ssl.create_default_context(cafile=folder / "triagem.crt")


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    url = f"https://127.0.0.1:{port}"
    triagem = Installation(folder, TRIAGEM_URL=url).migrated()
    with triagem.serve("--workers", 0) as site, nginx(folder, port, site.url) as tls:
        assert site.setup_url.startswith(f"{url}/setup/")
        Visitor(url, tls=tls).become_first_administrator(site.setup_url)
        yield SimpleNamespace(triagem=triagem, url=url, tls=tls, plain=site.url)


def test_a_person_signs_in_and_uploads_over_https(proxied):
    ana = Visitor(proxied.url, tls=proxied.tls)
    assert ana.sign_in() == 302
    assert {name: morsel["secure"] for name, morsel in ana.cookies.items()} == {
        "csrftoken": True,
        "sessionid": True,
    }
    assert "max-age=31536000" in ana.ask("/").headers["Strict-Transport-Security"]

    assert ana.ask("/upload/", {"file": sample_file()}, Origin="https://elsewhere.example").status == 403
    assert ana.ask("/upload/", {"file": sample_file()}, X_CSRFToken="").status == 403
    assert proxied.triagem.query("SELECT count(*) FROM documents_document") == [(0,)]
    ana.ask("/upload/", {"file": sample_file()})
    ((pk,),) = proxied.triagem.query("SELECT id FROM documents_document")
    link = re.search(rf"/documents/{str(pk)[:8]}[-\w]+/", ana.ask("/documents/").body.decode())[0]
    assert ana.ask(f"{link}download/").body == sample_file().read()


def test_the_throttle_sees_the_client_and_not_what_the_client_claims(proxied):
    guesser = Visitor(proxied.url, tls=proxied.tls, source="127.0.0.2")
    for number in range(2):
        assert guesser.sign_in("bia", "wrong", X_Forwarded_For=f"192.0.2.{number}") == 200
    attempts = "SELECT CAST(ip_address AS text), failures_since_start FROM axes_accessattempt"
    ((address, failures),) = proxied.triagem.query(attempts)
    assert (address.removesuffix("/32"), failures) == ("127.0.0.2", 2)


def test_going_round_the_proxy_gives_only_the_health_check(proxied):
    direct = Visitor(proxied.plain, source="127.0.0.3")
    assert direct.ask("/healthz").status == 200
    assert direct.ask("/sign-in/").headers["Location"] == f"{proxied.url}/sign-in/"
    pretending = direct.ask("/sign-in/", X_Forwarded_For="192.0.2.1", X_Forwarded_Proto="https")
    assert (pretending.status, b"127.0.0.3, which is not in TRIAGEM_PROXIES" in pretending.body) == (
        400,
        True,
    )


def test_a_proxy_that_leaves_a_header_out_is_told(proxied):
    for header in {"X_Forwarded_For": "192.0.2.1"}, {"X_Forwarded_Proto": "https"}:
        answer = Visitor(proxied.plain).ask("/sign-in/", **header)
        assert (answer.status, b"must set" in answer.body) == (400, True)


def test_another_host_name_is_refused(proxied):
    assert Visitor(proxied.url, tls=proxied.tls).ask("/sign-in/", Host="elsewhere.example").status == 400


def test_the_deployment_check_is_clean(proxied):
    checked = proxied.triagem.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout


def test_without_https_no_proxy_header_counts(tmp_path):
    triagem = Installation(tmp_path, TRIAGEM_URL="http://triagem.example:8000").migrated()
    with triagem.serve("--workers", 0) as site:
        assert site.setup_url.startswith("http://triagem.example:8000/setup/")
        visitor = Visitor(site.url)
        assert visitor.ask("/sign-in/", Host="triagem.example:8000").status == 200
        assert visitor.sign_in("bia", "wrong", X_Forwarded_For="192.0.2.1") == 200
        assert not visitor.cookies["csrftoken"]["secure"]
    assert [str(row[0]) for row in triagem.query("SELECT ip_address FROM axes_accessattempt")] == [
        "127.0.0.1"
    ]
