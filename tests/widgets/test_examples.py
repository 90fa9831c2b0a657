"""What the notes of the examples promise. The lesson's tests cover the other four."""

from tests.sample_tables import names_of
from tests.workflow_driver import Workflow, in_canvas


@in_canvas
def test_selecting_inside_cross_validation_helps_among_decoys():
    with Workflow.example("40-cross-validation.ows") as workflow:

        def accuracy(title):
            [slot] = workflow.widget(title).learners.values()
            return (slot.results.value.predicted[0] == slot.results.value.actual).mean()

        assert accuracy("Chosen features") > accuracy("All features") + 0.05


@in_canvas
def test_the_frozen_choice_reaches_next_months_file():
    with Workflow.example("50-frozen-choice.ows") as workflow:
        first, second = (workflow.received(title, "Data") for title in ("Chosen", "Chosen again"))
        assert (len(first), len(second)) == (154, 24)
        assert workflow.widget("JGEFW (copy)").Information.frozen.is_shown()
        for table in (first, second):
            assert names_of(table.domain.attributes) == ["flavanoids", "proline", "color intensity"]
