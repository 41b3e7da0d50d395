"""The Portuguese catalogue covers the source, and browsers get it."""

import gettext
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = Path("classifier_site/locale/pt_BR/LC_MESSAGES/django.po")
SOURCES = ("classifier_site", "core", "documents", "models_registry", "templates")
MARKUP = re.compile(r"%\(\w+\)[\d.]*[a-z]|%[%sd]|\{\w*\}|</?\w[^>]*>")

needs_gettext = pytest.mark.skipif(
    not shutil.which("msgfmt") and os.environ.get("CI") != "true", reason="gettext is not installed"
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def read_entries(path):
    """Translations by source text. The key of a plural form is (singular text, index)."""
    compiled = run("msgfmt", "--check-format", "--output-file=-", path)
    return gettext.GNUTranslations(io.BytesIO(compiled))._catalog


@needs_gettext
def test_every_string_in_the_source_is_translated(tmp_path):
    for folder in SOURCES:
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "locale")
        )
    (tmp_path / "locale").mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}

    run(sys.executable, "-m", "django", "makemessages", "--locale=pt_BR", cwd=tmp_path, env=environment)

    extracted = tmp_path / "locale/pt_BR/LC_MESSAGES/django.po"
    assert 'msgid "Skip to the content"' in extracted.read_text(encoding="utf-8")
    # It fails on each entry that is missing, empty or fuzzy. `make messages` adds the missing ones.
    run("msgcmp", "--no-fuzzy-matching", ROOT / CATALOGUE, extracted)


@needs_gettext
def test_translations_keep_their_placeholders_and_tags():
    entries = read_entries(ROOT / CATALOGUE)
    pairs = [(key[0] if isinstance(key, tuple) else key, text) for key, text in entries.items() if key]

    changed = [pair for pair in pairs if set(MARKUP.findall(pair[0])) != set(MARKUP.findall(pair[1]))]

    assert pairs
    assert changed == []


@pytest.mark.parametrize(
    ("accepted", "language", "text"),
    [
        ("pt-BR,pt;q=0.9,en;q=0.8", "pt-br", "Pular para o conteúdo"),
        ("pt", "pt-br", "Pular para o conteúdo"),
        ("pt-PT", "pt-br", "Pular para o conteúdo"),
        ("en-GB,pt;q=0.5", "en", "Skip to the content"),
    ],
)
def test_a_page_is_served_in_the_language_of_the_browser(client, admin, accepted, language, text):
    response = client.get("/sign-in/", headers={"Accept-Language": accepted})

    assert response["Content-Language"] == language
    assert f'<html lang="{language}"' in response.text
    assert text in response.text
