import sys
import tomllib
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pytest

from documents.privacy import brazilian, vocabulary, wordlists
from models_registry.base import PREPROCESSING

# Add a line for a new version. A released line never changes, since its examples are stored somewhere.
LISTS_BY_VERSION = {2: "4b96d4224508aa80"}


def test_other_word_lists_need_another_preprocessing_version():
    own = [*brazilian.BRAZILIAN, *(words for name, words in vars(vocabulary).items() if name.isupper())]
    digest = sha256(wordlists.read_lists() + repr([sorted(words) for words in own]).encode()).hexdigest()
    assert digest[:16] == LISTS_BY_VERSION.get(PREPROCESSING), (
        "The word lists differ from those that stored examples and training texts were redacted with. "
        f"Raise models_registry.base.PREPROCESSING, and add {digest[:16]!r} under the new number."
    )


def test_every_build_takes_the_lists_from_the_versions_that_are_tested():
    build = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["build-system"]
    assert {f"{package}=={version(package)}" for package in wordlists.PACKAGES} <= set(build["requires"])


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """Where a release without dictionaries, which are slow to read, keeps its lists."""
    monkeypatch.setattr(wordlists, "DICTIONARIES", {})
    monkeypatch.setattr(wordlists, "DIGEST", sha256(wordlists.compile_lists()).hexdigest())
    monkeypatch.setattr(wordlists, "COMPILED", tmp_path / "wordlists.bin")
    monkeypatch.setattr(wordlists, "NOTICES", tmp_path / "wordlists.LICENSE")
    return wordlists.COMPILED


def test_a_build_replaces_stale_lists_and_adds_their_licences(compiled):
    compiled.write_bytes(b"stale")
    lists, notices = wordlists.write_lists()
    assert sha256(lists.read_bytes()).hexdigest() == wordlists.DIGEST
    assert notices.read_text().count("Permission is hereby granted") == len(wordlists.PACKAGES)


def test_lists_that_a_package_has_changed_fail_the_build(compiled, monkeypatch):
    monkeypatch.setattr("faker.providers.person.pt_BR.Provider.last_names", ["Oyelaran"])
    with pytest.raises(wordlists.WordListsError, match=r"raise models_registry\.base\.PREPROCESSING"):
        wordlists.write_lists()
    assert not compiled.exists()


def test_an_installation_with_a_damaged_file_does_not_redact(compiled, monkeypatch):
    compiled.write_bytes(b"damaged")
    monkeypatch.setitem(sys.modules, "mimesis", None)
    with pytest.raises(wordlists.WordListsError, match="Install Triagem again"):
        wordlists.read_lists()
