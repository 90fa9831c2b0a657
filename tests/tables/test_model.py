"""The Model, and the derived variables that carry it to next month's table."""

import pickle

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.rule import rule_cells
from tests.sample_tables import REAL, names_of, noise, planted, read_back, table_of, with_columns
from tests.tables.generated import batched, diagnosed
from tests.tables.recipes import frozen

AGREEMENT = "Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"


def only(data, names):
    return data.transform(Domain([data.domain[name] for name in names]))


def kept_alone(choice):
    return only(choice.reduced, names_of(choice.reduced.domain.attributes))


def by_hand(model, row):
    """The totals, from the printed rule alone."""
    headers, lines, _ = rule_cells(model)
    totals = np.zeros(len(headers) - 1)
    for text, *points in lines:
        if text == "Start":
            factor = 1
        elif " = " in text:
            name, answer = text.split(" = ")
            factor = str(row[name]) == answer
        else:
            name, sign, number = text.rsplit(" ", 2)
            factor = float(row[name]) + float(number) * (1 if sign == "+" else -1)
        totals += factor * np.array(points, dtype=float)
    return totals


def test_the_model_of_the_groups_needs_the_kept_features_alone():
    analysis = analyze(planted(), Recipe(count=2))
    choice = analysis.choice
    assert choice.model.domain.class_var == annotated_table(analysis).domain["Cluster"]
    assert names_of(choice.model.original_domain) == [*names_of(choice.reduced.domain), "Cluster"]
    assert (choice.model(kept_alone(choice)) == analysis.groups.labels).mean() > 0.95


@pytest.mark.parametrize("n_groups", [2, 3])
def test_it_is_logistic_regression_on_standardized_features(n_groups):
    analysis = analyze(data := noise(200), Recipe(count=4, n_groups=n_groups))
    X, model = kept_alone(analysis.choice).X, analysis.choice.model
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = LogisticRegression(tol=1e-8).fit(X, analysis.groups.labels).predict_proba(X)
    np.testing.assert_allclose(softmax(model.rule.totals(data), axis=1), expected, atol=0.01)


def test_the_first_line_is_true_of_the_model_on_new_rows():
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=4400).astype(float)
    X = rng.normal(size=(4400, 6)) + kind[:, None] * [1, 1, 1, 0, 0, 0]
    domain = Domain(table_of(X).domain.attributes, DiscreteVariable("kind", "ab"))
    data = Table.from_numpy(domain, X, kind)
    analysis = analyze(data[:400], Recipe(count=3, focus_on=("kind",)))
    found = (analysis.choice.model(data[400:]) == kind[400:]).mean()
    assert found == pytest.approx(analysis.figure.value, abs=0.04)


def test_a_number_is_predicted_in_its_own_units():
    data = noise(200)
    data = with_columns(data, price=5e4 + 3e3 * data.X[:, 1] - 1e3 * data.X[:, 4])
    choice = analyze(data, Recipe(count=2, focus_on=("price",))).choice
    np.testing.assert_allclose(choice.model(kept_alone(choice)), data.X[:, -1], rtol=0.005)
    assert by_hand(choice.model, data[3])[0] == pytest.approx(data.X[3, -1], rel=0.005)


@pytest.mark.parametrize("name", ["zoo", "heart_disease", "iris"])
def test_the_printed_rule_gives_what_the_model_does(name):
    data = Table(name)
    data = data[~np.isnan(data.X).any(axis=1)]
    recipe = Recipe(count=4, focus_on=(data.domain.class_var.name,))
    model = analyze(data, recipe).choice.model
    usual = model.result.apply(data)["Unusual"] == 0
    totals = np.array([by_hand(model, row) for row in data.transform(model.original_domain)])
    totals = np.c_[0 * totals, totals] if totals.shape[1] == 1 else totals
    of_winner = totals[range(len(data)), model(data).astype(int)]
    np.testing.assert_allclose(of_winner, totals.max(axis=1), atol=0.005)
    printed, given = softmax(totals + np.log(model.result.shares), axis=1), model(data, model.Probs)
    is_held = printed.max(axis=1) > 0.99
    np.testing.assert_allclose(printed[usual & ~is_held], given[usual & ~is_held], atol=0.005)
    np.testing.assert_allclose(given[usual & is_held].max(axis=1), 0.99, atol=0.001)
    assert usual.mean() > 0.95


@pytest.mark.parametrize(
    "recipe",
    [frozen(n_groups=3), Recipe(focus_on=("x",))],
)
def test_there_is_no_model_with_nothing_to_predict_or_to_predict_from(recipe):
    assert analyze(planted(), recipe).choice.model is None


def test_a_table_that_lacks_a_kept_feature_is_told_so_and_an_empty_row_is_unknown():
    choice = analyze(planted(), Recipe(count=2)).choice
    new, (first, second) = kept_alone(choice).copy(), names_of(choice.reduced.domain.attributes)
    with pytest.raises(DomainTransformationError, match=f'"{second}" is absent'):
        choice.model(only(new, [first]))
    with new.unlocked():
        new.X[0] = np.nan
    assert np.isnan(choice.model(new)).nonzero()[0].tolist() == [0]
    with new.unlocked():
        new.X[:] = np.nan
    assert np.isnan(choice.model(new)).all() and np.isnan(choice.model(new[0]))


def test_a_new_file_is_read_as_the_first_was(tmp_path):
    """Its answers come in another order and case, and a code has made text of its numbers."""
    rng, kind = np.random.default_rng(0), np.arange(150) % 2
    steps = (1 + 2 * kind[:, None] + rng.integers(-1, 2, (150, 2))).tolist()
    spent = (20 + 30 * kind + rng.normal(0, 5, 150)).round(2)
    rows = [[AGREEMENT[a], AGREEMENT[b], x] for (a, b), x in zip(steps, spent, strict=True)]
    header = ["likes", "returns", "spent"]
    first = read_back(tmp_path, [header, *rows])
    choice = analyze(first, Recipe(count=3, n_groups=2)).choice
    model = pickle.loads(pickle.dumps(choice.model))
    later = [[x, b.upper(), a] for a, b, x in rows[:40]]
    later[0][0] = "not asked"
    later = read_back(tmp_path, [header[::-1], *later])
    assert not later.domain["spent"].is_continuous
    assert len(set(model(later))) == 2
    np.testing.assert_array_equal(model(later), model(first)[:40])


def test_what_was_adjusted_for_is_used_and_so_needed():
    data = batched()
    analysis = analyze(data, Recipe(adjust_for=("site",), count=2))
    choice = analysis.choice
    assert (choice.model(data) == analysis.groups.labels).mean() > 0.95
    with pytest.raises(DomainTransformationError, match='"site" is absent'):
        choice.model(kept_alone(choice))


def test_apply_domain_gives_the_models_groups_to_the_kept_features_alone():
    analysis = analyze(planted(), Recipe(count=2))
    choice = analysis.choice
    domain, new = annotated_table(analysis).domain, kept_alone(choice)
    np.testing.assert_array_equal(new.transform(domain).get_column("Cluster"), choice.model(new))
    assert np.isnan(only(planted(), ["noise 0"]).transform(domain).get_column("Cluster")).all()


@pytest.mark.parametrize("focus_on", [(), ("test",)])
def test_derived_variables_take_a_single_row(focus_on):
    data = diagnosed()
    annotated = annotated_table(analyze(data, Recipe(focus_on=focus_on)))
    derived = [meta for meta in annotated.domain.metas if meta.compute_value]
    assert len(derived) == (4 if focus_on else 2)
    for variable in derived:
        assert variable.compute_value(data[20]) == pytest.approx(annotated[20][variable])


def test_annotated_data_keeps_what_a_subclass_carries_through_a_slice():
    class Tokenized(Table):
        tokens = None

        def __getitem__(self, key):
            part = super().__getitem__(key)
            part.tokens = self.tokens
            return part

    data = Tokenized.from_table(planted().domain, planted())
    data.tokens = ["some", "words"]
    assert annotated_table(analyze(data)).tokens == data.tokens


def test_two_models_of_different_tables_are_not_confused():
    data = planted()
    shifted = Table.from_numpy(Domain([ContinuousVariable(v.name) for v in data.domain]), -data.X)
    first, second, again = (
        annotated_table(analyze(table)).domain["Cluster"] for table in (data, shifted, data)
    )
    assert first == again != second


def test_the_model_of_unequal_groups_is_as_right_as_the_first_line_says():
    analysis = analyze(zoo := Table("zoo"))
    right = (analysis.choice.model(zoo) == analysis.groups.labels).mean()
    assert right >= analysis.figure.in_groups - 0.03 and right > 0.65


@pytest.mark.parametrize("n_blank", [1, 2, 3])
@pytest.mark.parametrize("n_rows", [3, 90])
def test_a_row_needs_half_of_the_kept_features_whatever_the_other_rows_have(n_rows, n_blank):
    analysis, new = analyze(planted(), Recipe(count=4)), planted()[:n_rows].copy()
    model, domain = analysis.choice.model, annotated_table(analysis).domain
    with new.unlocked():
        new.X[:, analysis.kept[:n_blank]] = np.nan
    found = model(new)
    assert (np.isnan(found) == (n_blank > 2)).all()
    np.testing.assert_array_equal(new.transform(domain).get_column("Cluster"), found)
    among_whole_rows = Table.from_numpy(new.domain, np.r_[new.X, planted().X])
    np.testing.assert_array_equal(model(among_whole_rows)[:n_rows], found)


def test_annotated_data_has_the_models_answer_for_rows_with_gaps():
    data = planted().copy()
    with data.unlocked():
        data.X[0, 8:10], data.X[1, 8:11] = np.nan, np.nan
    analysis = analyze(data, frozen(*sorted(REAL)))
    annotated = annotated_table(analysis)
    found = annotated.get_column("Cluster")
    assert np.flatnonzero(np.isnan(found)).tolist() == [1]
    np.testing.assert_array_equal(analysis.choice.model(data), found)
    np.testing.assert_array_equal(data.transform(annotated.domain).get_column("Cluster"), found)


def test_a_blank_is_a_level_of_what_was_adjusted_for():
    data = batched().copy()
    with data.unlocked():
        data.metas[::2] = np.nan
    analysis = analyze(data, Recipe(adjust_for=("site",), aim="summary"))
    found = data.transform(annotated_table(analysis).domain).get_column("Cluster")
    np.testing.assert_array_equal(found, analysis.groups.labels)
