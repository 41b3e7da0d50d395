import itertools

from hypothesis import given
from hypothesis import strategies as st

from models_registry.holdout import Labelled, is_held_out

TEXTS = [" ".join(letters) for letters in itertools.product("abcdefghij", repeat=3)]


def test_about_a_tenth_is_held_out_and_always_the_same():
    assert sum(map(is_held_out, TEXTS)) == 93


@given(st.sampled_from([text for text in TEXTS if is_held_out(text)]), st.text(" \n.,_█0", min_size=1))
def test_case_accents_numbers_and_spacing_do_not_part_twins(text, between):
    assert is_held_out(text.replace("a", "ã").upper().replace(" ", between))


def test_a_fingerprint_follows_texts_and_labels_but_not_their_order():
    fingerprint = Labelled(["a", "b"], [1, 2]).fingerprint()
    assert Labelled(["b", "a"], [2, 1]).fingerprint() == fingerprint
    assert Labelled(["a", "b"], [2, 1]).fingerprint() != fingerprint
    assert Labelled(["a", "c"], [1, 2]).fingerprint() != fingerprint
