"""What pyproject.toml says about the dependencies is true."""

import json
import os
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from itertools import product

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from models_registry.training_process import MACHINES, NEWEST_PYTHON
from tests.databases import SERVER_VARIABLE
from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {name: list(map(Requirement, lines)) for name, lines in PROJECT["optional-dependencies"].items()}
NEEDED = [*map(Requirement, PROJECT["dependencies"]), *EXTRAS["s3"], *EXTRAS["lstm"]]
PINNED = [
    Requirement(line) for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0].isalnum()
]
TEST_TOOLS = {
    "aiosmtpd",
    "faker",
    "hypothesis",
    "oidc-provider-mock",
    "pypdf",
    "pytest",
    "pytest-django",
    "xlwt",
}

SERVE, LIMITS = "classifier_site/test_serve.py", "security/test_limits.py"
TRAINING = "models_registry/text/test_training.py"
# Quick tests, by the libraries that they put to work.
EXERCISES = {
    "asn1crypto": "documents/reading/test_envelopes.py",
    "authlib joserfc requests": "core/signin/test_provider.py",
    "boto3 django-storages urllib3": "deployment/test_bucket.py",
    "chardet": "core/test_tables.py",
    "cryptography filelock": "core/test_backup_passphrases.py documents/webhooks/test_sending.py",
    "datasketch": "models_registry/layout/test_sketches.py models_registry/layout/test_minhash.py",
    "defusedxml openpyxl python-calamine xlrd": "core/test_workbooks.py core/test_exports.py",
    "django django-axes django-environ": "core/views/test_signin.py classifier_site/test_environment.py",
    "django-htmx": "documents/views/test_detail.py",
    "django-ninja pydantic": "documents/test_api.py classifier_site/test_api_lists.py",
    "django-rq redis rq": f"{SERVE}::test_rq_workers_classify_and_no_planted_name_leaves_the_document",
    "imap-tools": "documents/mailboxes/test_oauth.py",
    "jellyfish": "models_registry/layout/test_published.py",
    "numpy tensorflow tensorflow-cpu": f"{TRAINING}::test_unseen_texts_get_their_labels",
    "olefile python-oxmsg": "documents/mail/test_parsing.py",
    "pdfminer-six pdfplumber": "documents/test_positions.py documents/reading/test_characters.py",
    "pi-heif pillow": "documents/reading/test_images.py",
    "prometheus-client": "classifier_site/test_metrics.py",
    "psycopg": "core/test_jobs.py",
    "pyotp segno": "core/signin/test_second_factor.py",
    "pypdfium2": "documents/reading/test_document.py documents/reading/test_awkward_files.py",
    "reportlab": "documents/retention/disposal/test_papers.py",
    "scikit-learn": "models_registry/layout/evaluation/test_peers.py",
    "scipy": "models_registry/text/test_opinions.py",
    "waitress whitenoise": f"{LIMITS}::test_a_strangers_body_never_reaches_the_disk",
}
TESTS = [f"tests/{test}" for tests in EXERCISES.values() for test in tests.split()]


def names(requirements):
    return {canonicalize_name(one.name) for one in requirements}


def here(requirements):
    return [one for one in requirements if not one.marker or one.marker.evaluate()]


def test_every_pin_lies_within_its_bounds():
    for wanted in (*NEEDED, *EXTRAS["dev"]):
        pins = [pin for pin in PINNED if names([pin]) == names([wanted])]
        assert pins, f"{wanted.name} is not pinned: run `make requirements`"
        assert all(one.version in wanted.specifier for pin in pins for one in pin.specifier), wanted


def test_triagem_knows_where_the_extra_brings_tensorflow():
    systems, machines = ("linux", "darwin"), ("x86_64", "aarch64", "arm64", "ppc64le", "i686")
    computers = {*product(systems, machines), ("win32", "AMD64"), ("win32", "ARM64")}
    computers -= {("linux", "arm64"), ("darwin", "aarch64")}  # The other system's name for that processor.
    pins = [pin for pin in PINNED if pin.name.startswith("tensorflow")]
    for (system, machine), minor, listed in product(computers, range(11, 18), (EXTRAS["lstm"], pins)):
        python = {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.1"}
        computer = {"sys_platform": system, "platform_machine": machine, **python}
        brought = sum(one.marker.evaluate(computer) for one in listed)
        assert brought == ((system, machine) in MACHINES and (3, minor) <= NEWEST_PYTHON), computer


def test_every_dependency_has_an_exercise():
    assert {name for libraries in EXERCISES for name in libraries.split()} == names(NEEDED)
    for path, _, name in (test.partition("::") for test in TESTS):
        assert f"def {name}" in (ROOT / path).read_text()


def run(*command):
    left_out = ("PYTEST_", "DATABASE_URL", SERVER_VARIABLE)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    environment["PYTHONPATH"] = str(ROOT)
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
    return done.stdout


@pytest.mark.long
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the lowest versions are those for Python 3.11")
def test_the_lowest_versions_work(tmp_path):
    uv, python = (sys.executable, "-m", "uv"), tmp_path / "venv" / "bin" / "python"
    tools = [pin for pin in PINNED if pin.name in TEST_TOOLS]
    run(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    run(*uv, "pip", "install", "--python", python, "--resolution", "lowest-direct", *map(str, NEEDED + tools))
    # The checkout is on the import path, but the API also asks for its installed version.
    (about := python.parents[1] / "lib/python3.11/site-packages/triagem-0.dist-info").mkdir()
    (about / "METADATA").write_text(distribution("triagem").read_text("METADATA"))

    listed = json.loads(run(*uv, "pip", "list", "--python", python, "--format", "json"))
    installed = {canonicalize_name(one["name"]): Version(one["version"]) for one in listed}
    bounds = {
        canonicalize_name(wanted.name): Version(bound.version)
        for wanted in here(NEEDED)
        for bound in wanted.specifier
        if bound.operator == ">="
    }
    assert {name: installed[name] for name in names(here(NEEDED))} == bounds

    options = ("-q", "--tb=short", "-m", "not long", "--basetemp", tmp_path / "tests")
    run(python, "-m", "pytest", *options, *TESTS)
    run(python, "-m", "tests.on_postgres", *options, f"tests/{EXERCISES['psycopg']}")
