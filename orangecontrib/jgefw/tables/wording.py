"""A ranking in an analyst's words: the verdict, the notes and the notices."""

from collections.abc import Collection, Iterator

import numpy as np

from ..evaluation.assessment import Assessment
from .columns import Columns
from .notices import Notice, counted
from .ranking import Ranking

SIGNIFICANCE = 0.05

SCORE_MEANING = (
    "From 0 to 1, how much the feature adds to those ranked above it: high if it follows the "
    "table's structure, the model leans on it, and no better feature repeats it."
)
STABILITY_MEANING = (
    "In how many refits on two thirds of the rows this feature, or a close stand-in for it, "
    "was among as many top features as are kept now."
)
CITATION = (
    "Zhang Wei and Zhang Zhen-bin (2021). Joint Graph Embedding and Feature Weighting for "
    "Unsupervised Feature Selection. Journal of Guangdong University of Technology 38(5), 16-23. "
    "doi:10.12052/gdutxb.210053"
)

_STATUS_NOTES = {
    "noise": "looks like noise",
    "humps": "has humps of its own, but is unrelated to the others",
    "rare": "differs in too few rows",
    "constant": "hardly varies",
}


def looks_unrelated(assessment: Assessment | None) -> bool:
    return assessment is not None and assessment.p_value > SIGNIFICANCE


def verdict(ranking: Ranking, assessment: Assessment | None) -> str:
    """How far the ranking can be trusted; without an assessment, what the screen alone found."""
    status = ranking.selector.status_
    n_related = int((status == "related").sum())
    screened = not (status == "untested").any()
    if assessment is None:
        if not screened:
            return f"{counted(len(status), 'feature')} ranked."
        return f"{_screen_result(status)}." if n_related else "No feature stands out from noise."

    p = f"p = {assessment.p_value:.2f}"
    if looks_unrelated(assessment):
        sentence = (
            f"This table looks like unrelated columns: shuffled copies show as much structure "
            f"({p}). Do not rely on the ranking."
        )
        if "humps" in status:
            return f"{sentence} A feature with humps of its own may still be worth a look."
        return sentence
    beyond_chance = f"more structure than its shuffled copies ({p})"
    if not screened:
        return f"The table has {beyond_chance}. Single features were not tested for noise."
    if not n_related:
        return (
            f"No feature stands out from noise, though the table has {beyond_chance}. "
            "Treat the ranking with caution."
        )
    return f"{_screen_result(status)}. The table has {beyond_chance}."


def _screen_result(status: np.ndarray) -> str:
    n_related, n_noise = (int((status == name).sum()) for name in ("related", "noise"))
    if n_related == len(status):
        every = "Both" if n_related == 2 else f"All {n_related:,}"
        return f"{every} features are related to one another"
    verb = "is" if n_related == 1 else "are"
    sentence = f"{n_related:,} of {len(status):,} features {verb} related to the others"
    if n_noise == 1:
        return f"{sentence}; one looks like noise"
    if n_noise:
        noise = "the rest" if n_related + n_noise == len(status) else f"{n_noise:,}"
        return f"{sentence}; {noise} look like noise"
    return sentence


def ending(ranking: Ranking) -> str:
    iterations = counted(ranking.selector.n_iter_, "iteration")
    if ranking.selector.converged_:
        return f"Settled after {iterations}."
    return f"Reached the limit of {iterations} before the weights settled."


def groups_found(ranking: Ranking) -> str | None:
    """What the automatic number of groups came to; None if the number was given."""
    selector = ranking.selector
    if selector.n_clusters != "auto":
        return None
    return str(selector.n_clusters_) if selector.n_clusters_ > 1 else "none found"


def feature_notes(columns: Columns, ranking: Ranking | None, chosen: Collection[int]) -> list[str]:
    variables = columns.data.domain.attributes
    notes = [columns.notes.get(j, "") for j in range(len(variables))]
    if ranking is None:
        return notes
    used, kept = columns.used.tolist(), set(chosen)
    statuses, similar = ranking.selector.status_.tolist(), ranking.selector.similar_to_.tolist()
    for j, status, other in zip(used, statuses, similar, strict=True):
        note = _STATUS_NOTES.get(status)
        if not note and other >= 0 and used[other] in kept:
            note = f"similar to {variables[used[other]].name}"
        if note:
            notes[j] = f"{notes[j]}; {note}" if notes[j] else note
    return notes


def ranking_notices(ranking: Ranking, assessment: Assessment | None) -> Iterator[Notice]:
    selector = ranking.selector
    yield from ranking.matrix.notices
    if not selector.converged_:
        yield Notice("warning", f"{ending(ranking)}\nAllow more iterations under Advanced.")
    asked = selector.n_clusters
    if not isinstance(asked, str):
        if selector.n_clusters_ < asked:
            yield Notice(
                "warning",
                f"The number of groups was lowered from {asked} to {selector.n_clusters_}: "
                "the table has too few rows or features for more.",
            )
        if selector.n_graph_components_ > asked:
            yield Notice(
                "information",
                f"The rows fall into {selector.n_graph_components_} separate sets, "
                f"more than the {asked} groups that were asked for.",
            )
    if selector.n_rows_fitted_ < len(ranking.matrix.rows):
        yield Notice(
            "information",
            f"Scored on a random sample of {selector.n_rows_fitted_:,} of the "
            f"{len(ranking.matrix.rows):,} rows; the output has all rows.",
        )
    if looks_unrelated(assessment):
        yield Notice("information", "The columns look unrelated; do not rely on the ranking.")


def stability_text(share: float, n_resamples: int) -> str:
    return "" if np.isnan(share) else f"{round(share * n_resamples)}/{n_resamples}"
