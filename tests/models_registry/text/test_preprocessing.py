from hypothesis import given, settings
from hypothesis import strategies as st

from models_registry.text.preprocessing import tokens


def test_case_accents_punctuation_numbers_and_stop_words_go():
    text = "A AQUISIÇÃO de 12 cadeiras, não é para o Órgão!"
    assert tokens(text) == ["aquisicao", "cadeiras", "orgao"]


def test_masks_are_not_words():
    assert tokens("processo ___.___/__ de █, obra█ponte") == ["processo", "obra", "ponte"]


def test_words_have_2_to_40_letters():
    assert tokens(f"x km {'b' * 40} {'c' * 41}") == ["km", "b" * 40]


@settings(derandomize=True, max_examples=100)
@given(st.text(st.characters(max_codepoint=0x17F)))
def test_reading_the_words_again_changes_nothing(text):
    assert tokens(" ".join(tokens(text))) == tokens(text)
