"""The Rows tab: values are typed there, are never lost, and their effect is shown."""

import pickle
from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CA, R2, CrossValidation

from orangecontrib.jgefw.tables.result import selecting
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.tables.text.labeling import PASSED_OVER
from tests.sample_tables import noise, planted, table_of
from tests.widgets.jgefw_case import Case, held

KINDS = np.repeat(["oak", "ash", "elm"], 30)


def named(data, first=0):
    return data.add_column(StringVariable("tree"), [f"T{first + i}" for i in range(len(data))])


class RowsCase(Case):
    @property
    def tab(self):
        return self.widget.results.rows

    def start(self, data, name="kind", kind="Classes"):
        self.send(data)
        self.finish()
        self.widget.show()
        aims = self.widget.aim_box.aims
        aims.setCurrentIndex(aims.findData("focus"))
        aims.activated.emit(aims.currentIndex())
        self.finish()
        QTest.keyClicks(self.tab.new_name, name)
        self.tab.new_kind.setCurrentText(kind)
        QTest.keyClick(self.tab.new_name, Qt.Key_Return)
        self.finish()

    def type(self, text):
        """As the keyboard does. Gives the row of the table that it was typed for."""
        table = self.tab.table
        row = self.tab.lines[table.currentIndex().row()].row
        QTest.keyClick(table, text[0])
        editor = table.indexWidget(table.currentIndex())
        QTest.keyClicks(editor, text[1:])
        QTest.keyClick(editor, Qt.Key_Return)
        self.process_events()
        return row

    def label(self, truth, count):
        table = self.tab.table
        rows = [
            self.type(str(truth[self.tab.lines[table.currentIndex().row()].row]))
            for _ in range(count)
        ]
        self.finish()
        return rows

    def known(self, name="kind"):
        annotated = self.output("annotated_data")
        return {i: text for i, row in enumerate(annotated) if (text := str(row[name])) != "?"}


class TestTyping(RowsCase):
    def test_from_no_column_to_a_model_of_classes_without_another_fit(self):
        self.start(data := named(planted()))
        before = pickle.dumps(data)
        self.assertIs(self.widget.results.tabs.currentWidget(), self.tab)
        self.assertIn('"kind" is known in no row yet', self.heading())
        with patch.object(selecting, "learn", side_effect=AssertionError):
            rows = self.label(KINDS, 12)
        self.assertEqual(self.known(), {row: KINDS[row] for row in rows})
        self.assertEqual([own[0] for own in self.tab.table.cells[:12]], [f"T{i}" for i in rows])
        annotated, model = self.output("annotated_data"), self.output("model")
        self.assertEqual([str(row["Probable kind"]) for row in annotated], [*KINDS])
        self.assertEqual([*annotated.get_column("Confidence")[rows]], [1] * 12)
        self.assertEqual([*np.take(model.target.values, model(data).astype(int))], [*KINDS])
        self.assertIn("kind", self.output("reduced_data").domain)
        self.assertEqual(pickle.dumps(data), before)
        self.assertNotIn(b"T%d" % rows[0], pickle.dumps(model))

    def test_numbers_are_plotted_with_the_worst_row_named_also_in_the_report(self):
        data = named(planted())
        truth = (50 + 3 * data.X[:, 0]).round(1)
        self.start(data, "height", "Numbers")
        self.label(truth, 10)
        self.label(truth, 10)
        wrong = self.type("500")
        self.finish()
        self.assertIn(f"Worst: T{wrong} is 500, predicted as", self.tab.worst.text())
        self.assertIn(f'tree "T{wrong}" has 500', self.told("Warning"))
        self.assertIs(self.widget.results.shown_plot, self.tab.told_plot)
        self.assertEqual([step.n_known for step in self.tab.steps_plot.steps][-2:], [20, 21])
        for words in "Worst: ", "usual error", "With the last":
            self.assertIn(words, self.report())
        self.tab.undo_button.click()
        self.finish()
        self.assertEqual(self.tab.steps_plot.steps[-1].n_known, 20)
        self.type("tall")
        self.finish()
        self.assertIn('No number is given by 1 value that you typed: "tall"', self.told("Warning"))

    def test_typing_does_not_wait_and_the_row_under_the_cursor_stays(self):
        self.start(named(planted()))
        self.label(KINDS, 6)
        with held("assess"):
            self.tab.table.go_to(12)
            self.type("oak")
            place, line = (at := self.tab.table.currentIndex().row()), self.tab.lines[at]
            QTest.keyClick(self.tab.table, "e")
        self.finish()
        self.assertEqual(
            (self.tab.table.currentIndex().row(), self.tab.lines[place]), (place, line)
        )
        editor = self.tab.table.indexWidget(self.tab.table.currentIndex())
        self.assertEqual(editor.currentText(), "e")

    def test_a_row_is_passed_over_and_every_change_can_be_undone(self):
        self.start(named(planted()))
        passed = self.type("?")
        self.tab.pass_button.click()
        rows = self.label(KINDS, 3)
        self.assertEqual([own[1] for own in self.tab.table.cells[:2]], [PASSED_OVER] * 2)
        self.assertTrue(np.isnan(self.output("annotated_data").get_column("Check next")[passed]))
        self.tab.table.go_to(2)
        self.type("yew")
        QTest.keyClick(self.tab.table, Qt.Key_Delete)
        self.assertEqual(self.known(), {rows[0]: "yew", rows[2]: KINDS[rows[2]]})
        for _ in range(2):
            QTest.keyClick(self.tab.table, Qt.Key_Z, Qt.ControlModifier)
        self.assertEqual(self.known(), {row: KINDS[row] for row in rows})

    def test_a_minus_is_a_class_once_there_is_a_plus(self):
        self.start(named(planted()))
        minus = self.type("-")
        self.assertEqual(self.known(), {})
        plus = self.type("+")
        self.assertEqual(self.known(), {minus: "-", plus: "+"})

    def test_a_new_table_may_arrive_while_a_value_is_half_typed(self):
        self.start(data := named(planted()))
        row = self.type("oak")
        QTest.keyClick(self.tab.table, "y")
        self.send(data[::-1])
        self.assertEqual(self.known(), {89 - row: "oak"})

    def test_the_rows_to_check_are_copied_and_any_row_can_be_found(self):
        self.start(named(planted()))
        self.label(KINDS, 2)
        self.tab.copy_button.click()
        header, first, *_ = QApplication.clipboard().text().splitlines()
        self.assertTrue(header.startswith("tree\tkind\t"))
        self.assertTrue(first.startswith(f"T{self.tab.lines[2].row}\t\t"))
        self.widget.results.filter.setText("t7")
        self.assertEqual(self.type("Oak "), 7)
        self.assertEqual(self.known()[7].casefold(), "oak")

    def test_a_column_of_the_file_is_filled_whatever_its_role_and_type(self):
        for variable in ContinuousVariable("kind"), DiscreteVariable("kind", ["elm"]):
            for role in range(3):
                parts = [[*planted().domain.attributes], [], []]
                parts[role].append(variable)
                self.open_with(aim="focus", focus_on=["kind"])
                self.send(planted().transform(Domain(*parts)))
                self.finish()
                rows = self.label(KINDS, 6)
                self.assertEqual(self.known(), {row: KINDS[row] for row in rows})
                self.assertEqual(len(self.output("annotated_data").domain.class_vars), role == 1)


class TestKeeping(RowsCase):
    def test_values_follow_their_rows_through_a_restart_into_a_sorted_and_longer_file(self):
        longer = Table.from_numpy(planted().domain, np.r_[planted().X, planted().X + 0.1])
        counted = ContinuousVariable("id"), 1.0 + np.arange(180)
        order = np.random.default_rng(0).permutation(180)
        for first, later in (
            (named(planted()), named(longer)[order]),
            (planted(), longer[order]),
            (
                longer.add_column(*counted, to_metas=True)[:90],
                longer[order].add_column(*counted, to_metas=True),
            ),
        ):
            self.open_with()
            self.start(first)
            rows = self.label(KINDS, 9)
            self.reopen(self.saved())
            self.send(later)
            self.assertEqual(self.known(), {order.tolist().index(i): KINDS[i] for i in rows})

    def test_equal_rows_take_a_value_each(self):
        self.start(table_of(planted().X[[*range(90), 5]]))
        for number, text in ("91", "elm"), ("6", "oak"):
            self.widget.results.filter.setText(number)
            self.type(text)
        self.reopen(self.saved())
        self.send(table_of(planted().X[[*range(90), 5]]))
        self.assertEqual(self.known(), {5: "oak", 90: "elm"})

    def test_values_that_are_gone_or_contradicted_are_named_and_kept(self):
        self.start(data := named(planted()))
        gone, other, *rows = self.label(KINDS, 9)
        cells = np.where(np.arange(90) == other, 0, np.nan)
        changed = data.add_column(DiscreteVariable("kind", ["yew"]), cells, to_metas=True)
        self.send(changed[np.arange(90) != gone])
        self.finish()
        typed = 'value that you typed: "{}" for T{}.'.format
        self.assertIn(f"lacks the rows of 1 {typed(KINDS[gone], gone)}", self.told("Warning"))
        self.assertIn(f"contradicts 1 {typed(KINDS[other], other)}", self.told("Warning"))
        self.assertEqual(
            [own[2] for own in self.tab.table.cells[:2]], ["not in this table", "the file has yew"]
        )
        self.assertEqual(self.known()[other - (gone < other)], "yew")
        for between in None, noise():
            self.send(between)
            self.finish()
        self.send(data)
        self.assertEqual(self.known(), {row: KINDS[row] for row in (gone, other, *rows)})


class TestLabels(RowsCase):
    def focus(self, variable, values, data=None):
        self.open_with(aim="focus", focus_on=[variable.name])
        self.send((data or planted()).add_column(variable, values, to_metas=True))
        self.finish()

    def test_spellings_of_a_word_are_one_class_but_those_of_a_code_are_not(self):
        codes = np.arange(90) // 30 + 3 * (np.arange(90) % 2)
        self.focus(DiscreteVariable("kind", ["Oak", "Ash", "Elm", "oak", "ASH", "elm"]), codes)
        self.assertIn("with 100% accuracy", self.heading())
        self.assertIn('"Oak" and "oak" count as one class', self.told("Information"))
        self.focus(DiscreteVariable("kind", ["AA", "Aa", "aa"]), codes % 3)
        self.assertEqual(len(self.output("model").target.values), 3)
        self.assertIn("count as different classes", self.told("Warning"))

    def test_numbered_classes_are_noted_and_take_one_click(self):
        self.focus(
            ContinuousVariable("kind"), np.where(np.arange(90) % 3, np.nan, 1 + np.arange(90) // 30)
        )
        self.assertIn("choose Classes", self.told("Information"))
        self.tab.kind.setCurrentText("Classes")
        self.tab.kind.activated.emit(0)
        self.assertEqual(self.output("model").target.values, ("1", "2", "3"))

    def test_nothing_is_asked_for_when_every_row_is_known(self):
        self.focus(DiscreteVariable("kind", "abc"), np.arange(90) // 30)
        said = self.tab.hint.text(), self.tab.movement.text()
        self.assertEqual(said, ("No row is left to find out.", ""))

    def test_words_for_passing_over_are_named(self):
        self.focus(DiscreteVariable("kind", ["oak", "skip", "-"]), np.arange(90) // 30)
        self.assertIn('"skip" and "-" may mean unknown', self.told("Warning"))

    def test_the_last_column_of_a_wide_table_can_be_chosen(self):
        self.send(table_of(np.random.default_rng(0).normal(size=(20, 700))))
        self.assertGreater(self.widget.aim_box.columns.findText("x699"), 0)

    def test_what_does_not_serve_a_focus_is_hidden(self):
        self.focus(DiscreteVariable("kind", "abc"), np.arange(90) // 30)
        tabs = self.widget.results.tabs
        shown = [tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)]
        self.assertEqual(shown, ["Features", "Rows"])
        self.assertTrue(self.widget.groups_box.isHidden())
        self.assertTrue(self.widget.results.table.isColumnHidden(Column.THEME))
        self.assertNotRegex(self.report(), "Theme|Groups")


class TestLearner(RowsCase):
    def test_it_is_cross_validated_on_classes_and_on_a_number(self):
        self.assertIsNone(self.output("learner"))
        for data, score, least in (Table("iris"), CA, 0.92), (Table("housing"), R2, 0.62):
            self.open_with(aim="focus", focus_on=[data.domain.class_var.name])
            learner = pickle.loads(pickle.dumps(self.output("learner")))
            self.assertGreater(score(CrossValidation(k=3)(data, [learner]))[0], least)
            model = learner(data)
            np.testing.assert_equal(pickle.loads(pickle.dumps(model))(data[:5]), model(data)[:5])

    def test_it_learns_nothing_from_coin_flips_and_answers_a_blank_row(self):
        X = np.r_[np.random.default_rng(0).normal(size=(79, 300)), np.full((1, 300), np.nan)]
        domain = Domain(table_of(X).domain.attributes, DiscreteVariable("kind", "ab"))
        self.open_with(aim="focus", focus_on=["kind"])
        data, learner = Table.from_numpy(domain, X, np.arange(80) % 2), self.output("learner")
        results = CrossValidation(k=4)(data, [learner], suppresses_exceptions=False)
        self.assertLess(CA(results)[0], 0.65)
        np.testing.assert_allclose(results.probabilities.sum(axis=2), 1, rtol=1e-5)
