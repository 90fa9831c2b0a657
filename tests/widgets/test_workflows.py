"""The JGEFW widget among Orange's own, in workflows."""

import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.jgefw.__main__ import EXAMPLE_WORKFLOW
from orangecontrib.jgefw.tables.recipe import FROZEN, PER_THEME, ReadAs, Reading
from orangecontrib.jgefw.tables.result import selecting
from tests.sample_tables import REAL, names_of, planted
from tests.tables.generated import questionnaire
from tests.widgets.jgefw_case import held
from tests.workflow_driver import Workflow, in_canvas


def started(folder, data, **recipe):
    """File -> JGEFW, on `data`."""
    data.save(str(folder / "data.tab"))
    workflow = Workflow()
    workflow.add("File")
    workflow.add("JGEFW", recipe={"count": 4} | recipe)
    workflow.link("File", "Data", "JGEFW", "Data")
    workflow.open_file(folder / "data.tab")
    return workflow


def labeled():
    data = planted()
    domain = Domain(data.domain.attributes, DiscreteVariable("group", list("abc")))
    return Table.from_numpy(domain, data.X, np.repeat([0.0, 1, 2], 30))


def attach(workflow, name, output="Reduced Data", input_="Data", **settings):
    widget = workflow.add(name, **settings)
    workflow.link("JGEFW", output, name, input_)
    return widget


def arrived(workflow):
    return names_of(workflow.received("Data Table", "Data").domain.attributes)


@in_canvas
def test_the_first_example():
    with Workflow.load(EXAMPLE_WORKFLOW) as workflow:
        reduced, zoo = workflow.received("Data Table", "Data"), Table("zoo")
        assert workflow.messages() == []
        assert 1 < len(reduced.domain.attributes) < 16
        np.testing.assert_equal(reduced.X, zoo.transform(reduced.domain).X)
        assert reduced.domain.class_var.name == "type"
        assert workflow.node("JGEFW").description.category == "JGEFW"


@in_canvas
def test_settings_of_version_1_are_understood():
    with Workflow.load(Path(__file__).parents[1] / "released/version-1/frozen.ows") as workflow:
        assert arrived(workflow) == ["max HR", "chest pain", "age"]
        widget = workflow.widget("JGEFW")
        fitted = widget.analysis.fit.settings
        assert (
            widget.analysis.groups.count,
            fitted.beta,
            fitted.screen,
            fitted.spread,
        ) == (2, 1000, False, 2)
        assert (widget.n_best, widget.asked.readings) == (7, (Reading("patient id", ReadAs.PLAIN),))


@in_canvas
def test_rank_gives_the_widgets_ranking(tmp_path):
    with started(tmp_path, planted(), count=12) as workflow:
        rank = attach(workflow, "Rank", "Scorer", "Scorer")
        workflow.link("File", "Data", "Rank", "Data")
        workflow.add("Data Table")
        workflow.link("Rank", "Scores", "Data Table", "Data")
        for data in (planted(), labeled()):
            data.save(str(tmp_path / "data.tab"))
            workflow.open_file(tmp_path / "data.tab")
            scores = workflow.received("Data Table", "Data").get_column("JGEFW")
            assert list(np.argsort(-scores)) == workflow.widget("JGEFW").analysis.kept
            assert not rank.Error.active


@in_canvas
def test_the_preprocessor_never_sees_a_test_fold(tmp_path):
    seen, fit = [], selecting.learn

    def spy(selector, X, *arguments, **keywords):
        seen.append(frozenset(X[:, 0]))
        return fit(selector, X, *arguments, **keywords)

    with started(tmp_path, labeled()) as workflow, patch.object(selecting, "learn", spy):
        evaluation = attach(workflow, "Test and Score", "Preprocessor", "Preprocessor", n_folds=1)
        workflow.add("kNN")
        workflow.link("kNN", "Learner", "Test and Score", "Learner")
        workflow.link("File", "Data", "Test and Score", "Data")
        workflow.settle()
        [slot] = evaluation.learners.values()
        results, marks = slot.results.value, evaluation.data.X[:, 0]
        test_folds = [frozenset(marks[results.row_indices[fold]]) for fold in results.folds]
        assert len(test_folds) == 3
        assert set(seen) == {frozenset(marks) - fold for fold in test_folds}
        assert (results.predicted[0] == results.actual).mean() > 0.95


@in_canvas
def test_select_columns_k_means_and_scatter_plot(tmp_path):
    with started(tmp_path, planted()) as workflow:
        attach(workflow, "Select Columns", "Features", "Features", use_input_features=True)
        workflow.link("File", "Data", "Select Columns", "Data")
        workflow.add("Data Table")
        workflow.link("Select Columns", "Data", "Data Table", "Data")
        attach(workflow, "k-Means", k=3)
        workflow.add("Data Info")
        workflow.link("k-Means", "Data", "Data Info", "Data")
        plot = attach(workflow, "Scatter Plot", "Annotated Data")
        workflow.link("JGEFW", "Features", "Scatter Plot", "Features")
        workflow.settle()

        assert workflow.messages() == []
        assert set(arrived(workflow)) == REAL
        assert names_of([plot.attr_x, plot.attr_y]) == arrived(workflow)[:2]
        clusters = workflow.received("Data Info", "Data").get_column("Cluster").reshape(3, 30)
        assert sorted(np.median(clusters, axis=1)) == [0, 1, 2]


@in_canvas
def test_save_close_and_reopen(tmp_path):
    with started(tmp_path, planted()) as workflow:
        attach(workflow, "Data Table")
        workflow.save(tmp_path / "ranked.ows")
        workflow.widget("JGEFW").keep_box.buttons[FROZEN].click()
        workflow.widget("JGEFW").results.model.picked.emit([0], True)
        workflow.settle()
        frozen = arrived(workflow)
        workflow.save(tmp_path / "frozen.ows")
    assert set(frozen) == REAL | {"noise 0"}
    assert '<properties node_id="1" format="literal">' in (tmp_path / "frozen.ows").read_text()

    with Workflow.load(tmp_path / "ranked.ows", trusted=True) as workflow:
        assert set(arrived(workflow)) == REAL

    planted()[:, 1:].save(str(tmp_path / "next month.tab"))
    with Workflow.load(tmp_path / "frozen.ows", trusted=True) as workflow:
        assert arrived(workflow) == frozen
        workflow.open_file(tmp_path / "next month.tab")
        assert arrived(workflow) == frozen[:4]
        [(title, warning)] = workflow.messages()
        assert title == "JGEFW" and "noise 0" in warning


@in_canvas
def test_a_count_saved_at_version_1_is_kept():
    with Workflow.load(Path(__file__).parents[1] / "released/version-1/best-three.ows") as workflow:
        assert len(arrived(workflow)) == 3


@in_canvas
def test_downstream_widgets_do_not_wait_for_the_check(tmp_path):
    with started(tmp_path, planted()) as workflow:
        plot = attach(workflow, "Scatter Plot")
        workflow.settle()
        workflow.scheme.signal_manager.set_max_active(1)
        questionnaire().save(str(tmp_path / "items.tab"))
        with held("assess"):
            workflow.widget("File").add_path(str(tmp_path / "items.tab"))
            workflow.widget("File").load_data()
            deadline = time.monotonic() + 30
            while not (plot.data and len(plot.data) == 300) and time.monotonic() < deadline:
                workflow.application.processEvents()
            assert len(plot.data) == 300 and workflow.widget("JGEFW").analysis.test is None


@in_canvas
def test_apply_domain_assigns_new_rows(tmp_path):
    with started(tmp_path, planted(), n_groups=3) as workflow:
        attach(workflow, "Apply Domain", "Annotated Data", "Template Data")
        workflow.link("File", "Data", "Apply Domain", "Data")
        workflow.add("Data Table")
        workflow.link("Apply Domain", "Transformed Data", "Data Table", "Data")
        workflow.settle()
        groups = workflow.received("Data Table", "Data").get_column("Cluster").reshape(3, 30)
        assert sorted(np.median(groups, axis=1)) == [0, 1, 2]


@in_canvas
def test_settings_of_version_2_are_understood():
    with Workflow.load(Path(__file__).parents[1] / "released/version-2/steered.ows") as workflow:
        widget, kept = workflow.widget("JGEFW"), arrived(workflow)
        assert kept[0] == "cholesterol" and not {"max HR", "gender"} & set(kept)
        assert widget.keep_box.buttons[PER_THEME].isChecked() and widget.image_width == 4
        assert widget.adjust_box.combos[0].currentText() == "gender"
        fitted = widget.analysis.fit.settings
        assert (widget.analysis.groups.count, fitted.n_neighbors) == (2, 10)
        assert widget.analysis.fit.prepared.closure is not None  # adjusted for size
        widget.keep_box.buttons[FROZEN].click()
        workflow.settle()
        assert arrived(workflow) == ["max HR", "thal"]
