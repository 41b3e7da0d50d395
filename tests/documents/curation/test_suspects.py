from functools import cache

from documents.classification import extract
from documents.curation.suspects import find_suspects
from documents.samples import make_sample
from models_registry.layout.methods import MemoryBase
from tests.factories import HOME, POLICY


@cache
def fingerprint(path, seed):
    return MemoryBase().fingerprint(extract(make_sample(path, seed).data).summary)


def suspects_with(*extra):
    sound = [
        (label, fingerprint(path, seed)) for label, path in enumerate((POLICY, HOME)) for seed in range(4)
    ]
    found = find_suspects(dict(enumerate([*sound, *extra])))
    return [(suspect.example, suspect.nearest.label, suspect.confidence is None) for suspect in found]


def test_a_sound_base_has_no_suspects():
    assert suspects_with() == []


def test_a_mislabel_is_found_and_its_neighbours_are_not_blamed():
    assert suspects_with((1, fingerprint(POLICY, 9))) == [(8, 0, False)]


def test_a_class_is_not_suspect_for_having_one_example():
    assert suspects_with((2, fingerprint(POLICY, 9))) == []


def test_the_same_features_in_two_classes_are_one_conflict():
    assert suspects_with((2, fingerprint(POLICY, 0))) == [(8, 0, True)]
