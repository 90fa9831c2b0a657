"""What the notes of the examples promise. The lesson's tests cover the others."""

import shutil
from importlib.resources import files

import numpy as np
from sklearn.datasets import load_wine
from sklearn.metrics import silhouette_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from tests.sample_tables import names_of
from tests.workflow_driver import Workflow, in_canvas
from tools.example_data import TOPICS


@in_canvas
def test_the_cultivars_are_hidden_before_and_plain_after():
    with Workflow.example("05-wine-among-decoys.ows") as workflow:

        def told_by_neighbors(title):
            plotted, knn = workflow.received(title, "Data"), KNeighborsClassifier()
            return cross_val_score(knn, plotted.X[:, :2], plotted.Y, cv=LeaveOneOut()).mean()

        assert told_by_neighbors("Before") < 0.55 and told_by_neighbors("After") > 0.9


@in_canvas
def test_selecting_inside_cross_validation_helps_among_decoys():
    with Workflow.example("40-cross-validation.ows") as workflow:

        def accuracy(title):
            [slot] = workflow.widget(title).learners.values()
            return (slot.results.value.predicted[0] == slot.results.value.actual).mean()

        assert accuracy("Chosen features") > accuracy("All features") + 0.05


@in_canvas
def test_the_short_form_has_three_statements_on_each_topic_and_scores_next_years_answers():
    with Workflow.example("15-shorten-questionnaire.ows") as workflow:
        kept = set(names_of(workflow.received("Short form", "Data").domain.attributes))
        assert [len(kept & set(statements)) for statements in TOPICS] == [3, 3, 3, 3, 0]
        scores = workflow.received("Scores", "Data").metas[:, 1:-1].astype(float)
        assert scores.shape == (24, 4) and 1 <= scores.min() < scores.max() <= 5


@in_canvas
def test_the_summary_recovers_no_less_than_the_structure():
    with Workflow.example("16-summarize-a-table.ows") as workflow:
        widget = workflow.widget("JGEFW")
        assert len(workflow.received("Dashboard", "Data").domain.attributes) == 4
        summary = widget.analysis
        widget.aim_box.edited.emit("structure", [])
        workflow.settle()
        counted = widget.analysis.recoverable.counted
        shares = [
            a.explanation.recovery.of_variable[counted].mean() for a in (summary, widget.analysis)
        ]
        assert shares[0] >= shares[1] and summary.figure.value > summary.figure.at_random + 0.03


@in_canvas
def test_a_few_tested_plants_lead_to_the_leaves():
    with Workflow.example("17-focus-on-a-column.ows") as workflow:
        widget, plot = workflow.widget("JGEFW"), workflow.widget("Scatter Plot")

        def best_two():
            return {name.split()[0] for name in names_of(plot.data.domain.attributes[:2])}

        assert best_two() == {"leaf"} and plot.attr_color.name == "truth"
        widget.aim_box.edited.emit("structure", [])
        workflow.settle()
        assert "leaf" not in best_two()


@in_canvas
def test_adjusting_for_the_lab_plots_the_varieties_apart():
    with Workflow.example("35-adjust-for-batch.ows") as workflow:
        plot = workflow.widget("Scatter Plot")
        points = np.column_stack([plot.data.get_column(v) for v in (plot.attr_x, plot.attr_y)])
        assert plot.attr_color.name == "variety"
        assert silhouette_score(points, plot.data.Y) > 0.3


@in_canvas
def test_a_scales_order_does_not_push_what_is_recovered_out_of_sight():
    with Workflow.example("10-select-features.ows") as workflow:
        widget = workflow.widget("JGEFW")
        first, order = widget.analysis.notes[widget.data.domain.index("legs")].split("; ")
        assert order.startswith("ordered") and ("recovered" in first or "stands for" in first)


@in_canvas
def test_the_frozen_choice_reaches_next_months_file():
    with Workflow.example("50-frozen-choice.ows") as workflow:
        first, second = (workflow.received(title, "Data") for title in ("Chosen", "Chosen again"))
        assert (len(first), len(second)) == (154, 24)
        assert workflow.widget("JGEFW (copy)").Information.frozen.is_shown()
        for table in (first, second):
            assert names_of(table.domain.attributes) == ["flavanoids", "proline", "color intensity"]


@in_canvas
def test_next_months_customers_have_the_kept_fields_alone_and_get_a_segment():
    with Workflow.example("12-segment-customers.ows") as workflow:
        new = workflow.received("Apply JGEFW", "Data")
        model = workflow.received("Apply JGEFW", "Model")
        assert set(names_of(new.domain.attributes)) == set(
            names_of(model.original_domain.attributes)
        )
        assert set(workflow.received("Segments", "Data").get_column("Cluster")) == {0, 1, 2, 3}


@in_canvas
def test_the_summary_and_the_panel_are_tested_on_next_months_wines():
    for file, added, said in (
        ("16-summarize-a-table.ows", 9, "9 of the dropped features can be tested"),
        ("18-test-a-panel.ows", 1, '"cultivar" is known in 24 rows here'),
    ):
        with Workflow.example(file) as workflow:
            metas = names_of(workflow.received("New wines", "Data").domain.metas)
            assert sum(name.startswith("Probable") for name in metas) == added
            assert said in workflow.widget("Apply JGEFW").heading.verdict.text()


@in_canvas
def test_the_bottles_that_were_asked_for_give_the_cultivar_of_the_others():
    with Workflow.example("13-label-a-few-rows.ows") as workflow:
        before, after = (workflow.received(t, "Data") for t in ("What to check", "Probable"))
        known = ~np.isnan(after.get_column("cultivar"))
        np.testing.assert_array_equal(before.get_column("Check next") <= 9, known)
        truth = load_wine().target[np.random.RandomState(0).permutation(178)]
        assert (after.get_column("Probable cultivar") == truth)[~known].mean() > 0.85


@in_canvas
def test_an_example_whose_file_is_missing_says_so(tmp_path):
    example = files("orangecontrib.jgefw.tutorials") / "15-shorten-questionnaire.ows"
    with Workflow.load(shutil.copy(example, tmp_path)) as workflow:
        assert "not found" in dict(workflow.messages())["File"].lower()
