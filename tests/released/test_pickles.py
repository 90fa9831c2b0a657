"""What users saved with a release. The files beside this one are never made anew."""

import pickle
from pathlib import Path

import pytest
from Orange.data import Table
from sklearn.base import clone
from sklearn.datasets import load_wine

WINE = load_wine().data
KEPT_BY_RIVALS = {
    "DSRMR": [5, 6, 11],
    "JELSR": [4, 9, 12],
    "MCFS": [6, 7, 9],
    "NDFS": [0, 6, 12],
    "RUFS": [0, 6, 12],
    "UDFS": [6, 9, 11],
    "KMeansANOVA": [6, 11, 12],
    "LaplacianScore": [6, 9, 11],
    "RandomFeatures": [7, 8, 10],
}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name, version=1):
    return pickle.loads((Path(__file__).parent / f"version-{version}/{name}.pickle").read_bytes())


def test_a_fitted_jgefw_keeps_its_choice_and_can_be_fitted_again():
    selector = load("jgefw")
    assert (selector.transform(WINE) == WINE[:, [6, 9, 11, 12]]).all()
    assert repr(selector) == "JGEFW(n_clusters=3, n_features_to_select=4)"
    assert (clone(selector).fit(WINE).ranking_ == selector.fit(WINE).ranking_).all()
    assert selector.n_clusters_ == 3


def test_fitted_rivals_keep_their_choices_and_can_be_fitted_again():
    rivals = load("rivals")
    kept = {type(rival).__name__: rival.get_support(indices=True).tolist() for rival in rivals}
    assert kept == KEPT_BY_RIVALS
    assert all(rival.fit(WINE).get_support().sum() == 3 for rival in rivals)


def test_the_scorer_and_the_preprocessor_keep_their_parameters():
    scorer, preprocessor, zoo = load("scorer"), load("preprocessor"), Table("zoo")
    assert repr(scorer) == "JGEFWScorer(include=('id',), n_neighbors=5)"
    assert len(set(scorer(zoo))) == 16
    assert len(preprocessor(zoo).domain.attributes) == 5


def test_the_scorer_and_the_preprocessor_keep_their_marks_and_adjustments():
    scorer, preprocessor = load("scorer", 2), load("preprocessor", 2)
    heart = Table("heart_disease")
    marks = {"always": ("cholesterol",), "never": ("max HR",)}
    assert scorer.parameters == marks | {"adjust_for": ("gender",), "adjust_size": True}
    assert heart.domain[int(scorer(heart).argmax())].name == "cholesterol"
    kept = [feature.name for feature in preprocessor(heart).domain.attributes]
    assert kept[0] == "cholesterol" and not {"max HR", "gender"} & set(kept)


@pytest.mark.parametrize("name", ["plain", "adjusted"])
def test_cluster_assigns_rows_as_it_did(name):
    domain, groups = load("clusters", 2)[name]
    assert Table("heart_disease").transform(domain).get_column("Cluster").tolist() == groups


def test_a_steered_jgefw_keeps_its_choice_and_its_themes():
    selector = load("jgefw", 2)
    assert (selector.transform(WINE) == WINE[:, [1, 2, 7, 9]]).all()
    assert selector.themes_.max() == 2
    assert list(selector.fit(WINE).ranking_[[2, 4]]) == [1, 13]
