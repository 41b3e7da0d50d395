"""Each word of the interface means one thing. docs/concepts.md and developer/translating.md list them."""

import gettext
import re

import pytest
from django.core.management import get_commands, load_command_class

from tests.factories import teach, upload
from tests.test_translations import CATALOGUE, ROOT

# A Portuguese word, and what the English must speak of for it to be used.
ONLY_FOR = {
    r"modelos?": r"template|example is right",
    r"classificador(es)?": r"\bmodels?\b",
    r"lotes?": r"batch|disposal|sent it back",
    r"pendências?": r"inbox|kinds of work|of this kind|wait",
    r"perfil|perfis": r"\broles?\b",
    r"vencimentos?": r"boleto|bill|instalment",
    r"assinaturas?": r"sign",
}
# An English word, and the Portuguese that it takes.
ALWAYS = {
    r"models?": r"classificador",
    r"mailbox(es)?": r"caixa",
    r"saved views?": r"listas? salvas?",
    r"profiles?": r"leiaute",
    r"legal holds?": r"bloqueio",
    r"spot checks?": r"amostragem",
    r"likely duplicates?": r"cópia",
    r"dossiers?": r"dossiê",
    r"bin": r"lixeira",
}
NEVER = r"pesquis\w+|duplicatas?|classes?|modelos? de IA"
# The code's words, and former ones, for a template, a spot check and a file to split.
NEVER_IN_ENGLISH = r"class(es|ed)?|routine checks?|checked at random|bundles?"
READERS = ("staff", "archivist", "administrator")
GUIDES = [page for reader in READERS for page in sorted((ROOT / "docs" / reader).glob("*.md"))]


@pytest.fixture(scope="module")
def pairs():
    """English and Portuguese, from the compiled catalogue and without placeholders."""
    with (ROOT / CATALOGUE).with_suffix(".mo").open("rb") as compiled:
        entries = gettext.GNUTranslations(compiled)._catalog
    found = [(key[0] if isinstance(key, tuple) else key, text) for key, text in entries.items() if key]
    assert len(found) > 1000
    return [tuple(re.sub(r"%\((?!template)\w+\)", "", text) for text in pair) for pair in found]


def has(words, text):
    return re.search(rf"\b({words})\b", text, re.I)


@pytest.mark.parametrize(("word", "meaning"), ONLY_FOR.items())
def test_a_portuguese_word_has_one_meaning(pairs, word, meaning):
    assert [pair for pair in pairs if has(word, pair[1]) and not re.search(meaning, pair[0], re.I)] == []


@pytest.mark.parametrize(("word", "translation"), ALWAYS.items())
def test_an_english_word_has_one_translation(pairs, word, translation):
    assert [
        pair
        for pair in pairs
        if has(word, pair[0].split("\x04")[-1]) and not re.search(translation, pair[1], re.I)
    ] == []


def test_words_that_mislead_a_broker_are_not_used(pairs):
    assert [pair for pair in pairs if has(NEVER, pair[1])] == []


def test_the_english_interface_keeps_to_one_word_for_each_thing(pairs):
    assert [english for english, _ in pairs if has(NEVER_IN_ENGLISH, english)] == []


def test_the_commands_help_keeps_to_the_same_words():
    helps = [
        load_command_class(app, name).create_parser("triagem", name).format_help()
        for name, app in get_commands().items()
        if app.split(".")[0] in ("classifier_site", "core", "documents")
        and name != "rqworker"  # RQ's options.
    ]
    assert len(helps) > 10
    assert [text for text in helps if has(NEVER_IN_ENGLISH, text)] == []


def test_the_guides_keep_to_the_same_words():
    assert len(GUIDES) > 15
    lines = [line for page in (ROOT / "docs/concepts.md", *GUIDES) for line in page.read_text().splitlines()]
    assert [line for line in lines if has(NEVER_IN_ENGLISH, re.sub(r"`.*?`|\]\(.*?\)", "", line))] == []


def test_the_staffs_guide_names_only_labels_that_the_interface_has(pairs):
    interface = "\n".join(english for english, _ in pairs)
    guide = " ".join(word for page in (ROOT / "docs/staff").glob("*.md") for word in page.read_text().split())
    labels = {label for bold in re.findall(r"\*\*(.+?)\*\*", guide) for label in bold.split(" → ")}
    assert len(labels) > 100
    assert {label for label in labels if label not in interface} == set()


def test_the_concepts_give_the_interfaces_portuguese(pairs):
    interface = "\n".join(portuguese for _, portuguese in pairs).lower()
    page = " ".join((ROOT / "docs/concepts.md").read_text().split())
    words = re.findall(r"\(\*(.+?)\*\)", page)
    assert len(words) > 40
    assert [word for word in words if word not in interface] == []


def test_staff_see_one_figure_and_no_jargon(client, staff):
    teach()
    document = upload(seed=1)
    client.force_login(staff)
    page = re.sub(r"<[^>]+>", " ", client.get(f"/documents/{document.pk}/").text)
    assert "Nearest example" in page
    assert [label for label in re.findall(r"(\w*) ?\d+%", page) if label] == ["Confidence"]
    assert not has("alike|likeness|similarity|MinHash|LSTM", page)
