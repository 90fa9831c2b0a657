"""The JGEFW widget's outputs, as a function of its state."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

from Orange.data import Table
from Orange.widgets.widget import AttributeList
from orangewidget.utils.signals import LazyValue, PartialSummary, summarize

from ...ranking.steering import AUTO, Aim, Mark
from ...tables import JGEFWScorer, SelectJGEFW
from ...tables.learner import JGEFWLearner
from ...tables.notices import listed
from ...tables.recipe import FOCUS, Recipe
from ...tables.result.outputs import annotated_table, scores_table
from .state import State

# Each output's name, what it depends on, and its value.
Outputs = dict[str, tuple[object, Any]]
_OF_DATA = "reduced_data", "features", "scores", "annotated_data", "model"


class _Features(AttributeList):
    """Orange's own summary in the status bar would read their names as HTML."""


@summarize.register
def _summarize(features: _Features) -> PartialSummary:
    names = listed([feature.name for feature in features])
    return PartialSummary(len(features), f"<nobr>{escape(names)}</nobr>")


def outputs_of(state: State) -> Outputs:
    """The methods need no table. Scores and Annotated Data are built only if a widget asks."""
    output, selecting = state.output, _for_any_table(state)
    scoring = replace(selecting, count=AUTO, n_per_theme=1, own_themes=())
    outputs: Outputs = dict.fromkeys(_OF_DATA, (None, None))
    outputs["scorer"] = scoring, JGEFWScorer.of(scoring)
    outputs["preprocessor"] = selecting, SelectJGEFW.of(selecting)
    learning = replace(selecting, started=(), typed=()) if selecting.focus_on else None
    outputs["learner"] = learning, learning and JGEFWLearner.of(learning)
    if (choice := output.choice) is None:
        return outputs
    if (reduced := choice.reduced) is not None:
        outputs["reduced_data"] = reduced, reduced
        outputs["features"] = reduced, _Features(reduced.domain.attributes)
    if choice.explanation:
        scores = LazyValue[Table](partial(scores_table, output), length=len(output.variables))
        outputs["scores"] = (choice, output.is_checked), scores
    if choice.result:
        annotated = LazyValue[Table](partial(annotated_table, output), length=len(output.data))
        outputs["annotated_data"] = (output.fit, choice.result, choice.focus), annotated
        outputs["model"] = choice.model, choice.model
    return outputs


def _for_any_table(state: State) -> Recipe:
    """Without what is of one result alone, what cannot be adjusted for, and moot marks."""
    recipe = state.applied
    marks = recipe.steering_marks | dict.fromkeys(recipe.marked(Mark.EXCLUDE), Mark.EXCLUDE)
    recipe = replace(recipe, marks=marks, frozen=(), is_frozen_form=False, group_names=())
    if state.has_data:
        recipe = replace(recipe, adjust_for=recipe.adjusted_in(state.analysis.data.domain))
    if not recipe.focus_on:
        recipe = replace(recipe, started=(), typed=())
    aim = Aim.STRUCTURE.value if recipe.aim == FOCUS else recipe.aim
    return replace(recipe, aim=aim, count=AUTO if recipe.is_frozen else recipe.count)
