"""Works through the worksheet in the example workflows, and compares with the answer key."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from orangecontrib.jgefw.tables.comparison import ALL, RANDOM, Entry
from orangecontrib.jgefw.tables.recipe import PER_THEME
from orangecontrib.jgefw.tables.text.groups import summarize_groups
from orangecontrib.jgefw.tables.text.themes import summarize_themes
from tests.workflow_driver import Workflow, in_canvas
from tools.example_data import TOPICS

LESSON = Path(__file__).parents[2] / "doc" / "lesson"


def numbered(page):
    text = (LESSON / page).read_text(encoding="utf-8")
    return {int(number): line for number, line in re.findall(r"^(\d+)\. (.*)", text, re.MULTILINE)}


def check(question, *seen):
    """What was seen must be the bold words of the answer."""
    expected = re.findall(r"\*\*(.+?)\*\*", numbered("answers.md")[question])
    words = [{True: "yes", False: "no"}[x] if isinstance(x, bool) else str(x) for x in seen]
    assert [word.lower() for word in words] == [word.lower() for word in expected], words


def shown(widget, column):
    """The text of a column of the Features tab, by the feature's name."""
    from orangecontrib.jgefw.tables.text.features import Column

    rows = widget.results.model.rows
    return {
        variable.name: rows.text(j, Column[column])
        for j, variable in enumerate(rows.analysis.variables)
    }


def ticked(widget):
    rows = widget.results.model.rows
    return {rows.analysis.variables[j].name for j in rows.chosen}


def number_in(label, pattern):
    return int(re.search(pattern, label.text())[1])


def n_groups(widget):
    return number_in(widget.results.verdict, r"(\d+) groups")


def test_every_question_has_an_answer():
    assert list(numbered("worksheet.md")) == list(numbered("answers.md")) == list(range(1, 28))


@in_canvas
def test_animals():
    with Workflow.example("10-select-features.ows") as workflow:
        widget, traits = workflow.widget("JGEFW"), {"hair", "milk", "eggs"}
        themes = {shown(widget, "THEME")[name].removesuffix(" (-)") for name in traits}
        check(25, len(themes) == 1 and "" not in themes, len(traits & ticked(widget)))


@in_canvas
def test_questionnaire():
    with Workflow.example("15-shorten-questionnaire.ows") as workflow:
        widget, pay = workflow.widget("JGEFW"), set(TOPICS[2])
        headline, notes = widget.results.headline, shown(widget, "NOTE")
        themes = summarize_themes(widget.analysis)
        check(12, len(themes))
        [members] = [theme.members for theme in themes if theme.representative in pay]
        check(13, *re.findall(r"(?:^|, )([^,]+) \(-\)", members))
        noise = sorted(name for name, note in notes.items() if note.startswith("looks like noise"))
        check(14, *noise)
        places = [widget.data.domain.index(name) for name in noise]
        assert widget.analysis.explanation.recovery.of_variable[places].max() <= 0.1

        assert ticked(widget) & pay == pay - {"Raises come often"}
        widget.results.model.picked.emit([widget.data.domain.index("My pay is fair")], False)
        workflow.settle()
        assert "My pay is fair" not in ticked(widget)
        check(15, len(ticked(widget) & pay))

        before = number_in(headline, r"alphas of 0\.(\d\d)")
        widget.keep_box.spins[PER_THEME].setValue(2)
        workflow.settle()
        check(16, "lower" if number_in(headline, r"alphas of 0\.(\d\d)") < before else "not lower")


@in_canvas
def test_labeling():
    with Workflow.example("14-label-five-bottles.ows") as workflow:
        widget, truth = workflow.widget("JGEFW"), workflow.received("Lab", "Data")
        tab = widget.results.rows
        assert widget.results.tabs.currentWidget() is tab and not widget.data.domain.class_vars
        asked, grapes = [], {str(row["bottle"]): str(row["grape"]) for row in truth}
        for line in range(5):
            asked.append(tab.table.cells[line][0])
            tab.table.go_to(line)
            tab.table.items.item(line, 1).setText(grapes[asked[-1]])
            workflow.settle()
        check(17, *asked)

        is_asked = np.isin(truth.get_column("bottle"), asked)
        warnings = " ".join(str(message) for message in widget.Warning.active)
        figures = re.findall(r"\d+%", widget.results.headline.text())
        check(18, *figures[:2], "Chance could explain" in warnings)

        probable = workflow.received("Probable", "Data")
        guessed, real = (
            np.array([str(row[name]) for row in table])
            for table, name in ((probable, "Probable grape"), (truth, "grape"))
        )
        assert list(probable.get_column("bottle")[:10]) == [f"W{i}" for i in range(1, 11)]
        assert len(set(real[is_asked])) == 3
        check(19, (guessed == real)[:10].sum(), f"{(guessed == real)[~is_asked].mean():.0%}")


@in_canvas
def test_decoys():
    with Workflow.example("05-wine-among-decoys.ows") as workflow:
        widget = workflow.widget("JGEFW")
        kept, related = ticked(widget), number_in(widget.results.verdict, r"^(\d+) of 3,000")
        check(2, related, sum(name.startswith("decoy") for name in kept))

        buttons = widget.results.groups.options.buttons
        check(3, max(count for count in buttons if number_in(buttons[count], r"(\d+)%") >= 70))
        assert n_groups(widget) == 3
        assert adjusted_rand_score(widget.data.Y, widget.analysis.groups.labels) > 0.6

        buttons[10].click()
        workflow.settle()
        verdicts = [line[-1] for line in summarize_groups(widget.analysis)]
        assert n_groups(widget) == len(verdicts) == 10
        check(4, all(own.startswith("yes") for own in verdicts), ticked(widget) == kept)

        def separation(title):
            plotted = workflow.received(title, "Data")
            return silhouette_score(plotted.X[:, :2], plotted.Y)

        check(1, max("Before", "After", key=separation))


@in_canvas
def test_steps():
    with Workflow.example("20-watch-it-learn.ows") as workflow:
        widget = workflow.widget("JGEFW Steps")

        def pieces_and_crossings():
            return re.findall(r"(\d+) (?:piece|join)", widget.board.graph.caption(widget.moment))

        def step():
            widget.step_button.click()
            return widget.moment.updated.name

        def choose(name, text):
            combo = widget.model_box.editors[name]
            combo.activated.emit(combo.findText(text))
            workflow.settle()

        check(5, *pieces_and_crossings())
        assert (step(), step()) == ("EMBEDDING", "GRAPH")
        at = widget.board.embedding.pixels(widget.moment)
        cut, kept = (
            np.linalg.norm(at[links.row] - at[links.col], axis=1).mean()
            for links in (widget.moment.cut, widget.moment.links)
        )
        check(6, "longer" if cut > 2 * kept else "not clearly longer")
        check(7, step(), step())

        widget.board.timeline.dragged.emit(widget.trace.last)
        workflow.settle()
        weights = workflow.received("Data Table", "Data")
        least = weights.metas[np.argsort(weights.X[:, 0])[:3], 0]
        check(8, *pieces_and_crossings(), all(name.startswith("noise") for name in least))

        choose("beta", "0.1")
        check(9, pieces_and_crossings()[0])
        choose("beta", "10")
        choose("gamma", "0.001")
        check(10, *pieces_and_crossings())
        choose("gamma", "1")
        choose("n_clusters", "5")
        assert pieces_and_crossings()[0] == "5"


@in_canvas
def test_cutting():
    with Workflow.example("21-cut-a-graph.ows") as workflow:
        widget = workflow.widget("JGEFW Steps")

        def at_the_end():
            widget.board.timeline.dragged.emit(widget.trace.last)
            return re.findall(r"(\d+) (?:piece|join)", widget.board.graph.caption(widget.moment))

        assert "in 1 piece" in widget.board.graph.caption(widget.moment)
        widget.step_button.click()
        assert "with too few pieces, Separation rose to 12" in widget.board.sentence.text
        two, combo = at_the_end(), widget.model_box.editors["n_clusters"]
        combo.activated.emit(combo.findText("3"))
        workflow.settle()
        check(11, *two, at_the_end()[0])
        found = workflow.widget("JGEFW")
        assert adjusted_rand_score(found.data.Y, found.analysis.explanation.labels) == 1
        found.create_report_html()
        assert "no rule to use by hand" in found.report_html


@in_canvas
def test_shuffling():
    with Workflow.example("30-shuffled-data.ows") as workflow:
        both = _, shuffled = workflow.widget("Real"), workflow.widget("Shuffled")
        check(20, bool(ticked(shuffled)), shuffled.results.verdict.text().rpartition(". ")[2])
        check(21, *(f"{max(map(float, shown(w, 'SCORE').values())):g}" for w in both))
        check(22, all(w.results.convergence.ending.startswith("Settled") for w in both))


@in_canvas
def test_two_labs():
    with Workflow.example("35-adjust-for-batch.ows") as workflow:
        widget = workflow.widget("As measured")
        messages = " ".join(str(message) for message in widget.Information.active)
        check(23, n_groups(widget), *re.findall(r"groups match \W+(?:quot;)?(\w+)", messages))
        described = [p for p in widget.analysis.explanation.profiles if p.describes]
        assert {profile.column for profile in described} == {"variety", "lab"}
        is_usual = [[int(share[:-1]) > 50 for share in p.typical] for p in described]
        assert len({*zip(*is_usual, strict=True)}) == 6

        combo = widget.adjust_box.combos[0]
        combo.setCurrentText("lab")
        combo.activated.emit(combo.currentIndex())
        workflow.settle()
        check(24, n_groups(widget), *{name.split()[0] for name in ticked(widget)})
        assert adjusted_rand_score(widget.data.Y, widget.analysis.groups.labels) > 0.9


@pytest.mark.parametrize(
    ("example", "titles"),
    [
        ("05-wine-among-decoys.ows", ("Before", "After")),
        ("30-shuffled-data.ows", ("Real", "Shuffled")),
    ],
)
@in_canvas
def test_windows_to_compare_fit_half_of_a_small_screen(example, titles):
    with Workflow.example(example) as workflow:
        for widget in map(workflow.widget, titles):
            widget.show()
            workflow.settle()
            assert widget.width() <= 1366 / 2 and widget.height() <= 700


@in_canvas
def test_rivals():
    with Workflow.example("60-compare-selectors.ows") as workflow:
        outcomes = workflow.widget("Compare Selectors").curves.outcomes
        asked = [Entry(ALL), Entry("JGEFW"), Entry(RANDOM)]
        asked.sort(key=lambda entry: -outcomes[entry].means("ACC").mean())
        check(26, *[entry.label for entry in asked])

        _, band_top = outcomes[Entry(RANDOM)].band("ACC")
        check(27, bool((outcomes[Entry("LaplacianScore")].means("ACC") > band_top).all()))
