"""The Scorer and the Preprocessor, from a script."""

import copy
import pickle
from copy import deepcopy

import numpy as np
import pytest
from Orange.classification import KNNLearner
from Orange.data import Table
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import SelectBestFeatures

from orangecontrib.jgefw.tables import JGEFWScorer, SelectJGEFW
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.selecting import ranked
from tests.sample_tables import REAL, names_of, planted, with_columns


@pytest.fixture
def numbered():
    """The row number follows the groups, so it would be chosen if it were scored."""
    return with_columns(planted(), serial=np.arange(90), flat=np.ones(90))


def test_scorer_sorts_as_the_ranking_does(numbered):
    analysis = ranked(numbered, Recipe())
    scores = JGEFWScorer().score_data(numbered)
    assert scores.shape == (1, 14)
    assert list(np.argsort(-scores[0])[:12]) == list(analysis.choice.order)
    assert list(scores[0, 12:]) == [0, 0] and scores[0, :12].min() > 0
    np.testing.assert_allclose(scores[0, :12], analysis.scores[:12], atol=1e-8)


def test_scorer_scores_one_feature_among_the_rest():
    data = planted()
    assert JGEFWScorer()(data, "real 1") == JGEFWScorer()(data)[9] > 0


def test_scorer_serves_select_best_features():
    reduced = SelectBestFeatures(JGEFWScorer(), k=1)(Table("iris"))
    assert reduced.domain.attributes[0].name.startswith("petal")


def test_preprocessor_recognizes_an_id_in_a_fold(numbered):
    fold = numbered[np.random.default_rng(0).permutation(90)[:60]]
    kept = SelectJGEFW(n_features_to_select=20)(fold).domain.attributes
    assert set(names_of(kept[:4])) == REAL and len(kept) == 12
    assert "serial" in SelectJGEFW(n_features_to_select=5, include=["serial"])(fold).domain


def test_preprocessor_in_cross_validation():
    results = CrossValidation(k=3)(Table("iris"), [KNNLearner()], preprocessor=SelectJGEFW())
    assert CA(results)[0] > 0.85


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_both_survive_copying(numbered, duplicate):
    scorer, select = JGEFWScorer(include=["serial"]), SelectJGEFW(n_features_to_select=2)
    np.testing.assert_array_equal(duplicate(scorer)(numbered), scorer(numbered))
    assert len(duplicate(select)(numbered).domain.attributes) == 2
    assert repr(duplicate(scorer)) == "JGEFWScorer(include=('serial',))"
    assert repr(duplicate(select)) == "SelectJGEFW(n_features_to_select=2)"


def test_the_repr_has_the_keywords_that_were_given():
    text = "SelectJGEFW(never=('a',), scales=(('low', 'high'),), n_clusters=4, n_neighbors=5)"
    select = SelectJGEFW(never="a", scales=[["low", "high"]], n_clusters=4, n_neighbors=5)
    assert repr(select) == text


@pytest.mark.parametrize(
    "mistake", [{"betta": 1}, {"include": "id"}, {"categorical_features": [0]}]
)
def test_a_mistaken_argument_fails_at_once(mistake):
    with pytest.raises(TypeError, match=next(iter(mistake))):
        SelectJGEFW(**mistake)


def test_an_unusable_table_is_a_value_error():
    with pytest.raises(ValueError, match="has 2 rows"):
        SelectJGEFW()(planted()[:2])


@pytest.mark.parametrize("copied", [deepcopy, lambda own: pickle.loads(pickle.dumps(own))])
def test_a_copy_keeps_its_marks(copied):
    select = SelectJGEFW(n_features_to_select=2, always=["sepal width"], never=["petal length"])
    kept = [own(Table("iris")).domain.attributes for own in (select, copied(select))]
    assert kept[0] == kept[1] and kept[0][0].name == "sepal width"
