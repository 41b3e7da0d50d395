import pytest

from documents.reading.quality import is_garbage


@pytest.mark.parametrize(
    "text",
    ["foo", "保险单 号码", "(-5,2%) (+1.5%) R$1.234,56", "Nome: ______ (__/__/____) [ ]", "Índice........3"],
)
def test_real_text_is_not_garbage(text):
    assert not is_garbage(text, 0)


@pytest.mark.parametrize("text", ["\x01\x02\x03 \x04a", "\ue001\ue002\ue003", "!\"#$% &'#(!)*"], ids=ascii)
def test_glyph_numbers_are_garbage(text):
    assert is_garbage(text, 0)


def test_unmapped_codes_are_usable_when_they_spell_words():
    assert not is_garbage("Proposta de seguro 2020", 1)
    assert is_garbage("3URSRVWD GH VHJXUR", 1)
