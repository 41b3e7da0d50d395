import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.reading.cleaning import clean_text, join_spaced_letters

ANY_TEXT = st.text(
    st.characters(exclude_categories=()) | st.sampled_from("\0\ud800\udc00\xad\ufffe\ufb01 \nºa\u0301")
)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("o\ufb03ce", "office"),
        ("1ª via, nº 2, D´Ávila", "1ª via, nº 2, D´Ávila"),
        ("Joa\u0303o", "João"),
        ("se\xadgu\u200bro\0\ud800", "seguro"),
        (" a\t\xa0b\r\n", "a b"),
        ("SEGU\ufffeRADO Ana\ufffeMaria", "SEGURADO Ana-Maria"),
    ],
    ids=ascii,
)
def test_cleaning(text, cleaned):
    assert clean_text(text) == cleaned


@given(ANY_TEXT)
def test_clean_text_is_printable(text):
    assert clean_text(text).isprintable()


@given(ANY_TEXT)
def test_cleaning_twice_changes_nothing(text):
    assert clean_text(clean_text(text)) == clean_text(text)


@given(st.text("abXÓ1 :"), st.floats(0, 2))
def test_joining_letters_changes_only_spaces(text, gap):
    assert join_spaced_letters(text, lambda a, b: gap).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("text", ["A B C D E", "X X X X", "1 5 3 9", "e a o", "姓 名 性 别"])
def test_options_ticks_and_digits_stay_apart(text):
    assert join_spaced_letters(text, lambda a, b: 0.3) == text
