import sys

from hypothesis import given
from hypothesis import strategies as st

from documents.privacy import Span, find_spans, redact_text
from documents.privacy.masking import mask_digits, mask_parts
from tests.documents.privacy.test_finder import PIECES


def test_the_digits_of_every_script_are_masked_and_nothing_else():
    digits = "".join(filter(str.isdigit, map(chr, range(sys.maxunicode + 1))))
    assert mask_digits(f"½ nº\ud800{digits}") == "½ nº\ud800" + "_" * len(digits)
    assert find_spans(digits) == [Span(0, len(digits), "digits")]


def test_a_name_over_two_lines_is_masked_in_the_first_and_a_number_in_both():
    text = "De Ana\nLima, 12\n34 e"
    spans = [Span(3, 11, "name"), Span(13, 18, "digits")]
    assert mask_parts(text, spans, [(0, 6), (7, 15), (16, 20)]) == ["De █", ", __", "__ e"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_redaction_masks_just_the_spans_that_are_found(text):
    assert [redact_text(text)] == mask_parts(text, find_spans(text), [(0, len(text))])
