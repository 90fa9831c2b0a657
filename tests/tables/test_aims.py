"""The aims on tables, where a column is named and may be a feature, a meta or the target."""

import pickle

import numpy as np
import pytest
from Orange.classification import KNNLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CA, CrossValidation

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.ranking.steering import Aim
from orangecontrib.jgefw.tables import JGEFWScorer, SelectJGEFW
from orangecontrib.jgefw.tables.recipe import PER_THEME, Recipe
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import names_of, noise, table_of, with_columns
from tests.tables.generated import diagnosed, questionnaire
from tests.tables.recipes import frozen

SIGNS = {f"sign {i}" for i in range(4)}
ON_TEST = Recipe(count=3, focus_on=("test",))


def kept_by(data, **parameters):
    return names_of(SelectJGEFW(**parameters)(data).domain.attributes)


@pytest.mark.parametrize("role", ["feature", "target", "meta", "text"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_few_known_rows_turn_the_choice_whatever_the_columns_role(role, is_sparse):
    data = diagnosed(role).to_sparse() if is_sparse else diagnosed(role)
    select = pickle.loads(pickle.dumps(SelectJGEFW(n_features_to_select=3, focus_on="test")))
    reduced = select(data)
    assert set(names_of(reduced.domain.attributes)) < SIGNS
    assert "test" in reduced.domain
    assert kept_by(data, n_features_to_select=1)[0] not in SIGNS


def test_the_scorer_ranks_as_the_selector_does():
    data = diagnosed("feature")
    for on_table, on_array in [
        ({"aim": "summary"},) * 2,
        ({"focus_on": "test"}, {"focus_on": [0]}),
    ]:
        expected = JGEFW(categorical_features=[0], **on_array).fit(data.X).ranking_.argsort()
        np.testing.assert_equal(np.argsort(-JGEFWScorer(**on_table)(data)), expected)


def test_a_summary_recovers_more_than_structure():
    found = [analyze(Table("housing"), Recipe(count=4, aim=aim)) for aim in Aim]
    shares = [a.explanation.recovery.of_variable[a.recoverable.counted].mean() for a in found]
    assert shares[1] > shares[0]


def with_random_classes(seed):
    """So many columns on so few rows that some follow any classes by chance."""
    rng = np.random.default_rng(seed)
    features = table_of(rng.normal(size=(40, 300)))
    domain = Domain(features.domain.attributes, DiscreteVariable("test", ["a", "b"]))
    return Table.from_numpy(domain, features.X, rng.permutation(40) % 2.0)


def test_shuffled_labels_score_at_chance_unless_the_choice_saw_the_test_rows():
    select, folds = SelectJGEFW(n_features_to_select=10, focus_on="test"), CrossValidation(k=4)
    inside, outside, shown = [], [], []
    for data in map(with_random_classes, range(5)):
        inside += [CA(folds(data, [KNNLearner()], preprocessor=select))]
        outside += [CA(folds(select(data), [KNNLearner()]))]
        recipe = Recipe(count=10, focus_on=("test",))
        shown += [analyze(data, recipe).figure.value]
    assert np.mean(outside) > 0.75
    assert (np.mean(inside), np.mean(shown)) == pytest.approx((0.5, 0.5), abs=0.1)


def test_the_sentences_and_notes_follow_a_focus_on_classes():
    analysis = analyze(diagnosed(), ON_TEST)
    found = analysis.figure
    low, high = found.likely
    assert found.value >= 0.9 > found.at_random
    assert headline(analysis) == (
        f'These 3 features tell "test" with {found.value:.0%} accuracy, averaged over its classes '
        f"(likely {low:.0%} to {high:.0%}); 3 at random, {found.at_random:.0%}."
    )
    assert trust(analysis).startswith('"test" is known in 12 of 150 rows.')
    assert all(analysis.notes[j].startswith('high in "ill"') for j in analysis.kept)
    better_known = analyze(diagnosed(n_known=100), ON_TEST)
    assert better_known.stability[better_known.kept].min() > 0.5


def test_a_number_is_explained_even_by_unrelated_features():
    X = noise(200).X
    data = table_of(X).add_column(ContinuousVariable("y"), X[:, 2] - X[:, 5], to_metas=True)
    analysis = analyze(data, Recipe(count=2, focus_on=("y",)))
    assert analysis.looks_unrelated and "Do not rely" not in trust(analysis)
    assert analysis.figure.value > 0.95
    assert 'of the variation in "y" (likely' in headline(analysis)
    assert analysis.notes[2].startswith("rises with") and analysis.notes[5].startswith("falls with")


def test_a_choice_that_ignores_the_ranking_is_measured_as_it_is():
    analysis = analyze(diagnosed(n_known=150), frozen("other 0", focus_on=("test",)))
    assert analysis.figure.value < 0.65
    recipe = Recipe(count=PER_THEME, n_per_theme=3, focus_on=("a1",))
    assert set(analyze(questionnaire(), recipe).kept) > {1, 2, 3}


@pytest.mark.parametrize(
    ("data", "parameters", "words"),
    [
        (diagnosed(n_known=2), {}, '"test" is known in 2 distinct rows.\nFill it in'),
        (diagnosed("feature", n_known=0), {}, '"test" is known in no row yet'),
        (diagnosed("target")[::2], {}, '"test" has the same value in every known row.\nFill in'),
        (noise(), {}, 'no "test" to focus on'),
        (diagnosed(), {"adjust_for": "test"}, "Remove it from Adjust for"),
        (with_columns(noise(), test=np.arange(80) % 7), {"adjust_for": "test"}, "Remove it"),
        (
            noise().add_column(StringVariable("test"), [f"n{i}" for i in range(80)]),
            {},
            '"test" has another value',
        ),
    ],
)
def test_a_column_that_will_not_do_is_refused_with_the_cure(data, parameters, words):
    with pytest.raises(ValueError, match=words):
        JGEFWScorer(focus_on=["test"], **parameters)(data)


def test_a_column_that_is_known_throughout_and_will_not_do_is_an_obstacle():
    analysis = analyze(with_columns(noise(), test=np.ones(80)), ON_TEST)
    assert analysis.obstacle.text.startswith('"test" has the same value in every known row.')


def test_of_several_columns_in_focus_the_one_that_will_not_do_is_named():
    data = with_columns(diagnosed(), flat=np.ones(150))
    with pytest.raises(ValueError, match='"flat" has the same value'):
        JGEFWScorer(focus_on=["test", "flat"])(data)
