"""What the JGEFW widget shows: the table, the plots and the report."""

from html import escape
from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QColor, QPalette, QTextDocumentFragment
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.jgefw.tables.recipe import FROZEN
from orangecontrib.jgefw.tables.text.features import Column
from tests.sample_tables import planted, with_columns
from tests.tables.generated import questionnaire
from tests.widgets import jgefw_case

ODD_NAMES = ["<b>x</b>", "a & b", "{0}", "重量"]


def rendered(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText()


class TestDisplay(jgefw_case.Case):
    def test_unscored_rows_sort_last_either_way(self):
        self.send(with_columns(planted(), id=np.arange(90), flat=np.ones(90)))
        self.finish()
        self.widget.resize(1200, 700)
        self.widget.show()
        table = self.widget.results.table
        for column in (Column.RANK, Column.SCORE):
            for order in (Qt.AscendingOrder, Qt.DescendingOrder):
                table.sortByColumn(column, order)
                self.assertEqual(self.shown()[-2:], ["id", "flat"])
                values = [float(text.split("/")[0]) for text in self.shown(column)[:-2]]
                self.assertEqual(values, sorted(values, reverse=order == Qt.DescendingOrder))

        table.sortByColumn(Column.SCORE, Qt.DescendingOrder)
        image = table.viewport().grab().toImage()
        cell = table.visualRect(self.model.index(0, Column.SCORE))
        colors = {image.pixelColor(cell.left() + 20, y).name() for y in range(cell.bottom())}
        self.assertIn(self.widget.results.figure_plot.color().name(), colors)

    def test_sorting_by_text(self):
        self.send(with_columns(planted(), Zed=np.ones(90)))
        self.finish()
        self.widget.results.table.sortByColumn(Column.FEATURE, Qt.DescendingOrder)
        self.assertEqual(self.shown(), sorted(self.shown(), key=str.casefold, reverse=True))
        self.widget.results.table.sortByColumn(Column.NOTE, Qt.AscendingOrder)
        notes = self.shown(Column.NOTE)
        self.assertEqual(notes, sorted(notes, key=lambda note: (not note, note)))

    def test_filtering_hides_rows_but_keeps_the_choice(self):
        self.keep_best(4)
        self.send(planted())
        kept = self.kept()
        self.widget.results.filter.setText("NOISE 5")
        self.assertEqual(self.shown(), ["noise 5"])
        table = self.widget.results.table
        table.setCurrentIndex(self.cell("noise 5", Column.NOTE))
        QTest.keyClick(table, Qt.Key_Space)
        self.assertEqual(set(self.kept()) - set(kept), {"noise 5"})

    def test_names_are_shown_as_typed(self):
        data = planted([*"abcdefgh", *ODD_NAMES])
        self.keep_best(4)
        self.send(data)
        self.kept()
        self.widget.create_report_html()
        for name in ODD_NAMES:
            self.assertEqual(rendered(self.cell(name, Column.FEATURE).data(Qt.ToolTipRole)), name)
            self.assertIn(f"<td>{escape(name)}</td>", self.widget.report_html)
        self.assertNotIn(ODD_NAMES[0], self.widget.report_html)

        self.widget.keep_box.buttons[FROZEN].click()
        self.send(data[:, :8])
        self.finish()
        [message] = [m for m in self.widget.Warning.active if "missing" in str(m)]
        self.widget.create_report_html()
        for name in ODD_NAMES:
            self.assertIn(name, str(message))
            self.assertIn(name, rendered(message.formatted))  # the tooltip on the canvas
            self.assertIn(name, rendered(self.widget.report_html))

    def test_convergence_is_drawn_live_and_spans_the_fall(self):
        plot = self.widget.results.convergence
        drawn_before_ranking = []
        set_history = plot.set_history

        def spy(history, *ending):
            if not self.widget.analysis.is_ranked:
                drawn_before_ranking.extend(history)
            set_history(history, *ending)

        with patch.object(plot, "set_history", spy):
            self.send(planted())
            self.kept()
        self.assertTrue(drawn_before_ranking)

        objective = np.sum(self.widget.analysis.fit.history, axis=1)
        np.testing.assert_allclose(plot.listDataItems()[0].yData, objective)
        low, high = plot.viewRange()[1]
        self.assertGreater(np.ptp(objective) / (high - low), 0.8)
        self.assertIn("Settled after", plot.ending)
        title, *terms = plot.tooltip_at(QPointF(1.2, 0)).splitlines()
        self.assertEqual((title, len(terms)), (f"Iteration 1: objective {objective[1]:,.3f}", 4))

    def test_curves_follow_a_dark_palette(self):
        self.send(planted())
        self.kept()
        plot = self.widget.results.convergence
        on_light = plot.listDataItems()[0].opts["pen"].color()
        plot.setPalette(QPalette(QColor("#303030"), QColor("#202020")))
        on_dark = plot.listDataItems()[0].opts["pen"].color()
        self.assertGreater(on_dark.lightness(), on_light.lightness())

    def test_a_scale_that_many_share_is_said_once(self):
        answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
        X = np.digitize(questionnaire().X, [-1.5, -0.5, 0.5, 1.5]).astype(float)
        items = [DiscreteVariable(f"<b>{j}", answers) for j in range(13)]
        self.send(Table.from_numpy(Domain(items), X))
        self.finish()
        line = self.widget.results.shared
        self.assertRegex(rendered(line.text()), '13 features.*"<b>0".*ordered.*Change')
        self.assertNotIn("order", "".join(self.shown(Column.NOTE) + self.shown(Column.ACTION)))
        self.assertEqual(self.report().count("ordered"), 1)
        self.assertIn("ordered", self.output("scores").get_column("Note")[0])

    def test_a_saved_image_fills_a_slide_and_leaves_the_window_alone(self):
        self.send(planted())
        self.finish()
        plot = self.widget.results.figure_plot
        size = plot.size()
        self.widget.copy_to_clipboard()
        image = QApplication.clipboard().image()
        self.assertEqual((image.width(), image.height(), plot.size()), (1920, 1080, size))
        self.assertIn(plot.color().rgb(), {image.pixel(1500, y) for y in range(1080)})

    def test_the_report_colors_the_profiles_as_the_window_does(self):
        self.send(planted())
        self.finish()
        cell = self.widget.results.groups.profile.items.item(0, 3)
        color = cell.background().color()
        self.assertIn(f'{color.name()}{color.alpha():02x}">{cell.text()}</td>', self.report())

    def test_the_report_has_the_solver_s_settings_that_were_changed(self):
        self.widget.advanced_panel.edited.emit({"beta": 100.0})
        self.send(planted())
        self.finish()
        self.widget.create_report_html()
        self.assertIn("Separation (β)", self.widget.report_html)
        self.assertNotIn("Feature fit", self.widget.report_html)

    def test_a_click_on_a_number_of_groups_chooses_it(self):
        self.send(planted())
        self.finish()
        buttons = self.widget.results.groups.options.buttons
        self.assertEqual(buttons[3].text(), "3: 100%")
        self.assertTrue(buttons[3].font().bold() and not buttons[9].font().bold())
        buttons[5].click()
        self.finish()
        self.assertEqual(len(self.output("annotated_data").domain["Cluster"].values), 5)
        self.assertEqual([count for count in buttons if buttons[count].isChecked()], [5])
        weakest = min(int(row[3][:-1]) for row in self.widget.results.groups.table.cells)
        self.assertEqual(buttons[5].text(), f"5: {weakest}%")

    def test_a_summary_shows_and_reports_no_groups(self):
        self.send(planted())
        self.widget.aim_box.edited.emit("summary", [])
        self.finish()
        self.widget.create_report_html()
        results = self.widget.results
        self.assertTrue(self.widget.groups_box.isHidden())
        self.assertFalse(results.tabs.isTabVisible(results.tabs.indexOf(results.groups)))
        for words in "groups", "Groups", "The rule for", "Convergence":
            self.assertNotIn(words, self.widget.report_html)

    def test_report(self):
        self.widget.create_report_html()
        self.send(with_columns(planted(), id=np.arange(90)))
        self.finish()
        self.widget.create_report_html()
        report = self.widget.report_html
        self.assertNotIn("Separation (β)", report)
        for words in ("Data instances", "Other numbers of groups", "beyond chance"):
            self.assertIn(words, report)
        for words in (self.kept()[0], "looks like an ID", "<img", "10.12052/gdutxb.210053"):
            self.assertIn(words, report)
