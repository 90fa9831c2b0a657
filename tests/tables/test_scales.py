"""Answers in words give the matrix that the same answers give as numbers."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess.transformation import Identity

from orangecontrib.jgefw.linalg.arrays import dense
from orangecontrib.jgefw.progress import Reporter, Stopped
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from orangecontrib.jgefw.tables.result.selecting import ranked
from tests.sample_tables import noise, read_back
from tests.tables.exports import AGREEMENT, QUESTIONS, UNKNOWN, in_words, ratings
from tests.tables.recipes import notes_of, overruling

SCALES = [
    "Strongly disagree|Disagree|Agree|Strongly agree",
    "Strongly Disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree"
    "|Strongly Agree",
    "Disagree strongly|Disagree a little|Neutral; no opinion|Agree a little|Agree strongly",
    "Definitely disagree|Mostly disagree|Undecided|Mostly agree|Definitely agree",
    "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
    "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely"
    "|Extremely likely",
    "Very Inaccurate|Moderately Inaccurate|Neither|Moderately Accurate|Very Accurate",
    "Not at all important|Slightly important|Moderately important|Very important"
    "|Extremely important",
    "Not at all useful|Not so useful|Somewhat useful|Very useful|Extremely useful",
    "Not important|Of little importance|Moderately important|Important|Very important",
    "Not at all like me|Not much like me|Somewhat like me|Mostly like me|Very much like me",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Much worse|Worse|About the same|Better|Much better",
    "Very difficult|Difficult|Neutral|Easy|Very easy",
    "Very low|Low|Medium|High|Very high",
    "Strongly dislike|Dislike|Neutral|Like|Strongly like",
    "No|Maybe|Yes",
    "1 - Much less|2 - Less|3 - As now|4 - More|5 - Much more",
    "Not satisfied at all|Not satisfied|Neutral|Satisfied|Very satisfied",
    "Far too little|Too little|About right|Too much|Far too much",
    "StronglyDisagree|Disagree|Neutral|Agree|StronglyAgree",
    "Never true|Rarely true|Sometimes true|Often true|Always true",
    "None|1|2|3 or more",
    "1: 0-10%|2: 11-20%|3: 21-30%",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Almost never|Sometimes|Fairly often|Very often",
    "Never|Sometimes|About half the time|Most of the time|Always",
    "Never|Very rarely|Rarely|Occasionally|Frequently|Very frequently",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Never|Less than once a month|Monthly|2-3 times a month|Once a week|A few times a week|Daily",
    "Poor|Fair|Good|Very good|Excellent",
    "Terrible|Poor|Average|Good|Excellent",
    "Not at all|A little|Moderately|Quite a bit|Extremely",
    "None at all|A little|A moderate amount|A lot|A great deal",
    "1 - Nie|2 - Selten|3 - Manchmal|4 - Oft|5 - Immer",
    "Jamais (1)|Parfois (2)|Souvent (3)|Toujours (4)",
    "1 = awful|2|3|4|5|6|7 = superb",
    "Not at all 1|2|3|4|Very much 5",
    "Strongly disagree|2|3|4|Strongly agree",
    "-2 (cold)|-1 (cool)|0 (mild)|+1 (warm)|+2 (hot)",
    "1 star|2 stars|3 stars|4 stars|5 stars",
    "Under 18|18-24|25-34|35-64|65+",
    "Less than $10,000|$10,000 - $49,999|$50,000 to $149,999|$150,000 or more",
    "Less than 1 year|1-2 years|3-5 years|More than 5 years",
    "Less than an hour|Between 1 and 2 hours|Between 2 and 3 hours|More than 3 hours",
    "Under half an hour|Half an hour to an hour|From 1 to 3 hours|Over 3 hours",
    "weniger als 1 Stunde|zwischen 1 und 2 Stunden|zwischen 2 und 4 Stunden|mehr als 4 Stunden",
    "Awful!-3|-2|-1|0|+1|+2|Wonderful!+3",
    "Cold -2|-1|Neutral 0|1|Hot 2",
    "Against (-2)|Doubtful (-1)|Torn (0)|Willing (+1)|For (+2)",
    "No more than 1 hour|1-2 hours|2-3 hours|At least 3 hours",
    "None|Less than 1 hour|1-2 hours|3-4 hours|Not less than 5 hours",
    "Low-1|2|3|4|High-5",
    "Less than 6 months|6-12 months|1-2 years|3-5 years|More than 5 years",
]


def matrix_of(data, plain=()):
    return to_matrix(inspect_columns(data, overruling(*plain)))


def assert_same_but_for_shift(X, numbers):
    np.testing.assert_array_equal(X - np.nanmin(X, axis=0), numbers - np.nanmin(numbers, axis=0))


def survey(folder, numbers, labels, blank=""):
    return read_back(folder, [QUESTIONS, *in_words(numbers, labels, blank)])


def as_categories(data):
    """What the user gets by choosing the type and role of every column in File."""
    columns = [[data.domain[name].str_val(v) for v in data.get_column(name)] for name in QUESTIONS]
    variables = [
        DiscreteVariable(n, sorted(set(c))) for n, c in zip(QUESTIONS, columns, strict=True)
    ]
    return Table.from_list(Domain(variables), [list(row) for row in zip(*columns, strict=True)])


@pytest.mark.parametrize("scale", SCALES)
def test_known_scales(tmp_path, scale):
    labels = scale.split("|")
    numbers = ratings(n_levels=len(labels), gaps=0.05)
    columns = inspect_columns(as_categories(survey(tmp_path, numbers, labels, "Don\u2019t know")))
    matrix = to_matrix(columns)
    assert_same_but_for_shift(matrix.X, numbers)
    assert not columns.scored.categorical.any() and notes_of(columns)[0].startswith("ordered: ")
    assert all("Words among numbers" in notice.text for notice in columns.notices)
    assert bool(columns.notices) == scale.startswith(("None|1|", "Strongly disagree|2"))


@pytest.mark.parametrize(
    "labels",
    [
        "North|South|East",
        "Site 1|Site 2|Site 3",
        "Site-1|Site-2|Site-3",
        "Good Friday|Easter|Christmas",
        "formal|informal|casual",
        "High|Low|Closing",
        "01234|02110|90210|Refused",
        "2 door sedan|2 door coupe|4 door sedan|4 door wagon",
        "1-0|2-1|0-3|1-2",
    ],
)
def test_names_are_not_put_in_order(labels):
    variable = DiscreteVariable("x", labels.split("|"))
    data = noise(60, 2).add_column(variable, np.arange(60) % len(variable.values))
    assert inspect_columns(data).scored.categorical[2]


@pytest.mark.parametrize("word", ["Did not use", "Not relevant", "No data plan"])
def test_what_does_not_apply_is_no_end_of_a_scale(tmp_path, word):
    columns = inspect_columns(survey(tmp_path, ratings(gaps=0.15), "12345", word))
    assert columns.scored.categorical.all() and not any(c.recoding.note for c in columns.schema)
    assert len(columns.offers) == 12


def test_a_code_for_missing_gives_a_scale_no_signs(tmp_path):
    labels = ["Never-1", "Seldom-2", "Sometimes-3", "Often-4", "Always-5"]
    columns = inspect_columns(survey(tmp_path, ratings(gaps=0.1), labels, "-1"))
    assert columns.schema[0].recoding.number("Always-5") == 5 and columns.offers[0].missing == (
        "-1",
    )


def test_words_and_numbers_give_the_same_choice(tmp_path):
    numbers = ratings()
    as_words = ranked(survey(tmp_path, numbers, AGREEMENT), Recipe())
    as_numbers = ranked(survey(tmp_path, numbers, "12345"), Recipe())
    assert as_words.kept == as_numbers.kept


@pytest.mark.parametrize("labels", [AGREEMENT, ["Never", "Rarely", "Sometimes", "Often", "Always"]])
@pytest.mark.parametrize("unused", [[2], [3], [1, 2], [2, 3, 4]])
def test_an_answer_that_nobody_gave_keeps_its_place(tmp_path, labels, unused):
    numbers = ratings(400)
    numbers[np.isin(numbers[:, 0], unused), 0] = 5
    X = matrix_of(survey(tmp_path, numbers, labels)).X
    assert_same_but_for_shift(X, numbers)


def test_a_scale_without_a_middle_beside_one_with_it(tmp_path):
    four, five = ratings(n_levels=4)[:, :6], ratings()[:, 6:]
    halves = zip(
        in_words(four, AGREEMENT[:2] + AGREEMENT[3:]), in_words(five, AGREEMENT), strict=True
    )
    data = read_back(tmp_path, [QUESTIONS, *(left + right for left, right in halves)])
    assert_same_but_for_shift(matrix_of(data).X, np.c_[four, five])


@pytest.mark.parametrize(
    "blank", ["N/A", "Prefer not to answer", "9 - Don't know", "-99", "Not sure"]
)
def test_non_answers_are_gaps(tmp_path, blank):
    numbers = ratings(gaps=0.1)
    columns = inspect_columns(survey(tmp_path, numbers, AGREEMENT, blank))
    assert_same_but_for_shift(to_matrix(columns).X, numbers)
    assert notes_of(columns)[0] == f'ordered: {" < ".join(AGREEMENT)}; "{blank}" is a gap'


def test_ratings_that_orange_reads_as_text(tmp_path):
    numbers = ratings(gaps=0.05)
    data = survey(tmp_path, numbers, "12345", "Don't know")
    columns = inspect_columns(data)
    assert data.domain.metas and not columns.scored.categorical.any()
    order = [QUESTIONS.index(column.name) for column in columns.scored]
    np.testing.assert_array_equal(to_matrix(columns).X, numbers[:, order])


def test_slips_of_the_pen(tmp_path):
    numbers = ratings()
    rows = in_words(numbers, AGREEMENT)
    rows[20][0], numbers[20, 0] = "Agre", 4
    rows[25][2], numbers[25, 2] = "see above", np.nan
    rows[30][1] = rows[30][1].upper()
    assert_same_but_for_shift(matrix_of(read_back(tmp_path, [QUESTIONS, *rows])).X, numbers)


@pytest.mark.parametrize(
    ("labels", "blank"),
    [(["Cat", "Dog"], "Not sure"), (["No", "Yes"], "Refused"), (["No", "Yes"], "N/A")],
)
def test_a_non_answer_among_plain_categories(tmp_path, labels, blank):
    numbers = ratings(n_levels=2, gaps=0.1)
    data = survey(tmp_path, numbers, labels, blank)
    assert not inspect_columns(data).notices
    matrix = matrix_of(data)
    assert_same_but_for_shift(np.sign(matrix.X - np.nanmin(matrix.X)), numbers)
    assert inspect_columns(data).scored.categorical.all()
    assert not np.isnan(matrix_of(data, QUESTIONS).X).any()


def test_include_ignores_the_order(tmp_path):
    data = survey(tmp_path, ratings(), AGREEMENT)
    before = data.X.copy()
    columns = inspect_columns(data, overruling(QUESTIONS[0]))
    matrix = to_matrix(columns)
    assert list(np.flatnonzero(columns.scored.categorical)) == [0]
    np.testing.assert_array_equal(matrix.X[:, 0], before[:, 0])
    np.testing.assert_array_equal(data.X, before)
    assert np.shares_memory(matrix_of(data, QUESTIONS).X, data.X)


@pytest.mark.parametrize("labels", [UNKNOWN, ["No", "Yes", "No data plan"]])
def test_no_order_is_guessed_from_the_data_but_one_is_asked_for(tmp_path, labels):
    columns = inspect_columns(survey(tmp_path, ratings(n_levels=len(labels)), labels))
    assert columns.scored.categorical.all() and len(columns.offers) == 12


@pytest.mark.parametrize("n_labels", [3, 4, 5])
@pytest.mark.parametrize("loyalty", [0, 0.6])
def test_related_names_get_no_order(tmp_path, n_labels, loyalty):
    rng = np.random.default_rng(n_labels)
    numbers = rng.integers(1, n_labels + 1, (300, 12))
    numbers = np.where(rng.random(numbers.shape) < loyalty, numbers[:, :1], numbers)
    columns = inspect_columns(survey(tmp_path, numbers, ["Apple", "Pear", "Plum", "Fig", "Lime"]))
    assert columns.scored.categorical.all() and not any(c.recoding.note for c in columns.schema)
    [notice] = columns.notices
    assert notice.level == "information" and "choose their order" in notice.text


def test_ordering_one_feature_in_edit_domain_orders_all(tmp_path):
    numbers = np.random.default_rng(0).integers(1, 6, (100, 12)).astype(float)
    data = survey(tmp_path, numbers, UNKNOWN)
    first, *others = data.domain.attributes
    data = data.transform(Domain([DiscreteVariable(first.name, UNKNOWN), *others]))
    assert_same_but_for_shift(matrix_of(data).X, numbers)


@pytest.mark.parametrize("tick", ["Bus", "1", "3"])
def test_tick_boxes(tmp_path, tick):
    ticked = ratings(n_levels=2) - 1
    rows = [[i % 7 / 2, "Oslo", *row] for i, row in enumerate(in_words(ticked + 1, ["", tick]))]
    rows[5][1] = ""
    rows.append(["?"] * 14)
    data = read_back(tmp_path, [["hours", "town", *QUESTIONS], *rows])
    data = data.transform(Domain([data.domain[name] for name in ["town", "hours", *QUESTIONS]]))
    columns = inspect_columns(data)
    assert notes_of(columns)[0] == "left out: constant" and "tick box" in notes_of(columns)[2]
    np.testing.assert_array_equal(to_matrix(columns).X[:, 1:], ticked)
    columns = inspect_columns(data, overruling(QUESTIONS[0]))
    assert 2 not in columns.used and 2 in columns.optional


def test_a_sparse_table_stays_sparse(tmp_path):
    numbers = ratings(gaps=0.05)
    data = survey(tmp_path, numbers, AGREEMENT, "Don't know").to_sparse()
    matrix = matrix_of(data)
    assert sp.issparse(matrix.X)
    np.testing.assert_array_equal(matrix.X.toarray(), numbers)
    again = inspect_columns(data).scored.read(
        Table.from_numpy(survey(tmp_path, numbers, AGREEMENT, "Don't know").domain, data.X)
    )
    assert sp.issparse(again)
    np.testing.assert_array_equal(again.toarray(), matrix.X.toarray())


def test_the_schema_recodes_another_file_alike(tmp_path):
    numbers = ratings()
    numbers[numbers[:, 0] == 1, 0] = 2
    rows = [
        [*row, "Bus" * (i % 2), i % 9 / 2] for i, row in enumerate(in_words(numbers, AGREEMENT))
    ]
    data = read_back(tmp_path, [[*QUESTIONS, "bus", "hours"], *rows])
    columns = inspect_columns(data)
    schema = pickle.loads(pickle.dumps(columns.scored))
    assert {schema} == {columns.scored} != {inspect_columns(data, overruling(QUESTIONS[0])).scored}
    np.testing.assert_array_equal(schema.read(data), to_matrix(columns).X)

    header = ["hours", QUESTIONS[1], QUESTIONS[0]]
    few = [[2.5, "Agree", "Strongly disagree"], [7, "Don't know", "Strongly Agree"]]
    expected = np.full((2, 14), np.nan)
    expected[:, [0, 1, 13]] = [[1, 4, 2.5], [5, np.nan, 7]]
    np.testing.assert_array_equal(schema.read(read_back(tmp_path, [header, *few])), expected)
    nobody_by_bus = read_back(tmp_path, [["hours", "bus"], [3, ""], [4, ""]])
    assert list(schema.read(nobody_by_bus)[:, 12]) == [0, 0]


def test_the_schema_follows_derived_features(tmp_path):
    data = survey(tmp_path, ratings(), AGREEMENT)
    renamed = Domain([v.copy(Identity(v), name=v.name.upper()) for v in data.domain.attributes])
    schema = inspect_columns(data.transform(renamed)).scored
    np.testing.assert_array_equal(schema.read(data), ratings())


def test_inspection_can_be_stopped_at_any_point(tmp_path):
    data = survey(tmp_path, ratings(), UNKNOWN)
    fractions = []
    inspect_columns(data, report=Reporter(lambda at: fractions.append(at.fraction)))
    assert fractions == sorted(fractions) and fractions[-1] > 0.5
    with pytest.raises(Stopped):
        inspect_columns(data, report=Reporter(lambda at: at.fraction > 0.5))


LABELS = st.sampled_from([*"|".join(SCALES).split("|"), "N/A", "a;b", "b;c", "a;c", " "]) | st.text(
    "019-+.,;( ²٣aN", min_size=1, max_size=5
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(LABELS, min_size=1, max_size=9, unique=True), st.integers(4, 60), st.booleans())
def test_any_labels_give_the_matrix_that_the_schema_gives(labels, n_rows, sparse):
    rng = np.random.default_rng(n_rows)
    codes = rng.choice([*range(len(labels)), np.nan], (n_rows, 5))
    variables = [DiscreteVariable(f"q{j}", labels) for j in range(5)]
    numbers = noise(n_rows, 2)
    domain = Domain([*variables, *numbers.domain.attributes])
    data = Table.from_numpy(domain, np.c_[codes, numbers.X])
    data = data.to_sparse() if sparse else data
    matrix = to_matrix(columns := inspect_columns(data))
    np.testing.assert_array_equal(dense(columns.scored.read(data)[matrix.rows]), dense(matrix.X))
