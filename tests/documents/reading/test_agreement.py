import pytest

from documents.reading.agreement import Seen, disputed, settle


def readings(*texts):
    return [[Seen(text, (100, 100, 200, 120), confidence)] if text else [] for text, confidence in texts]


@pytest.mark.parametrize(
    ("seen", "text", "sure"),
    [
        ([("731,20", 90), ("731,20", 80), ("", 0), ("", 0)], "731,20", True),
        ([("Brandão", 92), ("Brandao", 90), ("", 0), ("", 0)], "Brandão", True),
        ([("731,20", 90), ("781,20", 90), ("731,20", 90), ("731,20", 90)], "731,20", True),
        ([("731,20", 92), ("781,20", 90), ("731,20", 90), ("781,20", 88)], "731,20", False),
        ([("731,20", 90), ("-731,20", 88), ("731,20", 90), ("", 0)], "731,20", False),
        ([("731,20", 96), ("", 0), ("", 0), ("", 0)], "731,20", False),
        ([("LXJOR78", 96), ("LXJOR78", 96), ("", 0), ("", 0)], "LXJOR78", False),
    ],
)
def test_a_word_is_sure_only_where_readings_agree(seen, text, sure):
    assert [(word.text, word.sure) for word in settle(readings(*seen))] == [(text, sure)]


def test_only_what_the_first_readings_dispute_is_read_again():
    assert disputed(readings(("731,20", 90), ("731,20", 90))) == []
    assert disputed(readings(("731,20", 90), ("781,20", 90))) == [(100, 100, 200, 120)]
