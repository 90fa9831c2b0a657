"""The logistic fit of a focus, against scikit-learn's."""

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from orangecontrib.jgefw.explanation.predictor import Examples
from orangecontrib.jgefw.tuning import LEAST_RIDGE


@pytest.mark.parametrize("n_classes", [2, 3])
def test_inputs_that_may_cancel_are_fitted_as_if_whitened(n_classes):
    """Only the small difference between the first two inputs tells the class."""
    rng, kind = np.random.default_rng(0), np.arange(120) % n_classes
    X, weights = rng.normal(size=(120, 3)), rng.uniform(0.5, 2, 120)
    X[:, 1] = X[:, 0] + 0.1 * (kind - kind.mean() + rng.normal(0, 0.5, 120))
    white = X @ fractional_matrix_power(X.T @ X / 120 + LEAST_RIDGE * np.eye(3), -0.5)
    expected = LogisticRegression(tol=1e-8).fit(white, kind, weights).predict_proba(white)

    def largest_difference(may_cancel):
        linear = Examples(np.arange(120), 1.0 * kind, weights, may_cancel).fit(X)
        return abs(softmax(linear.scores(X), axis=1) - expected).max()

    assert largest_difference(True) < 0.02 and largest_difference(False) > 0.2
