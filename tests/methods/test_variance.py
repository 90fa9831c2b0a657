import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from orangecontrib.jgefw.methods import Stopped, Variance

FORMS = [np.asarray, sparse.csr_array, sparse.csc_matrix]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_scores_are_the_variances_of_the_known_values(form):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.7, (50, 6)) * np.array([1, 1e6, 1e-6, 3, 0, 0])
    X[:, 4] = 1e12 + 0.1
    X[rng.random(X.shape) < 0.1] = X[:, 5] = np.nan
    given = form(X.copy())
    selector = Variance(2).fit(given)
    expected = [*pd.DataFrame(X[:, :4]).var(ddof=0), 0, 0]
    np.testing.assert_allclose(selector.scores_, expected)
    assert selector.ranking_.tolist() == [3, 1, 4, 2, 5, 6]
    np.testing.assert_array_equal(given.toarray() if sparse.issparse(given) else given, X)


@pytest.mark.parametrize("form", FORMS)
def test_categories_score_by_how_often_two_rows_differ_whatever_their_codes(form):
    codes = np.array([0, 0, 0, 1, 1, 2, 3, np.nan])
    yes = (codes > 1).astype(float)
    X = np.column_stack([codes, 100 * (3 - codes), yes, yes])
    scores = Variance(categorical_features=[0, 1, 2]).fit(form(X)).scores_
    differ = np.mean(codes[:7, None] != codes[:7])
    np.testing.assert_allclose(scores, [differ / 2, differ / 2, yes.var(), yes.var()])


def test_a_sparse_table_too_large_to_be_dense_stays_sparse():
    X = sparse.csr_array(([1, 9, 5], ([0, 1, 2], [7, 70, 700])), shape=(1_000_000, 400_000))
    selector = Variance(2).fit(X)
    assert selector.get_support(indices=True).tolist() == [70, 700]
    assert sparse.issparse(selector.transform(X))


def test_it_can_be_stopped():
    with pytest.raises(Stopped):
        Variance().fit(np.eye(3), callback=lambda progress: True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_estimator_checks():
    check_estimator(Variance())
