"""Works through the worksheet in the example workflows, and compares with the answer key."""

import re
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, silhouette_score

from orangecontrib.jgefw.tables.comparison import ALL, RANDOM, Entry
from tests.workflow_driver import Workflow, in_canvas

LESSON = Path(__file__).parents[2] / "doc" / "lesson"


def numbered(page):
    text = (LESSON / page).read_text(encoding="utf-8")
    return {int(number): line for number, line in re.findall(r"^(\d+)\. (.*)", text, re.MULTILINE)}


def check(question, *seen):
    """What was seen must be the bold words of the answer."""
    expected = re.findall(r"\*\*(.+?)\*\*", numbered("answers.md")[question])
    words = [{True: "yes", False: "no"}[x] if isinstance(x, bool) else str(x) for x in seen]
    assert [word.lower() for word in words] == [word.lower() for word in expected], words


def notes_by_rank(widget):
    rows = widget.results.model.rows
    return {rows.variables[j].name: rows.notes[j] for j in np.argsort(rows.ranks)}


def has_settled(widget):
    return widget.results.plots.convergence.ending.startswith("Settled")


def test_every_question_has_an_answer():
    assert list(numbered("worksheet.md")) == list(numbered("answers.md")) == list(range(1, 12))


@in_canvas
def test_animals():
    with Workflow.example("10-select-features.ows") as workflow:
        notes = notes_by_rank(workflow.widget("JGEFW"))
        check(1, *sorted(name for name, note in notes.items() if note == "looks like noise"))

        kept = workflow.received("Data Table", "Data").domain
        assert "hair" not in kept and "eggs" not in kept
        check(2, *{notes[name].removeprefix("similar to ") for name in ("hair", "eggs")})

        workflow.add("PCA")
        workflow.add("Data Table", "Components")
        workflow.link("File", "Data", "PCA", "Data")
        workflow.link("PCA", "Data", "Components", "Data")
        workflow.settle()
        check(3, workflow.received("Components", "Data").domain.metas[1].name)


@in_canvas
def test_decoys():
    with Workflow.example("20-wine-among-decoys.ows") as workflow:
        widget = workflow.widget("JGEFW")
        related = [name for name, note in notes_by_rank(widget).items() if "noise" not in note]
        assert widget.results.verdict.text().startswith(f"{len(related)} of 200 features")
        check(4, len(related), sum(name.startswith("decoy") for name in related))

        def separation(title):
            plotted = workflow.received(title, "Data")
            return silhouette_score(plotted.X[:, :2], plotted.Y)

        groups = widget.groups_box.summary().removeprefix("Automatic").strip(" ()")
        check(5, groups, max("Before", "After", key=separation))
        found = widget.analysis.ranking.selector.labels_
        assert adjusted_rand_score(widget.analysis.data.Y, found) > 0.6


@in_canvas
def test_shuffling_and_settling():
    with Workflow.example("30-shuffled-data.ows") as workflow:
        real, shuffled = workflow.widget("Real"), workflow.widget("Shuffled")
        last_sentence = shuffled.results.verdict.text().rpartition(". ")[2]
        check(6, bool(1 in shuffled.results.model.rows.ranks), last_sentence)

        best = {t: workflow.widget(t).results.model.rows.scores.max() for t in ("Real", "Shuffled")}
        low = "near 0" if best["Shuffled"] < 0.05 else best["Shuffled"]
        check(7, *[title for title, score in best.items() if score > 0.5], low)

        objective = np.sum(real.results.plots.convergence.history, axis=1)
        check(8, bool((np.diff(objective) > 0).any()), has_settled(shuffled))

        settled, orders = [], []
        for n_groups in (2, 8):
            real.groups_box.spin.setValue(n_groups)
            workflow.settle()
            settled.append(has_settled(real))
            orders.append(list(notes_by_rank(real)))
        check(9, all(settled), orders[0] == orders[1])


@in_canvas
def test_rivals():
    with Workflow.example("60-compare-selectors.ows") as workflow:
        outcomes = workflow.widget("Compare Selectors").curves.outcomes
        asked = [Entry(ALL), Entry("JGEFW"), Entry(RANDOM)]
        asked.sort(key=lambda entry: -outcomes[entry].means("ACC").mean())
        check(10, *[entry.label for entry in asked])

        _, band_top = outcomes[Entry(RANDOM)].band("ACC")
        check(11, bool((outcomes[Entry("LaplacianScore")].means("ACC") > band_top).all()))
