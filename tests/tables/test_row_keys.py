"""A row is found again in a changed file, and no other row is ever taken for it."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from tests.sample_tables import noise, table_of

ORDER = np.random.default_rng(0).permutation(80)


def found(first, later):
    keys, again = (inspect_columns(data).row_keys for data in (first, later))
    return [again.find(keys.key(row)) for row in range(len(first))]


def named(data, names):
    if isinstance(names[0], str):
        return data.add_column(StringVariable("id"), names)
    return data.add_column(ContinuousVariable("id"), np.array(names, float), to_metas=True)


@pytest.mark.parametrize("blank", [0, np.nan])
def test_a_row_with_few_cells_is_not_taken_for_one_that_has_them_too(blank):
    X = np.where(np.random.default_rng(0).random((80, 120)) < 0.1, [[1], [2]] * 40, blank)
    X[:5] = np.where(np.eye(5, 120, 100), 1, blank)
    first = table_of(X).to_sparse() if blank == 0 else table_of(X)
    assert found(first, first[ORDER]) == [*ORDER.argsort()]
    assert found(first, first[5:])[:6] == [None] * 5 + [0]


@pytest.mark.parametrize("names", [range(1, 81), range(1001, 1081), [*map(str, range(80))]])
def test_numbers_that_are_given_anew_mislead_no_row(names):
    assert found(named(noise(), names), named(noise()[ORDER], names)) == [*ORDER.argsort()]


def test_a_name_holds_through_a_corrected_cell_but_not_for_another_batch():
    names = [f"S{i}" for i in range(80)]
    first, X = named(noise(), names), noise().X.copy()
    X[:, 0] += 5
    assert found(first, named(table_of(X), names)[ORDER]) == [*ORDER.argsort()]
    assert found(first, named(table_of(noise(160).X[80:]), names)) == [None] * 80
    assert found(first, named(Table("iris")[:80], names)) == [None] * 80


def test_a_value_does_not_pass_to_another_row_of_the_same_name():
    first = named(noise(), [f"S{i}" for i in range(79)] + ["S0"])
    assert found(first, first[1:]) == [None, *range(79)]


def test_columns_may_come_go_and_move():
    later = noise()[ORDER].transform(Domain(noise().domain.attributes[:1:-1]))
    assert found(noise(), later.add_column(ContinuousVariable("new"), ORDER % 7)) == [
        *ORDER.argsort()
    ]
