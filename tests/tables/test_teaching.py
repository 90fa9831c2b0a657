"""Under a focus, the panel and its model learn from the whole table and from every known row."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable
from sklearn.metrics import r2_score

from orangecontrib.jgefw.ranking.teacher import _Process
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.messages import messages
from orangecontrib.jgefw.tables.text.rule import rule_cells
from orangecontrib.jgefw.tuning import NOISE_LEVELS
from tests.sample_tables import table_of
from tests.tables.test_model import by_hand


def learned(X, y, n_known, labels=None, **recipe):
    variable = DiscreteVariable("y", labels) if labels else ContinuousVariable("y")
    known = np.where(np.arange(len(y)) < n_known, y, np.nan)
    data = table_of(X).add_column(variable, known, to_metas=True)
    return analyze(data, Recipe(focus_on=("y",), **recipe))


def said(analysis):
    return "\n".join(notice.text for notice in messages(analysis))


def related(rng, n, d):
    return rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, d))


def test_a_process_guesses_and_misses_as_kriging_with_a_free_mean_does():
    rng = np.random.default_rng(0)
    Z, y = rng.normal(size=(12, 30)), rng.normal(size=(12, 1))
    kernel, noise = Z @ Z.T / 30, np.geomspace(*NOISE_LEVELS, 16)[12]

    def kriged(row):
        others = np.delete(np.arange(12), row)
        system = np.pad(
            kernel[np.ix_(others, others)] + noise * np.eye(11), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        return np.r_[kernel[row, others], 1] @ np.linalg.solve(system, np.r_[y[others, 0], 0])

    expected = y[:, 0] - [kriged(row) for row in range(12)]
    np.testing.assert_allclose(_Process(kernel, y).missed()[:, 12], expected, atol=1e-8)


@pytest.mark.parametrize("width", [5, 500])
def test_a_column_outside_the_tables_structure_is_first_if_it_tells_most(width):
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(2, size=400), related(rng, 400, width)]
    y = 10 * X[:, 0] + rng.normal(size=400)
    analysis = learned(X, y, 50)
    assert analysis.kept[0] == 0 and len(analysis.kept) <= 3
    assert r2_score(y, analysis.choice.model(table_of(X))) > 0.93


def test_a_total_competes_with_its_parts():
    rng = np.random.default_rng(0)
    parts = rng.integers(10, 60, size=(300, 4))
    X = 1.0 * np.c_[parts, parts.sum(axis=1), related(rng, 300, 2)]
    analysis = learned(X, 2 * X[:, 4] + rng.normal(0, 5, 300), 300, count=1)
    assert analysis.kept == [4] and analysis.figure.value > 0.97


def test_a_few_bands_that_cancel_a_baseline_tell_the_classes():
    rng, bands, kind = np.random.default_rng(0), np.linspace(0, 1, 60), np.arange(90) % 3
    peaks = np.exp(-(((bands - np.c_[[0.2, 0.5, 0.8]]) / 0.05) ** 2))
    X = 0.03 * peaks[kind] + rng.normal(size=(90, 2)) @ [bands, 1 + 0 * bands]
    X += rng.normal(0, 0.002, X.shape)
    analysis = learned(X, kind, 24, "abc")
    assert len(analysis.kept) <= 8 and (analysis.choice.model(table_of(X)) == kind).mean() > 0.95


def test_a_few_known_rows_among_many_are_all_learned_from():
    rng, kind = np.random.default_rng(0), np.arange(6000) % 3
    X = rng.normal(size=(6000, 9)) + 3 * (kind[:, None] == np.arange(9) % 3)
    analysis = learned(X, kind, 15, "abc", advanced={"max_rows": 300})
    assert (analysis.choice.model(table_of(X)) == kind).mean() > 0.95


@pytest.mark.parametrize("labels", [None, "ab"])
def test_thousands_of_known_rows_give_what_plain_regression_does(labels):
    rng = np.random.default_rng(0)
    X = related(rng, 3000, 40)
    y = X[:, 3] - X[:, 7] + rng.normal(0, 0.5, 3000)
    analysis = learned(X, y > 0 if labels else y, 2500, labels)
    assert sorted(analysis.kept) == [3, 7]
    assert analysis.figure.value == pytest.approx(0.85 if labels else 0.8, abs=0.02)


def test_an_amount_that_multiplies_is_predicted_by_its_logarithm_also_by_hand():
    rng = np.random.default_rng(0)
    X = related(rng, 200, 6)
    y = np.exp(X[:, 0] + rng.normal(0, 0.1, 200))
    model = learned(X, y, 30).choice.model
    guesses = model(data := table_of(X))
    assert guesses.min() > 0 and r2_score(y[30:], guesses[30:]) > 0.9
    assert "Raise e" in rule_cells(model)[2]
    assert np.exp(by_hand(model, data[50])[0]) == pytest.approx(guesses[50], rel=0.005)


def test_an_amount_that_is_never_negative_is_never_predicted_so():
    rng = np.random.default_rng(0)
    X = related(rng, 200, 6)
    annotated = annotated_table(learned(X, X[:, 0].clip(0), 40))
    assert [np.nanmin(annotated.get_column(f"Probable y{end}")) for end in ("", " low")] == [0, 0]


def test_the_usual_error_and_the_ranges_are_true_of_new_rows():
    errors, covered = [], []
    for rng in map(np.random.default_rng, range(5)):
        X = related(rng, 400, 8)
        y = 100 + 10 * X[:, 0] + rng.normal(0, 4, 400)
        analysis = learned(X, y, 50)
        errors.append(float(headline(analysis).split("usual error is ")[1].split()[0][:-1]))
        later = table_of(X[50:]).transform(annotated_table(analysis).domain)
        low, high = (later.get_column(f"Probable y {end}") for end in ("low", "high"))
        assert (np.isnan(low) == later.get_column("Unusual")).all()
        covered.append(np.mean((low <= y[50:]) & (y[50:] <= high)))
    assert np.mean(errors) == pytest.approx(4.2, abs=0.4) and 0.92 < np.mean(covered) < 0.98


def test_one_wild_row_is_named_and_the_range_holds_the_truth():
    rng = np.random.default_rng(0)
    X = related(rng, 300, 6)
    y = X[:, 0] + rng.normal(0, 0.3, 300)
    assert "far off" not in said(learned(X, y, 60))
    analysis = learned(X, np.where(np.arange(300) == 17, y + 9, y), 60)
    assert "One known row is far off: row 18 " in said(analysis) and analysis.figure.value < 0.6
    low, high = analysis.figure.likely
    assert low < r2_score(y[60:], analysis.choice.model(table_of(X[60:]))) < high


@pytest.mark.parametrize(("every", "n_known"), [(2, 40), (12, 900)])
def test_predictions_has_the_probability_that_annotated_data_has(every, n_known):
    rng, kind = np.random.default_rng(0), 1 * (np.arange(3000) % every == 0)
    X = rng.normal(size=(3000, 5)) + np.outer(kind, [1, 1, 0, 0, 0])
    analysis = learned(X, kind, n_known, "ab")
    confidence = annotated_table(analysis).get_column("Confidence")[n_known:]
    values, probabilities = analysis.choice.model(table_of(X[n_known:]), 2)
    own, is_usual = probabilities[range(len(values)), values.astype(int)], np.isfinite(confidence)
    np.testing.assert_allclose(own[is_usual], confidence[is_usual])
    assert own[values == 1].mean() == pytest.approx(kind[n_known:][values == 1].mean(), abs=0.1)


@pytest.mark.parametrize("first", [[0] * 19 + [1], [0] * 8 + [1] * 8 + [2]])
def test_a_class_with_one_known_row_gets_a_modest_confidence(first):
    rng, kind = np.random.default_rng(0), np.r_[first, np.arange(120) % (first[-1] + 1)]
    X = rng.normal(size=(len(kind), 9)) + 2 * (kind[:, None] == np.arange(9) % 3)
    annotated = annotated_table(learned(X, kind, len(first), "abc"))[len(first) :]
    is_guessed = annotated.get_column("Probable y") == first[-1]
    assert is_guessed.any() and np.nanmax(annotated.get_column("Confidence")[is_guessed]) < 0.501


@pytest.mark.parametrize("does_tell", [False, True])
def test_gaps_that_tell_are_named(does_tell):
    rng = np.random.default_rng(0)
    X, is_blank = related(rng, 300, 5), rng.random(300) < 0.4
    X[is_blank, 2] = np.nan
    kind = rng.random(300) < np.where(is_blank & does_tell, 0.9, 0.3)
    assert ('A blank in "x2" tells much' in said(learned(X, kind, 300, "ab"))) == does_tell


def test_a_few_known_rows_do_not_show_that_most_choices_would_do_as_well():
    for rng in map(np.random.default_rng, range(6)):
        X = related(rng, 100, 30)
        analysis = learned(X, X.mean(axis=1) + rng.normal(0, 0.7, 100) > 0, 30, "ab", count=10)
        assert "Choosing at random" not in headline(analysis)


def test_noise_that_is_kept_for_lack_of_others_has_no_stability():
    rng = np.random.default_rng(0)
    X = np.c_[related(rng, 200, 3), rng.normal(size=(200, 2))]
    analysis = learned(X, X[:, 0] + X[:, 3], 200, count=5)
    assert analysis.stability[[0, 3]].tolist() == [1, 1] and np.isnan(analysis.stability[4])


@pytest.mark.parametrize(("n_known", "is_said"), [(12, False), (200, True)])
def test_that_any_choice_is_always_right_takes_many_known_rows_to_say(n_known, is_said):
    kind = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 20)) + 6 * kind[:, None]
    assert ("Choosing at random" in headline(learned(X, kind, n_known, "ab", count=4))) == is_said
