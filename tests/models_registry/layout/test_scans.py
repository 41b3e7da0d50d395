from dataclasses import replace
from functools import cache

from documents.privacy import summarise
from documents.reading import read_pdf
from documents.samples import make_sample
from models_registry.layout.match import Caution, Verdict
from models_registry.layout.methods import PUBLISHED, MemoryBase
from tests.factories import HOME, LIFE, POLICY, POLICY_TWIN

CLASSES = [POLICY, POLICY_TWIN, HOME, LIFE]


@cache
def summary(path, seed, scanned=False):
    reading = read_pdf(make_sample(path, seed).data)
    if scanned:
        lines = tuple(replace(line, font="", x=line.x + 7) for line in reading.lines)
        reading = replace(reading, lines=lines, pictures=(), scanned=True)
    return summarise(reading)


def base_of(summaries, method="profile"):
    base = MemoryBase(method)
    for number, (path, example) in enumerate(summaries):
        base.add(number, CLASSES.index(path), base.fingerprint(example))
    return base


def originals(paths=CLASSES):
    return [(path, summary(path, seed)) for path in paths for seed in range(4)]


def test_scanned_examples_change_no_born_digital_result():
    scans = [(path, summary(path, 20, scanned=True)) for path in CLASSES]
    plain, mixed = base_of(originals()), base_of(originals() + scans)
    queries = [plain.fingerprint(summary(path, 9)) for path in CLASSES]
    assert list(map(mixed.match, queries)) == list(map(plain.match, queries))


def test_a_template_taught_only_by_a_scan_is_offered_to_a_born_digital_document():
    base = base_of([*originals([HOME, LIFE]), (POLICY, summary(POLICY, 20, scanned=True))])
    found = base.match(base.fingerprint(summary(POLICY, 9)))
    assert (found.verdict, found.candidates[0].label) == (Verdict.WEAK_MATCH, 0)


def test_a_scan_is_ranked_above_its_near_twin_and_strict_caution_asks():
    base = base_of(originals())
    found = base.match(base.fingerprint(summary(POLICY_TWIN, 9, scanned=True)), Caution.STRICT)
    assert (found.verdict.status, found.candidates[0].label) == ("review", 1)


def test_a_scan_is_not_accepted_into_its_near_twin():
    base = base_of(originals([POLICY, HOME, LIFE]))
    assert base.match(base.fingerprint(summary(POLICY_TWIN, 9, scanned=True))).verdict.status == "review"


def test_method_a_never_accepts_a_scan():
    scan = summary(POLICY, 1, scanned=True)
    base = base_of([(POLICY, scan)], PUBLISHED)
    assert base.match(base.fingerprint(scan)).verdict is Verdict.WEAK_MATCH
