"""What the JGEFW widget sends, for ordinary and unusable tables and when a run is cut short."""

import threading
import time
from unittest.mock import patch

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from orangecanvas.registry import InputSignal, OutputSignal
from orangecanvas.scheme.link import compatible_channels

from orangecontrib.jgefw.ranking.steering import AUTO
from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.result import selecting
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from tests.sample_tables import REAL, names_of, noise, planted, table_of, with_columns, with_values
from tests.widgets import jgefw_case
from tests.widgets.jgefw_case import held

DATA_OUTPUTS = ("reduced_data", "scores", "features", "annotated_data")


class Subclass(Table):
    pass


class Remote(Table):
    def approx_len(self):
        return 10**6


class TestOutputs(jgefw_case.Case):
    def assert_cleared(self):
        self.assertEqual([self.output(name) for name in DATA_OUTPUTS], [None] * 4)

    def test_outputs_agree(self):
        data = with_columns(planted(), id=np.arange(90))
        self.keep_best(4)
        self.send(data)
        self.finish()
        self.assertEqual(set(self.kept()), REAL)
        self.assertEqual(self.kept(), self.shown()[:4])
        self.assertEqual(names_of(self.output("features")), self.kept())
        for name in REAL:
            np.testing.assert_equal(
                self.output("reduced_data").get_column(name), data.get_column(name)
            )

        scores = self.output("scores")
        self.assertEqual(
            names_of(scores.domain.attributes),
            ["Score", "Weight", "Rank", "Stability", "Selected", "Theme", "Recovered"],
        )
        self.assertEqual(list(scores.get_column("Feature")), names_of(data.domain.attributes))
        self.assertEqual(list(scores.get_column("Selected")), [0] * 8 + [1] * 4 + [0])
        self.assertEqual(sorted(scores.get_column("Rank")), list(range(1, 14)))
        self.assertGreater(scores.get_column("Stability")[8:12].min(), 0.5)
        self.assertIn("ID", scores.get_column("Note")[-1])
        groups = self.output("annotated_data").get_column("Cluster").reshape(3, 30)
        self.assertEqual(sorted(np.median(groups, axis=1)), [0, 1, 2])
        self.assertEqual(self.widget.groups_box.buttons[AUTO].text(), "Automatic (3)")

        self.send(None)
        self.assert_cleared()
        self.assertEqual((self.shown(), self.told("Information")), ([], ""))

    def test_gaps_are_filled_for_scoring_only(self):
        X = planted().X.copy()
        X[np.random.default_rng(0).random(X.shape) < 0.15] = np.nan
        X[7] = np.nan
        self.keep_best(4)
        self.send(with_values(planted(), X))
        self.assertEqual(set(self.kept()), REAL)
        self.assertEqual(np.isnan(self.output("reduced_data").X).sum(), np.isnan(X[:, 8:]).sum())
        self.assertIn("filled for the ranking", self.told("Information"))
        groups = self.output("annotated_data").get_column("Cluster")
        self.assertEqual(list(np.flatnonzero(np.isnan(groups))), [7])

    def test_a_constant_is_never_selected(self):
        self.keep_best(50)
        self.send(with_columns(planted(), flat=np.full(90, 0.1)))
        self.assertEqual(set(self.kept()), set(names_of(planted().domain.attributes)))

    def test_unusable_tables(self):
        data = planted()
        for table, words in [
            (data[:0], "has no rows"),
            (data.transform(Domain([], None, data.domain.attributes)), "no features"),
            (data[:1], "has 1 row"),
            (data[:3], "has 3 rows"),
            (data[:, :1], 'Only one feature, "noise 0"'),
            (table_of(np.ones((20, 3))), "constant"),
            (data[[0, 50] * 20], "Too few rows differ"),
            (with_columns(data, ratio=np.r_[np.inf, np.ones(89)]), 'infinite values in "ratio"'),
        ]:
            with self.subTest(words):
                self.send(table)
                self.assert_cleared()
                self.assertIn(words, self.told("Error"))
                self.assertIn(words, self.heading())
                self.send(data)
                self.assertLessEqual(set(self.kept()), REAL)
                self.assertEqual(self.told("Error"), "")

    def test_names_stay_unique_when_chained(self):
        data = planted(["Feature", "Score", "Rank", "Cluster", *"abcdefgh"])
        for _ in range(2):
            self.send(data)
            data = self.output("annotated_data")
        self.assertEqual(
            names_of(data.domain.metas), ["Cluster (1)", "Unusual", "Cluster (2)", "Unusual (1)"]
        )
        self.assertEqual(
            list(self.output("scores").get_column("Feature")[:2]), ["Feature", "Score"]
        )

    def test_everything_else_about_the_table_survives(self):
        base, rng = planted(), np.random.default_rng(0)
        targets = [ContinuousVariable("y"), DiscreteVariable("z", ["a", "b"])]
        domain = Domain(base.domain.attributes, targets, [StringVariable("who")])
        metas = np.array([[f"p{i}"] for i in range(90)], dtype=object)
        rest = (rng.integers(2, size=(90, 2)).astype(float), metas, rng.random(90))
        dense = Subclass.from_numpy(domain, base.X, *rest)
        plain_sparse = Subclass.from_numpy(domain, sp.csr_matrix(base.X), *rest)
        for data in (dense, dense.to_sparse(), plain_sparse):
            self.send(data)
            for table in (self.output("reduced_data"), self.output("annotated_data")):
                self.assertIs(type(table), Subclass)
                self.assertEqual(sp.issparse(table.X), sp.issparse(data.X))
                for part in ("ids", "W", "Y"):
                    np.testing.assert_equal(getattr(table, part), getattr(data, part))
                np.testing.assert_equal(table.metas[:, :1], metas)
            self.assertIn("weights are ignored", self.told("Information"))

    def test_annotated_data_can_be_linked_to_an_input_of_a_subclass(self):
        output = OWJGEFW.Outputs.annotated_data
        source = OutputSignal(output.name, output.type, flags=output.flags)
        self.assertTrue(compatible_channels(source, InputSignal("Corpus", Subclass, "set_corpus")))

    def test_a_large_sql_table_is_refused(self):
        self.send(planted())
        with patch("Orange.widgets.utils.sql.SqlTable", Remote):
            self.send(Remote.from_table(planted().domain, planted()))
        self.assert_cleared()
        self.assertIn("Download", self.told("Error"))

    def test_outputs_do_not_wait_for_the_stability(self):
        with held("assess"):
            self.send(planted())
            self.assertTrue(np.isnan(self.output("scores").get_column("Stability")).all())
            self.assertIsNotNone(self.output("reduced_data"))
            self.assertIn("Testing", self.heading())
            self.assertFalse(self.widget.processingState)  # or Orange would hold back the others
        self.finish()
        scores = self.output("scores")
        np.testing.assert_equal(scores.get_column("Stability") >= 0, scores.get_column("Selected"))
        self.assertRegex(self.shown(Column.STABILITY)[0], r"^\d+/10$")

    def test_noise_is_warned_of_and_has_no_stability(self):
        self.send(noise())
        self.finish()
        self.assertIn("look unrelated", self.told("Warning"))
        self.assertIn("Do not rely on the ranking", self.heading())
        self.assertEqual({*self.shown(Column.STABILITY)}, {""})

    def test_a_table_judged_unrelated_gets_no_share_and_no_groups(self):
        with patch.object(steps, "verdict_of", return_value=0.5), held("assess"):
            self.send(planted())
            self.assertEqual(self.output("annotated_data").domain["Cluster"].values, ("C1",))
            self.assertTrue(np.isnan(self.output("scores").get_column("Recovered")).all())
            self.assertIn("look unrelated", self.told("Warning"))
        self.finish()
        self.assertNotIn("%", "".join([self.heading(), *self.shown(Column.NOTE)]))
        self.assertEqual(self.widget.results.figure_plot.listDataItems(), [])
        self.assertNotRegex(self.report(), r"\d% (of|rec)|<h2>Groups")
        self.fix_groups(2)
        self.assertEqual(self.output("annotated_data").domain["Cluster"].values, ("C1", "C2"))
        self.widget.groups_box.buttons[AUTO].click()
        self.assertEqual(self.output("annotated_data").domain["Cluster"].values, ("C1",))

    def test_stop_leaves_no_stale_output_and_start_resumes(self):
        self.send(Table("iris"))
        self.kept()
        with held("fit") as fitting:
            self.send(planted())
            self.wait_for(fitting.is_set)
            self.widget.run_button.click()
            self.assert_cleared()
        self.assertIn("Stopped", self.told("Warning"))
        self.assertEqual(self.widget.run_button.text(), "Start")
        self.widget.run_button.click()
        self.assertLessEqual(set(self.kept()), REAL)
        self.assertEqual(self.told("Warning"), "")

    def test_no_curve_stays_once_its_successor_is_stopped(self):
        self.send(planted())
        self.finish()
        with held("assess") as checking:
            self.fix_groups(4)
            self.wait_for(checking.is_set)
            self.widget.run_button.click()
        self.finish()
        self.assertEqual(self.widget.results.figure_plot.listDataItems(), [])

    def test_stop_during_the_check_keeps_the_ranking(self):
        with held("assess"):
            self.send(planted())
            kept = self.kept()
            self.widget.run_button.click()
        self.assertEqual(self.kept(), kept)
        self.assertIn("not been tested", self.heading())
        reduced = self.output("reduced_data")
        self.widget.run_button.click()
        self.finish()
        self.assertIn("stable across samples", self.heading())
        self.assertIs(self.output("reduced_data"), reduced)

    def test_new_input_in_mid_run(self):
        with held("fit") as fitting:
            self.send(Table("iris"))
            self.wait_for(fitting.is_set)
            self.send(planted())
        self.assertLessEqual(set(self.kept()), REAL)

    def test_deleting_in_mid_run_stops_the_worker(self):
        fitting = threading.Event()

        def endless_fit(_selector, _X, report):
            fitting.set()
            for _ in range(10_000):
                report(0)
                time.sleep(0.001)
            raise TimeoutError

        widget = OWJGEFW()
        with patch.object(selecting, "learn", endless_fit):
            widget.set_data(planted())
            self.wait_for(fitting.is_set)
            future = widget.task.future
            widget.onDeleteWidget()
        self.assertIsNone(future.result(0))

    def test_a_failure_is_shown(self):
        for error, words in [(MemoryError(), "not enough memory"), (KeyError(), "failed")]:
            with patch.object(selecting, "learn", side_effect=error):
                self.send(planted())
                self.assert_cleared()
            self.assertIn(words, self.told("Error"))
