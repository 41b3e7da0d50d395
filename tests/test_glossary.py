"""Each word of the interface means one thing. docs/developer/translating.md has the glossary."""

import gettext
import re

import pytest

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
}
NEVER = r"pesquis\w+|duplicatas?|classes?|modelos? de IA"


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


def test_staff_see_one_figure_and_no_jargon(client, staff):
    teach()
    document = upload(seed=1)
    client.force_login(staff)
    page = re.sub(r"<[^>]+>", " ", client.get(f"/documents/{document.pk}/").text)
    assert "Nearest example" in page
    assert [label for label in re.findall(r"(\w*) ?\d+%", page) if label] == ["Confidence"]
    assert not has("alike|likeness|similarity|MinHash|LSTM", page)
