"""The Themes tab of the JGEFW widget, and its window and report for a short form."""

from ast import literal_eval

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QApplication
from Orange.data import Domain

from orangecontrib.jgefw.ranking.steering import AUTO
from orangecontrib.jgefw.tables.recipe import FROZEN, PER_THEME
from orangecontrib.jgefw.tables.result.key import NO_THEME
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owapply import OWApply
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from tests.sample_tables import names_of, with_values
from tests.tables.generated import questionnaire
from tests.tables.test_own_themes import ratings
from tests.tables.test_pasted_key import KEY
from tests.widgets import jgefw_case
from tests.widgets.jgefw_case import held


class TestThemes(jgefw_case.Case):
    def setUp(self):
        super().setUp()
        self.tab = self.widget.results.themes
        self.send(questionnaire())
        self.widget.keep_box.spins[PER_THEME].setValue(2)
        self.finish()

    def trigger(self, menu, text):
        next(action for action in menu.actions() if action.text() == text).trigger()
        self.finish()

    def name_theme(self, theme, name):
        self.tab.table.items.setData(self.tab.table.items.index(theme, 0), name, Qt.EditRole)
        self.finish()

    def scores(self):
        return names_of(self.output("annotated_data").domain.metas)[1:-1]

    def test_the_number_of_themes_needs_no_refit_and_reaches_the_preprocessor(self):
        with held("fit"):
            self.tab.count.setValue(2)
            self.finish()
        self.assertEqual(self.scores(), ["Theme 1 score", "Theme 2 score"])
        selected = self.output("preprocessor")(questionnaire())
        self.assertEqual(names_of(selected.domain.attributes), self.kept())

    def test_items_are_moved_from_either_tab_and_all_is_saved_as_plain_values(self):
        self.tab.table.selectRow(1)
        self.tab.items.selectRow(3)
        last = self.tab.items.cells[3][0].removesuffix(" (-)")
        self.trigger(self.tab.move_button.menu(), "A New Theme")
        self.name_theme(3, "<i>Mine")
        menu = self.widget.results.table.menu_for(self.widget.data.domain.index("stray"))
        self.trigger(next(a for a in menu.actions() if a.text() == "Move to").menu(), "<i>Mine")
        self.assertTrue(self.cell("stray", Column.THEME).data().startswith("<i>Mine"))
        self.assertNotIn("<i>Mine", self.report())
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.assertEqual(literal_eval(repr(saved["recipe"])), saved["recipe"])
        self.widget = self.create_widget(OWJGEFW, stored_settings=saved)
        self.send_signal(self.widget.Inputs.data, questionnaire(), widget=self.widget)
        self.assertLessEqual({last, "stray"}, set(self.kept()))
        self.assertEqual((self.scores()[-1], self.told("Warning")), ("<i>Mine score", ""))
        self.widget.results.themes.reset_button.click()
        self.assertEqual(len(self.scores()), 3)

    def test_turning_a_theme_changes_the_signs_of_its_items(self):
        self.tab.table.selectRow(2)
        for n_opposed in 3, 1:
            self.tab.turn_button.click()
            self.finish()
            self.assertEqual(sum("(-)" in row[0] for row in self.tab.items.cells), n_opposed)

    def test_no_change_is_lost_in_haste_and_each_can_be_undone(self):
        self.tab.table.typed.emit(0, "Calm")
        self.tab.turned.emit(0)
        self.finish()
        self.assertEqual(self.scores()[0], "Calm score")
        self.widget.results.table.moved.emit(list(range(13)), NO_THEME)
        self.finish()
        self.assertTrue(self.widget.results.tabs.isTabVisible(1) and not self.tab.table.cells)

    def test_the_window_and_the_report_are_about_the_scales(self):
        self.assertRegex(self.heading(), "^The 3 short scales have alphas of 0.8")
        self.assertTrue(self.widget.results.figure_plot.isHidden())
        report = self.report().partition("<h2>Settings")[0]
        for words in "Alpha without it", "Held-out alpha", "between the scales", "is the mean of":
            self.assertIn(words, report)
        for word in "Stability", "stable", "group", "Groups", "at random":
            self.assertNotIn(word, report)
        self.keep(AUTO)
        self.finish()
        self.assertFalse(self.widget.results.figure_plot.isHidden())
        self.assertEqual((self.scores(), "structure" in self.heading()), ([], True))

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.tab.paste_button.click()
        self.finish()

    def test_a_pasted_key_and_a_reversed_item_are_saved_and_score_next_months_rows(self):
        self.send(ratings()[:200])
        self.widget.keep_box.spins[PER_THEME].setValue(4)
        self.finish()
        self.paste(KEY.replace("a4,Calm,R", "a4,Calm").replace("Warm", "<i>Warm"))
        self.assertIn('disagree with "a4"', self.told("Warning"))
        self.tab.items.selectRow([row[0] for row in self.tab.items.cells].index("a4"))
        self.tab.reverse_button.click()
        self.finish()
        self.reopen(self.saved())
        self.send(ratings()[:200])
        self.finish()
        self.assertEqual(self.told("Warning"), "")
        self.assertNotIn("<i>Warm", self.report())
        applying, later = self.create_widget(OWApply), ratings()[200:]
        self.send_signal(applying.Inputs.model, self.output("model"), widget=applying)
        self.send_signal(applying.Inputs.data, later, widget=applying)
        scored = self.get_output(
            applying.Outputs.annotated_data, applying, wait=jgefw_case.PATIENCE
        )
        calm, warm = (
            np.c_[later.X[:, :3], 6 - later.X[:, 3]],
            np.c_[6 - later.X[:, 4:7], later.X[:, 7]],
        )
        np.testing.assert_allclose(scored.get_column("Calm score"), calm.mean(axis=1))
        np.testing.assert_allclose(scored.get_column("<i>Warm score"), warm.mean(axis=1))

    def test_what_is_no_key_changes_nothing_and_is_said_until_the_next_change(self):
        self.name_theme(0, "Calm")
        before = self.saved()["recipe"]
        self.paste("a1\tMine\t<b>maybe")
        self.assertIn('third column has "<b>maybe"', self.told("Warning"))
        self.assertNotIn("<b>", "".join(own.formatted for own in self.widget.Warning.active))
        self.assertEqual(self.saved()["recipe"], before)
        self.paste(KEY)
        self.assertEqual(self.told("Warning"), "")

    def test_the_report_has_each_items_mean_and_deviation_and_the_range_of_alpha(self):
        self.send(ratings())
        self.finish()
        report, X = self.report(), ratings().X[:, :4] * [1, 1, 1, -1]
        answers = ratings().X[:, 3]
        cells = f"<td>{answers.mean():.2f}</td><td>{answers.std(ddof=1):.2f}</td>"
        self.assertRegex(report, rf"a4 \(-\)</td><td>\w*</td>{cells}")
        alpha = 4 / 3 * (1 - X.var(axis=0).sum() / X.sum(axis=1).var())
        # The 97.5th and 2.5th percentiles of F(299, 897).
        low, high = 1 - (1 - alpha) * np.array([1.198, 0.827])
        self.assertIn(f"{alpha:.2f} ({low:.2f} to {high:.2f})", report)
        self.assertIn("For a paper", report)
        self.assertIn("corrected for overlap", self.widget.results.headline.text())

    def test_the_figures_of_the_ranking_are_hidden_while_it_chooses_nothing(self):
        table, columns = self.widget.results.table, (Column.SCORE, Column.STABILITY)
        self.assertTrue(all(map(table.isColumnHidden, columns)))
        self.keep(AUTO)
        self.finish()
        self.assertFalse(any(map(table.isColumnHidden, columns)))

    def score_columns(self):
        annotated = self.output("annotated_data")
        return {name: annotated.get_column(name) for name in self.scores()}

    def freeze_a_named_and_turned_form(self):
        self.name_theme(0, "Calm")
        self.tab.turned.emit(1)
        self.finish()
        scores = self.score_columns()
        self.assertEqual(list(scores), ["Calm score", "Theme 2 score", "Theme 3 score"])
        form = self.kept(), self.widget.results.headline.text(), self.tab.table.cells
        self.keep(FROZEN)
        self.finish()
        return form, scores

    def test_a_frozen_short_form_keeps_its_scales_figures_and_scores_even_once_saved(self):
        form, scores = self.freeze_a_named_and_turned_form()
        for is_reopened in False, True:
            if is_reopened:
                self.reopen(self.saved())
                self.send(questionnaire())
                self.finish()
            results = self.widget.results
            self.assertTrue(self.widget.keep_box.buttons[FROZEN].isChecked())
            self.assertEqual(
                (self.kept(), results.headline.text(), results.themes.table.cells), form
            )
            self.assertTrue(results.figure_plot.isHidden())
            self.assertIn("Held-out alpha", self.report())
            self.assertEqual(self.told("Warning"), "")
            np.testing.assert_equal(self.score_columns(), scores)

    def test_a_frozen_short_form_scores_a_table_that_has_only_its_items(self):
        (kept, *_), scores = self.freeze_a_named_and_turned_form()
        template, saved = self.output("annotated_data").domain, self.saved()
        rows, data = slice(100, 250), questionnaire()
        for names in kept, kept[::-1]:
            short = data.transform(Domain([data.domain[name] for name in names]))[rows]
            next_year = with_values(short, short.X.copy())
            self.reopen(saved)
            self.send(next_year)
            self.finish()
            self.assertEqual((self.kept(), self.told("Warning")), (kept, ""))
            self.assertRegex(self.heading(), "^The 3 .*scales have alphas of")
            found = self.score_columns()
            self.assertCountEqual(found, scores)
            for name, before in scores.items():
                self.assertGreater(np.corrcoef(found[name], before[rows])[0, 1], 0.99, name)
                applied = next_year.transform(template).get_column(name)
                np.testing.assert_allclose(applied, before[rows])

    def test_a_list_that_is_frozen_from_the_suggestion_is_no_short_form(self):
        self.keep(AUTO)
        self.finish()
        self.keep(FROZEN)
        self.finish()
        self.assertEqual((self.scores(), "structure" in self.heading()), ([], True))
