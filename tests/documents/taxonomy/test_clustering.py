import numpy as np

from documents.taxonomy import clustering


def test_a_lone_document_and_identical_ones_stay_whole():
    assert clustering.cluster([np.uint32([1, 2]), np.uint32([1, 2]), np.uint32([8, 9])]) == [[0, 1], [2]]


def test_a_rare_type_outside_the_sample_gets_its_own_group(monkeypatch):
    monkeypatch.setattr(clustering, "MOST_COMPARED", 2)
    usual, rare = np.uint32([1, 2]), np.uint32([8, 9])
    assert [set(group) for group in clustering.cluster([usual, rare, usual, usual])] == [{0, 2, 3}, {1}]
