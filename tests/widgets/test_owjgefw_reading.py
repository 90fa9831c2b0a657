"""What the JGEFW widget offers for the way in which a table was read."""

import re
import tempfile
from pathlib import Path

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QTextDocument
from AnyQt.QtWidgets import QApplication

from orangecontrib.jgefw.tables import JGEFWScorer
from orangecontrib.jgefw.tables.recipe import ReadAs, Reading
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from orangecontrib.jgefw.widgets.selector.reading_dialog import ReadingDialog
from tests.sample_tables import names_of, planted, read_back, table_of, with_columns
from tests.tables.exports import AGREEMENT, QUESTIONS, UNKNOWN, in_words, ratings
from tests.widgets import jgefw_case


class TestReading(jgefw_case.Case):
    def from_file(self, rows):
        return read_back(Path(self.enterContext(tempfile.TemporaryDirectory())), rows)

    def click_link(self, name):
        self.widget.results.table.clicked.emit(self.cell(name, Column.ACTION))

    def dialog(self):
        return self.widget.findChildren(ReadingDialog)[-1]

    def rows_of_dialog(self):
        return [[item.text(column) for column in range(3)] for item in self.dialog().items]

    def confirm(self):
        self.dialog().accept()
        self.finish()
        return self.widget.analysis.matrix

    def test_one_action_orders_a_scale_for_all_its_features(self):
        numbers = np.random.default_rng(0).integers(1, 6, (60, 12))
        self.send(data := self.from_file([QUESTIONS, *in_words(numbers, UNKNOWN)]))
        self.finish()
        self.assertIn("Choose an order", self.widget.results.shared.text())
        self.widget.results.shared.linkActivated.emit("0")
        dialog = self.dialog()
        for place, answer in enumerate(UNKNOWN[::-1]):
            dialog.list.setCurrentItem(item := dialog.list.findItems(answer, Qt.MatchExactly)[0])
            while dialog.list.indexOfTopLevelItem(item) > place:
                dialog.up.click()
        dialog.flip.click()
        expected = [[s, str((numbers == n).sum()), str(n)] for n, s in enumerate(UNKNOWN, start=1)]
        self.assertEqual(self.rows_of_dialog(), expected)
        np.testing.assert_array_equal(self.confirm().X, numbers)
        self.assertEqual(names_of(self.output("preprocessor")(data).domain.attributes), self.kept())
        saved = self.widget.settingsHandler.pack_data(self.widget)
        again = self.create_widget(OWJGEFW, stored_settings=saved)
        self.assertEqual(again.asked.readings[0], Reading("trust1", ReadAs.ORDERED, (*UNKNOWN,)))

        self.choose_from_menu(["trust2"], "How It Is Read")
        self.dialog().for_all.click()
        self.dialog().kinds[ReadAs.CATEGORIES].click()
        self.confirm()
        self.assertEqual(self.widget.analysis.columns.scored.categorical.nonzero()[0].tolist(), [1])
        self.choose_from_menu(QUESTIONS, "How They Are Read")
        self.dialog().reset_button.click()
        self.finish()
        self.assertEqual(self.widget.asked.readings, ())
        self.assertTrue(self.widget.analysis.columns.scored.categorical.all())

    def test_the_warning_on_a_code_opens_the_reading_ready_to_accept(self):
        numbers = ratings(gaps=0.1)
        self.send(data := table_of(np.nan_to_num(numbers, nan=-1), QUESTIONS))
        self.finish()
        [link] = re.findall(
            r'<a href="(\d+)">See how', self.widget.message_bar.summarize().asHtml()
        )
        self.widget.message_bar.linkActivated.emit(link)
        self.assertEqual(self.rows_of_dialog()[0], ["-1", str(np.isnan(numbers).sum()), "a gap"])
        np.testing.assert_array_equal(self.confirm().X, numbers)
        self.assertEqual((self.told("Warning"), data.X.min()), ("", -1))
        np.testing.assert_array_equal(self.output("scorer")(data), JGEFWScorer()(table_of(numbers)))
        self.assertEqual(np.nanmin(self.output("preprocessor")(data).X), 1)
        self.assertEqual(self.output("annotated_data").X.min(), -1)

    def test_any_value_of_a_measurement_can_be_called_missing(self):
        data = planted()[np.arange(270) % 90].copy()
        with data.unlocked():
            data.X[:, 0], data.X[7, 0] = np.random.default_rng(0).normal(size=270), 0.125
        self.send(data)
        self.finish()
        self.choose_from_menu(["noise 0"], "How It Is Read")
        self.assertFalse(self.dialog().kinds[ReadAs.ORDERED].isEnabled())
        self.dialog().other.setText("0.1250")
        self.assertEqual(np.argwhere(np.isnan(self.confirm().X)).tolist(), [[7, 0]])

    def test_accepting_what_is_shown_changes_no_number(self):
        rng = np.random.default_rng(0)
        cells = {
            "steps": ["1 - Never", "2", "4", "7 - Always"],
            "words": ["Disagree", "Neutral", "Agree", "Don't know"],
            "ticks": ["Bus", ""],
            "level": ["0.7", "1.5", "2.25", "<0.5", "nd", "3.5 p"],
            "town": ["Oslo", "Bergen", "Prefer not to say"],
        }
        rows = np.column_stack([rng.choice(own, 80) for own in cells.values()])
        self.send(self.from_file([list(cells), *rows]))
        self.finish()
        before = self.widget.analysis.matrix.X
        for name in cells:
            self.click_link(name)
            np.testing.assert_array_equal(self.confirm().X, before, name)

    def test_unlike_features_are_not_changed_along_and_edits_survive_the_tick_box(self):
        rng, often = np.random.default_rng(0), ["Never", "Sometimes", "Always"]
        cells = rng.choice(AGREEMENT, 80), rng.choice(often, 80), rng.integers(1, 16, 80)
        rows = np.column_stack([*cells, *ratings(80).T[:2]])
        self.send(self.from_file([["a", "b", "Site code", "c", "d"], *rows]))
        self.finish()
        self.choose_from_menu(["a", "b"], "How They Are Read")
        self.assertNotIn("a gap", str(self.rows_of_dialog()))
        self.confirm()
        self.assertEqual(self.widget.asked.readings, ())
        self.click_link("Site code")
        self.dialog().kinds[ReadAs.CATEGORIES].click()
        self.dialog().items[0].setCheckState(3, Qt.Checked)
        for _ in range(2):
            self.dialog().for_all.click()
        self.confirm()
        self.assertEqual(
            self.widget.asked.readings, (Reading("Site code", ReadAs.CATEGORIES, (), ("1",)),)
        )

    def test_names_stay_text_in_the_message_bar_beside_an_error(self):
        self.widget.aim_box.edited.emit("focus", ["<b>x</b>"])
        self.send(with_columns(planted(), id=np.arange(90)))
        self.finish()
        document = QTextDocument()
        document.setHtml(self.widget.message_bar.summarize().text)
        self.assertRegex(document.toPlainText(), 'no "<b>x</b>" to focus on.*1 message')

    def test_the_preprocessor_carries_on_without_what_cannot_be_adjusted_for(self):
        self.open_with(adjust_for=["lab"])
        self.send(planted())
        kept = self.kept()
        self.assertEqual(names_of(self.output("preprocessor")(planted()).domain), kept)

    def test_a_column_read_as_numbers_is_sent_and_can_be_left_out(self):
        rows = [[f"P{i}x", *row] for i, row in enumerate(ratings().tolist())]
        rows[9][1] = ".a"
        data = self.from_file([["who", *QUESTIONS], *rows])
        self.keep_best(12)
        self.send(data)
        self.assertIn("trust1 (number)", self.kept())
        self.assertIn('"trust1", with ".a" as a gap', self.told("Information"))
        self.finish()
        for words in "table.csv", "&quot;who&quot; (text)":
            self.assertIn(words, self.report())
        self.choose_from_menu(["trust1"], "Leave Out")
        self.assertEqual(set(self.kept()), set(QUESTIONS[1:]))
        self.assertCountEqual(names_of(self.output("reduced_data").domain.metas), ["who", "trust1"])

    def test_the_stem_of_a_grid_is_said_once(self):
        stem = "How pleased are you with these parts of the hall?"
        self.send(table_of(ratings(), [f"{stem} [{name}]" for name in QUESTIONS]))
        self.finish()
        results = self.widget.results
        self.assertEqual(set(self.shown()), {f"... {name}" for name in QUESTIONS})
        self.assertNotIn(
            "pleased",
            str([self.shown(Column.NOTE), results.themes.table.cells, results.themes.items.cells]),
        )
        self.assertEqual(results.shared.text().count(stem), 1)
        self.assertIn("pleased", self.cell("... trust1", Column.FEATURE).data(Qt.ToolTipRole))

    def test_names_stay_text_when_copied_and_in_the_status_bar(self):
        odd = ["=1+1", "+A1", "-B2", "@x", '"open', " =2", "a\tb", "c\nd"]
        self.open_with(marks={"<b>x</b>": "always"})
        self.send(planted([*odd, "<b>x</b>", "-1.5", "y", "z"]))
        self.finish()
        self.widget.results.table.selectAll()
        self.widget.results.table.copy()
        rows = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        expected = {*(f"'{name}" for name in odd[:6]), "a b", "c d", "<b>x</b>", "-1.5", "y", "z"}
        self.assertEqual({row[Column.FEATURE] for row in rows[1:]}, expected)
        [summary] = self.widget.output_summaries["Features"].values()
        self.assertIn("&lt;b&gt;x", summary.details)

    def test_an_images_width_belongs_to_its_table(self):
        rng, spin = np.random.default_rng(0), self.widget.results.positions.width_spin
        small, large = (
            table_of(rng.random((30, n)), [f"pixel{j}" for j in range(n)]) for n in (36, 64)
        )
        self.send(small)
        self.finish()
        spin.setValue(4)
        for data, width in (large, 8), (small, 4):
            self.send(data)
            self.finish()
            self.assertEqual(spin.value(), width)

    def test_scores_has_the_tables_attributes(self):
        data = planted()
        data.attributes = {"taxonomy_id": "9606", "sources": ["a"]}
        self.send(data)
        attributes = self.output("scores").attributes
        self.assertEqual(attributes, data.attributes)
        self.assertIsNot(attributes["sources"], data.attributes["sources"])
