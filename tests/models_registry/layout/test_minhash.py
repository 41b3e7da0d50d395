import zlib

import datasketch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_registry.layout.minhash import checksums, minhash, shingles

features = st.lists(st.text(min_size=1), min_size=1, max_size=40)


@given(features, st.integers(0, 5))
def test_values_equal_datasketchs_legacy_scheme(words, seed):
    theirs = datasketch.MinHash(20, seed, hashfunc=zlib.crc32, scheme="legacy")
    theirs.update_batch([word.encode() for word in words])
    assert minhash(checksums(words), 20, seed).tolist() == theirs.hashvalues.tolist()


@given(features, features)
def test_a_unions_signature_is_the_least_of_its_parts(left, right):
    parts = zip(minhash(checksums(left), 16, 1), minhash(checksums(right), 16, 1), strict=True)
    assert minhash(checksums(right + left), 16, 1).tolist() == [min(pair) for pair in parts]


def test_shared_values_estimate_jaccard():
    left, right = (minhash(checksums(map(str, range(start, start + 600))), 512, 1) for start in (0, 200))
    assert (left == right).mean() == pytest.approx(0.5, abs=0.06)


def test_shingles_overlap_and_a_short_text_is_one():
    assert shingles(["a", "b", "c", "d"], 3) == ["a b c", "b c d"]
    assert shingles(["a"], 3) == ["a"]


def test_an_empty_text_has_no_signature():
    with pytest.raises(ValueError, match="empty"):
        minhash(checksums(shingles([], 3)), 20, 1)
