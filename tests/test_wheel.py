"""Installed outside the checkout, `triagem serve` runs with its templates, static files and translations."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import time
import urllib.request
import venv
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support import ROOT, Installation, free_port

PACKAGES = ("classifier_site", "core", "documents", "models_registry")
# The developer's own settings must not point the server at the checkout, a real database or a real queue.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("TRIAGEM_", "DJANGO_", "PYTHONPATH", "DATABASE_URL", "REDIS_URL"))
}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


def install(source, folder):
    """Installs into a new environment that borrows this one's dependencies, and returns its bin folder."""
    home = folder / "venv"
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source, cwd=folder)
    # Python does not follow the .pth files of a folder added this way, so the editable checkout stays out.
    (site_packages,) = home.glob("lib/python*/site-packages")
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    (site_packages / "dependencies.pth").write_text("\n".join(borrowed))
    for package in PACKAGES:
        origin = run(python, "-c", f"import {package}; print({package}.__file__)", cwd=folder)
        assert Path(origin.strip()) == site_packages / package / "__init__.py"
    return home / "bin"


def fetch(url, language="en"):
    """The content type and the body. Any status but success raises."""
    request = urllib.request.Request(url, headers={"Accept-Language": language})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
        return response.headers.get_content_type(), response.read()


def is_healthy(address):
    try:
        fetch(f"{address}/healthz")
    except OSError:
        return False
    return True


@contextmanager
def serving(triagem, folder):
    port = free_port()
    address, log = f"http://127.0.0.1:{port}", folder / "serve.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [triagem, "serve", "--port", str(port)],
            cwd=folder,
            env=ENVIRONMENT | {"TRIAGEM_DATA_DIR": str(folder / "data")},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 120
        while not is_healthy(address):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        try:
            server.wait(30)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


@pytest.mark.parametrize("source", [built_wheel, pytest.param(git_url, marks=pytest.mark.long)])
def test_an_installed_copy_serves_a_page_its_static_files_and_its_translation(source, tmp_path):
    commands = install(source(tmp_path), tmp_path)
    if source is built_wheel:  # The long form runs the installed migrations.
        Installation(tmp_path, DATABASE_URL="").migrated()

    with serving(commands / "triagem", tmp_path) as address:
        content_type, page = fetch(f"{address}/sign-in/")
        links = re.findall(r"""(?:href|src)=["'](/static/[^"'#]+)""", page.decode())
        files = {link: fetch(address + link) for link in links}
        _, translated = fetch(f"{address}/sign-in/", language="pt-BR")

    assert content_type == "text/html"
    # Django translates some words itself; this sentence is only in Triagem's catalogue.
    assert "Pular para o conteúdo" in translated.decode()
    assert files["/static/triagem.css"][0] == "text/css"
    assert [link for link, (kind, body) in files.items() if kind == "text/html" or not body] == []
