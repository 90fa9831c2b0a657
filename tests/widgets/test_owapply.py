import pickle
from pathlib import Path
from threading import Event, current_thread, main_thread
from unittest.mock import patch

import numpy as np
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.widgets.data.owfeatureconstructor import FeatureFunc
from Orange.widgets.tests import base
from orangewidget.tests.utils import excepthook_catch

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.applied import Applied
from orangecontrib.jgefw.widgets.owapply import OWApply
from tests.tables.later import JOBS, customers, edited, learned, month, only, without
from tests.widgets.jgefw_case import PATIENCE
from tests.workflow_driver import Workflow, in_canvas

RELEASED = Path(__file__).parents[1] / "released"


class TestApply(base.WidgetTest):
    def setUp(self):
        self.enterContext(excepthook_catch())
        self.widget = self.create_widget(OWApply)

    def apply(self, model, data):
        inputs = self.widget.Inputs
        self.send_signals([(inputs.model, model), (inputs.data, data)])
        return self.get_output(self.widget.Outputs.annotated_data, wait=PATIENCE)

    def said(self):
        return f"{self.widget.heading.headline.text()} {self.widget.heading.verdict.text()}"

    def report(self):
        self.widget.create_report_html()
        return self.widget.report_html

    def test_each_job_goes_on_under_the_names_of_annotated_data(self):
        for job in JOBS:
            (model, first), later = learned(job), month(job, 40, 1)
            later = only(later, [column.name for column in model.result.needed])
            found, expected = self.apply(model, later), later.transform(first.domain)
            assert (found.ids == later.ids).all() and not later.domain.metas
            added = [meta.name for meta in found.domain.metas]
            for name in filter(first.domain.__contains__, added):
                np.testing.assert_allclose(found.get_column(name), expected.get_column(name))
            assert added[-1] == "Unusual" and found.domain["Unusual"].values == ("no", "yes")
            assert self.said().startswith("40 rows ") and "Then and now" in self.report()
            assert not self.widget.Warning.active and not self.widget.grab().isNull()

    def test_a_changed_table_is_answered_under_a_warning_that_goes_with_it(self):
        (model, _), later = learned("groups"), customers(seed=1)
        name = next(column.name for column in model.result.needed if not column.classes)
        assert len(
            self.apply(model, edited(later, name, slice(None), later.get_column(name) * 1000))
        )
        assert "1,000 times larger" in self.said() and "Do not rely" in self.report()
        assert self.widget.table.cells[0][0] == name and self.widget.Warning.active
        self.apply(model, later)
        assert not self.widget.Warning.active and self.widget.heading.alert.isHidden()

    def test_what_cannot_be_applied_leaves_no_stale_output(self):
        model, iris = learned("groups")[0], Table("iris")
        for own, data, said in (
            (MajorityLearner()(iris), iris, "not from JGEFW"),
            (model, customers()[:0], "no rows"),
            (None, customers(), "Connect a Model"),
            (model, None, "Connect the new table"),
        ):
            assert self.apply(model, customers()) is not None
            assert self.apply(own, data) is None and not self.widget.table.cells
            assert said in self.said() + " ".join(map(str, self.widget.Error.active))
            self.report()

    def test_a_table_of_something_else_is_told_what_it_lacks(self):
        for job in JOBS:
            self.apply(learned(job)[0], Table("iris"))
            assert self.said().startswith("0 of 150 rows") and "is absent" in self.said()
            self.report()

    def test_a_formula_is_worked_out_again_or_named_as_absent(self):
        def with_formula(data):
            formula = FeatureFunc("(spend > 25) + 0", [("spend", data.domain["spend"])])
            return data.transform(
                Domain([ContinuousVariable("big", compute_value=formula), *data.domain.attributes])
            )

        recipe = Recipe(count=3, marks={"big": Mark.ALWAYS, "spend": Mark.NEVER})
        (model, _), later = learned("", with_formula(customers()), recipe), customers(seed=1)
        expected = model(with_formula(later))
        np.testing.assert_array_equal(self.apply(model, later).get_column("Cluster"), expected)
        self.apply(model, without(later, "spend"))
        assert '"big" is absent' in self.said()

    def test_names_stay_text(self):
        data = customers()
        features = [own.copy(name=f"<b>{own.name}</b>") for own in data.domain.attributes]
        data = Table.from_numpy(Domain(features), data.X)
        self.apply(learned("summary", data)[0], data)
        assert "&lt;b&gt;spend" in self.report() and "<b>spend" not in self.report()

    def test_the_work_is_off_the_windows_thread_and_only_the_last_counts(self):
        (model, _), go, threads, original = learned("groups"), Event(), [], Applied.of

        def slowly(*arguments):
            threads.append(current_thread())
            go.wait(PATIENCE / 1000)
            return original(*arguments)

        with patch.object(Applied, "of", slowly):
            self.send_signal(self.widget.Inputs.model, model)
            self.send_signal(self.widget.Inputs.data, customers(30))
            self.send_signal(self.widget.Inputs.data, customers(20))
            go.set()
            assert len(self.get_output(self.widget.Outputs.annotated_data, wait=PATIENCE)) == 20
        assert threads and main_thread() not in threads

    def test_a_model_of_version_4_works_with_the_checks_that_it_has_the_figures_for(self):
        heart = Table("heart_disease")
        saved = pickle.loads((RELEASED / "version-4/models.pickle").read_bytes())
        for model, values in saved.values():
            name = model.target.name
            later = heart.transform(Domain([v for v in heart.domain.attributes if v.name != name]))
            found = self.apply(model, later)
            np.testing.assert_allclose(found.metas[:, 0].astype(float), values)
            assert not self.widget.Warning.active and self.report()
            number = next(column.name for column in model.result.needed if not column.classes)
            found = self.apply(
                model, edited(later, number, slice(None), later.get_column(number) * 1000)
            )
            assert "Do not rely" in self.said() and found.get_column("Unusual").mean() > 0.4


@in_canvas
def test_a_link_from_jgefw_carries_the_model():
    with Workflow.example("12-segment-customers.ows") as workflow:
        nodes = {node.title: node for node in workflow.scheme.nodes}
        for link in workflow.scheme.find_links(sink_node=nodes["Apply JGEFW"]):
            workflow.scheme.remove_link(link)
        best, second, *_ = workflow.scheme.propose_links(nodes["JGEFW"], nodes["Apply JGEFW"])
        assert (best[0].name, best[1].name) == ("Model", "Model") and best[2] > second[2]
