"""The Aim box of the JGEFW widget."""

from orangecontrib.jgefw.tables.recipe import FROZEN, PER_THEME, Recipe
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from tests.sample_tables import names_of, planted
from tests.tables.generated import diagnosed
from tests.widgets import jgefw_case
from tests.widgets.jgefw_case import held

FOCUS, STRUCTURE, SUMMARY = "Focus on a column", "Find structure", "Summarize the table"


class TestAims(jgefw_case.Case):
    def aim(self, aim, column=None):
        for combo, text in (self.widget.aim_box.aims, aim), (self.widget.aim_box.columns, column):
            if text:
                combo.setCurrentText(text)
                combo.activated.emit(combo.currentIndex())
        self.finish()

    def test_only_a_feature_in_focus_needs_a_refit_and_the_preprocessor_follows_each_aim(self):
        for role in "meta", "feature":
            self.keep_best(3)
            self.send(data := diagnosed(role))
            self.finish()
            plain, annotated = self.kept(), self.output("annotated_data")
            fit = self.widget.analysis.fit
            for aim in (SUMMARY,), (FOCUS, "test"), (STRUCTURE,):
                self.aim(*aim)
                is_same = role == "meta" or SUMMARY in aim
                self.assertEqual(self.widget.analysis.fit is fit, is_same)
                reduced = self.output("reduced_data")
                self.assertEqual(self.output("preprocessor")(data).domain, reduced.domain)
                self.assertEqual(all("sign" in name for name in self.kept()), FOCUS in aim)
                self.assertEqual("tell" in self.heading(), FOCUS in aim)
                self.assertRegex(self.shown(Column.STABILITY)[0], r"\d+/10")
                self.assertIn(aim[0][:8], self.report())
                self.assertEqual(self.widget.aim_box.columns.isHidden(), FOCUS not in aim)
            self.assertEqual(self.kept(), plain)
            self.assertEqual(self.output("annotated_data").domain, annotated.domain)

    def test_focus_starts_on_the_target_or_asks_for_a_column(self):
        self.send(diagnosed())
        self.aim(FOCUS)
        self.assertIn("Choose a column", self.told("Warning"))
        self.aim(STRUCTURE)
        self.send(diagnosed("target"))
        self.aim(FOCUS)
        self.assertIn('"test" is known in 12 of 150 rows', self.heading())
        self.assertEqual(self.told("Warning"), "")

    def test_a_feature_in_focus_takes_no_tick_and_passes_on_as_a_meta(self):
        self.send(diagnosed("feature"))
        self.finish()
        self.tick("test")
        self.finish()
        self.choose_from_menu(["test"], "Focus")
        self.finish()
        self.assertEqual(names_of(self.output("reduced_data").domain.metas), ["test"])
        self.assertRegex(self.cell("test", Column.NOTE).data(), "^in focus(?!.*recovered)")
        self.assertEqual(self.output("scorer").recipe, Recipe(focus_on=("test",)))

    def test_a_column_that_will_not_do_leaves_no_output_and_a_cure(self):
        self.send(diagnosed())
        self.aim(FOCUS, "test")
        self.send(planted())
        self.finish()
        for name in "reduced_data", "scores", "annotated_data", "model":
            self.assertIsNone(self.output(name))
        for text in self.told("Error"), self.heading(), self.report():
            self.assertIn("Choose another", text)
        self.assertFalse(self.widget.isInvalidated())
        with held("fit"):
            self.aim(STRUCTURE)
        self.assertEqual((bool(self.kept()), self.told("Error")), (True, ""))
        self.aim(FOCUS)
        self.assertIsNone(self.output("reduced_data"))
        self.assertEqual(self.widget.results.figure_plot.listDataItems(), [])

    def test_a_column_that_nothing_predicts_gets_a_warning(self):
        self.send(planted())
        for column, is_warned in ("noise 0", True), ("real 0", False):
            self.aim(FOCUS, column)
            self.assertEqual("Chance could explain" in self.told("Warning"), is_warned)
            self.assertEqual(self.widget.results.heading.alert.isHidden(), not is_warned)
            self.assertEqual("stable" in self.heading(), not is_warned)

    def test_a_frozen_choice_goes_on_when_next_months_table_has_no_known_rows(self):
        self.send(diagnosed())
        self.aim(FOCUS, "test")
        kept = self.kept()
        self.keep(FROZEN)
        self.send(diagnosed(n_known=0))
        self.finish()
        self.assertEqual((self.kept(), self.told("Error")), (kept, ""))

    def test_a_frozen_list_is_not_said_to_be_validated_on_any_rows(self):
        data = diagnosed(n_known=150)
        self.send(data[:80])
        self.aim(FOCUS, "test")
        self.keep(FROZEN)
        self.reopen(self.saved())
        for rows in data[80:], data[40:], data[:80]:
            self.send(rows)
            self.finish()
            self.assertNotIn("validation", self.heading())
            self.assertIn("cannot raise the figure", self.heading())

    def test_the_plot_follows_the_aim_and_passes_through_the_first_lines_figure(self):
        self.send(diagnosed())
        plot = self.widget.results.figure_plot
        for *aim, label in (
            (STRUCTURE, "Structure"),
            (SUMMARY, "Recovered"),
            (FOCUS, "test", "Accuracy"),
        ):
            self.aim(*aim)
            self.keep_best(7)
            self.finish()
            self.assertEqual(plot.getAxis("left").labelText, f"{label} (%)")
            random, best, _ = (dict(zip(*c.getData(), strict=True)) for c in plot.listDataItems())
            self.assertRegex(
                self.heading(), rf"^These 7 .* {best[7]:.0f}% .* random, {random[7]:.0f}%"
            )

    def test_a_feature_in_focus_waits_for_apply_and_shows_no_figure_meanwhile(self):
        self.send(diagnosed("feature"))
        self.finish()
        self.widget.auto_apply = False
        self.aim(FOCUS, "test")
        self.assertIn("Press Apply", self.heading())
        self.widget.commit.now()
        self.finish()
        self.assertIn('tell "test"', self.heading())

    def test_an_earlier_workflow_finds_structure_whatever_was_used_last(self):
        self.aim(SUMMARY)
        self.widget.keep_box.spins[PER_THEME].setValue(3)
        self.widget.settingsHandler.update_defaults(self.widget)
        for saved in None, {"__version__": 1}, {"__version__": 2, "keep_mode": 3}:
            widget = self.create_widget(OWJGEFW, saved, reset_default_settings=False)
            self.assertEqual(
                (widget.aim_box.aims.currentText(), widget.asked.n_per_theme), (STRUCTURE, 1)
            )

    def test_it_fits_a_small_screen_with_every_list_open(self):
        self.send(diagnosed())
        self.aim(FOCUS, "test")
        self.adjust_for("other 0")
        self.finish()
        self.widget.show()
        self.process_events()
        panel = self.widget.advanced_panel
        self.assertLess(panel.mapTo(self.widget, panel.rect().bottomLeft()).y(), 640)
