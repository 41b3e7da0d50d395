import zlib
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from models_registry.layout.sketches import FEWEST_BANDS, alike, band_keys, sketch
from tests.factories import summary_of

WORDS = ["prazo", "franquia", "vistoria", "reparo", "oficina", "guincho", "perda", "roubo", "vidro", "pneu"]
LINES = [f"{first} {second}" for first, second in product(WORDS, WORDS)]


def sketch_of(lines):
    return sketch(summary_of("\n".join(lines)))


@given(st.permutations(LINES))
def test_half_the_wording_makes_documents_alike_and_a_tenth_does_not(lines):
    own, near, far = (sketch_of(lines[start : start + 50]) for start in (0, 12, 45))
    assert alike(own, {"near": near, "far": far}) == ["near"]
    assert len(band_keys(own) & band_keys(near)) >= FEWEST_BANDS


@given(st.text())
def test_any_text_is_like_itself(text):
    values = sketch(summary_of(text))
    assert alike(values, {0: values}) == [0]


def test_stored_sketches_stay_comparable_with_this_version_of_datasketch():
    assert zlib.crc32(sketch_of(LINES)) == 1079656622
