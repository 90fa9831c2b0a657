"""The corpus benchmark, on generated tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from benchmarks.corpus import ALL, RANDOM, main
from benchmarks.corpus_table import CorpusTable, neighbour_agreement


def save(path, seed=0):
    """Three classes in the last four of 20 columns, whose units are the smallest."""
    rng = np.random.default_rng(seed)
    y = np.arange(90) % 3
    X = rng.standard_normal((90, 20))
    X[:, 16:] = (X[:, 16:] + 8 * ((y[:, None] + np.arange(4)) % 3)) / 100
    X[:, 0], X[5, :2] = rng.integers(3, size=90), np.nan
    np.savez(path, X=X, y=y, categorical=np.arange(20) == 0)
    return path


def test_it_tells_a_good_selector_from_a_bad_one_by_family(tmp_path, capsys):
    for seed, name in enumerate(["tabular__a_in", "tabular__b_in", "genes__c_in", "genes__out"]):
        save(tmp_path / f"{name}.npz", seed)
    saved = tmp_path / "figures.csv"
    command = [str(tmp_path), "--only", "_in", "--jobs", "1", "--save", str(saved)]
    command += ["--cache", str(tmp_path / "cache")]
    main([*command, "--methods", "JGEFW", "WithoutSolver", "Published", "Variance"])
    printed, figures = capsys.readouterr().out, pd.read_csv(saved, index_col="method")

    leads = figures.lead["JGEFW"]
    assert leads.min() > 20 and figures.lead["Variance"].max() < -10
    assert figures.below_random["Variance"].tolist() == [100] * 3
    assert "| Method | All (3) | genes (1) | tabular (2) | Ordinary (2) |" in printed
    assert f"| JGEFW | {leads.mean():.1f} ± {leads.std() / 3**0.5:.1f} |" in printed
    assert f"| {ALL} |" in printed and f"| {RANDOM} |" in printed

    main([*command, "--methods", "Variance"])
    again = pd.read_csv(saved, index_col="method")
    assert again.seconds["Variance"].tolist() == figures.seconds["Variance"].tolist()


def test_neighbour_agreement_is_that_of_scikit_learns_neighbours():
    rng = np.random.default_rng(0)
    classes = (np.arange(80) < 15).astype(int)
    values = rng.standard_normal((80, 3)) + classes[:, None]
    near = NearestNeighbors(n_neighbors=5).fit(values).kneighbors(return_distance=False)
    agrees = classes[near] == classes[:, None]
    expected = (agrees[:15].mean() + agrees[15:].mean()) / 2
    assert neighbour_agreement(values, classes) == pytest.approx(expected)


def test_recovery_and_near_copies(tmp_path):
    X = np.random.default_rng(0).standard_normal((60, 5))
    X[:, 4] = 0.1 * X[:, 4] - X[:, 0]
    np.savez(tmp_path / "tabular__a.npz", X=X, y=np.arange(60) % 2, categorical=np.zeros(5, bool))
    table, kept = CorpusTable(tmp_path / "tabular__a.npz"), np.array([0, 2])
    explained = LinearRegression().fit(X[:, kept], scale(X)).score(X[:, kept], scale(X))
    assert table.recovered(kept) == pytest.approx(100 * explained, abs=0.01)
    assert table.has_near_copy(np.array([0, 2, 4])) and not table.has_near_copy(kept)
