from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from orangecontrib.jgefw.evaluation import clustering_accuracy, normalized_mutual_information

labelings = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40)


@given(labelings)
def test_accuracy_is_that_of_the_best_of_all_matchings(pairs):
    classes, clusters = np.array(pairs).T
    best = max(np.mean(np.array(match)[clusters] == classes) for match in permutations(range(5)))
    assert clustering_accuracy(classes, clusters) == pytest.approx(best)


@given(labelings)
def test_nmi_is_scikit_learns(pairs):
    classes, clusters = np.array(pairs).T
    expected = normalized_mutual_info_score(classes, clusters)
    assert normalized_mutual_information(classes, clusters) == pytest.approx(expected, abs=1e-9)


def test_two_clusters_cannot_share_a_class():
    assert clustering_accuracy(["a", "a", "a", "a", "b"], [7, 7, 9, 9, 9]) == pytest.approx(0.6)


def test_lengths_must_agree():
    with pytest.raises(ValueError, match="not 3 and 1"):
        clustering_accuracy([0, 1, 1], [0])
