"""Numbers and answers that Orange reads as something else are scored, and go out derived."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain, StringVariable

from orangecontrib.jgefw.tables import JGEFWScorer, SelectJGEFW
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import FROZEN, FrozenFeature, Recipe
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.source import unscored
from tests.sample_tables import names_of, noise, read_back
from tests.tables.recipes import notes_of, overruling

MEASURED = np.random.default_rng(0).lognormal(1, 0.8, 120).round(2)
RATED = np.random.default_rng(0).integers(1, 6, 120).astype(float)


def with_cells(folder, cells):
    rows = [[*row, cell] for row, cell in zip(noise(len(cells), 2).X, cells, strict=True)]
    return read_back(folder, [["a", "b", "x"], *rows])


def spoilt(folder, values, spelling, first=5):
    """Every sixth cell is spelled otherwise. Orange's type depends on the first three."""
    odd = np.arange(first, len(values), 6)
    cells = [(spelling if i in odd else "{}").format(f"{v:g}") for i, v in enumerate(values)]
    return with_cells(folder, cells), odd


def scored(data):
    return to_matrix(inspect_columns(data)).X[:, 2]


@pytest.mark.parametrize("first", [0, 5])
@pytest.mark.parametrize("values", [MEASURED, RATED])
@pytest.mark.parametrize("code", [".a", ".Z", ":", ": c", "..", "-", "n/a", "#N/A", "[x]", "(D)"])
def test_codes_are_gaps(tmp_path, values, code, first):
    data, odd = spoilt(tmp_path, values, code, first)
    np.testing.assert_array_equal(scored(data), np.where(np.isin(range(120), odd), np.nan, values))
    columns = inspect_columns(data)
    assert f'"{code}"' in notes_of(columns)[2] and "gap" in notes_of(columns)[2]
    assert all(notice.level == "information" for notice in columns.notices)


@pytest.mark.parametrize("spelling", ["{} p", "{} bep", "{}*", "{} (e)", "{}[r]", "{} E", "{}†"])
@pytest.mark.parametrize("values", [MEASURED, RATED, (100 * MEASURED).round()])
def test_flags_are_dropped(tmp_path, values, spelling):
    data, _ = spoilt(tmp_path, values, spelling)
    np.testing.assert_array_equal(scored(data), values)
    assert "without its flag" in inspect_columns(data).notices[0].text


@pytest.mark.parametrize("cell", ["<2", "< 2.0", "≤2", "<=2", "<LOD", "< LOQ", "ND", "n.d.", "BDL"])
def test_a_cell_below_the_limit_is_a_low_value(tmp_path, cell):
    low = MEASURED < 2
    data = with_cells(tmp_path, np.where(low, cell, MEASURED.astype(str)))
    column = scored(data)
    np.testing.assert_array_equal(column[~low], MEASURED[~low])
    assert ((column[low] > 0) & (column[low] < 2)).all()
    assert f'"{cell}" as a low value' in inspect_columns(data).notices[0].text


def test_nd_is_a_gap_where_nothing_is_near_zero(tmp_path):
    data, odd = spoilt(tmp_path, MEASURED + 50, "nd")
    assert np.isnan(scored(data)[odd]).all()


@pytest.mark.parametrize("spelling", ["{} kg", "{}k", "{}%", "1,2{}", "about {} or so"])
def test_what_may_change_the_number_is_not_dropped(tmp_path, spelling):
    columns = inspect_columns(spoilt(tmp_path, MEASURED, spelling)[0])
    assert len(columns.used) == 2 and columns.reasons["x"].startswith("holds numbers")
    assert [notice.level for notice in columns.notices] == ["warning"]


def test_a_minus_after_the_number_is_named(tmp_path):
    cells = [f"{value}-" if row % 2 else str(value) for row, value in enumerate(MEASURED)]
    columns = inspect_columns(with_cells(tmp_path, cells))
    assert columns.reasons["x"].startswith("holds numbers")
    assert [notice.level for notice in columns.notices] == ["warning"]


def test_a_few_unknown_words_are_gaps_with_a_warning(tmp_path):
    data = with_cells(tmp_path, [*MEASURED[:-1], "see note"])
    [warning] = inspect_columns(data).notices
    assert warning.level == "warning" and '"see note" as a gap' in warning.text
    np.testing.assert_array_equal(scored(data), [*MEASURED[:-1], np.nan])


@pytest.mark.parametrize("first", [[""] * 3, ["NA", "", "?"], ["1", "2", "1"]])
def test_a_question_that_starts_with_blanks(tmp_path, first):
    data = with_cells(tmp_path, first + ["Bus", "Walk", "Ferry", "Tram"] * 20)
    assert names_of(data.domain.metas) == ["x"]
    columns = inspect_columns(data)
    matrix = to_matrix(columns)
    assert columns.scored.categorical[2] and len(set(matrix.X[3:, 2])) == 4
    assert notes_of(columns)[2] == "read as answers" and not unscored(columns)


def test_every_other_column_is_named_with_its_reason():
    data = noise(80, 4)
    for name, cells in {
        "who": [f"P{i}x" for i in range(80)],
        "site": ["Low", "Medium", "High", "Low"] * 20,
    }.items():
        data = data.add_column(StringVariable(name), cells, to_metas=True)
    a, b, c, d = data.domain.attributes
    columns = inspect_columns(data.transform(Domain([a, b], c, [d, *data.domain.metas])))
    reasons = '"x2" (a target), "x3" (a meta attribute), "who" (text) and "site" (text)'
    assert unscored(columns) == reasons
    assert ['"site"' in notice.text for notice in columns.notices] == [True]


@pytest.mark.parametrize("first", [5, 0])
def test_the_user_can_overrule_it(tmp_path, first):
    data, _ = spoilt(tmp_path, RATED, ".a", first)
    overruled = inspect_columns(data, overruling("x"))
    assert list(overruled.scored.categorical) == [False, False] + [True] * (first == 0)
    assert "as you asked" in notes_of(overruled)[2]


@pytest.mark.parametrize("first", [0, 5])
def test_a_kept_column_goes_out_derived_beside_its_original(tmp_path, first):
    data, _ = spoilt(tmp_path, RATED, ".a", first)
    before = pickle.dumps(data)
    reduced = SelectJGEFW(n_features_to_select=1, always=["x"])(data)
    [feature] = reduced.domain.attributes
    assert feature.is_continuous and feature.name == "x (number)"
    assert reduced.domain.metas == (data.domain["x"],) and list(reduced.ids) == list(data.ids)
    np.testing.assert_array_equal(reduced.X[:, 0], scored(data))
    assert pickle.dumps(data) == before and len(JGEFWScorer()(data)) == data.X.shape[1]
    assert len(inspect_columns(reduced).used) == 1

    domain = pickle.loads(pickle.dumps(reduced.domain))
    for cells, expected in [(["3", "4.5"], [3, 4.5]), (["<1", ":", "7 p"], [0.5, np.nan, 7])]:
        np.testing.assert_array_equal(
            with_cells(tmp_path, cells).transform(domain).X[:, 0], expected
        )
    assert np.isnan(noise(3, 2).transform(domain).X).all()


def test_annotated_data_is_the_input_and_a_cluster(tmp_path):
    data, _ = spoilt(tmp_path, MEASURED, "<0.5")
    annotated = annotated_table(analyze(data))
    assert annotated.domain.attributes == data.domain.attributes
    assert names_of(annotated.domain.metas) == ["x", "Cluster", "Unusual"]
    again = data.transform(pickle.loads(pickle.dumps(annotated.domain)))
    np.testing.assert_array_equal(again.get_column("Cluster"), annotated.get_column("Cluster"))


@pytest.mark.parametrize(("kind", "name"), [("numeric", "x (number)"), ("categorical", "x")])
def test_a_frozen_choice_gets_the_type_that_it_names(tmp_path, kind, name):
    data, _ = spoilt(tmp_path, RATED, ".a", 0)
    choice = analyze(data, Recipe(count=FROZEN, frozen=(FrozenFeature("x", kind),))).choice
    assert names_of(choice.reduced.domain.attributes) == [name] and choice.kept == [2]


CELLS = st.sampled_from(
    [
        "",
        "1",
        "2",
        "3",
        "5",
        "2.5",
        "-4",
        "1e999",
        "<1",
        "<-3",
        ">9",
        "7 p",
        ".a",
        "ND",
        "Left",
        "x",
    ]
) | st.text("019-+.,<( ²٣eN", max_size=4)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(CELLS, min_size=1, max_size=14, unique=True), st.booleans(), st.booleans())
def test_any_cells_are_scored_or_named(labels, as_text, overruled):
    codes = np.random.default_rng(0).integers(len(labels), size=60)
    if as_text:
        cells = np.array(labels, dtype=object)[codes]
        data = noise(60, 2).add_column(StringVariable("x"), cells, to_metas=True)
    else:
        data = noise(60, 2).add_column(DiscreteVariable("x", labels), codes)
    columns = inspect_columns(data, overruling("x") if overruled else Recipe())
    matrix = to_matrix(columns)
    assert ("x" in names_of(columns.scored)) != ("x" in unscored(columns))
    np.testing.assert_array_equal(columns.scored.read(data)[matrix.rows], matrix.X)
