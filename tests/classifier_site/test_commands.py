"""The commands, each run as its own process on a new data folder."""

import json
import stat

import pytest

from documents.samples import make_sample
from tests.factories import HOME, POLICY
from tests.support import Installation


@pytest.fixture
def triagem(tmp_path):
    return Installation(tmp_path / "installation")


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def count(triagem, table):
    return triagem.query(f"SELECT count(*) FROM {table}")[0][0]


def test_learn_then_classify(triagem, tmp_path):
    triagem.migrated()
    write(tmp_path / "known/Aurora/Apólice/a.PDF", make_sample(POLICY, 1).data)
    write(tmp_path / "known/boreal--home/no-extension", make_sample(HOME, 1).data)
    write(tmp_path / "known/boreal--home/same-as-a.pdf", make_sample(POLICY, 1).data)
    write(tmp_path / "known/boreal--home/empty.pdf", b"")
    write(tmp_path / "known/boreal--home/notes.txt", b"passed over")
    write(tmp_path / "new/1.pdf", make_sample(POLICY, 2).data)
    write(tmp_path / "new/2.pdf", make_sample(HOME, 2).data)
    write(tmp_path / "new/3.pdf", b"")
    for _ in range(2):
        learnt = triagem.run("learn", tmp_path / "known", "--json")
        assert json.loads(learnt.stdout) == {"enrolled": 2, "unreadable": 1, "skipped": 1}
        assert "also in Aurora/Apólice" in learnt.stderr

    rows = [
        json.loads(line) for line in triagem.run("classify", tmp_path / "new", "--json").stdout.splitlines()
    ]
    assert [row["class"] for row in rows] == ["aurora/apolice", "boreal--home", None]
    assert (rows[2]["status"], rows[2]["reason"], rows[2]["file"]) == (
        "unreadable",
        "empty_file",
        str(tmp_path / "new/3.pdf"),
    )
    assert (count(triagem, "documents_document"), count(triagem, "documents_decision")) == (3, 3)


def test_token_prints_only_a_token_and_the_secret_key_is_kept(triagem):
    assert "Add --role" in triagem.run("token", "ana", check=False).stderr
    key = triagem.folder / "data" / "secret-key"
    first = key.read_text()
    (token,) = triagem.run("token", "ana", "--role", "staff").stdout.split()
    assert token.startswith("trg_")
    assert (key.read_text(), stat.S_IMODE(key.stat().st_mode)) == (first, 0o600)


def test_redact_gives_text_or_spans(triagem):
    triagem.migrated()
    text = "Segurado: Joana Prado Neves, apólice 12"
    assert triagem.run("redact", stdin=text).stdout == "Segurado: █, apólice __"
    done = triagem.run("redact", "--json", stdin=json.dumps({"text": text}) + "\n[]\n", check=False)
    assert json.loads(done.stdout) == {"spans": [[10, 27], [37, 39]]}
    assert "Line 2" in done.stderr


@pytest.mark.parametrize("command", ["learn", "classify"])
def test_a_missing_path_is_named(triagem, command):
    done = triagem.migrated().run(command, "nowhere", check=False)
    assert (done.returncode, done.stdout, "nowhere" in done.stderr, "Traceback" in done.stderr) == (
        1,
        "",
        True,
        False,
    )


def test_demo_fills_only_an_empty_installation(triagem):
    triagem.with_demo()
    assert count(triagem, "documents_document") > 80
    assert len(list((triagem.folder / "data" / "demo-uploads").glob("*.pdf"))) > 10
    assert count(triagem, "(SELECT DISTINCT state FROM retention_batch) AS states") == 4
    assert count(triagem, "(SELECT DISTINCT state FROM retention_custody WHERE state != 'no_rule') AS s") >= 3
    assert count(triagem, "retention_item WHERE state = 'eliminated'") == 2
    assert "empty installation" in triagem.run("demo", check=False).stderr
