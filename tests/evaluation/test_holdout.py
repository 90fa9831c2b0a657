"""The first line's figure: right where the answer is plain, and never flattering."""

from dataclasses import replace

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table
from scipy.signal import lfilter
from scipy.stats import binomtest
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import cross_val_score

from benchmarks.planted import cell_counts, clusters
from orangecontrib.jgefw.evaluation.splits import predicted_squares
from orangecontrib.jgefw.evaluation.told import Told
from orangecontrib.jgefw.linalg.ridge import ridge_slopes
from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.recipe import FROZEN, Recipe
from orangecontrib.jgefw.tables.result.frozen import freeze
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.messages import messages
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import names_of, noise, table_of
from tests.tables.generated import diagnosed, questionnaire
from tests.tables.recipes import frozen

ON_KIND = Recipe(focus_on=("kind",))
CHANCE = "Chance could explain"


def with_kind(X, values, labels="abcdef"):
    kind = DiscreteVariable("kind", list(labels)) if labels else ContinuousVariable("kind")
    return table_of(X).add_column(kind, np.asarray(values, dtype=float), to_metas=True)


def said(analysis):
    return "\n".join(notice.text for notice in messages(analysis))


def kept_variables(analysis):
    return [analysis.variables[j] for j in analysis.kept]


def coin_flips(seed, n_known):
    rng = np.random.default_rng(seed)
    X = clusters(rng, 60, 3, 30, 120)[0]
    return with_kind(X, np.where(np.arange(60) < n_known, rng.integers(2, size=60), np.nan))


@pytest.mark.parametrize("n_known", [12, 20, 40])
def test_coin_flips_are_warned_of(n_known):
    found = [analyze(coin_flips(seed, n_known), ON_KIND) for seed in range(30)]
    assert sum(CHANCE in said(analysis) for analysis in found) >= 27
    assert np.mean([analysis.figure.value for analysis in found]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("n_known", [12, 40])
def test_plain_classes_are_not_warned_of_and_a_few_features_are_suggested(n_known):
    for seed in range(4):
        X = clusters(np.random.default_rng(seed), 60, 3, 30, 120)[0]
        kind = np.where(np.arange(60) < n_known, np.arange(60) % 3, np.nan)
        analysis = analyze(with_kind(X, kind), ON_KIND)
        assert CHANCE not in said(analysis) and len(analysis.kept) <= 6
        assert analysis.figure.value >= 0.8


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("aim", [ON_KIND, Recipe(), Recipe(aim="summary")])
def test_freezing_or_marking_what_was_chosen_never_raises_the_figure(seed, aim):
    data, plain = coin_flips(seed, 12), replace(aim, count=2)
    free = analyze(data, plain)
    best = names_of(kept_variables(free))
    others = [name for name in names_of(data.domain.attributes) if name not in best]
    for picked in (
        {"count": FROZEN, "frozen": freeze(kept_variables(free))},
        {"marks": dict.fromkeys(best, Mark.ALWAYS)},
        {"marks": dict.fromkeys(others, Mark.NEVER)},
    ):
        analysis = analyze(data, replace(plain, **picked))
        assert analysis.figure.value <= free.figure.value + 1e-9
        assert "cannot raise the figure" in trust(analysis)


def test_a_frozen_list_gets_no_more_than_a_blind_choice_even_if_it_is_better():
    """Forward selection misses these two, which tell the kind only by their small difference."""
    rng = np.random.default_rng(0)
    X, kind = rng.standard_normal((200, 300)), np.arange(200) % 2
    X[:, 1] = X[:, 0] + 0.5 * kind + rng.normal(0, 0.05, 200)
    analysis = analyze(with_kind(X[:100], kind[:100]), frozen("x0", "x1", focus_on=("kind",)))
    assert analysis.figure.value < 0.7 and "cannot raise the figure" in trust(analysis)


def test_a_poor_pick_lowers_the_figure():
    recipe = Recipe(marks={"other 0": Mark.ALWAYS}, count=1, focus_on=("test",))
    assert analyze(diagnosed(n_known=150), recipe).figure.value < 0.65


def test_the_figure_is_the_same_whatever_the_columns_role():
    recipe = Recipe(count=2, focus_on=("test",))
    found = [analyze(diagnosed(role, 40), recipe) for role in ("meta", "feature", "target")]
    assert (
        len({f"{headline(analysis)} {trust(analysis)} {said(analysis)}" for analysis in found}) == 1
    )
    assert "Gaps" not in said(found[1])


def test_petal_length_tells_the_species_with_wilsons_range_and_each_classs_share():
    analysis = analyze(Table("iris"), Recipe(count=1, focus_on=("iris",)))
    figure = analysis.figure
    assert names_of(kept_variables(analysis)) == ["petal length"] and 0.93 < figure.value < 0.97
    # Of the 147 distinct rows, three quarters count.
    wilson = binomtest(round(110 * figure.value), 110).proportion_ci(method="wilson")
    assert figure.likely == pytest.approx(wilson, abs=0.006)
    assert '"Iris-setosa" 100%' in trust(analysis)


def test_the_range_is_wider_with_fewer_known_rows():
    recipe = Recipe(count=1, focus_on=("test",))
    few, many = (analyze(diagnosed(n_known=n), recipe).figure.likely for n in (12, 150))
    assert np.ptp(few) > 2 * np.ptp(many)


def test_a_number_behind_collinear_bands_is_explained_as_plain_regression_does():
    rng, bands = np.random.default_rng(0), np.arange(60)
    fat, brightness = rng.lognormal(0, 0.5, (2, 200, 1))
    X = 5 * brightness + 0.3 * fat * np.exp(-(((bands - 25) / 10) ** 2))
    X += rng.normal(0, 0.005, X.shape) + rng.normal(0, 0.2, (200, 1)) * bands / 60
    data = with_kind(X, fat[:, 0], None)
    for count in 5, "auto":
        analysis = analyze(data, replace(ON_KIND, count=count))
        expected = cross_val_score(LinearRegression(), X[:, analysis.kept], fat[:, 0]).mean()
        assert expected > 0.9 and analysis.figure.value == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("scatter", [0.01, 1, 10])
def test_the_ridge_is_close_to_the_one_that_leaving_one_out_picks(scatter):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 12))
    y = X @ rng.standard_normal(12) + rng.normal(0, scatter, 100)
    X, y = X - X.mean(axis=0), (y - y.mean())[:, None]
    expected = RidgeCV(np.logspace(-4, 5, 50)).fit(X, y[:, 0]).coef_
    found = ridge_slopes(X.T @ X, X.T @ y, y.T @ y, 100)[:, 0]
    assert np.linalg.norm(found - expected) < 0.2 * np.linalg.norm(expected)


@pytest.mark.parametrize("n_features", [20, 25, 26, 30])
def test_nearly_as_many_features_as_rows_still_predict_new_rows(n_features):
    rng, n, gained = np.random.default_rng(0), 27, []
    for _ in range(20):
        trait = rng.standard_normal((2 * n, 1))
        X, Y = (trait + rng.standard_normal((2 * n, width)) for width in (n_features, 10))
        Y -= Y.mean(axis=0)
        test = np.arange(2 * n) >= n
        gained.append(predicted_squares(X, Y, [test], [n_features]).sum() / (Y[test] ** 2).sum())
    assert np.mean(gained) > 0.3  # The trait itself would explain half.


def test_what_is_predicted_in_held_out_rows_is_what_a_fitted_model_gives():
    rng = np.random.default_rng(0)
    X, test = rng.standard_normal((60, 4)) + 3, np.arange(60) < 20
    Y = X @ rng.standard_normal((4, 2)) + rng.standard_normal((60, 2)) + test[:, None]
    Y -= Y.mean(axis=0)
    for k, found in zip((1, 4), predicted_squares(X, Y, [test], (1, 4)), strict=True):
        for y, gained in zip(Y.T, found, strict=True):
            means, mean = X[~test, :k].mean(axis=0), y[~test].mean()
            A, b = X[~test, :k] - means, y[~test, None] - mean
            new = (X[test, :k] - means).T @ (X[test, :k] - means) / 20
            slopes = ridge_slopes(A.T @ A, A.T @ b, b.T @ b, 40, new)[:, 0]
            errors = y[test] - mean - (X[test, :k] - means) @ slopes
            assert gained == pytest.approx((y[test] ** 2 - errors**2).sum())


def test_features_that_part_only_in_the_rows_held_out_do_not_wreck_the_figure():
    rng, test = np.random.default_rng(0), np.arange(200) >= 100
    trait, apart = rng.standard_normal((2, 200, 1))
    X = np.c_[trait, trait + np.where(test[:, None], 1, 0.01) * apart]
    Y = trait + 0.3 * apart + rng.normal(0, 0.5, (200, 1))
    Y -= Y.mean()
    assert predicted_squares(X, Y, [test], [2]).sum() > 0.6 * (Y[test] ** 2).sum()


def test_structure_is_recovered_by_its_columns_and_not_by_random_ones():
    analysis = analyze(table_of(clusters(np.random.default_rng(0), 150, 3, 10, 490)[0]))
    figure = analysis.figure
    assert figure.value > 0.75 and figure.at_random < 0.2 and figure.in_groups > 0.95
    assert "of the table's structure" in headline(analysis) and "Most" not in headline(analysis)


def test_yes_or_no_features_that_add_up_in_a_half_do_not_dent_the_curve():
    assert np.diff(analyze(Table("zoo")).test.curve).min() > -0.02


def test_where_all_features_are_alike_most_choices_would_do():
    rng = np.random.default_rng(0)
    analysis = analyze(table_of(rng.standard_normal((300, 1)) + rng.standard_normal((300, 20))))
    assert "Choosing at random does as well on average." in headline(analysis)


@pytest.mark.parametrize("aim", ["structure", "summary"])
def test_noise_gets_no_figure(aim):
    analysis = analyze(noise(), Recipe(aim=aim))
    assert analysis.figure is None and "%" not in headline(analysis)


def test_the_random_curve_is_the_mean_over_random_choices_and_both_end_with_one_dropped():
    analysis, rng = (
        analyze(questionnaire(), Recipe(aim="summary")),
        np.random.default_rng(1),
    )
    test, orders = analysis.test, [rng.permutation(13) for _ in range(400)]
    for at, count in enumerate(test.counts):
        found = [analysis.recoverable.recover(order[:count]).of_variable[:12] for order in orders]
        shares = [own[own < 1].mean() for own in found]
        assert test.at_random[at] == pytest.approx(np.mean(shares), abs=0.05)
    assert test.counts[-1] == 11


def test_the_groups_figure_pays_for_not_knowing_a_rows_overall_size():
    rng, kind = np.random.default_rng(0), np.arange(300) % 2
    rates = 200 * np.where((np.arange(40) < 10) & (kind[:, None] == 1), 1.6, 1)
    data = table_of(1.0 * rng.poisson(rates * rng.lognormal(0, 1, (300, 1))))
    analysis = analyze(data, Recipe(adjust_size=True, count=1))
    assert analysis.groups.count == 2 and analysis.figure.in_groups < 0.7


def test_each_class_gets_a_marker_before_any_gets_a_second():
    shares = [0.4, 0.27, 0.19, 0.06, 0.05, 0.03]
    X, kind = cell_counts(np.random.default_rng(0), shares, 300, 60, 8)
    analysis = analyze(with_kind(X, kind), replace(ON_KIND, count=6))
    assert sorted(j // 8 for j in analysis.kept) == list(range(6))


def test_a_class_with_one_known_row_is_named_and_left_out_of_the_figure():
    X, kind = clusters(np.random.default_rng(0), 90, 2, 6, 6)[0], np.arange(90) % 2
    kind[7] = 2
    analysis = analyze(with_kind(X, kind, ["oak", "ash", "elm"]), ON_KIND)
    assert 'only one row is known of "elm"' in said(analysis)
    assert analysis.figure.value > 0.95 and "elm" not in trust(analysis)


def test_with_one_class_that_repeats_there_is_no_figure():
    kind = np.r_[0, 0, 0, 1, np.full(76, np.nan)]
    analysis = analyze(with_kind(noise().X, kind), ON_KIND)
    assert analysis.figure is None and 'only one row is known of "b"' in said(analysis)


@pytest.mark.parametrize(
    ("codes", "labels", "is_named"),
    [
        ([-1] * 8 + [0, 1], None, True),
        ([-99, 3.5, 4, 7, 8], None, True),
        ([0, 1, 2], ["ill", "well", "Unknown"], True),
        ([-1, 1], None, False),
        ([-1, 0, 1], None, False),
        ([-2, -1, 0, 1, 2], None, False),
    ],
)
def test_a_code_that_may_mean_unknown_is_named_with_the_cure(codes, labels, is_named):
    analysis = analyze(with_kind(noise().X, np.resize(codes, 80), labels), ON_KIND)
    assert (
        ("may mean unknown" in said(analysis))
        == ("empty those cells" in said(analysis))
        == is_named
    )


def test_the_warning_says_what_kind_of_relation_was_sought():
    X = noise(300).X
    analysis = analyze(with_kind(X, X[:, 0] * X[:, 1] > 0), ON_KIND)
    assert "or tell it only together" in said(analysis)


@pytest.mark.parametrize("scatter", [0.1, 0.8])
def test_the_visits_of_a_subject_do_not_vouch_for_each_other(scatter):
    figures = []
    for seed in range(3):
        rng, subject = np.random.default_rng(seed), np.arange(150) // 5
        X = rng.standard_normal((30, 60))[subject] + rng.normal(0, scatter, (150, 60))
        data = with_kind(X, (rng.permutation(30) % 2)[subject])
        data = data.add_column(StringVariable("patient"), [f"p{i}" for i in subject])
        figures.append(analyze(data, replace(ON_KIND, count=10)).figure)
    assert np.mean([figure.value for figure in figures]) < 0.62
    assert min(np.ptp(figure.likely) for figure in figures) > 0.3


@pytest.mark.parametrize("n_subjects", [6, 15])
def test_a_few_subjects_are_held_out_together_whatever_other_ids_there_are(n_subjects):
    warned = []
    for seed in range(4):
        rng, subject = np.random.default_rng(seed), np.arange(90) % n_subjects
        X = rng.standard_normal((n_subjects, 20))[subject] + rng.standard_normal((90, 20))
        data = with_kind(X, (rng.permutation(n_subjects) % 2)[subject])
        for name, codes in ("subject ID", subject), ("run ID", rng.integers(10, size=90)):
            data = data.add_column(StringVariable(name), [f"n{code}" for code in codes])
        analysis = analyze(data, ON_KIND)
        assert 'Rows with the same "subject ID" were held out together.' in trust(analysis)
        warned.append(CHANCE in said(analysis))
    assert sum(warned) >= 3


@pytest.mark.parametrize("name", ["class_id", "animal"])
def test_classes_are_not_held_out_whole_for_their_name(name):
    data = table_of(clusters(np.random.default_rng(0), 160, 8, 20, 0)[0])
    data = data.add_column(StringVariable(name), [f"k{i % 8}" for i in range(160)])
    assert analyze(data, Recipe(focus_on=(name,))).figure.value > 0.9
    assert name == "animal" or analyze(data).figure.in_groups > 0.9


def test_the_features_get_no_credit_for_what_an_adjusted_column_tells():
    rng, kind = np.random.default_rng(0), np.arange(200) % 2
    site = np.where(rng.random(200) < 0.95, kind, 1 - kind)
    data = with_kind(noise(200).X, kind).add_column(
        DiscreteVariable("site", ["n", "s"]), 1.0 * site
    )
    analysis = analyze(data, replace(ON_KIND, adjust_for=("site",)))
    assert 'together with "site"' in headline(analysis) and CHANCE in said(analysis)


def test_known_rows_outside_the_sample_count_as_any_other():
    analysis = analyze(diagnosed(n_known=60), Recipe(focus_on=("test",), advanced={"max_rows": 50}))
    assert (analysis.fit.prepared.sampled < 60).sum() < 40
    assert "known in 60 of 150 rows" in trust(analysis)
    assert {*analysis.figure.told.rows} == {*range(60)}


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_number_does_not_matter(unit):
    X = noise().X
    assert analyze(with_kind(X, unit * X[:, 3], None), ON_KIND).figure.value > 0.99


def test_before_and_after_are_not_merged():
    rng, after = np.random.default_rng(0), np.arange(120) % 2
    X = rng.standard_normal((60, 12)).repeat(2, axis=0) + rng.normal(0, 0.05, (120, 12))
    X[:, 0] = rng.standard_normal(120) + 4 * after
    analysis = analyze(with_kind(X, after), ON_KIND)
    assert analysis.fit.prepared.in_bunches and analysis.kept[0] == 0
    assert analysis.figure.value > 0.9 and "known in all 120 rows" in trust(analysis)


def test_a_series_is_held_out_in_stretches():
    figures = []
    for seed in range(5):
        series = lfilter([1], [1, -0.97], np.random.default_rng(seed).standard_normal((300, 31)), 0)
        data = with_kind(series[:, 1:], series[:, 0], None)
        figures.append(analyze(data, replace(ON_KIND, count=15)).figure)
    assert all(figure.may_be_chance for figure in figures)
    assert np.median([figure.value for figure in figures]) < 0.25


def test_a_row_that_is_told_wrong_in_one_of_two_tries_is_shown_as_wrong():
    truth = np.array([0, 1, 0, 1])
    once = Told(np.array([7, 3, 7, 3]), truth, np.array([0, 1, 1, 1]), np.arange(2)).once
    assert ([*once.rows], [*once.guess], [*once.worst]) == ([3, 7], [1, 1], [7])
