from dataclasses import replace

from core.redacted import Picture, RedactedText
from models_registry.layout.match import Verdict
from models_registry.layout.published import PublishedMatcher, published_summary
from tests.factories import summary_of

TEXT = (
    "esta apólice cobre os danos causados ao veículo durante a vigência conforme as condições gerais do plano"
)


def base(examples, signature=None):
    details = {}
    matcher = PublishedMatcher(lambda wanted: {key: details[key] for key in wanted})
    for key, (label, text) in enumerate(examples):
        fingerprint = matcher.fingerprint(summary_of(text))
        details[key] = fingerprint.detail
        matcher.add(key, label, fingerprint.signature if signature is None else signature)
    return matcher


def query(text):
    return base([]).fingerprint(summary_of(text))


def tied_with(text):
    """A signature that differs from the text's in one value, to give every example."""
    signature = query(text).signature
    signature[0] += 1
    return signature


def test_the_summary_is_metadata_then_images_then_text():
    summary = replace(
        summary_of("Apólice   123\nvigente"),
        metadata=(("Producer", RedactedText("Emissor 2.1")),),
        pictures=(Picture(1, 80, 40, (10.2, 20, 90, 60), "ab"),),
    )
    assert published_summary(summary) == "Producer Emissor 2.1 image 1 80x40 10 20 90 60 Apólice ___ vigente"


def test_the_summary_stops_at_6000_bytes():
    assert len(published_summary(summary_of("ação " * 3000)).encode()) in (5999, 6000)


def test_a_tie_goes_to_the_class_with_most_tied_examples():
    found = base([(1, TEXT), (2, "outro texto"), (2, "mais um")], tied_with(TEXT)).match(query(TEXT))
    assert (found.candidates[0].label, found.verdict) == (2, Verdict.CLOSE_CLASSES)


def test_a_remaining_tie_goes_to_jaro():
    examples = [(1, "xyz kkk"), (2, TEXT + " anual"), (3, "www qqq")]
    assert base(examples, tied_with(TEXT)).match(query(TEXT)).candidates[0].label == 2


def test_one_text_in_two_classes_is_a_conflict():
    assert base([(1, TEXT), (2, TEXT)]).match(query(TEXT)).verdict is Verdict.CONFLICTING_LABELS


def test_a_few_words_give_a_candidate_but_no_acceptance():
    found = base([(1, "hello world")]).match(query("hello world"))
    assert (found.candidates[0].label, found.verdict.status) == (1, "review")
