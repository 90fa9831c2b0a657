"""Rankings of tables with a clear answer, and what is said about them."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.tables.notices import Unusable
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.refitting import recipe_of
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.result.selecting import ranked
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text import trust
from orangecontrib.jgefw.tables.text.messages import on_ranking
from tests.sample_tables import REAL, noise, planted, table_of, with_values


def rank(data, **parameters):
    return ranked(data, recipe_of(parameters))


def top(data, count=4):
    return {data.domain.attributes[j].name for j in rank(data, n_features_to_select=count).kept}


def said(analysis):
    return "\n".join(notice.text for notice in on_ranking(analysis))


def test_real_columns_come_first_in_any_order():
    data, rng = planted(), np.random.default_rng(0)
    assert top(data) == REAL
    assert top(data[rng.permutation(90)]) == REAL
    assert top(data.transform(Domain([data.domain[int(j)] for j in rng.permutation(12)]))) == REAL


def test_units_do_not_matter():
    data = planted()
    assert top(with_values(data, data.X * np.repeat([1e12, 1e-12], [8, 4]))) == REAL


def test_wild_values_do_not_win():
    X = planted().X.copy()
    X[:2, :2] = 1e6
    assert top(with_values(planted(), X)) == REAL
    selector = JGEFW().fit(X)
    assert not selector.get_support()[:8].any() and not selector.scores_[:2].any()


def test_a_categorical_counts_once_whatever_the_order_of_its_values():
    rng = np.random.default_rng(0)
    group, junk = np.repeat([0, 1, 2], 30), rng.integers(20, size=90)

    def mixed(order):
        data = planted().add_column(DiscreteVariable("group", list("abc")), order[group])
        return data.add_column(DiscreteVariable("junk", [f"v{i}" for i in range(20)]), junk)

    first, second = mixed(np.array([0, 1, 2])), mixed(np.array([1, 2, 0]))
    assert top(first, 5) == REAL | {"group"}
    np.testing.assert_allclose(rank(first).scores, rank(second).scores, atol=0.01)


def test_the_class_is_not_seen():
    iris = Table("iris")
    unlabeled = iris.transform(Domain(iris.domain.attributes))
    np.testing.assert_array_equal(rank(iris).scores, rank(unlabeled).scores)
    assert top(iris, 1) < {"petal length", "petal width"}


@pytest.mark.parametrize("name", ["zoo", "titanic"])
def test_repeated_rows_give_finite_scores(name):
    assert np.isfinite(rank(Table(name)).scores).all()


def test_too_many_groups_are_lowered():
    assert "number of groups was lowered from 20 to" in said(rank(noise(6, 30), n_clusters=20))


def test_separate_sets_are_reported():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(0, 50, (5, 6)), 40, axis=0) + rng.normal(size=(200, 6))
    assert "The rows fall into 5 separate sets" in said(rank(table_of(X), n_clusters=3))


def test_sampling_is_reported_and_every_row_gets_a_group():
    data = planted()
    analysis = rank(data, max_rows=60)
    assert "sample of 60 of the 90 rows" in said(analysis)
    assert len(analysis.groups.labels) == 90
    assert "sample" not in said(rank(data))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_iteration_limit_is_reported():
    assert "limit of 1 iteration before" in said(rank(planted(), max_iter=1, tol=1e-12))


def test_a_table_past_the_size_limit_is_refused(monkeypatch):
    check_size = JGEFW.check_size
    monkeypatch.setattr(
        JGEFW,
        "check_size",
        lambda self, n, d, n_stored=None: check_size(self, n * 10**6, d * 10**6),
    )
    with pytest.raises(Unusable, match="limit"):
        rank(planted())


def test_verdict_on_structure_counts_the_related_features():
    analysis = analyze(planted(), Recipe(count=4))
    verdict = trust.trust(analysis)
    assert verdict.startswith(
        "4 of 12 scored features are related beyond chance; the rest look like noise"
    )
    assert analysis.notes[:8] == ["looks like noise"] * 8
    assert analysis.stability[8:].min() >= 0.8
    assert analysis.groups.count == 3


def test_verdict_on_noise():
    analysis = analyze(noise())
    assert "Do not rely on the ranking" in trust.trust(analysis)
    assert trust.trust(replace(analysis, p_value=0.01)).startswith(
        "No feature stands out from noise"
    )


def test_sparse_table_under_plain_variables_stays_sparse():
    data = planted()
    analysis = analyze(with_values(data, sp.csr_matrix(data.X)))
    assert sp.issparse(analysis.matrix.X)
    np.testing.assert_array_equal(annotated_table(analysis).X.toarray(), data.X)
    assert set(analysis.choice.allowed[:4]) == {8, 9, 10, 11}
