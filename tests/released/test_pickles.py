"""What users saved with a release. The files beside this one are never made anew."""

import pickle
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from Orange.data import Domain, Table
from sklearn.base import clone
from sklearn.datasets import load_wine

from orangecontrib.jgefw import stored
from orangecontrib.jgefw.methods import LaplacianScore
from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze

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
    # Seven neighbors were the default then, and a saved selector keeps them.
    assert repr(selector) == "JGEFW(n_clusters=3, n_features_to_select=4, n_neighbors=7)"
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
    marks = {"cholesterol": Mark.ALWAYS, "max HR": Mark.NEVER}
    assert scorer.recipe == Recipe(marks=marks, adjust_for=("gender",), adjust_size=True)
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


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("saved_again", [False, True])
def test_cluster_variables_of_all_kinds_assign_rows_as_they_did(saved_again):
    cases = load("clusters-of-all-kinds", 2)
    assert len(cases) == 7
    for name, (domain, table, groups) in cases.items():
        domain = pickle.loads(pickle.dumps(domain)) if saved_again else domain
        assert table.transform(domain).get_column("Cluster").tolist() == groups, name


def test_a_cluster_variable_names_one_of_our_modules():
    heart = Table("heart_disease")
    fresh = annotated_table(analyze(heart)).domain
    for domain in fresh, *(case[0] for case in load("clusters-of-all-kinds", 2).values()):
        named = set(re.findall(rb"orangecontrib[a-z_.]*", pickle.dumps(domain["Cluster"])))
        assert named == {b"orangecontrib.jgefw.stored"}


def test_what_a_later_release_stored_is_refused_with_the_cure():
    with patch.object(stored, "VERSION", stored.VERSION + 1):
        later = pickle.dumps(load("assessment", 2))
    with pytest.raises(ValueError, match="Upgrade the add-on"):
        pickle.loads(later)


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_an_assessment_keeps_its_verdict_and_stability(version):
    assessment, p_value, stability = load("assessment", version)
    for saved in assessment, pickle.loads(pickle.dumps(assessment)):
        assert (saved.p_value, saved.stability(3).tolist()) == (p_value, stability)


@pytest.mark.parametrize("version", [1, 2])
def test_the_protocol_and_its_results_open(version):
    experiment, curve, search, progress = load("protocol", version)
    assert experiment.evaluate(LaplacianScore()).counts == curve.counts == (2, 4)
    assert search.n_tries == 2 and 0.5 < search.best_acc.score.acc <= 1
    assert progress.phase == "Fitting" and progress.history[0].distance > 0


def test_the_rivals_of_version_2_keep_their_choices():
    rivals = load("rivals", 2)
    assert len(rivals) == 10
    assert all(rival.get_support(indices=True).tolist() == kept for rival, kept in rivals)


@pytest.mark.parametrize("name", ["1/rivals", "2/jgefw", "2/clusters"])
def test_a_pickle_opens_where_nothing_has_been_imported(name):
    path = Path(__file__).parent / f"version-{name}.pickle"
    code = "import pickle, sys; pickle.load(open(sys.argv[1], 'rb'))"
    subprocess.run([sys.executable, "-c", code, path], check=True)


def test_the_aims_of_version_3_are_kept():
    selector, heart = load("jgefw", 3), Table("heart_disease")
    assert selector.aim == "summary" and (selector.transform(WINE) == WINE[:, [3, 6, 9]]).all()
    assert load("scorer", 3)(heart)[heart.domain.index("gender")] == 0
    reduced = load("preprocessor", 3)(heart).domain
    assert len(reduced.attributes) == 3 and reduced["gender"] in reduced.metas
    with pytest.raises(ValueError, match='no "diameter narrowing" to focus on'):
        load("preprocessor", 3)(Table("iris"))


def test_a_cluster_variable_of_version_4_assigns_rows_as_it_did():
    domain, groups = load("clusters", 4)
    assert Table("heart_disease").transform(domain).get_column("Cluster").tolist() == groups


def test_the_derived_variables_of_version_3_compute_what_they_did():
    domain, groups = load("clusters", 3)
    assert Table("heart_disease").transform(domain).get_column("Cluster").tolist() == groups
    domain, table, values = load("reduced", 3)
    assert table.transform(domain).X.tolist() == values


@pytest.mark.parametrize("target", ["groups", "classes", "number"])
def test_a_model_of_version_4_predicts_what_it_did(target):
    model, values = load("models", 4)[target]
    np.testing.assert_allclose(model(Table("heart_disease")), values)
    assert set(re.findall(rb"orangecontrib[a-z_.]*|sklearn", pickle.dumps(model))) == {
        b"orangecontrib.jgefw.stored"
    }


def test_probable_values_and_scores_of_version_4_are_what_they_were():
    (domain, metas), heart = load("annotated", 4), Table("heart_disease")
    unknown = heart.transform(Domain(heart.domain.attributes))
    np.testing.assert_allclose(unknown.transform(domain).metas.astype(float), metas)


def test_a_preprocessor_of_version_4_keeps_its_themes_and_readings():
    select = load("preprocessor", 4)
    kept = {feature.name for feature in select(Table("heart_disease")).domain.attributes}
    assert len(kept & {"age", "cholesterol"}) == 1 and len(select.recipe.readings) == 2


@pytest.mark.parametrize("job", ["groups", "rings", "classes", "logarithm", "summary", "form"])
def test_a_model_of_version_5_answers_what_it_did(job):
    model, (domain, X), answers = load("models", 5)[job]
    later = Table.from_numpy(domain, np.array(X))
    found = model.result.apply(later)
    assert list(found) == list(answers)
    np.testing.assert_allclose([*found.values()], [*answers.values()], atol=1e-6)
    if job not in ("summary", "form"):
        np.testing.assert_allclose(model(later), next(iter(answers.values())), atol=1e-6)


def test_the_derived_variables_and_the_key_of_version_5_are_what_they_were():
    (domain, metas), heart = load("annotated", 5), Table("heart_disease")
    np.testing.assert_allclose(heart.transform(domain).metas.astype(float), metas)
    kept = {feature.name for feature in load("preprocessor", 5)(heart).domain.attributes}
    assert kept == {"max HR", "ST by exercise", "age", "rest SBP", "cholesterol"}


def test_a_learner_of_version_5_learns_and_its_model_predicts_what_it_did():
    (learner, model, values), heart = load("learner", 5), Table("heart_disease")
    assert model(heart).tolist() == values
    assert learner.recipe.count == 4 and np.mean(learner(heart)(heart) == heart.Y) > 0.75
