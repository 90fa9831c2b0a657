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


def load(name):
    return pickle.loads((Path(__file__).parent / "version-1" / f"{name}.pickle").read_bytes())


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
