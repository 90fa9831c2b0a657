"""What the JGEFW widget sends the user home with, in Orange's own widgets."""

import pickle

import numpy as np
from AnyQt.QtCore import QLocale, Qt
from Orange.data import Domain, Table
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.visualize.ownomogram import OWNomogram

from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from tests.sample_tables import planted
from tests.tables.generated import diagnosed
from tests.widgets import jgefw_case


class TestModel(jgefw_case.Case):
    def name_group(self, group, name):
        items = self.widget.results.groups.table.items
        items.setData(items.index(group, 0), name, Qt.EditRole)
        self.finish()

    def predictions(self, model, data):
        widget = self.create_widget(OWPredictions)
        self.send_signal(widget.Inputs.predictors, model, 1, widget=widget)
        self.send_signal(widget.Inputs.data, data, widget=widget)
        return widget

    def focus_on(self, name):
        self.widget.aim_box.edited.emit("focus", [name])
        self.finish()

    def test_predictions_takes_a_saved_model_and_names_a_feature_that_is_lacking(self):
        self.keep_best(2)
        self.send(planted())
        model, new = pickle.loads(pickle.dumps(self.output("model"))), self.output("reduced_data")
        new = new.copy()
        with new.unlocked():
            new.X[0, 0] = np.nan
        widget = self.predictions(model, new)
        found = self.get_output(widget.Outputs.annotated, widget).get_column("JGEFW")
        expected = self.output("annotated_data").get_column("Cluster")
        self.assertGreater((found == expected).mean(), 0.95)
        first, second = new.domain.attributes
        widget = self.predictions(model, new.transform(Domain([first])))
        self.assertIn(f'"{second.name}" is absent', str(widget.Error.predictor_failed))

    def test_predictions_shows_a_row_with_nothing_to_go_by_as_unknown(self):
        """Orange writes an unknown number as nan, and cannot score a row without an answer."""
        for data, focus, blank in (
            (planted(), None, "?"),
            (Table("iris"), "iris", "?"),
            (planted(), "real 0", "nan"),
        ):
            self.keep_best(3)
            self.send(data)
            if focus:
                self.focus_on(focus)
            sent, whole = self.output("model"), self.output("reduced_data")
            new = whole.copy()
            with new.unlocked():
                new.X[4] = np.nan
            expected = np.where(np.arange(len(new)) == 4, np.nan, sent(whole))
            self.assertEqual(np.isnan(expected).sum(), 1)
            for model in sent, pickle.loads(pickle.dumps(sent)):
                with self.subTest(focus=focus, is_saved=model is not sent):
                    widget = self.predictions(model, new)
                    self.assertFalse(widget.Error.predictor_failed.is_shown())
                    self.assertEqual(bool(widget.Error.active), focus == "iris")
                    found = self.get_output(widget.Outputs.annotated, widget).get_column("JGEFW")
                    np.testing.assert_allclose(found, expected)
                    widget.show()
                    self.assertFalse(widget.grab().isNull())
                    view = widget.predictionsview
                    delegate = view.itemDelegateForColumn(0)
                    cells = (view.model().index(row, 0).data() for row in range(len(new)))
                    shown = [delegate.displayText(cell, QLocale()) for cell in cells]
                    unknown = [row for row, text in enumerate(shown) if text.endswith(blank)]
                    self.assertEqual(unknown, [4], shown[4])

    def test_nomogram_shows_each_kept_feature_of_a_saved_model(self):
        for name in "heart_disease", "iris", "zoo":
            self.keep_best(4)
            self.send(data := Table(name))
            self.focus_on(data.domain.class_var.name)
            nomogram = self.create_widget(OWNomogram)
            model = pickle.loads(pickle.dumps(self.output("model")))
            self.send_signal(nomogram.Inputs.classifier, model, widget=nomogram)
            self.assertFalse(nomogram.Error.active)
            shown = self.get_output(nomogram.Outputs.features, nomogram)
            self.assertCountEqual([feature.name for feature in shown], self.kept())

    def test_the_model_follows_the_choice_and_goes_with_the_data(self):
        self.send(planted())
        for count in 1, 3:
            self.keep_best(count)
            self.assertEqual(len(self.output("model").original_domain.attributes), count)
        self.send(None)
        self.assertIsNone(self.output("model"))

    def test_a_name_reaches_every_output_and_the_report_as_text_and_is_saved(self):
        self.send(planted())
        self.finish()
        fit, names = self.widget.analysis.fit, ("C1", "<b>Big & bold", "C3")
        self.name_group(1, names[1])
        self.assertIs(self.widget.analysis.fit, fit)
        self.assertEqual(self.output("annotated_data").domain["Cluster"].values, names)
        self.assertEqual(self.output("model").domain.class_var.values, names)
        self.assertEqual(self.widget.results.groups.table.cells[1][:2], (names[1], "30 (33%)"))
        self.assertIn("<th>&lt;b&gt;Big &amp; bold</th>", self.report())
        self.assertNotIn("<b>Big", self.report())
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWJGEFW, stored_settings=saved)
        self.send_signal(self.widget.Inputs.data, planted(), widget=self.widget)
        self.assertEqual(self.output("model").domain.class_var.values, names)

    def test_too_few_known_rows_are_an_invitation(self):
        self.send(diagnosed(n_known=3))
        self.focus_on("test")
        self.assertEqual((self.told("Error"), self.output("model")), ("", None))
        self.assertIn("Fill it in", self.heading())
        first = self.output("annotated_data").get_column("Check next").argsort()[0]
        self.assertEqual(self.widget.results.rows.table.cells[0][0], str(first + 1))
        self.assertIn(f"Check next: rows {first + 1}, ", self.report())
        self.send(diagnosed())
        self.assertEqual(self.output("model").domain.class_var.name, "test")

    def test_the_map_is_colored_by_group(self):
        tab = self.widget.results.groups
        self.send(diagnosed())
        self.finish()
        self.assertEqual(sum(len(item.data) for item in tab.map.listDataItems()), 150)
        self.assertEqual(tab.map.coloring.variable.name, "Cluster")
        self.send(None)
        self.assertEqual(tab.map.listDataItems(), [])

    def test_a_group_that_the_kept_features_cannot_tell_has_no_rows(self):
        self.keep_best(1)
        self.fix_groups(4)
        self.send(Table("zoo")[:, :12])
        self.finish()
        told = self.output("annotated_data").get_column("Cluster").astype(int)
        sizes = [int(row[1].split()[0]) for row in self.widget.results.groups.table.cells]
        self.assertEqual((sizes, sizes.count(0)), (np.bincount(told, minlength=4).tolist(), 2))
        self.assertNotRegex(self.report(), r"[> ]nan[< ]")
