"""What the user says of a column outranks every guess, and holds for any later table."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import Domain

from orangecontrib.jgefw.linalg.arrays import dense
from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import PER_THEME, ReadAs, Reading, Recipe
from orangecontrib.jgefw.tables.refitting import recipe_of
from orangecontrib.jgefw.tables.result.answers import Answers, sharing_answers
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from tests.sample_tables import noise, read_back, table_of, with_columns
from tests.tables.exports import AGREEMENT, QUESTIONS, UNKNOWN, in_words, ratings

MINUS_ONE = tuple(Reading(name, ReadAs.NUMBERS, missing=("-1",)) for name in QUESTIONS)
CELLS = ["1", "2", "3", "5"]


@pytest.mark.parametrize("beside", ["3", "maybe", "3 kg"])
@pytest.mark.parametrize("first", [0, 4])
@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        (Reading("x", ReadAs.NUMBERS, missing=("2.0",)), [1, np.nan, 3, 5]),
        (Reading("x", ReadAs.ORDERED, ("5", "1", "3"), ("2",)), [2, np.nan, 3, 1]),
        (Reading("x", ReadAs.CATEGORIES, missing=("5",)), [0, 1, 2, np.nan]),
    ],
)
def test_a_reading_holds_however_orange_typed_the_column(
    tmp_path, beside, first, reading, expected
):
    cells = CELLS * 20
    cells.insert(first, beside)
    data = read_back(tmp_path, [["a", "b", "x"], *np.c_[noise(81, 2).X, cells]])
    columns = inspect_columns(data, Recipe(readings=(reading,)))
    assert columns.scored.categorical[2] == (reading.kind == ReadAs.CATEGORIES)
    found = to_matrix(columns).X[-4:, 2]
    if columns.scored.categorical[2]:
        found = np.where(np.isnan(found), np.nan, found.argsort().argsort())
    np.testing.assert_array_equal(found, expected)


def test_a_reading_outranks_a_guess_and_include_but_not_leaving_out():
    data, reading = with_columns(noise(40, 2), id=np.arange(40)), Reading("id", ReadAs.NUMBERS)
    plain = Reading("id", ReadAs.PLAIN)
    for readings in (reading,), (plain, reading), (reading, plain):
        assert len(inspect_columns(data, Recipe(readings=readings)).used) == 3
    recipe = Recipe(marks={"id": Mark.EXCLUDE}, readings=(reading,))
    assert len(inspect_columns(data, recipe).used) == 2


def test_a_sparse_table_stays_sparse():
    numbers = ratings(gaps=0.1) - 1
    data = table_of(np.nan_to_num(numbers, nan=-1), QUESTIONS).to_sparse()
    X = to_matrix(inspect_columns(data, Recipe(readings=MINUS_ONE))).X
    assert sp.issparse(X)
    np.testing.assert_array_equal(dense(X), numbers)


def test_the_model_and_the_scores_take_a_code_in_a_new_table_for_a_gap():
    numbers = ratings(400, gaps=0.05)
    coded, blank = table_of(np.nan_to_num(numbers, nan=-1), QUESTIONS), table_of(numbers, QUESTIONS)
    recipe = Recipe(count=PER_THEME, n_per_theme=3, n_groups=2)
    found = []
    for data, readings in (coded, MINUS_ONE), (blank, ()):
        analysis = analyze(data, replace(recipe, readings=readings))
        model, domain = pickle.loads(
            pickle.dumps((analysis.choice.model, annotated_table(analysis).domain))
        )
        new = data.transform(Domain([data.domain[j] for j in analysis.kept]))
        found.append(np.c_[model(new), new.transform(domain).metas].astype(float))
        lacking = new.transform(Domain(new.domain.attributes[1:])).transform(domain)
        assert np.isnan(lacking.metas[:, 1:-1].astype(float)).all(axis=0).sum() == 1
    np.testing.assert_allclose(*found)


def test_an_order_of_other_answers_is_not_used_and_that_is_said():
    readings = tuple(Reading(name, ReadAs.ORDERED, tuple(AGREEMENT)) for name in QUESTIONS)
    columns = inspect_columns(table_of(ratings(), QUESTIONS), Recipe(readings=readings))
    np.testing.assert_array_equal(to_matrix(columns).X, ratings())
    assert "That order was not used" in columns.notices[0].text


def test_steps_with_numbers_of_their_own_keep_them(tmp_path):
    labels = ["0 - Never", "1 - Seldom", "2 - Often", "4 - Always"]
    data = read_back(tmp_path, [QUESTIONS, *in_words(ratings(), [*labels, "9 - Omitted"])])
    reading = Reading("trust1", ReadAs.ORDERED, tuple(labels), ("9 - Omitted",))
    columns = inspect_columns(data, Recipe(readings=(reading,)))
    np.testing.assert_equal(np.unique(to_matrix(columns).X[:, 0]), [0, 1, 2, 4, np.nan])


def test_scales_survive_a_slip(tmp_path):
    numbers = ratings()
    rows = in_words(numbers, UNKNOWN)
    rows[9][0], rows[20][1], numbers[20, 1] = rows[9][0].upper(), "see above", np.nan
    columns = inspect_columns(
        read_back(tmp_path, [QUESTIONS, *rows]), recipe_of({"scales": [UNKNOWN]})
    )
    np.testing.assert_array_equal(to_matrix(columns).X, numbers)


def test_the_answers_are_those_of_the_file_with_their_counts_and_scores(tmp_path):
    numbers = ratings(gaps=0.1)
    rows = in_words(numbers, AGREEMENT, "Don't know")
    columns = inspect_columns(
        read_back(tmp_path, [[*QUESTIONS, "x"], *np.c_[rows, noise(200, 1).X]])
    )
    assert sharing_answers(columns, 3) == ([3, 0, 1, 2, *range(4, 12)], True)
    assert sharing_answers(columns, 12) == ([12], False)
    answers = Answers.of(columns, [0])
    assert (answers.order, answers.missing) == ([*AGREEMENT, "Don't know"], {"Don't know"})
    assert [answers.numbers[s] for s in AGREEMENT] == [1, 2, 3, 4, 5]
    assert [answers.counts[s] for s in AGREEMENT] == [
        (numbers[:, 0] == n).sum() for n in range(1, 6)
    ]
