import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from orangecontrib.jgefw.explanation.reliability import Items, Scale, held_out_figures

# Four judges rate six targets in Shrout and Fleiss (1979), Psychological Bulletin 86, 420-428.
# Their ICC(3, 4), which is Cronbach's alpha, is 0.91.
RATINGS = np.array(
    [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]], dtype=float
).T


def alpha(X):
    k = X.shape[1]
    return k / (k - 1) * (1 - X.var(axis=0).sum() / X.sum(axis=1).var())


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def halves(n):
    return [np.random.default_rng(seed).permutation(n) < n // 2 for seed in range(10)]


@pytest.mark.parametrize("turned", [[1, 1, 1, 1], [-1, 1, 1, -1]])
def test_alpha_is_the_published_one_however_the_items_are_turned(turned):
    scale = Scale.of(RATINGS * turned)
    assert round(scale.turned(scale.agreeing_signs()).alpha(), 2) == 0.91


def test_the_figures_of_items_and_short_forms_are_those_of_their_sums():
    scale, kept = Scale.of(RATINGS), np.array([False, True, False, True])
    assert scale.alpha(kept) == pytest.approx(alpha(RATINGS[:, kept]))
    others = [np.delete(RATINGS, j, axis=1) for j in range(4)]
    assert scale.alpha_without() == pytest.approx([alpha(rest) for rest in others])
    expected = [
        correlation(item, rest.sum(axis=1)) for item, rest in zip(RATINGS.T, others, strict=True)
    ]
    assert scale.with_rest() == pytest.approx(expected)
    short, full = RATINGS[:, kept].sum(axis=1), RATINGS.sum(axis=1)
    error = 0
    for j in np.flatnonzero(kept):
        rest = zscore(others[j])
        following = correlation(RATINGS[:, j], rest.sum(axis=1))
        error += RATINGS[:, j].var() * (1 - min(following**2 / alpha(rest), following))
    by_levy = correlation(short, full) - error / short.std() / full.std()
    assert scale.short_with_full(kept) == pytest.approx(by_levy)
    assert np.isnan([scale.alpha(np.arange(4) < 1), scale.short_with_full(np.arange(4) < 0)]).all()


@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_short_with_full_is_what_asking_the_short_form_again_would_give(count):
    rng = np.random.default_rng(0)
    first, again = rng.normal(size=(400_000, 1)) + 1.5 * rng.normal(size=(2, 400_000, 8))
    expected = correlation(again[:, :count].sum(axis=1), first.sum(axis=1))
    assert Scale.of(first).short_with_full(np.arange(8) < count) == pytest.approx(
        expected, abs=0.01
    )


def test_each_covariance_is_of_the_rows_that_have_both_items():
    rng = np.random.default_rng(0)
    X = 100 + rng.normal(size=(300, 1)) + rng.normal(size=(300, 4))
    X[X[:, 0] > 100.5, 1:3] = np.nan
    X[rng.random(X.shape) < 0.2] = np.nan
    np.testing.assert_allclose(Scale.of(X).covariances, pd.DataFrame(X).cov())


def test_items_that_nobody_answered_together_have_no_alpha():
    X = RATINGS.copy()
    X[:3, 0] = X[3:, 1] = np.nan
    assert np.isnan(Scale.of(X).alpha())


def test_the_best_of_many_unrelated_items_are_worth_nothing_when_held_out():
    inside, outside = [], []
    for rng in map(np.random.default_rng, range(10)):
        scale = Scale.of(X := rng.normal(size=(80, 20)))
        scale = scale.turned(scale.agreeing_signs())
        inside.append(scale.short_with_full(scale.with_rest().argsort().argsort() >= 16))
        outside.append(held_out_figures(X, halves(80), 4, np.zeros(20), np.zeros(20, bool)))
    assert np.mean(inside) > 0.4 and (np.mean(outside, axis=0) < 0.08).all()


def test_a_few_far_cells_are_wild_and_the_ends_of_a_scale_are_not():
    X = np.random.default_rng(0).integers(1, 6, (100, 3)).astype(float)
    X[7, 1], X[:, 2] = 33, np.arange(100) < 3
    assert np.argwhere(Items.of(X, np.ones(3), [None] * 3).wild).tolist() == [[7, 1]]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("deviations", [[1, 1, 2.5, 2, 2.5, 2], [2.8, 1, 1, 1, 1, 1]])
def test_unlike_items_follow_the_full_scale_as_they_would_if_asked_again(count, deviations):
    rng, loadings = np.random.default_rng(0), np.array([0.85, 0.8, 0.7, 0.8, 0.6, 0.7])
    errors = np.sqrt(1 - loadings**2) * rng.normal(size=(2, 200_000, 6))
    first, again = (loadings * rng.normal(size=(200_000, 1)) + errors) * deviations
    expected = correlation(again[:, :count].sum(axis=1), first.sum(axis=1))
    found = Scale.of(first).short_with_full(np.arange(6) < count)
    assert found == pytest.approx(expected, abs=0.01)


def test_the_correction_never_raises_the_correlation():
    for rng in map(np.random.default_rng, range(200)):
        n_items = rng.integers(2, 6)
        X = rng.normal(size=(30, 1)) * rng.random() + rng.normal(size=(30, n_items))
        X *= rng.uniform(1, 3, n_items)
        found = Scale.of(X).short_with_full(np.arange(n_items) < 1)
        assert found < correlation(X[:, 0], X.sum(axis=1))


def test_the_range_of_alpha_is_that_of_the_analysis_of_variance():
    # That of their ICC(3, 4): 1 - 1/F, with F = 11.03 divided by 3.58 or multiplied by 6.43.
    assert Scale.of(RATINGS).alpha_range(np.ones(4, bool)).round(2).tolist() == [0.68, 0.99]


@pytest.mark.parametrize("share_blank", [0, 0.2])
def test_the_range_of_alpha_holds_the_true_one_19_times_in_20(share_blank):
    rng, kept, n_held = np.random.default_rng(0), np.arange(6) < 3, 0
    for _ in range(1000):
        X = rng.normal(size=(100, 1)) + rng.normal(size=(100, 6))
        X[rng.random(X.shape) < share_blank] = np.nan
        low, high = Scale.of(X).alpha_range(kept)
        n_held += low < 0.75 < high
    assert 930 <= n_held <= 970
