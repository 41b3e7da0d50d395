import json
import re
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation
from openpyxl import load_workbook

from tests.core.auditing.actions import AWKWARD, NOTED, entry
from tests.servers import postgres_server
from tests.support import ROOT, Installation


def test_verify_names_the_first_bad_entry(chain, capsys):
    call_command("audit", "verify")
    assert capsys.readouterr().out == f"The audit log is intact. Entries: 5\nHead: 5:{entry(5).get().hash}\n"
    entry(2).update(subject="x")
    with pytest.raises(CommandError, match="broken"):
        call_command("audit", "verify")
    assert capsys.readouterr().out.startswith("Entry 2 was changed")


@pytest.mark.parametrize("language", ["en", "pt-br"])
def test_the_manuals_script_checks_an_export(chain, tmp_path, language):
    def check():
        script = re.search(
            r"```python\n(.*?)```", (ROOT / "docs/developer/formats.md").read_text(), re.DOTALL
        )[1]
        done = subprocess.run([sys.executable, "-I", "-c", script, file], capture_output=True, text=True)
        return (done.stdout + done.stderr).strip()

    file = tmp_path / "audit.csv"
    NOTED.record(None, "=1+1", **AWKWARD)
    with translation.override(language):
        call_command("audit", "export", file)
    assert check() == f"Gaps: 0. Head: 7:{entry(7).get().hash}"
    file.write_bytes(file.read_bytes().replace(b'""3""', b'""8""'))
    assert check() == "Entry 3 is wrong"


def test_an_export_is_filtered_and_replaces_no_file(chain, tmp_path):
    file = tmp_path / "audit.XLSX"
    call_command("audit", "export", file, "--search", "made 3", "--since", "2020-01-01")
    _, *rows = load_workbook(file).active.values
    assert [(row[0], row[-1]) for row in rows] == [(3, entry(3).get().hash)]
    for arguments, complaint in [
        ([file], "exists already"),
        ([tmp_path / "a.pdf"], "must end in"),
        ([tmp_path / "no/a.csv"], "No such file"),
        (["--until", "soon"], "--until"),
    ]:
        with pytest.raises(CommandError, match=complaint):
            call_command("audit", "export", *arguments)


@pytest.mark.long
def test_a_chain_survives_a_copy_to_postgresql_in_another_time_zone(tmp_path):
    source, dump = Installation(tmp_path / "sqlite", DATABASE_URL="").migrated(), tmp_path / "dump.json"
    source.run("token", "ana", "--role", "admin")
    script = f"""
from django.core.management import call_command
from core.audit import Action
Action("odd", "").record(None, **{AWKWARD!r})
call_command("audit", "verify")
call_command("dumpdata", "core", output={str(dump)!r})
"""
    head = source.run("shell", "-c", script).stdout.split()[-1]
    with postgres_server() as server:
        copy = Installation(tmp_path / "copy", DATABASE_URL=server.url, TRIAGEM_TIME_ZONE="Asia/Tokyo")
        empty = copy.migrated().run("audit", "verify", "--json", "--head", head, check=False)
        assert (empty.returncode, json.loads(empty.stdout)["problems"][0]["code"]) == (1, "cut_off")
        copy.run("loaddata", dump)
        verdict = json.loads(copy.run("audit", "verify", "--json", "--head", head).stdout)
    assert (verdict["intact"], verdict["entries"], verdict["head"]) == (True, 3, head)
