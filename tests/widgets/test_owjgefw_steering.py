"""Marks, adjusting and the tabs of the JGEFW widget."""

import gc
import weakref
from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import QEvent, QPointF, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from sklearn.datasets import load_digits

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.recipe import PER_THEME
from orangecontrib.jgefw.tables.text.features import Column
from tests.sample_tables import REAL, names_of, noise, planted, table_of
from tests.tables.generated import batched, questionnaire, spectra
from tests.widgets import jgefw_case
from tests.widgets.jgefw_case import held


class TestSteering(jgefw_case.Case):
    def test_unticking_brings_in_another_of_the_theme_without_a_refit(self):
        number = self.widget.keep_box.spins[PER_THEME]
        self.assertTrue(number.isHidden())
        self.keep(PER_THEME)
        self.assertFalse(number.isHidden())
        self.send(questionnaire())
        self.finish()
        before, annotated = self.kept(), self.output("annotated_data")
        with held("fit") as fitting, held("assess"):
            self.tick(before[0], False)
            after = self.kept()
            self.assertEqual(set(self.shown(Column.STABILITY)), {""})
            self.assertNotIn("Checking", self.heading())
        self.assertFalse(fitting.is_set())
        self.assertEqual(sorted(name[0] for name in after), list("abc"))
        self.assertNotIn(before[0], after)
        self.assertIn("never kept", self.cell(before[0], Column.NOTE).data())
        clusters = (own.get_column("Cluster") for own in (annotated, self.output("annotated_data")))
        np.testing.assert_array_equal(*clusters)
        self.assertEqual(names_of(self.output("preprocessor")(questionnaire()).domain), after)
        self.finish()
        self.assertEqual((self.output("scores").get_column("Stability") >= 0).sum(), 3)

        self.widget.results.table.clicked.emit(self.cell(before[0], Column.ACTION))
        self.assertEqual(self.kept(), before)

    def test_marks_go_by_name_and_one_click_clears_them(self):
        self.keep_best(3)
        self.send(planted())
        plain = self.kept()
        self.tick("noise 2")
        self.tick(plain[0], False)
        self.send(planted()[:, ::-1])
        self.assertEqual(self.kept()[0], "noise 2")
        self.assertLess(set(self.kept()[1:]), REAL - {plain[0]})
        self.assertEqual(self.output("scorer").recipe.marked(Mark.ALWAYS), ("noise 2",))
        self.send(planted()[:, 3:])
        self.finish()
        self.assertIn(
            'always, but not among this table\'s features: "noise 2"', self.told("Warning")
        )
        self.widget.results.clear_button.click()
        self.send(planted())
        self.assertEqual((self.kept(), self.told("Warning")), (plain, ""))

    def test_forbidding_everything_sends_nothing_and_says_so(self):
        self.send(Table("iris"))
        self.finish()
        for name in self.shown():
            self.tick(name, False)
        self.assertIsNone(self.output("reduced_data"))
        self.assertIn("No feature is left", self.told("Warning"))
        self.finish()
        self.assertIn("No features are kept", self.report())

    def test_adjusting(self):
        self.keep_best(4)
        self.send(batched())
        self.assertNotEqual(set(self.kept()), REAL)
        self.adjust_for("site")
        self.assertEqual(set(self.kept()), REAL)
        self.assertEqual(
            set(names_of(self.output("preprocessor")(batched()).domain.attributes)), REAL
        )
        self.send(planted())
        self.assertEqual(set(self.kept()), REAL)
        self.assertIn('Not adjusted for "site"', self.told("Warning"))
        self.adjust_for("(Nothing)")
        self.finish()
        self.assertEqual(self.told("Warning"), "")

    def test_the_menu_of_a_row_adjusts_for_it(self):
        self.keep_best(20)
        self.send(batched("feature"))
        self.assertIn("site", self.kept())
        menu = self.widget.results.table.menu_for(0)
        next(action for action in menu.actions() if "Adjust" in action.text()).trigger()
        self.assertNotIn("site", self.kept())
        self.assertEqual(self.widget.adjust_box.combos[0].currentText(), "site")
        self.assertEqual(self.cell("site", Column.NOTE).data(), "adjusted for")

    def test_adjusting_for_several(self):
        self.keep_best(20)
        self.send(batched())
        self.adjust_for("site")
        self.adjust_for("real 0", at=1)
        self.finish()
        self.choose_from_menu(["real 1", "real 2"], "Adjust")
        self.assertEqual(REAL & set(self.kept()), {"real 3"})
        self.adjust_for("(Nothing)", at=1)
        self.assertEqual(REAL & set(self.kept()), {"real 0", "real 3"})
        *names, last = [combo.currentText() for combo in self.widget.adjust_box.combos]
        self.assertEqual((sorted(names), last), (["real 1", "real 2", "site"], "(Add another)"))
        self.assertEqual(self.output("scorer").recipe.adjust_for, tuple(names))

    def test_leaving_out_the_selected_rows(self):
        sites = [f"site {i}" for i in range(8)]
        self.keep_best(20)
        self.send(batched())
        self.finish()
        with held("fit") as fitting:
            self.choose_from_menu(sites, "Never Keep")
            self.assertEqual(set(self.kept()), REAL)
        self.assertFalse(fitting.is_set())
        self.assertIn('groups match "site"', self.told("Information"))
        self.choose_from_menu(sites, "Leave Out")
        self.assertEqual(set(self.kept()), REAL)
        self.assertNotIn("groups match", self.told("Information"))
        self.assertEqual(self.cell("site 0", Column.NOTE).data(), "left out: as you asked")
        reduced = self.output("reduced_data")
        self.assertEqual(names_of(reduced.domain.metas), ["site", *sites])
        self.assertEqual(self.output("preprocessor")(batched()).domain, reduced.domain)
        self.assertIn("left out; only describes", self.report())
        self.choose_from_menu(sites[:3], "Clear")
        self.assertEqual(set(self.kept()), {*REAL, *sites[:3]})

    def test_the_space_bar_ticks_all_selected_rows(self):
        self.keep_best(2)
        self.send(planted())
        self.finish()
        table = self.widget.results.table
        table.setCurrentIndex(self.model.index(9, Column.FEATURE))
        for _ in range(2):
            QTest.keyClick(table, Qt.Key_Down, Qt.ShiftModifier)
        last = self.shown()[9:]
        QTest.keyClick(table, Qt.Key_Space)
        self.assertEqual(set(self.kept()), set(last))

    def test_a_short_form_needs_no_refit_and_shows_its_alpha(self):
        self.send(questionnaire())
        self.finish()
        with held("fit") as fitting:
            self.widget.keep_box.spins[PER_THEME].setValue(2)
            kept = self.kept()
        self.assertFalse(fitting.is_set())
        self.assertEqual(sorted(name[0] for name in kept), list("aabbcc"))
        self.assertEqual(names_of(self.output("preprocessor")(questionnaire()).domain), kept)
        for row in self.widget.results.themes.table.cells:
            self.assertRegex(" ".join(row[1:5]), r"2 of 4 0\.9\d 0\.8\d 0\.(8[6-9]|90)")
        self.assertIn("Alpha of kept", self.report())

    def test_the_hint_on_overall_size_goes_once_it_is_taken(self):
        rng = np.random.default_rng(0)
        self.send(table_of(rng.poisson(rng.lognormal(3, 0.7, (100, 1)) * np.ones(60))))
        self.finish()
        self.assertIn("Overall size", self.told("Information"))
        self.widget.adjust_box.size_box.click()
        self.finish()
        self.assertNotIn("Overall size", self.told("Information"))
        self.assertTrue(self.widget.analysis.recipe.adjust_size)

    def test_rows_that_are_taken_for_repeats_can_be_counted_after_all(self):
        rng, box = np.random.default_rng(0), self.widget.adjust_box.bunch_box
        self.send(planted())
        self.finish()
        self.assertTrue(box.isHidden())
        data = table_of(rng.normal(size=(30, 8)).repeat(4, axis=0) + rng.normal(0, 0.05, (120, 8)))
        self.send(data)
        self.finish()
        self.assertIn(f'untick "{box.text()}"', self.told("Warning"))
        self.assertTrue(self.widget.analysis.looks_unrelated and not box.isHidden())
        box.click()
        self.finish()
        self.assertNotIn("bunches", self.told("Warning"))
        self.assertFalse(self.widget.analysis.looks_unrelated or box.isHidden())
        for name in "scorer", "preprocessor":
            self.assertIs(self.output(name).recipe.merge_bunches, False)
        np.testing.assert_allclose(
            self.output("scorer")(data), self.widget.analysis.scores, atol=1e-6
        )

    def test_a_choice_that_is_slow_to_explain_goes_out_first(self):
        self.keep_best(2)
        self.send(planted())
        self.finish()
        with patch.object(steps, "SLOW_RECOVERY", 100), held("recover"):
            self.keep_best(5)
            reduced = self.output("reduced_data")
            self.assertEqual((len(reduced.domain.attributes), self.output("scores")), (5, None))
            self.assertIn("5 of 12 features are kept", self.heading())
        self.finish()
        self.assertIs(self.output("reduced_data"), reduced)
        self.assertEqual(self.output("scores").get_column("Selected").sum(), 5)

    def test_twenty_interruptions_keep_no_table_alive(self):
        tables = []
        for turn in range(20):
            with held(["fit", "assess"][turn % 2]) as reached:
                data = planted()
                tables += [weakref.ref(data), weakref.ref(data.X)]
                self.send(data)
                self.wait_for(reached.is_set)
                if turn % 3:
                    self.widget.run_button.click()
        del data
        self.send(noise())
        self.finish()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        gc.collect()
        self.assertEqual([table for table in tables if table() is not None], [])


class TestTabs(jgefw_case.Case):
    def tabs_for(self, data):
        self.send(data)
        self.finish()
        tabs = self.widget.results.tabs
        return {tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)}

    def test_a_tab_with_nothing_to_show_is_hidden(self):
        self.assertEqual(self.tabs_for(planted()), {"Features", "Themes", "Groups"})
        self.assertIn("Positions", self.tabs_for(spectra()))
        self.widget.results.tabs.setCurrentIndex(3)
        self.assertEqual(self.tabs_for(noise()), {"Features"})
        self.assertEqual(self.widget.results.tabs.currentIndex(), 0)

    def test_kept_pixels_are_marked_at_the_width_that_is_set(self):
        self.keep_best(1)
        self.send(table_of(load_digits().data[:300]))
        [name] = self.kept()
        tab, pixel = self.widget.results.positions, int(name[1:])
        self.assertEqual(tab.width_spin.value(), 8)
        for width in 8, 16:
            tab.width_spin.setValue(width)
            point = QPointF(pixel % width + 0.5, pixel // width + 0.5)
            self.assertTrue(tab.plot.tooltip_at(point).startswith(f"{name} (kept)"))
            self.assertTrue(tab.plot.plotItem.items[-1].path().contains(point))

    def test_copying_gives_the_kept_rows_as_text(self):
        self.keep_best(2)
        self.send(planted())
        kept = self.kept()
        QTest.keyClick(self.widget.results.table, Qt.Key_C, Qt.ControlModifier)
        lines = QApplication.clipboard().text().splitlines()
        self.assertEqual([line.split("\t")[1] for line in lines], ["Feature", *kept])

    def test_long_names_get_room_and_new_data_keeps_dragged_widths_but_not_the_scroll(self):
        table = self.widget.results.table
        self.widget.resize(1300, 600)
        self.widget.show()
        names = [f"{j}: How often do you feel like this at work, number {j}?" for j in range(60)]
        self.tabs_for(table_of(noise(80, 60).X, names))
        self.assertGreater(
            table.columnWidth(Column.FEATURE), table.fontMetrics().horizontalAdvance(names[0])
        )
        table.horizontalHeader().resizeSection(Column.FEATURE, 123)
        table.scrollToBottom()
        self.assertGreater(table.verticalScrollBar().value(), 0)
        self.tabs_for(noise(80, 60))
        self.assertEqual(table.columnWidth(Column.FEATURE), 123)
        self.assertEqual(table.verticalScrollBar().value(), 0)

    def test_the_report_has_every_kept_feature_and_the_settings_of_the_run_shown(self):
        self.keep_best(120)
        self.send(noise(40, 130))
        self.finish()
        self.widget.controls.auto_apply.click()
        self.widget.adjust_box.size_box.click()
        report = self.report()
        self.assertTrue(all(f"<td>{name}</td>" in report for name in self.kept()))
        self.assertNotIn("overall size", report)

    def test_the_report_goes_from_the_summary_to_the_settings(self):
        self.tabs_for(planted())
        report = self.report()
        titles = "Summary", "Kept features", "Themes", "What is lost", "Groups", "Map"
        titles += "The rule for Cluster", "Settings"
        places = [report.index(f"<h2>{title}</h2>") for title in titles]
        self.assertEqual((places, report.count("<img")), (sorted(places), 3))
