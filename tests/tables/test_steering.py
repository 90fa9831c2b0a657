"""Always, never and adjusting on tables, and the tables that come out."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable
from sklearn.metrics import adjusted_rand_score

from orangecontrib.jgefw.tables import JGEFWScorer, SelectJGEFW
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table, scores_table
from orangecontrib.jgefw.tables.steps import analyze
from tests.sample_tables import REAL, names_of, planted, table_of, with_columns, with_values
from tests.tables.generated import batched, questionnaire, spectra
from tests.tables.recipes import frozen

ROLES = ["meta", "text", "class", "feature"]


def kept(data, **parameters):
    return names_of(SelectJGEFW(**parameters)(data).domain.attributes)


def test_always_is_part_of_the_count_even_if_it_is_not_scored():
    data = with_columns(planted(), id=np.arange(90))
    chosen = kept(data, n_features_to_select=4, always=["id", "noise 3"], never=["real 0"])
    assert chosen[:2] == ["noise 3", "id"] and len(chosen) == 4
    assert set(chosen[2:]) < REAL - {"real 0"}
    assert kept(data, n_features_to_select=1, always=["id", "noise 3"]) == chosen[:2]
    assert "real 0" not in kept(data, n_features_to_select=99, never=["real 0", "absent"])


def test_the_scorer_sorts_marked_features_first_and_last():
    order = np.argsort(-JGEFWScorer(always=["noise 3"], never=["real 0"])(planted()))
    assert (order[0], set(order[1:4]), order[-1]) == (3, {9, 10, 11}, 8)


def test_one_per_theme_replaces_a_forbidden_item():
    first = kept(questionnaire(), n_features_to_select="themes")
    second = kept(questionnaire(), n_features_to_select="themes", never=first)
    assert sorted(name[0] for name in second) == list("abc") and not set(first) & set(second)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("is_sparse", [False, True])
def test_adjusting_for_any_kind_of_variable(role, is_sparse):
    data = batched(role).to_sparse() if is_sparse else batched(role)
    assert set(kept(data, n_features_to_select=4)) != REAL
    reduced = SelectJGEFW(n_features_to_select=4, adjust_for=["site"])(data)
    assert set(names_of(reduced.domain.attributes)) == REAL
    assert sp.issparse(reduced.X) == is_sparse
    np.testing.assert_equal(reduced.get_column("real 0"), data.get_column("real 0"))
    assert "site" not in kept(data, n_features_to_select=99, adjust_for="site")


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"adjust_for": ["absent"]}, 'no "absent" to adjust for'),
        ({"always": ["real 0"], "never": ["real 0"]}, "real 0"),
        ({"never": names_of(planted().domain.attributes)}, "every feature"),
        ({"adjust_for": names_of(planted().domain.attributes)}, "Every feature"),
    ],
)
def test_impossible_wishes_are_refused(parameters, words):
    with pytest.raises(ValueError, match=words):
        SelectJGEFW(**parameters)(planted())


@pytest.mark.parametrize("role", ROLES)
def test_cluster_puts_new_rows_into_the_same_groups(role):
    data, recipe = batched(role), Recipe(adjust_for=("site",), n_groups=3)
    annotated = annotated_table(analyze(data, recipe))
    groups, domain = annotated.get_column("Cluster"), pickle.loads(pickle.dumps(annotated.domain))
    assert domain == annotated.domain
    assert adjusted_rand_score(np.arange(120) // 40, groups) > 0.95
    np.testing.assert_equal(data.transform(domain).get_column("Cluster"), groups)
    assert (batched(role, seed=1).transform(domain).get_column("Cluster") == groups).mean() > 0.95


@pytest.mark.parametrize("has_sparse_metas", [False, True])
def test_annotating_leaves_the_input_alone(has_sparse_metas):
    data = batched().to_sparse(sparse_metas=has_sparse_metas)
    data.name, data.attributes = "batches", {"source": "lab"}
    annotated = annotated_table(analyze(data, Recipe(n_groups=2)))
    assert (annotated.name, annotated.attributes) == (data.name, data.attributes)
    assert (data.metas.shape[1], len(data.domain.metas), annotated.metas.shape[1]) == (1, 1, 3)
    np.testing.assert_equal(annotated.get_column("site"), data.get_column("site"))
    assert set(annotated.get_column("Cluster")) == {0, 1}


def test_cluster_copes_with_odd_new_rows():
    data = planted()
    annotated = annotated_table(analyze(data, Recipe(n_groups=3)))
    X = data.X[:3].copy()
    X[0], X[1, 0] = np.nan, np.inf
    groups = with_values(data, X)[:, ::-1].transform(annotated.domain).get_column("Cluster")
    np.testing.assert_equal(groups, [np.nan, *annotated.get_column("Cluster")[1:3]])
    assert np.isnan(Table("iris").transform(annotated.domain).get_column("Cluster")).all()
    assert len(data[:0].transform(annotated.domain)) == 0


def test_ids_and_dates_pass_as_metas():
    data = with_columns(planted(), id=np.arange(90))
    data = data.add_column(TimeVariable("day", have_date=1), 86400.0 * np.arange(90))
    reduced = analyze(data).choice.reduced
    assert names_of(reduced.domain.metas) == ["id", "day"]
    np.testing.assert_equal(reduced.get_column("day"), data.get_column("day"))


def test_bands_go_out_in_the_files_order():
    data = spectra()
    analysis = analyze(data, Recipe(count=8))
    assert analysis.kept != sorted(analysis.kept)
    np.testing.assert_equal(analysis.choice.reduced.X, data.X[:, sorted(analysis.kept)])


def test_scores_carry_the_features_own_attributes():
    data = planted()
    data.domain["real 0"].attributes.update({"Entrez ID": "7157", "Score": 2, "hidden": True})
    scores = scores_table(analyze(data))
    assert names_of(scores.domain.metas) == ["Feature", "Note", "Entrez ID", "Score (1)"]
    assert list(scores.get_column("Entrez ID")[7:9]) == ["", "7157"]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_frozen_word_that_new_documents_lack_is_zero(is_sparse):
    data = table_of([[1, 2], [0, 3]], ["cat", "dog"])
    data.domain["cat"].attributes["bow-feature"] = True
    recipe = frozen("dog", "eel")
    reduced = analyze(data.to_sparse() if is_sparse else data, recipe).choice.reduced
    trained_on = Domain([ContinuousVariable("dog"), ContinuousVariable("eel")])
    assert sp.issparse(reduced.X) == is_sparse
    np.testing.assert_equal(reduced.transform(trained_on).to_dense().X, [[2, 0], [3, 0]])
