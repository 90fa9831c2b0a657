"""Tables whose rows are not what they should be: features, single values, or moments in time."""

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import TimeVariable
from scipy.signal import lfilter

from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.reading.whole_table import OVERALL_SIZE
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.trust import trust
from tests.sample_tables import read_back, table_of, with_columns
from tests.tables.exports import AGREEMENT, ratings
from tests.tables.recipes import notes_of


def warns(data, words):
    return any(words in n.text for n in inspect_columns(data).notices if n.level == "warning")


@pytest.mark.parametrize("order", ["by subject", "by key", "shuffled, with holes"])
@pytest.mark.parametrize(
    ("header", "subject", "kind"),
    [
        (["Town", "Indicator", "Value"], "Town {}", "sizes"),
        (["patient", "lab", "x"], "{}", "sizes"),
        (["id", "variable", "value"], "{}", "alike"),
        (["Respondent", "Question", "Answer"], "R{}", "words"),
        (["geo", "Series Name", "OBS_VALUE"], "land {}", "years"),
    ],
)
def test_long_form(tmp_path, header, subject, kind, order):
    rng = np.random.default_rng(0)
    rows = [
        [subject.format(i + 1), "ABCDEF"[k] * 4, round(rng.normal(9, 1), 2), *year]
        for i in range(40)
        for k in range(6)
        for year in ([[y] for y in range(2016, 2022)] if kind == "years" else [[]])
    ]
    for row in rows:
        row[2] *= 4 ** "ABCDEF".index(row[1][0]) if kind == "sizes" else 1
        row[2] = rng.choice(AGREEMENT) if kind == "words" else row[2]
    if order == "by key":
        rows.sort(key=lambda row: row[1])
    elif order != "by subject":
        rows = [rows[i] for i in rng.permutation(len(rows))[: len(rows) * 19 // 20]]
    data = read_back(tmp_path, [header + ["year"] * (kind == "years"), *rows])
    assert warns(data, 'Pivot Table with rows "{}", columns "{}" and values "{}"'.format(*header))


def test_a_trial_or_a_list_of_sales_is_not_in_long_form(tmp_path):
    rng = np.random.default_rng(0)
    trial = [[f"B{b}", f"T{t}", rng.normal(20 + 3 * t)] for b in range(8) for t in range(4)]
    assert not warns(read_back(tmp_path, [["block", "treatment", "yield"], *trial]), "")
    sales = [[*rng.choice(list("ABCDEFG"), 2), rng.normal(20)] for _ in range(300)]
    assert not warns(read_back(tmp_path, [["shop", "item", "amount"], *sales]), "")


@pytest.mark.parametrize("place", [0, 1, 2, 20])
@pytest.mark.parametrize("axis", ["Wavelength (nm)", "wavenumber", "Raman shift", "m/z", "ppm"])
def test_an_axis_in_any_column(axis, place):
    rng, x = np.random.default_rng(0), np.linspace(900, 400, 80)
    X = np.sin(x / 50)[:, None] * rng.uniform(1, 2, 20) + rng.normal(0, 0.01, (80, 20))
    names = np.insert(np.array([f"oil {i}" for i in range(20)], dtype=object), place, axis).tolist()
    assert warns(table_of(np.insert(X, place, x, axis=1), names), "Transpose first")
    if place:
        peaks = rng.permutation(x)
        assert not warns(table_of(np.insert(X, place, peaks, axis=1), names), "Transpose first")


@pytest.mark.parametrize("well", ["{}{}", "{}0{}", "Well {}{}", "plate1_{}{}"])
def test_a_column_for_each_well(well):
    rng, names = np.random.default_rng(0), [well.format(r, c) for r in "ABC" for c in range(1, 5)]
    growth = 1 / (1 + np.exp(rng.uniform(3, 9, 12) - np.arange(50)[:, None] / 4))
    curves = table_of(growth + rng.normal(0, 0.005, (50, 12)), names)
    assert warns(curves, "Transpose first") and not warns(curves, "drift")
    assert not warns(table_of(ratings(), names), "")
    assert not warns(table_of(rng.normal(size=(50, 12)), names), "")


@pytest.mark.parametrize("n_rows", [60, 300, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_random_walks_drift(n_rows, seed):
    rng = np.random.default_rng(seed)
    walks = rng.normal(size=(n_rows, 12)).cumsum(axis=0)
    gappy = np.where(rng.random(walks.shape) < 0.01, np.nan, walks)
    for X in walks, walks + np.arange(n_rows)[:, None], np.exp(walks / 30), gappy:
        assert warns(table_of(X), "Score the changes")
    assert not warns(table_of(np.diff(walks, axis=0)), "")
    assert not warns(table_of(rng.permutation(walks)), "")


@pytest.mark.parametrize("n_rows", [100, 600, 3000])
@pytest.mark.parametrize("memory", [0.9, 1])
def test_drift_shows_through_gaps_and_typos_and_in_a_series_that_forgets(n_rows, memory):
    rng = np.random.default_rng(0)
    X = 50 + lfilter([1], [1, -memory], rng.normal(size=(n_rows, 12)), axis=0)
    X[rng.random(X.shape) < 0.15] = np.nan
    X[rng.integers(n_rows, size=12), range(12)] = 5000
    assert warns(table_of(X), "Score the changes")


@pytest.mark.parametrize("apart", [1, 3, 10])
@pytest.mark.parametrize(("n_classes", "size"), [(2, 100), (3, 20), (10, 10), (30, 10), (40, 5)])
def test_a_table_sorted_by_class_or_by_a_column_does_not(n_classes, size, apart):
    rng = np.random.default_rng(0)
    X = apart * rng.normal(size=(n_classes, 12)).repeat(size, axis=0)
    X += rng.normal(size=X.shape)
    assert not warns(table_of(X), "drift")
    assert not warns(table_of(X[X[:, 0].argsort()]), "drift")


def test_random_walks_get_no_confident_verdict():
    walks = np.random.default_rng(0).normal(size=(200, 12)).cumsum(axis=0)
    verdict = trust(analyze(table_of(walks)))
    assert "cannot be told" in verdict and "beyond chance" not in verdict


def test_a_time_column_shows_drift_under_much_scatter():
    rng = np.random.default_rng(0)
    data = table_of(rng.normal(size=(400, 12)).cumsum(axis=0) + rng.normal(0, 2, (400, 12)))
    assert warns(data.add_column(TimeVariable("day"), 86400.0 * np.arange(400)), "drift")


def test_the_time_axis_of_a_timeseries_is_no_feature():
    data = with_columns(table_of(ratings()), t=np.linspace(0, 1, 200) ** 2)
    assert len(inspect_columns(data).used) == 13
    data.attributes["time_variable"] = data.domain["t"]
    columns = inspect_columns(data)
    assert notes_of(columns)[12] == "left out: the time axis" and list(columns.identifiers) == [12]


@pytest.mark.parametrize("form", [np.array, sp.csr_matrix, np.sign, np.log1p])
@pytest.mark.parametrize(("n_words", "length"), [(300, 30), (20_000, 60)])
def test_sparse_counts_of_uneven_size_get_a_hint(form, n_words, length):
    rng, shares = np.random.default_rng(0), 1 / np.arange(5, n_words + 5)
    for spread in 0, 0.6:
        lengths = length * rng.lognormal(0, spread, (150, 1))
        counts = rng.poisson(lengths * shares / shares.sum()).astype(float)
        data = table_of(counts).to_sparse() if form is sp.csr_matrix else table_of(form(counts))
        assert (OVERALL_SIZE in inspect_columns(data).notices) == (spread > 0)
