"""What each term means, for tooltips and the report."""

from typing import NamedTuple

from ...ranking.steering import Aim, Mark
from ..recipe import FOCUS

AIMS = {
    Aim.STRUCTURE: "Find structure",
    Aim.SUMMARY: "Summarize the table",
    FOCUS: "Focus on a column",
}

SCORE = (
    "How much the feature adds to those ranked above it. The best has 1. "
    "A copy of a better feature has 0, and so has one that looks like noise."
)
STABILITY = (
    "In how many of ten random halves of the rows this kept feature, or a close stand-in for it, "
    "was among as many top features as are kept. Noise has none."
)
THEME = (
    "A theme is a family of features that measure the same thing. "
    "A member marked (-) falls when the others rise."
)
STAYING = (
    "Stays together: how much of the group is found again when half of the table is divided anew. "
    "Under Automatic, that half finds its own number of groups. From 70%, a group can be "
    "presented. It stands apart if the rows thin out between it and its neighbors. The border of a "
    "slice is a convenient cut and no more."
)
OPTIONS = (
    "For each number of groups: how well the weakest stays together when half of the table is "
    "divided into as many. From 70%, every group holds. Click a number to choose it."
)
CITATION = (
    "Zhang Wei and Zhang Zhen-bin (2021). Joint Graph Embedding and Feature Weighting for "
    "Unsupervised Feature Selection. Journal of Guangdong University of Technology 38(5), 16-23. "
    "doi:10.12052/gdutxb.210053"
)
PROFILE = (
    "Each group's mean, or an answer's share; orange is high and blue is low. A column that only "
    "describes, in italics, had no part in forming the groups."
)
TYPING = "Find out the first empty rows. Type each value and press Enter, or type ? to pass over."
NONE_TO_CHECK = "No row is left to find out."
PASSING = "The selected rows cannot be found out. Others like them will be asked for."
COPYING = "Copy the rows to check, or several that are selected, for a spreadsheet or a lab."
STARTING = "Start a column that the table does not have. Its values are saved with the workflow."
TOLD = "Each known row is predicted by a model that was made without it."
NAMING = "Double-click a group's name to change it."
MAP = "Each point is a row. The map is flat, so groups that overlap on it may still differ."
NAMING_THEMES = "Click a theme to see its items, and double-click its name to change it."
TURNING = "Make a high score mean the opposite. The items change their signs."
REVERSING = "Score the selected items the other way round. The others stay as they are."
PASTING = (
    "First copy a row for each item from a spreadsheet: its column's name, its scale, and R if it "
    "is reversed. Without that third column, the answers tell which are reversed."
)
_HELD_OUT = "when one half of the respondents chooses the items and the other half is measured."
THEME_FIGURES = {
    "Alpha": "Cronbach's alpha: how well the items agree, with the reversed ones turned. "
    "From 0.7 a scale counts as sound.",
    "Alpha of kept": "The alpha of the kept items.",
    "Short vs. full": "How the kept items' sum would correlate with that of all if they were asked "
    "anew. It is corrected for their overlap (Levy, 1967).",
    "Held-out alpha": f"The alpha of as many items, {_HELD_OUT}",
    "Held-out vs. full": f"Short vs. full, {_HELD_OUT}",
    "Mean": "Of the answers as they were given, before any reversal.",
    "SD": "Their standard deviation.",
    "With the rest": "The item's correlation with the sum of the other items of its theme.",
    "Alpha without it": "The alpha of the other items. If that is higher, the item does harm.",
}
ALPHA_RANGE = "Beside an alpha stands its 95% confidence interval."
BETWEEN_SCALES = "The short scales are below the diagonal, and the full ones above it."
SCORING = (
    "Items that were left blank are left out of the mean. With over half of them blank there is no "
    "score. Worded answers count by their place in the scale, and yes and no as 1 and 0."
)


class Measure(NamedTuple):
    """What the figure of an aim is called on its axis, and how it is measured."""

    label: str
    method: str


_BY_HALVES = (
    " The features are chosen again on one half of the rows and tested on the other, ten times "
    "over. Beside them stand as many features drawn at random from all that are scored."
)
_BY_FOLDS = (
    " The known rows are split into five parts. For each part, the features are chosen and a model "
    "is fitted without it, and then predict it. The range holds the true figure 9 times in 10."
)
STRUCTURE = Measure(
    "Structure",
    "The structure is the patterns on which similar rows agree. It is recovered as far as the kept "
    f"features predict it.{_BY_HALVES}",
)
RECOVERED = Measure(
    "Recovered",
    "A dropped feature is recovered as far as the kept ones predict it, in the rows that have it. "
    f"The share is the average over the dropped features, other than noise.{_BY_HALVES}",
)
ACCURACY = Measure(
    "Accuracy",
    "The accuracy is the share of each class that is predicted right, averaged over the classes, "
    f"so guessing between two gives 50%.{_BY_FOLDS}",
)
VARIATION = Measure(
    "Explained",
    "Always guessing the average explains none of the variation. The usual error is the root of "
    f"the mean squared error.{_BY_FOLDS}",
)


class MarkText(NamedTuple):
    """A frozen choice overrides the marks, which then only move features in the ranking."""

    action: str
    note: str
    note_if_frozen: str
    style: str


MARKS = {
    Mark.ALWAYS: MarkText("Always Keep", "always kept", "ranked first, as you asked", "bold"),
    Mark.NEVER: MarkText(
        "Never Keep (it still shapes the groups and the ranking)",
        "never kept",
        "ranked last, as you asked",
        "struck",
    ),
    Mark.EXCLUDE: MarkText("Leave Out (it shapes nothing)", "left out", "left out", "italic"),
}
