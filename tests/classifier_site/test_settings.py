import subprocess
import sys

import pytest
from environ import Env

from classifier_site.variables import log_level, number, time_zone
from tests.support import ROOT, Installation


@pytest.mark.parametrize(
    ("read", "default", "text", "value"),
    [
        (number, 100, "", 100),
        (number, 100, "0", 0),
        (number, 0.01, "0,05", 0.05),
        (time_zone, "UTC", "", "UTC"),
        (time_zone, "UTC", "America/Manaus", "America/Manaus"),
        (log_level, "WARNING", "info", "INFO"),
    ],
)
def test_a_value_is_read_and_an_empty_one_is_the_default(monkeypatch, read, default, text, value):
    monkeypatch.setenv("TRIAGEM_ANY", text)
    assert read(Env(), "TRIAGEM_ANY", default) == value


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("TRIAGEM_MAX_UPLOAD_MB", "100MB"),
        ("TRIAGEM_API_REQUESTS_A_MINUTE", "-1"),
        ("TRIAGEM_TIME_ZONE", "Brasília"),
        ("TRIAGEM_LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_value_is_named_without_a_traceback(tmp_path, variable, text):
    done = Installation(tmp_path, DATABASE_URL="", **{variable: text}).run("token", "ana", check=False)
    (said,) = done.stderr.splitlines()
    assert (done.returncode, said.startswith(f"{variable} must")) == (1, True)


def test_the_tests_leave_a_developers_watched_folder_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("TRIAGEM_WATCH_DIR", str(tmp_path))
    script = "import os, tests.settings; print('TRIAGEM_WATCH_DIR' in os.environ)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"
