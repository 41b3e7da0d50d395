from pytest import approx

from models_registry.layout.evaluation.peers import make_peers


def test_jaccard_halves_the_weight_of_a_shingle_that_two_classes_have():
    peer = make_peers(["aa bb cc dd", "aa bb cc ee", "aa bb cc ee ff"], [4, 7, 7])["weighted_jaccard"]
    [answer] = peer([0, 1], [2])
    assert (answer.label, answer.confidence) == (7, approx(1.5 / 2.5))


def test_a_peer_learns_no_word_from_the_tested_documents():
    peer = make_peers(["aa bb", "cc dd", "aa", "aa new words"], [0, 1, 0, 0])["linear_svm"]
    plain, padded = peer([0, 1], [2, 3])
    assert plain == padded
    assert plain.label == 0


def test_texts_without_words_get_no_answer():
    assert make_peers(["-", "-", "-"], [0, 1, 1])["naive_bayes"]([0, 1], [2]) == []
