from pathlib import Path

from orangecontrib.jgefw.tables.recipe import ReadAs, Reading
from tests.sample_tables import names_of
from tests.workflow_driver import Workflow, in_canvas


@in_canvas
def test_settings_of_version_3_are_understood():
    with Workflow.load(Path(__file__).parent / "version-3/focused.ows") as workflow:
        analysis = workflow.widget("JGEFW").analysis
        reduced = workflow.received("Data Table", "Data").domain
        kept = names_of(reduced.attributes)
        assert len(kept) == 4 and not {"thal", "gender", "age"} & set(kept)
        assert "gender" in names_of(reduced.metas)
        recipe = analysis.choice.recipe
        assert (recipe.focus_on, recipe.n_per_theme) == (("diameter narrowing",), 2)
        assert list(recipe.adjust_for) == ["age", "fasting blood sugar > 120"]
        assert recipe.readings == (
            Reading(None, ReadAs.ORDERED, ("never", "now and then", "always")),
        )
        assert recipe.merge_bunches is False


@in_canvas
def test_a_validated_list_of_version_4_opens_whole():
    with Workflow.load(Path(__file__).parent / "version-4/validated.ows") as workflow:
        kept = names_of(workflow.received("Data Table", "Data").domain.attributes)
        assert kept == ["age", "max HR", "chest pain"]
        widget = workflow.widget("JGEFW")
        recipe = widget.analysis.choice.recipe
        assert recipe.is_frozen and names_of(recipe.frozen) == kept
        assert "cannot raise the figure" in widget.results.verdict.text()
        assert not widget.Warning.active and not widget.Error.active


@in_canvas
def test_the_names_themes_and_readings_of_version_4_are_understood():
    with Workflow.load(Path(__file__).parent / "version-4/named.ows") as workflow:
        domain, widget = workflow.received("Data Table", "Data").domain, workflow.widget("JGEFW")
        assert "Calm" in domain["Cluster"].values and "Strain score" in domain
        assert {"age", "cholesterol"} in [
            set(cells[-1].split(", ")) for cells in widget.results.themes.table.cells
        ]
        notes = " ".join(widget.analysis.notes)
        assert "3 missing, as you asked" in notes and "upsloping < flat < downsloping" in notes
        assert not widget.Warning.active


@in_canvas
def test_the_typed_values_the_key_and_the_cutting_of_version_5_are_understood():
    with Workflow.load(Path(__file__).parent / "version-5/typed.ows") as workflow:
        known = workflow.widget("Typed").analysis.focused.known
        assert list(known.rows) == [0, 10, 20, 60, 110, 130]
        probable = [str(row["Probable kind"]) for row in workflow.received("Probable", "Data")]
        assert set(probable[:40]) == {"small"} and set(probable[100:]) == {"large"}
        scores = workflow.widget("Form").analysis.choice.result.scores
        signs = {
            c.name: slope > 0 for s in scores for c, slope in zip(s.schema, s.slopes, strict=True)
        }
        assert {score.name for score in scores} == {"Strain score", "Risk score"}
        assert [name for name, is_forward in signs.items() if not is_forward] == ["max HR"]
        moment = workflow.widget("JGEFW Steps").moment
        assert moment.trace.is_cut and moment.trace.n_pieces(moment.step) == 3
