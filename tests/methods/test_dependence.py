"""The screen's approximate p-values, against the shuffling that they stand for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

from orangecontrib.jgefw.linalg.centred import Centred
from orangecontrib.jgefw.preparation.dependence import crowd_test, pair_test
from orangecontrib.jgefw.preparation.ranks import rank_scores


def test_rank_scores_give_spearmans_correlation_with_ties():
    X = np.random.default_rng(0).standard_normal((40, 5)).round(1)
    Z = rank_scores(Centred.of(X))
    assert_allclose(Z.cross(Z), spearmanr(X).statistic, atol=1e-6)


@pytest.mark.parametrize(("n", "n_crowd"), [(100, 20), (40, 200)])
@pytest.mark.parametrize("binary", [False, True])
def test_shuffled_columns_get_even_p_values_against_a_correlated_crowd(n, n_crowd, binary):
    rng = np.random.default_rng(0)
    crowd = rng.standard_normal((n, 2)) @ rng.standard_normal((2, n_crowd))
    X = np.c_[crowd + rng.standard_normal(crowd.shape), rng.standard_normal((n, 5000))]
    Z = rank_scores(Centred.of(1.0 * (X > 0.8) if binary else X))
    columns = np.arange(X.shape[1])
    p = crowd_test(Z, columns, columns < n_crowd)
    assert np.median(p[:n_crowd]) < 1e-3
    assert 0.005 < (p[n_crowd:] < 0.01).mean() < 0.02


@pytest.mark.parametrize("share", [None, 0.5, 0.05])
def test_the_best_of_many_unrelated_partners_is_seldom_significant(share):
    rng = np.random.default_rng(0)
    X = rng.random((100, 1000))
    X[:, 1] = X[:, 0] + rng.normal(0, 0.003, 100)
    Z = rank_scores(Centred.of(X if share is None else 1.0 * (share > X)))
    p = pair_test(Z, np.arange(1000), np.ones(1000, dtype=bool))
    assert p[0] < 0.01
    assert (p[2:] < 0.05).mean() < 0.07
