"""Seeded tables and files for the tests of tables, widgets and the command line."""

import csv
import datetime
import warnings

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table

REAL = {f"real {i}" for i in range(4)}


def table_of(X, names=None):
    X = np.asarray(X, dtype=float)
    names = names or [f"x{j}" for j in range(X.shape[1])]
    return Table.from_numpy(Domain([ContinuousVariable(name) for name in names]), X)


def planted(names=None):
    """90 rows in 3 groups: 8 noise columns, then 4 whose group means are 4 deviations apart."""
    X = np.random.default_rng(0).normal(size=(90, 12))
    means = 4 * np.array([[0, 1, 2, 0], [1, 2, 0, 2], [2, 0, 1, 1]])
    X[:, 8:] += np.repeat(means, 30, axis=0)
    return table_of(X, names or [f"noise {i}" for i in range(8)] + sorted(REAL))


def noise(n_rows=80, n_columns=8):
    return table_of(np.random.default_rng(1).normal(size=(n_rows, n_columns)))


def with_values(data, X):
    return Table.from_numpy(data.domain, X)


def with_columns(data, **columns):
    for name, values in columns.items():
        data = data.add_column(ContinuousVariable(name), np.asarray(values, dtype=float))
    return data


def names_of(variables):
    return [variable.name for variable in variables]


def survey_rows():
    """A header and 120 rows of text: an ID, a name, a date, and six measurements."""
    rng = np.random.default_rng(2)
    rows = [["id", "name", "date", "region", "income", "weight", "age", "q1", "smoker"]]
    for i in range(120):
        group = i % 3
        rows.append(
            [
                str(1001 + i),
                f"Person {chr(65 + i % 26)}{chr(97 + i // 26)}",
                str(datetime.date(2024, 1, 1) + datetime.timedelta(i)),
                str(rng.choice(["North", "South", "East"])),
                f"{rng.normal(20000 + 10000 * group, 2000):.2f}",
                f"{rng.normal(60 + 10 * group, 3):.1f}",
                str(rng.integers(18, 80)),
                str(np.clip(2 * group + rng.integers(0, 3), 1, 5)),
                str(rng.integers(2)),
            ]
        )
    return rows


def write_csv(path, rows, delimiter=","):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return str(path)


def read_back(folder, rows, delimiter=","):
    """The table that Orange makes of these rows when they are saved as a file."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Columns with no headers")
        return Table(write_csv(folder / "table.csv", rows, delimiter))
