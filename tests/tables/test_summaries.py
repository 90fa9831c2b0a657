"""A summary is judged by the dropped features, each in the rows that have it."""

import re

import numpy as np
import pytest
from Orange.data import DiscreteVariable
from sklearn.metrics import r2_score

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.applied import Applied
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.summary import loss
from orangecontrib.jgefw.tables.text.then_and_now import how_right
from tests.sample_tables import table_of
from tests.tables.recipes import frozen

N = 1000
BLANK = {
    "at random": lambda X: np.random.default_rng(5).random(N) < 0.67,
    "nearly everywhere": lambda X: np.random.default_rng(5).random(N) < 0.93,
    "after the first fifth": lambda X: np.arange(N) >= N // 5,
    "unless its twin is high": lambda X: X[:, 0] < 0.5,
}


def sensors(n_signals=2, each=3, error=0.2, seed=0):
    """Of one sensor, another of the same signal explains 1 / (1 + error ** 2) ** 2."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, n_signals)).repeat(each, axis=1)
    return X + rng.normal(0, error, X.shape)


def summary_of(X, count):
    return analyze(table_of(X), Recipe(aim="summary", count=count))


def test_the_kept_features_do_not_count_as_recovered():
    analysis = summary_of(sensors(4, 2, error=1), 4)
    figure = analysis.figure
    assert figure.value == pytest.approx(0.25, abs=0.03)
    # The twin of a dropped feature is one of seven others, of which four are kept.
    assert figure.at_random == pytest.approx(0.25 * 4 / 7, abs=0.04)
    assert analysis.test.curve[:4] == pytest.approx(0.25 * np.r_[1 / 7, 2 / 6, 3 / 5, 1], abs=0.03)
    claim = f"recover {figure.value:.0%} of the 4 features that are dropped"
    assert headline(analysis) == f"These 4 features {claim}; 4 at random, {figure.at_random:.0%}."
    assert loss(analysis) == f"The kept features {claim}."


def test_features_that_say_nothing_of_the_dropped_ones_recover_nothing():
    analysis = analyze(table_of(sensors()), frozen("x0", "x1", "x2", aim="summary"))
    assert analysis.figure.value < 0.01


@pytest.mark.parametrize(("count", "kind"), [(6, "related "), (7, "")])
def test_with_nothing_to_recover_there_is_no_figure(count, kind):
    analysis = summary_of(np.c_[sensors(), np.random.default_rng(1).normal(size=N)], count)
    assert analysis.figure is None
    assert headline(analysis) == (
        f"{count} of 7 features are kept. "
        f"No {kind}feature is dropped, so there is nothing to recover."
    )


@pytest.mark.parametrize("blank", BLANK)
def test_a_dropped_feature_is_measured_and_learned_in_the_rows_that_have_it(blank):
    X = sensors()
    X[(gaps := BLANK[blank](X)), 1] = np.nan
    analysis = analyze(table_of(X), frozen("x0", "x3", aim="summary"))
    truth = np.corrcoef(X[~gaps, :2].T)[0, 1] ** 2
    assert analysis.explanation.recovery.of_variable[1] == pytest.approx(truth, abs=0.03)
    assert analysis.figure.value == pytest.approx((truth + 3 * 0.925) / 4, abs=0.015)
    later = sensors(seed=1)
    rebuilt = Applied.of(analysis.choice.result, table_of(later)).answers["Probable x1"]
    assert r2_score(later[:, 1], rebuilt) == pytest.approx(0.925, abs=0.02)


def test_gaps_lower_no_share_when_every_dropped_feature_has_its_own():
    X = sensors(1, 120)
    X[:, 1:][np.random.default_rng(1).random((N, 119)) < 0.3] = np.nan
    analysis = analyze(table_of(X), frozen("x0", aim="summary"))
    assert analysis.figure.value == pytest.approx(0.925, abs=0.015)
    assert analysis.explanation.recovery.of_variable[1:].mean() == pytest.approx(0.925, abs=0.015)


def test_a_kept_feature_recovers_nothing_in_the_rows_that_lack_it():
    X = sensors()
    X[::2, :2] = np.nan
    shares = analyze(table_of(X), frozen("x0", "x3")).explanation.recovery.of_variable
    assert shares[1:3] == pytest.approx([0.925, 0.925 / 2], abs=0.04)


@pytest.mark.parametrize("aim", ["summary", "structure"])
@pytest.mark.parametrize("n_patchy", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_a_mostly_blank_sensor_yields_to_a_complete_one(aim, n_patchy, seed):
    X = sensors(error=0.5, seed=seed)
    X[N // 5 :, :n_patchy] = np.nan
    kept = JGEFW(aim=aim).fit(X).get_support()
    assert kept[n_patchy:3].any() and not kept[:n_patchy].any()


@pytest.mark.parametrize("seed", range(3))
def test_a_mostly_blank_sensor_is_not_kept_for_its_own_gaps_when_there_is_room(seed):
    X = sensors(error=0.3, seed=seed)
    X[N // 5 :, 0] = np.nan
    assert 0 not in summary_of(X, 4).kept


def test_coin_flips_are_not_recovered_next_month():
    def with_coins(seed):
        data, rng = table_of(sensors(1, seed=seed)), np.random.default_rng(seed + 9)
        for name in "abcd":
            data = data.add_column(DiscreteVariable(name, ["h", "t"]), rng.integers(2, size=N))
        return data

    result = analyze(with_coins(0), Recipe(aim="summary", count=1)).choice.result
    said = re.search(r"recovers (\d+)%", how_right(Applied.of(result, with_coins(1))))
    assert int(said[1]) == pytest.approx(100 * 2 / 6 / 1.04**2, abs=4)
