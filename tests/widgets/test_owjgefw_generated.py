"""Generated tables of every column type, in quick succession and with Stop in between."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)

from tests.widgets import jgefw_case

KINDS = (
    "normal",
    "grouped",
    "huge",
    "whole",
    "counter",
    "constant",
    "empty",
    "time",
    "binary",
    "many",
)


def make_column(kind, name, n_rows, rng):
    if kind in ("binary", "many"):
        values = [f"v{i}" for i in range(2 if kind == "binary" else 12)]
        return DiscreteVariable(name, values), rng.integers(len(values), size=n_rows)
    values = {
        "normal": rng.normal(size=n_rows),
        "grouped": 5 * (np.arange(n_rows) % 3) + rng.normal(size=n_rows),
        "huge": 1e100 * rng.normal(size=n_rows),
        "whole": rng.choice([0, 1, 2, 99], size=n_rows),
        "counter": np.arange(n_rows),
        "constant": np.full(n_rows, 0.1),
        "empty": np.full(n_rows, np.nan),
        "time": 1e9 * rng.random(n_rows),
    }[kind]
    return (TimeVariable if kind == "time" else ContinuousVariable)(name), values


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    n_rows = draw(st.sampled_from([40, 17, 8, 5, 4, 2, 1, 0]))
    kinds = rng.choice(KINDS, draw(st.sampled_from([8, 5, 3, 2, 1, 0])))
    columns = [make_column(kind, f"x{j}", n_rows, rng) for j, kind in enumerate(kinds)]
    X = (
        np.array([values for _, values in columns], dtype=float)
        .reshape(len(kinds), n_rows)
        .T.copy()
    )
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.1, 0.7]))] = np.nan
    if n_rows and draw(st.booleans()):
        X = X[rng.integers(n_rows, size=n_rows)]
    domain = Domain([variable for variable, _ in columns], metas=[StringVariable("text")])
    metas = rng.choice(["", "1", "2,5", "N/A"], size=(n_rows, 1)).astype(object)
    return Table.from_numpy(domain, sp.csr_matrix(X) if draw(st.booleans()) else X, metas=metas)


def values_of(table):
    return table.X.toarray() if sp.issparse(table.X) else table.X.copy()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
class TestGenerated(jgefw_case.Case):
    @given(
        st.lists(
            st.tuples(tables(), st.sampled_from(["finish", "rank", "stop", "go on"])),
            min_size=2,
            max_size=4,
        )
    )
    def test_no_exception_no_changed_input_no_stale_output(self, steps):
        originals = [values_of(data) for data, _ in steps]
        for data, action in steps:
            self.send(data)
            if action == "go on":
                continue
            if action == "stop":
                self.process_events()
                self.widget.run_button.click()
            if action == "finish":
                self.finish()
            reduced, annotated = self.output("reduced_data"), self.output("annotated_data")
            self.assertFalse(self.widget.Error.failed.is_shown(), self.widget.Error.failed.tb)
            if reduced is None:
                self.assertEqual((self.output("scores"), annotated), (None, None))
                self.assertTrue(self.told("Error") or "Stopped" in self.told("Warning"))
                continue
            np.testing.assert_equal([reduced.ids, annotated.ids], [data.ids] * 2)
            kept = [data.domain.index(variable) for variable in reduced.domain.attributes]
            np.testing.assert_equal(values_of(reduced), values_of(data)[:, kept])
            scores = self.output("scores")
            self.assertEqual(sorted(kept), list(np.flatnonzero(scores.get_column("Selected"))))
            self.assertTrue(np.isfinite(scores.get_column("Score")[kept]).all())
        for (data, _), original in zip(steps, originals, strict=True):
            np.testing.assert_equal(values_of(data), original)
