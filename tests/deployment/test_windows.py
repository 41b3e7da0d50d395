"""The main path, with what Windows lacks taken away. It stands in for a real Windows, which CI has not."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from documents.samples import make_sample
from tests.deployment.visitor import Visitor
from tests.factories import HOME, POLICY, sample_file
from tests.support import ROOT, Installation, eventually

LIKE_WINDOWS = {"PYTHONPATH": str(Path(__file__).with_name("like_windows")), "PYTHONWARNDEFAULTENCODING": "1"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="open files are found through /proc")


def test_upload_correct_watch_erase_back_up_and_restore(tmp_path):
    watched = tmp_path / "watched"
    watched.mkdir()
    (watched / "apólice.pdf").write_bytes(make_sample(HOME, 1).data)
    triagem = Installation(tmp_path / "first", TRIAGEM_WATCH_DIR=str(watched), **LIKE_WINDOWS).migrated()

    with triagem.serve("--workers", 1) as site:
        ana = Visitor(site.url)
        ana.become_first_administrator(site.setup_url)
        token = triagem.run("token", "ana").stdout.strip()

        def api(path, **options):
            status, answer = site.api(token, path, **options)
            assert status == 200, (answer, triagem.log.read_text())
            return answer

        taught = api("/documents?wait=90", form={"file": sample_file(seed=1)})
        api(f"/documents/{taught['id']}/review", body={"class": POLICY})
        alike = api("/documents?wait=90", form={"file": sample_file(seed=2)})
        assert alike["class"] == POLICY
        assert ana.ask(f"/documents/{alike['id']}/download/").body == sample_file(seed=2).read()
        assert ana.ask(f"/documents/{alike['id']}/pages/1/").headers.get_content_maintype() == "image"
        field = {"name": "number", "type": "text", "value": make_sample(POLICY, 1).values["proposta"]}
        api(f"/documents/{taught['id']}/fields", body=field)
        eventually(lambda: api(f"/documents/{alike['id']}")["fields"].get("number", {}).get("value"))
        eventually((watched / "_received" / "apólice.pdf").exists)
        ana.ask("/person/erase/", {"id": alike["id"], "understood": "on"})
        assert site.api(token, f"/documents/{alike['id']}")[0] in (404, 410)
        assert list(triagem.folder.glob(f"data/files/**/{alike['sha256']}")) == []
        triagem.run("backup", tmp_path / "backups", "--keep", 1)
    assert triagem.log.read_text().count("Traceback") == 0, triagem.log.read_text()

    second = Installation(tmp_path / "second", **LIKE_WINDOWS).migrated()
    second.run("restore", tmp_path / "backups")
    assert json.loads(second.run("verify", "--json").stdout)["clean"]
    assert second.query("SELECT count(*) FROM documents_document") == [(2,)]


def test_the_stand_in_refuses_what_windows_does(tmp_path):
    slips = {
        "os.nice(1)": "AttributeError",
        "import resource": "ModuleNotFoundError",
        "os.open('.', os.O_RDONLY)": "PermissionError",
        "held = open('a', 'wb'); os.remove('a')": "PermissionError",
        "open('12:00', 'wb')": "FileNotFoundError",
        "open('b', 'w')": "EncodingWarning",
    }
    script = f"""
import os, core.portable
for slip in {list(slips)}:
    try:
        exec(slip, vars(core.portable))
    except Exception as error:
        print(type(error).__name__)
"""
    environment = {"PYTHONPATH": f"{LIKE_WINDOWS['PYTHONPATH']}:{ROOT}"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=LIKE_WINDOWS | environment,
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == list(slips.values()), done.stderr
