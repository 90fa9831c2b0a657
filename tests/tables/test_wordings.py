"""A scale is matched as a whole, however its steps are worded."""

import numpy as np
import pytest
from Orange.data import DiscreteVariable

from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import ReadAs, Reading, Recipe
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from tests.sample_tables import noise, read_back
from tests.tables.exports import AGREEMENT, QUESTIONS, UNKNOWN, in_words, ratings
from tests.tables.recipes import notes_of

FOREIGN = [
    "Stimme überhaupt nicht zu|Stimme nicht zu|Weder noch|Stimme zu|Stimme voll und ganz zu",
    "trifft gar nicht zu|trifft eher nicht zu|teils/teils|trifft eher zu|trifft völlig zu",
    "Lehne stark ab|Lehne ab|Neutral|Stimme zu|Stimme stark zu",
    "Sehr unzufrieden|Eher unzufrieden|Teils, teils|Eher zufrieden|Sehr zufrieden",
    "Überhaupt nicht wichtig|Weniger wichtig|Wichtig|Sehr wichtig",
    "Nie|Selten|Gelegentlich|Oft|Sehr oft|Immer",
    "Schlecht|Weniger gut|Gut|Sehr gut|Ausgezeichnet",
    "ungenügend|mangelhaft|ausreichend|befriedigend|gut|sehr gut",
    "gar nicht|kaum|mittelmäßig|ziemlich|außerordentlich",
    "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo"
    "|Totalmente de acuerdo",
    "Muy insatisfecho/a|Insatisfecho/a|Neutral|Satisfecho/a|Muy satisfecho/a",
    "Nada importante|Poco importante|Algo importante|Bastante importante|Muy importante",
    "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
    "Muy mala|Mala|Regular|Buena|Muy buena",
    "Malo|Regular|Bueno|Muy bueno|Excelente",
    "Nada|Poco|Algo|Bastante|Mucho",
    "Pas du tout d\u2019accord|Plutôt pas d'accord|Ni d'accord, ni pas d'accord|Plutôt d'accord"
    "|Tout à fait d'accord",
    "Fortement en désaccord|En désaccord|Neutre|D'accord|Fortement d'accord",
    "Pas du tout satisfait(e)|Peu satisfait(e)|Assez satisfait(e)|Très satisfait(e)",
    "Très insatisfait|Plutôt insatisfait|Plutôt satisfait|Très satisfait",
    "Jamais|Rarement|Parfois|Souvent|Très souvent|Toujours",
    "Pas du tout|Un peu|Moyennement|Beaucoup|Énormément",
    "非常不同意|不同意|一般|同意|非常同意",
    "很不满意|不太满意|一般|比较满意|非常满意",
    "完全不符合|比较不符合|不确定|比较符合|完全符合",
    "非常不滿意|不滿意|普通|滿意|非常滿意",
    "从不|很少|有时|经常|总是",
    "很差|较差|一般|较好|很好",
    "Non, pas du tout|Non, pas vraiment|Oui, plutôt|Oui, tout à fait",
    "Pas du tout d'accord|Pas d'accord|Sans opinion|D'accord|Tout à fait d'accord",
    "gar nicht|wenig|mittel|stark|sehr stark",
    "nie|einmal im Monat|einmal pro Woche|mehrmals pro Woche|täglich",
    "A.非常不满意|B.不满意|C.一般|D.满意|E.非常满意",
    "完全没有|有一点|中等|比较多|非常多",
    "unter 18|18 bis 29|30 bis 49|über 50",
    "18岁以下|18-25岁|26-40岁|40岁以上",
]
REWORDED = [
    "Much less likely|Less likely|Neutral|More likely|Much more likely",
    "Not helpful|Less helpful|Neutral|Somewhat helpful|Very helpful",
    "Strongly disagree|Disagree|Not sure|Agree|Strongly agree",
    "Not at all sure|Not sure|Somewhat sure|Very sure",
    "Stongly disagree|Disagree|Nuetral|Agree|Strongly agree",
    "Never|Rarley|Sometimes|Often|Alwyas",
    "Under 50 g|50-500 g|500 g - 1 kg|1-2 kg|Over 2 kg",
    "18-24 years old|25-34|35-44 years old",
    "Disagree (D)|Neutral (N)|Agree (A)|Strongly Agree (SA)",
    "50-500 g|1-2 kg|3-5 kg",
    "100-900 m|1-5 km|6-20 km",
    "$100-$500|$500-1k|$1k-$5k|10-20k|$1m-$2m",
    "10-30 min|1-2 hours|3-6 hours|1-2 days",
]
NUMBERED = [
    "1) Not like me|2)|3)|4)|5) Just like me",
    "1. Poor|2.|3.|4.|5. Great",
    "(1) Low|(2)|(3)|(4)|(5) High",
    "1 - Never|2 -|3 -|4 -|5 - Always",
    "1（非常不同意）|2|3|4|5（非常同意）",
    "No trust at all|1|2|3|4|5|6|7|Complete trust",
    "No pain|1|2|3|4|5|Worst pain imaginable",
    "Left|1|2|3|4|5|Right",
    "Never|2|Sometimes|4|Always",
    "1|2|Neutral|4|5",
    "1|2|3|4|Very much",
    "Überhaupt nicht|2|3|4|Voll und ganz",
    "You can't be too careful|1|2|3|4|5|Most people can be trusted",
]


def read(folder, rows, *readings):
    return inspect_columns(read_back(folder, [QUESTIONS, *rows]), Recipe(readings=readings))


def assert_read_as(columns, numbers, n_questions=12):
    """Whatever their order in the table, the questions are the `numbers` but for a shift."""
    matrix, names = to_matrix(columns), [columns.data.domain[j].name for j in columns.used]
    at = [names.index(name) for name in QUESTIONS[:n_questions]]
    assert not columns.scored.categorical[at].any()
    assert [notice.text for notice in columns.notices if notice.level == "warning"] == []
    shifts = matrix.X[:, at] - numbers[:, :n_questions]
    np.testing.assert_array_equal(np.isnan(shifts), np.isnan(numbers[:, :n_questions]))
    assert (np.nanmin(shifts, axis=0) == np.nanmax(shifts, axis=0)).all()


@pytest.mark.parametrize("scale", FOREIGN + REWORDED + NUMBERED)
def test_the_words_alone_give_the_order(tmp_path, scale):
    labels = scale.split("|")
    numbers = np.random.default_rng(0).integers(1, len(labels) + 1, (70, 12)).astype(float)
    assert_read_as(read(tmp_path, in_words(numbers, labels)), numbers)


@pytest.mark.parametrize(
    ("labels", "step", "spelling"),
    [
        (AGREEMENT, 2, "Dissagree"),
        (AGREEMENT, 4, "Agre"),
        (AGREEMENT, 3, "So-so"),
        (FOREIGN[3].split("|"), 5, "Sehr zufriden"),
    ],
)
def test_a_step_that_one_column_words_otherwise(tmp_path, labels, step, spelling):
    numbers = ratings(300)
    rows = in_words(numbers, labels)
    for row in rows:
        row[-1] = spelling if row[-1] == labels[step - 1] else row[-1]
    assert_read_as(read(tmp_path, rows), numbers)


@pytest.mark.parametrize("step", range(5))
@pytest.mark.parametrize(
    "labels", [AGREEMENT, "12345", ["Never", "Rarely", "Sometimes", "Often", "Always"]]
)
def test_a_step_that_we_do_not_know_is_the_users_to_place(tmp_path, labels, step):
    labels = [*labels[:step], "Meh", *labels[step + 1 :]]
    rows = in_words(ratings(300), labels)
    columns = read(tmp_path, rows)
    assert columns.scored.categorical.all() and "order" in columns.notices[0].text
    assert columns.offers[0].order == (*(s for s in labels if s != "Meh"), "Meh")
    readings = [Reading(name, ReadAs.ORDERED, tuple(labels)) for name in QUESTIONS]
    assert_read_as(read(tmp_path, rows, *readings), ratings(300))


def test_words_at_the_ends_of_numbers_are_said_to_be_placed_by_their_meaning(tmp_path):
    labels = ["Strongly agree", "2", "3", "4", "Strongly disagree"]
    [notice] = read(tmp_path, in_words(ratings(), labels)).notices
    assert "counts as" in notice.text and notice.feature is not None


@pytest.mark.parametrize("share", [0.03, 0.2])
def test_a_step_without_a_place_is_never_a_gap(tmp_path, share):
    numbers = np.random.default_rng(0).choice(5, (200, 12), p=[share, *[(1 - share) / 4] * 4]) + 1
    columns = read(tmp_path, in_words(numbers, ["Meh", *AGREEMENT[1:]]))
    assert not np.isnan(to_matrix(columns).X).any() and len(columns.offers) == 12


def test_an_order_that_the_user_gives_serves_all_columns(tmp_path):
    numbers = np.random.default_rng(0).integers(1, 6, (100, 12)).astype(float)
    numbers[numbers[:, 3] == 2, 3], numbers[:9, 5] = 1, np.nan
    rows = in_words(numbers, UNKNOWN, "Don't know")
    [answers] = {offer.order for offer in read(tmp_path, rows).offers.values()}
    assert sorted(answers) == sorted(UNKNOWN)
    columns = read(tmp_path, rows, Reading(None, ReadAs.ORDERED, tuple(UNKNOWN)))
    assert_read_as(columns, numbers)
    assert not columns.notices and notes_of(columns)[0].startswith("ordered as you asked")


def note_on(labels):
    variable = DiscreteVariable("x", labels)
    data = noise(60, 2).add_column(variable, np.arange(60) % len(labels))
    return inspect_columns(data).schema[2].recoding.note


@pytest.mark.parametrize(
    "labels",
    [
        "DE|DK|FR|SE",
        "Germany|France|DK",
        "Complete response|Partial response|No response",
        "Approved|Pending|Refused",
        "1-2 cups|3-4 pots|5-6 barrels",
        "Typical|Atypical|Absent|Mixed type",
        "Alto|Soprano|Tenor|Bass",
        "Gut|Skin|Oral",
        "Media|Retail|Mining",
    ],
)
def test_a_guess_needs_its_context(labels):
    assert not note_on(labels.split("|"))


@pytest.mark.parametrize("labels", [["No", "Yes", "DK"], [*AGREEMENT, "DK"], ["Cat", "Dog", ".a"]])
def test_the_same_guess_in_its_context(labels):
    assert note_on(labels).endswith(f'"{labels[-1]}" is a gap')


@pytest.mark.parametrize(
    ("labels", "is_ordered"),
    [
        ("10 kg|20 kg|22 lbs|44 lbs|45 kg|132 lbs", False),
        ("15 min|45 min|1 hour|2 hours", False),
        ("250g|500g|1kg", False),
        ("10 EUR|15 USD|50 EUR|20 USD", False),
        ("1 year|2 years|5 years|10 years", True),
        ("1 Disagree|2 Disagree|3 Neutral|4 Agree|5 Agree", True),
        ("0 never|10 seldom|50 often|100 always", True),
    ],
)
def test_amounts_in_mixed_units_are_not_ordered_by_their_bare_numbers(tmp_path, labels, is_ordered):
    labels = labels.split("|")
    numbers = np.random.default_rng(0).integers(1, len(labels) + 1, (70, 12)).astype(float)
    assert read(tmp_path, in_words(numbers, labels)).scored.categorical.all() != is_ordered
