"""Columns that a file's maker derived from others, in their many spellings."""

import numpy as np
import pytest
from scipy.stats import rankdata

from benchmarks.planted import questionnaire
from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.preparation.prepared import Treatment, prepare
from orangecontrib.jgefw.progress import SILENT
from orangecontrib.jgefw.relatedness.evidence import gather_evidence
from orangecontrib.jgefw.relatedness.relations import Kind, Relation, find_relations
from orangecontrib.jgefw.relatedness.screen import Status, screen
from orangecontrib.jgefw.relatedness.verdict import relatedness_p_value

N = 200


def prepared(X, categorical=(), **options):
    treatment = Treatment(np.isin(np.arange(X.shape[1]), categorical), **options)
    return prepare(1.0 * X, treatment, np.random.default_rng(0))


def judged(X, categorical=(), **options):
    """Whether the screen finds a related column, and the verdict's p-value."""
    table, rng = prepared(X, categorical, **options), np.random.default_rng(0)
    screening = screen(table, True, rng)
    evidence = gather_evidence(table, screening.relations, rng)
    return Status.RELATED in screening.status, relatedness_p_value(evidence, 19, rng, SILENT)


def assert_unrelated(make, categorical=(), **options):
    tables = (make(np.random.default_rng(seed)) for seed in range(16))
    related, p_values = np.transpose([judged(X, categorical, **options) for X in tables])
    assert related.sum() <= 2 and (p_values <= 0.05).sum() <= 4 and p_values.mean() > 0.25


def bands(values, count):
    return (rankdata(values, "ordinal") - 1) * count // len(values)


def with_gaps(values, rng):
    return np.where(rng.random(values.shape) < 0.1, np.nan, values)


SOURCES = {
    "rating": lambda rng: rng.integers(1, 6, N),
    "tick": lambda rng: rng.random(N) < 0.15,
    "code": lambda rng: rng.integers(8, size=N),
    "amount": lambda rng: rng.lognormal(3, 1.5, N).round(1),
    "age": lambda rng: rng.integers(18, 70, N),
}
# The source, how the second column is made from it, and which of the two are categorical.
FUNCTIONS = {
    "a rating again": ("rating", lambda x, _: x, ()),
    "a rating reversed": ("rating", lambda x, _: 6 - x, ()),
    "a rating with gaps": ("rating", with_gaps, ()),
    "the top two boxes": ("rating", lambda x, _: x > 3, ()),
    "a tick again": ("tick", lambda x, _: x, ()),
    "yes and no": ("tick", lambda x, _: ~x, (0, 1)),
    "a label": ("code", lambda x, rng: rng.permutation(8)[x], (1,)),
    "a label in two languages": ("code", lambda x, rng: rng.permutation(8)[x], (0, 1)),
    "a broader label": ("code", lambda x, rng: rng.permutation(8)[x] % 3, (0, 1)),
    "one dummy": ("code", lambda x, _: x == 3, (0,)),
    "a quintile": ("amount", lambda x, _: 5 - bands(x, 5), ()),
    "a decile that splits ties": ("age", lambda x, _: bands(x, 10), ()),
    "named bands": ("amount", lambda x, _: np.array([2, 0, 3, 1])[bands(x, 4)], (1,)),
    "a flag": ("age", lambda x, _: x >= 60, ()),
    "a logarithm": ("amount", lambda x, _: np.log1p(x), ()),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_of_another_column_is_no_evidence(name):
    source, function, categorical = FUNCTIONS[name]

    def make(rng):
        x = SOURCES[source](rng)
        return np.c_[x, function(x, rng), rng.standard_normal((N, 4))]

    assert_unrelated(make, categorical)
    [relation] = find_relations(prepared(make(np.random.default_rng(0)), categorical))
    assert {relation.variable, *relation.sources} == {0, 1}


def test_a_copied_tick_is_found_in_a_wide_table():
    X = np.random.default_rng(0).random((100, 1500)) < 0.3
    assert find_relations(prepared(np.c_[X, ~X[:, 5]])) == (Relation(Kind.COPY, 1500, (5,)),)


def test_answers_that_nearly_agree_and_groups_that_lie_apart_are_evidence():
    rng = np.random.default_rng(0)
    rating, group, tick = rng.integers(1, 6, N), np.arange(N) % 3, rng.random(N) < 0.5
    nearly = np.where(rng.random(N) < 0.05, rng.integers(1, 6, N), rating)
    implied = tick & (rng.random(N) < 0.9)
    X = np.c_[rating, nearly, group, 8 * group + rng.standard_normal(N), tick, implied]
    assert find_relations(prepared(X, [2])) == ()
    assert set(JGEFW(categorical_features=[2]).fit(X).status_) == {"related"}


def ranks(rng, count):
    return rng.random((N, count)).argsort(axis=1) + 1


FIXED_TOTALS = {
    "three ranks": lambda rng: np.c_[ranks(rng, 3), rng.standard_normal((N, 2))],
    "six ranks": lambda rng: ranks(rng, 6),
    "two rankings": lambda rng: np.c_[ranks(rng, 5), ranks(rng, 7)],
    "ranks with gaps": lambda rng: np.where(rng.random((N, 1)) < 0.1, np.nan, ranks(rng, 6)),
    "three of eight": lambda rng: ranks(rng, 8) <= 3,
    "the best three": lambda rng: np.where((r := ranks(rng, 8)) <= 3, r, np.nan),
    "points": lambda rng: rng.multinomial(100, rng.dirichlet([3, 3, 3, 3, 3], N)),
    "uneven shares": lambda rng: (100 * rng.dirichlet([2, 4, 6, 8, 10], N)).round(1),
}


@pytest.mark.parametrize("name", FIXED_TOTALS)
def test_a_fixed_total_is_no_evidence(name):
    assert_unrelated(FIXED_TOTALS[name])


def test_tastes_show_through_a_fixed_total():
    rng = np.random.default_rng(0)
    liking = rng.standard_normal((N, 1)) * [1, 1, 1, -1, -1, -1] + rng.standard_normal((N, 6))
    assert judged(rankdata(liking, axis=1)) == (True, 0.05)


SCORES = {
    "a sum": (lambda X: X.sum(axis=1), Kind.SUM),
    "a rounded mean": (lambda X: X.mean(axis=1).round(1), Kind.MEAN),
    "a reversed item": (lambda X: (X @ [1, -1, 1, 1] + 6) / 4, Kind.FORMULA),
    "from 0 to 100": (lambda X: (25 * (X.mean(axis=1) - 1)).round(), Kind.FORMULA),
    "a sum less 4": (lambda X: X.sum(axis=1) - 4, Kind.FORMULA),
    "weighted": (lambda X: X @ [0.4, 0.3, 0.2, 0.1], Kind.FORMULA),
}


@pytest.mark.parametrize("name", SCORES)
def test_a_score_is_named_and_yields_to_its_items(name):
    formula, kind = SCORES[name]
    X = questionnaire(np.random.default_rng(0), N, (4, 4))[0]
    X[:, :4] = np.where(np.corrcoef(X.T)[0, :4] < 0, 6 - X[:, :4], X[:, :4])
    score = formula(X[:, :4])
    X[:, 1] = 6 - X[:, 1] if name == "a reversed item" else X[:, 1]
    X = np.c_[formula(X[:, :4]) if name == "a reversed item" else score, X]
    assert find_relations(prepared(X)) == (Relation(kind, 0, (1, 2, 3, 4)),)
    selector = JGEFW().fit(X)
    assert selector.ranking_[0] > selector.ranking_[1:5].max()
    assert_unrelated(lambda rng: np.c_[items := rng.integers(1, 6, (N, 4)), formula(items)])


def test_a_product_is_not_called_a_sum():
    sides = np.random.default_rng(0).normal(9, 0.3, (N, 2)).round(1)
    found = find_relations(prepared(np.c_[sides, (sides.prod(axis=1) / 9).round(2)]))
    assert found == (Relation(Kind.FORMULA, 2, (0, 1)),)


def shares(rng, count):
    amounts = np.exp(rng.standard_normal(count) + rng.normal(0, 1, (N, count)))
    return amounts / amounts.sum(axis=1, keepdims=True)


SHARES = {
    "of one total": lambda rng: rng.multinomial(5000, shares(rng, 8)),
    "of uneven totals": lambda rng: rng.multinomial(rng.integers(2000, 20000, N), shares(rng, 40)),
    "often zero": lambda rng: rng.multinomial(9000, rng.dirichlet(rng.lognormal(size=20), N)),
    "percent": lambda rng: (100 * shares(rng, 15)).round(2),
}


@pytest.mark.parametrize("name", SHARES)
def test_shares_of_a_total_are_unrelated_once_size_is_adjusted(name):
    assert_unrelated(SHARES[name], adjust_size=True)


def test_counts_that_rise_together_are_related_once_size_is_adjusted():
    rng = np.random.default_rng(0)
    amounts = shares(rng, 20)
    amounts[: N // 2, :4] *= 8
    X = rng.multinomial(5000, amounts / amounts.sum(axis=1, keepdims=True))
    assert set(JGEFW(4, adjust_size=True).fit(X).get_support(indices=True)) == {0, 1, 2, 3}


@pytest.mark.parametrize(("n_rows", "wild"), [(1, 1e6), (2, -999), (4, 1e3)])
def test_wild_cells_count_as_gaps(n_rows, wild):
    def make(rng, value=wild):
        X = rng.random((60, 4))
        X[:n_rows, :2] = value
        return X

    assert_unrelated(make)
    wild, blank = (prepared(make(np.random.default_rng(0), value)) for value in (wild, np.nan))
    R = [table.unit.matrix.cross(table.unit.matrix) for table in (wild, blank)]
    np.testing.assert_allclose(*R, atol=1e-5)


@pytest.mark.parametrize("kind", ["yes or no", "counts"])
def test_what_adjusting_leaves_of_site_and_age_is_no_evidence(kind):
    def verdict(seed, shared):
        rng = np.random.default_rng(seed)
        site, age = rng.integers(4, size=400), rng.standard_normal((400, 1))
        level = rng.standard_normal((4, 12))[site] + age * rng.standard_normal(12)
        level += shared * rng.standard_normal((400, 1))
        X = rng.poisson(np.exp(0.7 * level))
        X = X if kind == "counts" else rng.logistic(size=X.shape) < 1.5 * level
        return judged(np.c_[X, site, age], [12], adjust_for=np.arange(14) >= 12)[1]

    assert sum(verdict(seed, 0) <= 0.05 for seed in range(20)) <= 3
    assert all(verdict(seed, 1) <= 0.05 for seed in range(5))


def test_adjusting_for_subjects_of_two_rows_relates_nothing():
    subject, mask = np.arange(N) // 2, np.arange(9) == 8
    assert_unrelated(lambda rng: np.c_[rng.standard_normal((N, 8)), subject], [8], adjust_for=mask)


def test_among_many_related_columns_noise_with_no_sign_of_a_relation_is_not_related():
    rng = np.random.default_rng(0)
    traits = rng.standard_normal((N, 2))
    noise = rng.standard_normal((N, 20))
    noise -= traits @ np.linalg.lstsq(traits, noise, rcond=None)[0]
    X = np.c_[traits.repeat(500, axis=1) + rng.standard_normal((N, 1000)), noise]
    status = JGEFW().fit(X).status_
    assert set(status[:1000]) == {"related"} and (status[1000:] == "noise").sum() >= 18
