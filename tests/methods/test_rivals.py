"""What the rivals and controls promise: results, descent, stopping, limits and the sklearn API."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from orangecontrib.jgefw.methods import (
    DSRMR,
    JELSR,
    MCFS,
    NDFS,
    RUFS,
    UDFS,
    KMeansANOVA,
    LaplacianScore,
    RandomFeatures,
    Stopped,
    TooLarge,
)

ITERATIVE = [UDFS, NDFS, RUFS, JELSR, DSRMR]
SCORING = [LaplacianScore, MCFS, KMeansANOVA, *ITERATIVE]


def planted(n_rows=90, n_noise=8, n_real=4):
    """Three groups. The real columns come last, so that "the first few" is wrong."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_noise + n_real))
    for j in range(n_real):
        X[:, n_noise + j] += 6 * ((np.arange(n_rows) + j) % 3)
    return X


@pytest.mark.parametrize("method", SCORING)
def test_finds_planted_features(method):
    selector = method(4).fit(planted())
    assert selector.get_support(indices=True).tolist() == [8, 9, 10, 11]


@pytest.mark.parametrize("method", SCORING)
def test_best_features_of_a_wide_table_are_mostly_planted_ones(method):
    selector = method(5).fit(planted(60, 200, 30))
    assert selector.get_support()[200:].sum() >= 3


@pytest.mark.parametrize("method", SCORING)
def test_order_and_units_of_the_input_do_not_matter(method):
    X = planted()
    rng = np.random.default_rng(1)
    columns = rng.permutation(12)
    changed = (X * 10.0 ** rng.integers(-6, 6, 12))[rng.permutation(90)][:, columns]
    assert (method(4).fit(changed).get_support() == method(4).fit(X).get_support()[columns]).all()


@pytest.mark.parametrize("shape", [(90, 8, 4), (30, 70, 10)], ids=["tall", "wide"])
@pytest.mark.parametrize("method", ITERATIVE)
def test_no_round_raises_the_objective(method, shape):
    history = method(max_iter=12, tol=0).fit(planted(*shape)).objective_history_
    assert len(history) == 12
    assert history[-1] < history[0]
    assert (np.diff(history) <= 1e-6 * history[:-1]).all()


@pytest.mark.parametrize("method", ITERATIVE)
def test_stops_once_settled(method):
    assert 1 < method(max_iter=500).fit(planted()).n_iter_ < 500


@pytest.mark.parametrize("method", [*SCORING, RandomFeatures])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_estimator_checks(method):
    check_estimator(method(max_iter=2) if method in ITERATIVE else method())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", SCORING)
@pytest.mark.parametrize(
    "X",
    [
        np.tile([[0.0, 1, 5], [1, 0, 7]], (20, 1)),
        np.array([[0.0, 1, 2], [1, 0, 4]]),
        np.arange(20.0)[:, None],
        np.repeat(planted()[:, 8:], 3, axis=1),
        np.random.default_rng(0).integers(2, size=(300, 4)),
        np.repeat(100 * np.eye(8), 30, axis=0) + planted(240, 8, 0),
    ],
    ids=["two distinct rows", "two rows", "one column", "copies", "heavy repeats", "eight islands"],
)
def test_degenerate_tables_get_finite_scores_and_are_not_changed(method, X):
    before = X.copy()
    selector = method().fit(X)
    assert np.isfinite(selector.scores_).all()
    assert sorted(selector.ranking_) == list(range(1, X.shape[1] + 1))
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize("method", SCORING)
def test_progress_rises_and_every_report_can_stop(method):
    X, fractions = planted(), []
    method().fit(X, callback=lambda progress: fractions.append(progress.fraction))
    assert np.diff([0, *fractions, 1]).min() >= -1e-12
    assert len(set(fractions)) > 1
    with pytest.raises(Stopped):
        method().fit(X, callback=lambda progress: progress.fraction >= fractions[-1])


@pytest.mark.parametrize(
    ("method", "shape"),
    [(JELSR, (3_001, 5)), (NDFS, (3_001, 3_001)), (UDFS, (1_000, 60_000))],
)
def test_refuses_a_table_past_its_limit(method, shape):
    with pytest.raises(TooLarge, match="Take a sample"):
        method().fit(sparse.csr_array(shape))


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (LaplacianScore, "n_neighbors", 0),
        (MCFS, "n_clusters", "many"),
        (KMeansANOVA, "n_clusters", 0),
        (UDFS, "gamma", 0),
        (NDFS, "beta", np.nan),
        (RUFS, "nu", -1),
        (JELSR, "max_iter", 0),
        (DSRMR, "tol", -1),
    ],
)
def test_names_a_bad_parameter(method, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        method(**{name: value}).fit(planted())


def test_random_features_depend_only_on_the_seed():
    X = planted()
    first = RandomFeatures(random_state=1).fit(X).ranking_
    assert (RandomFeatures(random_state=1).fit(X[::-1, ::-1]).ranking_ == first).all()
    assert (RandomFeatures(random_state=2).fit(X).ranking_ != first).any()
