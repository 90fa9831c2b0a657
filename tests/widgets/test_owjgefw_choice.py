"""What the controls of the JGEFW widget change, and when that is sent."""

from unittest.mock import patch

import numpy as np
from Orange.data import DiscreteVariable
from orangecanvas.scheme.readwrite import literal_dumps

from orangecontrib.jgefw import JGEFW
from orangecontrib.jgefw.evaluation.recovery import Recoverable
from orangecontrib.jgefw.ranking.steering import AUTO
from orangecontrib.jgefw.tables.recipe import FROZEN, ReadAs, Reading, Recipe
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from orangecontrib.jgefw.widgets.selector.advanced import PARAMETERS
from orangecontrib.jgefw.widgets.selector.controls import BEST_RANKED
from tests.sample_tables import REAL, planted, with_columns, with_values
from tests.widgets import jgefw_case
from tests.widgets.jgefw_case import held


class TestChoice(jgefw_case.Case):
    def test_changing_the_count_does_not_refit(self):
        self.send(planted())
        self.finish()
        before = self.widget.analysis
        self.keep_best(2)
        self.assertEqual((self.widget.asked.count, self.kept()), (2, self.shown()[:2]))
        self.assertTrue(self.widget.keep_box.buttons[BEST_RANKED].isChecked())

        cut = self.widget.results.figure_plot.cut
        cut.setValue(6.3)
        cut.sigPositionChangeFinished.emit(cut)
        self.assertEqual((self.kept(), cut.value()), (self.shown()[:6], 6))
        self.assertIs(self.widget.analysis.steered, before.steered)
        self.assertIs(self.widget.analysis.test, before.test)

    def test_changing_the_number_of_groups_neither_refits_nor_resends_the_choice(self):
        self.send(planted())
        self.finish()
        fit, reduced = self.widget.analysis.fit, self.output("reduced_data")
        self.fix_groups(5)
        self.finish()
        expected = JGEFW(n_clusters=5).fit(planted().X).labels_
        np.testing.assert_equal(self.widget.analysis.groups.labels, expected)
        told = self.output("model")(reduced)
        np.testing.assert_equal(self.output("annotated_data").get_column("Cluster"), told)
        sizes = [int(row[1].split()[0]) for row in self.widget.results.groups.table.cells]
        self.assertEqual(sizes, np.bincount(told.astype(int), minlength=5).tolist())
        self.assertEqual(len(self.widget.analysis.staying), 5)
        self.assertIs(self.widget.analysis.fit, fit)
        self.assertIs(self.output("reduced_data"), reduced)

    def test_the_published_model_is_told_the_number_of_groups(self):
        self.widget.advanced_panel.published_button.click()
        self.send(planted())
        self.fix_groups(5)
        self.finish()
        expected = JGEFW.published(n_clusters=5).fit(planted().X).weights_
        np.testing.assert_allclose(self.output("scores").get_column("Weight"), expected)

    def test_a_failure_to_explain_is_shown_and_start_begins_anew(self):
        with patch.object(Recoverable, "recover", side_effect=MemoryError):
            self.send(planted())
            self.finish()
        self.assertIsNone(self.output("reduced_data"))
        self.assertIn("not enough memory", self.told("Error"))
        self.widget.run_button.click()
        self.assertLessEqual(set(self.kept()), REAL)

    def test_a_count_given_during_the_fit_is_used(self):
        with held("fit") as fitting:
            self.send(planted())
            self.wait_for(fitting.is_set)
            self.keep_best(7)
        self.assertEqual(len(self.kept()), 7)

    def test_nothing_is_sent_until_apply(self):
        self.widget.controls.auto_apply.click()
        self.keep_best(3)
        self.send(planted())
        self.assertEqual(len(self.kept()), 3)
        self.keep_best(2)
        self.fix_groups(2)
        self.finish()
        self.assertEqual(len(self.kept()), 3)
        self.assertEqual(self.output("scores").get_column("Selected").sum(), 3)
        self.widget.commit.now()
        self.assertEqual(len(self.kept()), 2)
        self.assertEqual(self.output("annotated_data").domain["Cluster"].values, ("C1", "C2"))

    def test_the_applied_scores_are_checked_while_other_changes_wait(self):
        self.widget.controls.auto_apply.click()
        with held("assess"):
            self.send(planted())
            self.tick(self.kept()[0], False)
            self.wait_for(lambda: self.widget.analysis.choice.marks)
        self.finish()
        scores = self.output("scores")
        np.testing.assert_equal(scores.get_column("Stability") >= 0, scores.get_column("Selected"))
        self.assertTrue(self.widget.analysis.is_checked)

    def test_undoing_a_change_that_was_never_applied_sends_nothing(self):
        self.widget.controls.auto_apply.click()
        self.keep_best(3)
        self.send(planted())
        self.finish()
        reduced = self.output("reduced_data")
        for count in 2, 3:
            self.keep_best(count)
            self.finish()
        self.assertIs(self.output("reduced_data"), reduced)

    def test_a_mode_that_is_not_applied_does_not_hold_back_a_frozen_choice(self):
        frozen = self.freeze_real()
        self.widget.controls.auto_apply.click()
        with held("fit"):
            self.send(planted())
            self.assertEqual(self.kept(), frozen)
            self.keep(AUTO)
            self.assertFalse(self.widget.processingState)

    def test_freezing_takes_a_tick_that_was_just_made(self):
        self.send(planted())
        kept = self.kept()
        self.tick("noise 3")
        self.keep(FROZEN)
        self.assertEqual(self.kept(), [*kept, "noise 3"])

    def test_ticks_edit_a_frozen_list(self):
        self.keep_best(3)
        self.send(planted())
        first, second, third = self.kept()
        self.keep(FROZEN)
        self.tick(first, False)
        self.tick("noise 3")
        self.assertEqual(
            (self.widget.asked.count, self.kept()), (FROZEN, [second, third, "noise 3"])
        )
        self.tick(first)
        self.assertEqual(self.kept(), [first, second, third, "noise 3"])
        for name in self.kept():
            self.tick(name, False)
        self.assertIsNone(self.output("reduced_data"))
        self.assertIn("No features are chosen", self.told("Warning"))

    def freeze_real(self):
        self.keep_best(4)
        self.send(planted())
        self.kept()
        self.widget.keep_box.buttons[FROZEN].click()
        return self.kept()

    def test_a_frozen_choice_needs_no_fit(self):
        frozen = self.freeze_real()
        reversed_values = with_values(planted(), planted().X[:, ::-1])
        with held("fit"):
            self.send(reversed_values)
            self.assertEqual(self.kept(), frozen)
        self.finish()
        self.assertEqual(self.kept(), frozen)

        self.send(planted()[:1])
        self.finish()
        self.assertEqual((self.kept(), self.told("Error")), (frozen, ""))

    def test_missing_and_changed_features_are_named_and_remembered(self):
        frozen = self.freeze_real()
        other = planted()[:, :10].add_column(
            DiscreteVariable("real 2", ["a", "b"]), np.arange(90) % 2
        )
        self.send(other)
        self.assertEqual(set(self.kept()), {"real 0", "real 1"})
        self.assertIn('missing from this table: "real 3"', self.told("Warning"))
        self.assertIn('another type in this table: "real 2"', self.told("Warning"))
        self.tick("noise 0")
        self.keep(FROZEN)
        self.tick("noise 0", False)
        self.send(None)
        self.send(planted())
        self.assertEqual((set(self.kept()), self.told("Warning")), (set(frozen), ""))

    def test_a_frozen_list_outlives_a_look_at_the_suggestion(self):
        self.freeze_real()
        self.tick("noise 0")
        frozen = self.kept()
        self.keep(AUTO)
        suggested = self.kept()
        self.assertNotIn("noise 0", suggested)
        self.keep(FROZEN)
        self.assertEqual(self.kept(), frozen)
        self.keep(AUTO)
        self.kept()
        self.widget.refreeze_button.click()
        self.assertEqual((self.widget.asked.count, self.kept()), (FROZEN, suggested))

    def test_a_frozen_name_that_the_table_lacks_can_be_removed(self):
        self.freeze_real()
        self.send(planted()[:, :11])
        self.finish()
        self.assertEqual(self.widget.results.clear_button.text(), "Remove 1 Missing")
        self.widget.results.clear_button.click()
        self.finish()
        self.assertEqual(self.told("Warning"), "")
        self.send(planted())
        self.assertEqual(set(self.kept()), REAL - {"real 3"})

    def test_sockets_carry_parameters_but_no_frozen_choice(self):
        self.assertEqual(repr(self.output("preprocessor")), "SelectJGEFW()")
        self.fix_groups(4)
        scorer = self.output("scorer")
        self.freeze_real()
        self.assertIs(self.output("scorer"), scorer)
        self.assertEqual(repr(self.output("preprocessor")), "SelectJGEFW(n_clusters=4)")
        self.widget.keep_box.buttons[BEST_RANKED].click()
        self.assertEqual(self.output("preprocessor").recipe.count, 4)

    def test_a_guess_is_overruled_with_a_click(self):
        self.keep_best(20)
        self.send(with_columns(planted(), id=np.arange(90)))
        for label, is_kept in [("Score it", True), ("Leave it out", False)]:
            self.kept()
            self.assertEqual(self.cell("id", Column.ACTION).data(), label)
            self.widget.results.table.clicked.emit(self.cell("id", Column.ACTION))
            self.assertEqual("id" in self.kept(), is_kept)
            readings = self.output("preprocessor").recipe.readings
            self.assertEqual(readings, (Reading("id", ReadAs.PLAIN),) * is_kept)

    def test_advanced_covers_every_model_parameter(self):
        elsewhere = {"n_features_to_select", "categorical_features", "n_clusters", "random_state"}
        elsewhere |= {
            "aim",
            "focus_on",
            "always",
            "never",
            "adjust_for",
            "adjust_size",
            "merge_bunches",
            "n_themes",
        }
        self.assertEqual({p.name for p in PARAMETERS}, JGEFW().get_params().keys() - elsewhere)

    def test_presets_and_edits_reach_the_model(self):
        def fitted_with():
            self.kept()
            return JGEFW(**vars(self.widget.analysis.fit.settings)).get_params()

        panel = self.widget.advanced_panel
        self.send(planted())
        panel.published_button.click()
        self.assertEqual(fitted_with(), JGEFW.published().get_params())
        self.assertEqual(panel.header.text(), "Advanced (as published)")
        panel.defaults_button.click()
        panel.editors["beta"].activated.emit(panel.editors["beta"].findText("1,000"))
        panel.editors["screen"].click()
        self.assertEqual(fitted_with(), JGEFW(beta=1000, screen=False).get_params())

    def test_settings_are_literals_and_a_choice_stays_in_its_workflow(self):
        self.freeze_real()
        self.keep(BEST_RANKED)
        self.tick("noise 0")
        self.adjust_for("noise 1")
        self.widget.advanced_panel.published_button.click()
        self.fix_groups(4)
        handler = self.widget.settingsHandler
        literal_dumps(handler.pack_data(self.widget))
        handler.update_defaults(self.widget)
        fresh = self.create_widget(OWJGEFW, reset_default_settings=False)
        self.assertEqual((fresh.asked, fresh.recipe), (Recipe(), {}))
        self.assertTrue(fresh.groups_box.buttons[AUTO].isChecked())
