"""Which columns are left out, and which tables are refused."""

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Table

from orangecontrib.jgefw.methods import jgefw
from orangecontrib.jgefw.tables import SelectJGEFW
from orangecontrib.jgefw.tables.comparison import comparable_table
from orangecontrib.jgefw.tables.notices import Unusable
from orangecontrib.jgefw.tables.reading import columns as columns_module
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from orangecontrib.jgefw.tables.steps import analyze
from tests.sample_tables import noise, table_of, with_columns, with_values
from tests.tables.recipes import notes_of, overruling

rng = np.random.default_rng(0)


def is_left_out(values, name="x"):
    return 2 in inspect_columns(with_columns(noise(len(values), 2), **{name: values})).optional


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.arange(10), id="short"),
        pytest.param(np.arange(100, 0, -1), id="descending"),
        pytest.param(rng.permutation(100) * 10 + 5000, id="shuffled, in tens"),
        pytest.param(rng.permutation(120)[:60], id="half of a shuffled table"),
        pytest.param(np.sort(rng.permutation(5000)[:500]), id="a tenth"),
        pytest.param(np.r_[1:60, 1:45, 1:30], id="restarting"),
        pytest.param(np.r_[1:50, 49, 50:100], id="one row twice"),
        pytest.param(np.r_[1:50, np.nan, 51:100], id="a gap"),
    ],
)
def test_row_numbers_are_recognized_without_a_name(values):
    assert is_left_out(values)


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.sort(rng.integers(18, 90, 200)), id="sorted ages"),
        pytest.param(np.sort(rng.integers(1e4, 1e7, 200)), id="sorted populations"),
        pytest.param(np.linspace(0, 1, 100), id="a grid of fractions"),
        pytest.param(np.tile([1, 2, 3, 4, 5], 20), id="a cycle of levels"),
    ],
)
def test_measurements_are_not_taken_for_row_numbers(values):
    assert not is_left_out(values)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CustomerID", True),
        ("order no.", False),
        ("user_id", True),
        ("lipid", False),
        ("ID1", False),
    ],
)
def test_a_name_gives_away_scattered_ids(name, expected):
    assert is_left_out(np.random.default_rng(0).integers(1e5, 1e9, 50), name) == expected


def test_a_category_for_each_row_is_an_id():
    data = noise(30, 2).add_column(DiscreteVariable("who", [f"p{i}" for i in range(30)]), range(30))
    assert list(inspect_columns(data).used) == [0, 1]


def test_wide_counts_raise_no_false_alarm():
    generator = np.random.default_rng(0)
    counts = generator.poisson(
        generator.lognormal(4, 1.5, 5000) * generator.gamma(2, size=(30, 5000))
    )
    columns = inspect_columns(table_of(counts))
    assert not columns.optional
    assert all(notice.level == "information" for notice in columns.notices)


def test_only_a_guess_can_be_overruled():
    data = with_columns(noise(40, 2), id=np.arange(40), flat=np.ones(40))
    columns = inspect_columns(data, overruling("id", "flat"))
    assert list(columns.used) == [0, 1, 2] and columns.optional == {2}
    assert "as you asked" in notes_of(columns)[2]


def test_constant_is_found_by_its_range():
    data = with_columns(
        noise(40, 2),
        tenth=np.full(40, 0.1),
        rounded=np.tile([0.3, 0.1 + 0.2], 20),
        tiny=np.tile([1e-20, 2e-20], 20),
        offset=np.tile([1e9, 1e9 + 0.01], 20),
    )
    assert list(inspect_columns(data).used) == [0, 1, 4, 5]


def test_sparse_columns_are_judged_as_dense_ones():
    X = np.where(rng.random((60, 6)) < 0.3, rng.random((60, 6)), 0)
    X[:, 0], X[:, 2], X[:, 3], X[5, 4], X[:, 5] = np.arange(60), 0, 7, np.nan, np.nan
    dense = table_of(X)
    for layout in (sp.csr_matrix, sp.csc_matrix):
        columns = inspect_columns(with_values(dense, layout(X)))
        assert list(columns.used) == [1, 4]
        assert notes_of(columns) == notes_of(inspect_columns(dense))
        np.testing.assert_array_equal(to_matrix(columns).X.toarray(), X[:, [1, 4]])


def test_infinite_value_names_its_column():
    data = with_columns(noise(20, 2), ratio=np.r_[np.ones(19), -np.inf])
    with pytest.raises(Unusable, match='infinite values in "ratio"'):
        to_matrix(inspect_columns(data))


def test_few_distinct_rows_are_warned_of():
    [notice] = to_matrix(inspect_columns(Table("titanic"))).notices
    assert notice.level == "warning" and "only 14 distinct rows" in notice.text


@pytest.mark.parametrize("name", ["SITE CODE", "zip", "shop_id", "order no."])
def test_a_name_alone_gets_a_note_and_no_more(name):
    codes = np.random.default_rng(0).choice(np.arange(1000, 9000, 317), 200)
    columns = inspect_columns(with_columns(noise(200, 2), **{name: codes}))
    assert len(columns.used) == 3 and notes_of(columns)[2].startswith("may be a code")


def test_a_named_id_that_comes_in_runs_is_left_out():
    runs = np.repeat(np.arange(100, 160, 3), np.arange(20) % 4 + 2)
    assert is_left_out(runs, "patient_id") and not is_left_out(runs, "dose")


def test_a_table_past_the_limit_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setattr(jgefw, "MAX_CELLS", 500)
    assert SelectJGEFW()(table_of(np.c_[noise(80, 4).X, np.ones((80, 9))]))
    monkeypatch.setattr(columns_module, "apply_rules", None)
    assert "the limit is 500 cells" in analyze(noise()).refusal.text
    for refuse in SelectJGEFW(), comparable_table:
        with pytest.raises(Unusable, match="the limit is 500 cells"):
            refuse(noise())
