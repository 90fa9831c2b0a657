"""A category counts by what the other columns say of it, and not for being a perfect heap."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.methods.jgefw import steered_fit
from orangecontrib.jgefw.preparation.prepared import Treatment, prepare
from orangecontrib.jgefw.ranking.layout import _guttman_image
from orangecontrib.jgefw.tuning import IMAGE_RIDGE

SEEDS = pytest.mark.parametrize("seed", range(4))


def segments_and_flags(rng, n=600):
    """Three segments in four measurements, and four flags that correlate at about 0.25."""
    segment = np.arange(n) % 3
    means = 4 * np.array([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0.5]])
    flags = 0.8 * rng.standard_normal((n, 1)) + rng.standard_normal((n, 4)) > 0
    return np.c_[means[segment] + rng.standard_normal((n, 4)), flags], segment


@SEEDS
@pytest.mark.parametrize("categorical", [[], [4, 5, 6, 7]])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_weakly_linked_flags_do_not_split_clear_segments(seed, categorical, gaps):
    rng = np.random.default_rng(seed)
    X, segment = segments_and_flags(rng)
    X[rng.random(X.shape) < gaps] = np.nan
    selector = JGEFW(categorical_features=categorical).fit(X)
    assert set(selector.status_) == {"related"} and selector.n_clusters_ == 3
    assert adjusted_rand_score(segment, selector.labels_) > 0.8
    assert selector.ranking_[:3].max() < selector.ranking_[4:].min()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_rows_outside_the_sample_join_their_segments_whatever_their_flags(store):
    X, segment = segments_and_flags(np.random.default_rng(0), 900)
    groups = steered_fit(JGEFW(max_rows=600), store(X)).groups
    assert adjusted_rand_score(segment, groups.labels) > 0.9


@SEEDS
@pytest.mark.parametrize("n_answers", [2, 5])
def test_a_category_that_shifts_a_panel_a_little_does_not_divide_it(seed, n_answers):
    rng = np.random.default_rng(seed)
    answer = rng.integers(n_answers, size=500)
    panel = rng.standard_normal((500, 2)).repeat(3, axis=1) + 0.7 * rng.standard_normal((500, 6))
    X = np.c_[panel + 0.5 * rng.standard_normal((n_answers, 6))[answer] / 2, answer]
    X[:, 0] += 0.8 * (answer == 0)
    selector = JGEFW(categorical_features=[6]).fit(X)
    assert selector.status_[6] == "related"
    assert adjusted_rand_score(answer, selector.labels_) < 0.2


@SEEDS
def test_categories_alone_show_the_classes_behind_them(seed):
    rng = np.random.default_rng(seed)
    kind = np.arange(450) % 3
    typical = np.array([rng.permutation(4)[:3] for _ in range(8)]).T[kind]
    X = np.where(rng.random(typical.shape) < 0.75, typical, rng.integers(4, size=typical.shape))
    selector = JGEFW(categorical_features=np.ones(8, dtype=bool)).fit(X)
    assert selector.n_clusters_ == 3 and adjusted_rand_score(kind, selector.labels_) > 0.95


def test_the_image_is_each_indicators_ridge_regression_on_the_other_variables():
    rng = np.random.default_rng(0)
    X = np.c_[segments_and_flags(rng)[0][:, 2:6], np.arange(600) % 3]
    unit = prepare(X, Treatment(np.arange(5) == 4), rng).unit
    gram = unit.matrix.cross(unit.matrix).astype(float)
    expected = np.eye(7)
    for variable in 2, 3, 4:
        own = unit.variable == variable
        others = gram[~own][:, ~own]
        expected[:, own] = 0
        expected[np.ix_(~own, own)] = np.linalg.solve(
            others + IMAGE_RIDGE * np.diag(others.diagonal()), gram[~own][:, own]
        )
    np.testing.assert_allclose(_guttman_image(gram, unit), expected, atol=1e-9)
