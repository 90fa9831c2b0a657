"""Under a focus: the probable values, their confidence, and the rows to check next."""

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from scipy.spatial.distance import cdist

from orangecontrib.jgefw.explanation.asking import most_telling
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.asking import rows_to_check
from orangecontrib.jgefw.tables.text.messages import messages
from tests.sample_tables import noise, planted, read_back, table_of, with_columns
from tests.tables.generated import diagnosed

GROUP = np.repeat([0.0, 1, 2], 30)


def knowing(data, values, rows):
    known = np.where(np.isin(range(len(data)), rows), values, np.nan)
    return data.add_column(DiscreteVariable("kind", "abc"), known, to_metas=True)


def focused(data, name="kind"):
    analysis = analyze(data, Recipe(focus_on=(name,)))
    return analysis, annotated_table(analysis)


@pytest.mark.parametrize("role", ["meta", "feature", "target", "text"])
def test_known_values_stay_as_they_are_and_only_they_are_certain(role):
    data = diagnosed(role)
    analysis, annotated = focused(data, "test")
    np.testing.assert_equal(annotated.get_column("test"), data.get_column("test"))
    labels = np.array([str(row["Probable test"]) for row in annotated])
    assert (labels == np.tile(["well", "ill"], 75)).mean() > 0.97
    confidence, places = annotated.get_column("Confidence"), annotated.get_column("Check next")
    assert (confidence[:12] == 1).all() and 0.5 <= confidence[12:].min() <= confidence[
        12:
    ].max() < 1
    assert np.isnan(places[:12]).all() and sorted(places[12:]) == list(range(1, 139))
    guesses = analysis.choice.model(data)
    np.testing.assert_array_equal(annotated.get_column("Probable test")[12:], guesses[12:])


def test_of_several_columns_in_focus_the_one_that_is_too_seldom_known_is_named():
    data = knowing(planted(), GROUP, range(0, 90, 2))
    data = data.add_column(DiscreteVariable("rare", "ab"), np.full(90, np.nan), to_metas=True)
    focus = analyze(data, Recipe(focus_on=("kind", "rare"))).choice.focus
    assert focus.lack.startswith('"rare" is known in no row yet.')


def test_a_known_value_stands_even_against_the_model():
    values = np.r_[2, GROUP[1:]]
    assert focused(knowing(planted(), values, range(0, 90, 2)))[1][0]["Probable kind"] == "c"


def test_a_number_has_no_confidence():
    data = noise(100)
    y = 7 * data.X[:, 0]
    annotated = focused(with_columns(data, y=np.r_[y[:50], [np.nan] * 50]), "y")[1]
    assert "Confidence" not in annotated.domain
    np.testing.assert_allclose(annotated.get_column("Probable y"), y, atol=0.2)


@pytest.mark.parametrize(("shift", "least", "most"), [(0, 0.5, 0.62), (1, 0.7, 0.9), (5, 0.9, 1)])
def test_the_confidence_is_about_the_share_that_is_right(shift, least, most):
    said, right = [], []
    for rng in map(np.random.default_rng, range(8)):
        kind = rng.integers(2, size=200)
        data = table_of(rng.normal(size=(200, 20)) + shift * np.outer(kind, np.arange(20) < 4))
        annotated = focused(knowing(data, kind, range(40)))[1][40:]
        usual = annotated.get_column("Unusual") == 0
        assert usual.mean() > 0.95
        said.append(annotated.get_column("Confidence")[usual].mean())
        right.append((annotated.get_column("Probable kind") == kind[40:])[usual].mean())
    assert least < np.mean(said) < most and np.mean(said) == pytest.approx(np.mean(right), abs=0.08)


def test_guesses_in_focus_are_warned_of():
    again = focused(focused(diagnosed(), "test")[1], "Probable test")[0]
    assert any('"Probable test" holds guesses' in notice.text for notice in messages(again))


def test_the_rows_are_picked_as_plain_greedy_facility_location_picks_them():
    points = np.random.default_rng(0).normal(size=(60, 3))
    distances, picked = cdist(points, points), [0, 1]
    for _ in range(8):
        nearest = distances[picked].min(axis=0)
        picked.append(int(np.minimum(distances, nearest).sum(axis=1).argmin()))
    assert most_telling(points, np.arange(60) < 2, 8).tolist() == picked[2:]


def test_asking_begins_with_one_row_of_each_group_and_turns_to_the_one_that_is_unknown():
    analysis, annotated = focused(knowing(planted(), GROUP, []))
    assert not analysis.obstacle and np.isnan(annotated.get_column("Probable kind")).all()
    assert sorted(GROUP[annotated.get_column("Check next").argsort()[:3]]) == [0, 1, 2]
    annotated = focused(knowing(planted(), GROUP, [0, 1, 2, 30, 31, 32]))[1]
    assert GROUP[annotated.get_column("Check next").argsort()[0]] == 2


@pytest.mark.parametrize("header", ["kind", "mD#kind", "mS#kind", "C#kind"])
def test_an_empty_column_of_any_type_is_an_invitation(tmp_path, header):
    rows = [[f"S{i}", *row, ""] for i, row in enumerate(planted().X.round(3).tolist())]
    data = read_back(tmp_path, [["sample", *(f"x{j}" for j in range(12)), header], *rows])
    analysis, annotated = focused(data)
    assert analysis.choice.focus.lack.startswith('"kind" is known in no row yet.')
    first = annotated.get_column("Check next").argsort()[0]
    assert rows_to_check(analysis).startswith(f'Check next: sample "S{first}", ')


def test_rows_without_names_go_by_their_numbers_and_a_meta_that_repeats_is_no_name():
    data = knowing(planted(), GROUP, [])
    data = data.add_column(StringVariable("site"), ["north", "south"] * 45)
    analysis, annotated = focused(data)
    first = annotated.get_column("Check next").argsort()[0]
    assert rows_to_check(analysis).startswith(f"Check next: rows {first + 1}, ")


def test_nothing_is_asked_when_all_is_known():
    data = Table.from_numpy(
        Domain(planted().domain.attributes, DiscreteVariable("kind", "abc")), planted().X, GROUP
    )
    analysis, annotated = focused(data)
    assert not rows_to_check(analysis)
    assert np.isnan(annotated.get_column("Check next")).all()


def test_the_confidence_in_a_rare_class_allows_for_its_rarity():
    rng = np.random.default_rng(0)
    kind = (np.arange(2500) % 16 == 0).astype(int)
    data = table_of(rng.normal(size=(2500, 6)) + np.outer(kind, [1, 1, 1, 0, 0, 0]))
    annotated = focused(knowing(data, kind, range(1000)))[1][1000:]
    is_named = (annotated.get_column("Probable kind") == 1) & (annotated.get_column("Unusual") == 0)
    said, right = annotated.get_column("Confidence")[is_named].mean(), kind[1000:][is_named].mean()
    assert said == pytest.approx(right, abs=0.06) and right < 0.4


def test_annotated_data_that_is_read_again_gives_nothing_away():
    flips = np.random.default_rng(0).integers(2, size=80)
    first, annotated = focused(knowing(noise(), flips, range(30)))
    added = [annotated.domain[name] for name in ("Probable kind", "Confidence", "Check next")]
    flat = annotated.transform(Domain([*noise().domain, *added], metas=[annotated.domain["kind"]]))
    again = focused(flat)[0]
    assert again.figure.value == first.figure.value and again.notes[-1].endswith("added by JGEFW")


def test_a_new_class_in_a_later_table_is_not_overwritten():
    domain = focused(knowing(planted(), GROUP, range(0, 90, 3)))[1].domain
    later = planted()[:2].add_column(DiscreteVariable("kind", ["d"]), [0, np.nan], to_metas=True)
    np.testing.assert_equal(later.transform(domain).get_column("Probable kind"), [np.nan, 0])


def test_the_name_of_a_subject_is_no_part_of_a_panel():
    rng, subject = np.random.default_rng(1), np.arange(80) // 4
    kind = (subject % 2).astype(float)
    data = table_of(rng.normal(size=(80, 6)) + 0.5 * kind[:, None])
    data = data.add_column(DiscreteVariable("patient", [f"P{i}" for i in range(20)]), subject)
    assert 6 not in focused(knowing(data, kind, range(80)))[0].kept
