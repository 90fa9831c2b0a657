"""The settings and the pickles of versions 1 to 4, in today's terms."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from .explanation.groups import Assigner
from .explanation.predictor import Linear
from .explanation.seen import Seen
from .explanation.unusual import Cloud
from .linalg.arrays import dense
from .ranking.steering import AUTO, Mark
from .tables.reading.findings import CLUSTER, CONFIDENCE, PROBABLE
from .tables.reading.recoding import PLAIN_NUMBERS, Recoding, tick_box
from .tables.reading.schema import Column, Role, Schema
from .tables.recipe import FOCUS, FROZEN, PER_THEME, OwnTheme, ReadAs, Reading
from .tables.refitting import recipe_of
from .tables.result.predictors import Predictor, Rule, Score, Usual
from .tables.result.result import Derived, Result

Fields = dict[str, Any]


def upgrade_settings(settings: Fields, version: int) -> None:
    """Each choice was a setting of its own. Its records were lists, which still open."""
    if version >= 5:
        return
    if version < 3:
        settings.update(aim="structure", focus_on=[], n_per_theme=1, exclude=[])
    same = "aim focus_on n_per_theme frozen group_names own_themes adjust_for adjust_size advanced"
    recipe = {n: settings.pop(n) for n in [*same.split(), "merge_bunches"] if n in settings}
    if recipe.get("aim") != FOCUS:
        recipe["focus_on"] = []
    counts = {1: settings.get("n_best", 10), 2: FROZEN, 3: PER_THEME}
    recipe["count"] = counts.get(settings.pop("keep_mode", 0), AUTO)
    # Only a short form would have had its number per theme changed.
    recipe["is_frozen_form"] = bool(recipe.get("frozen")) and recipe.get("n_per_theme", 1) > 1
    recipe["n_groups"] = settings.get("n_groups", 3) if settings.pop("groups_mode", 0) else AUTO
    recipe["n_themes"] = settings.pop("n_themes", 0) or AUTO
    recipe["marks"] = {name: mark.value for mark in Mark for name in settings.pop(mark, ())}
    recipe["readings"] = [
        *([name, ReadAs.PLAIN.value] for name in settings.pop("include", ())),
        *([None, ReadAs.ORDERED.value, order] for order in settings.pop("scales", ())),
        *settings.pop("readings", ()),
    ]
    settings.pop("frozen_on", None)
    settings["recipe"] = recipe


@dataclass(frozen=True, eq=False)
class Nearest(Predictor):
    """Cluster as it was: by the nearest example, from all the `shaping` columns.

    Version 4 had a `rule` for tables that lack any of those. Version 2 had no `n_usual`, and placed
    rows from an unknown batch too.
    """

    assigner: Assigner | None
    shaping: np.ndarray
    rule: Rule | None

    def __call__(self, table: Table) -> np.ndarray:
        otherwise = self.rule(table) if self.rule else np.full(len(table), np.nan)
        if any(not column.is_in(table.domain) for column in self.schema.part(self.shaping)):
            return otherwise
        X = self.schema.read(table).astype(float)
        cells = X.data if sp.issparse(X) else X
        cells[np.isinf(cells)] = np.nan
        n_gaps = (X != X)[:, self.shaping].sum(axis=1)
        can_tell = 2 * (len(self.shaping) - np.ravel(n_gaps)) >= max(self.n_usual, 1)
        if self.assigner is None:
            return np.where(can_tell, 0, np.nan)
        for i, levels in self.assigner.projection.nuisance.levels.items() if self.n_usual else ():
            batch = dense(X[:, [i]]).ravel()
            can_tell &= np.isin(batch, levels) | (np.isnan(batch) & np.isnan(levels).any())
        return np.where(can_tell, self.assigner(X), otherwise)


def upgraded_fields(kind: str, old: Fields) -> Fields:
    """`kind` is the class that has taken the place of the one that was saved."""
    if kind in ("Classifier", "Regressor"):
        return {"result": _result_of_model(old["rule"], old["target"])} | _but(old, "rule")
    if kind in ("JGEFWScorer", "SelectJGEFW"):
        return _selector(old)
    upgrade = {"Recoding": _recoding, "Column": _column, "Schema": _schema, "Rule": _rule}
    return vars(upgrade.get(kind, _derived)(old))


def _but(old: Fields, *names: str) -> Fields:
    return {name: value for name, value in old.items() if name not in names}


def _selector(old: Fields) -> Fields:
    given = old["parameters"]
    recipe = recipe_of(_but(given, "readings", "own_themes") | {"include": old["include"]})
    readings = [Reading(n, kind, (*a,), (*b,)) for n, kind, a, b in given.get("readings", ())]
    themes = [OwnTheme(n, (*a,), (*b,), (*c,)) for n, a, b, c in given.get("own_themes", ())]
    recipe = replace(recipe, readings=(*recipe.readings, *readings), own_themes=tuple(themes))
    return {"recipe": recipe} | _but(old, "parameters", "include")


def _recoding(old: Fields) -> Recoding:
    kind = ReadAs.ORDERED if old["ordered"] else ReadAs.CATEGORIES
    return Recoding(kind if old["numbers"] else ReadAs.TICKS, old["numbers"])


def _column(old: Fields) -> Column:
    if "points" in old:
        return _term(old)
    as_numbers = replace(
        PLAIN_NUMBERS, missing=old.get("missing", ()), undetected=old["undetected"]
    )
    return _read(old["variable"], old["codes"] or (as_numbers if _is_own(old) else None))


def _read(variable: Variable, recoding: Recoding | None) -> Column:
    is_ticked = recoding is not None and recoding.kind == ReadAs.TICKS
    return Column.of(variable, tick_box(getattr(variable, "values", ())) if is_ticked else recoding)


def _is_own(old: Fields) -> bool:
    """Whether the numbers were read here, and not by a variable that was derived before."""
    return not isinstance(old["variable"].compute_value, Column)


def _term(old: Fields) -> Column:
    """It holds its `points` until its rule is rebuilt."""
    column, points = Column.of(old["variable"]), old["points"]
    values = np.arange(len(points), dtype=float) if column.classes else np.array(old["span"])
    seen = Seen(values, 1.0 * (values == old["usual"]), old["usual"], old["blank"], 0)
    column = replace(column, role=Role.ADJUSTED if old["is_needed"] else Role.FEATURE, seen=seen)
    vars(column)["points"] = points
    return column


def _rule(old: Fields) -> Rule:
    slopes = np.vstack([term.points for term in old["terms"]])
    return Rule(Schema(old["terms"]), old["n_known"], Linear(slopes, old["start"], old["classes"]))


def _schema(old: Fields) -> Schema:
    if "recodings" in old:
        recodings = dict(old["recodings"])
        return Schema(tuple(_read(v, recodings.get(i)) for i, v in enumerate(old["variables"])))
    return Schema(tuple(_read(*pair) for pair in old["variables"]))


def _derived(old: Fields) -> Derived:
    if "items" in old:
        score = Score(Schema(old["items"]), len(old["items"]), "", old["slopes"], old["offsets"])
        return Derived(Result(scores=(score,)), score.name)
    if "known" in old:
        result = Result(focus=old["known"][0], guess=old["rule"], shares=old["shares"])
        name = CONFIDENCE if old["is_confidence"] else PROBABLE.format(old["known"][0].name)
        return Derived(result, name)
    assigner, schema = old["assigner"], Schema((*old["reader"], *old["appended"]))
    mask = getattr(assigner, "shaping", None)
    shaping = np.arange(len(old["reader"])) if mask is None else np.flatnonzero(mask)
    groups = Nearest(schema, getattr(assigner, "n_known", 0), assigner, shaping, old.get("rule"))
    return Derived(Result(groups), CLUSTER)


def _result_of_model(rule: Rule, target: Variable) -> Result:
    """It knows only the ends of its numbers, and a row a whole range beyond one is unusual."""
    ends = np.reshape([column.seen.values for column in rule.schema if not column.classes], (-1, 2))
    cloud = Cloud(ends.mean(axis=1), np.ptp(ends, axis=1), np.eye(len(ends)), len(ends) / 4 + 2)
    result = Result(usual=Usual(rule.schema, rule.n_usual, cloud))
    if isinstance(target.compute_value, Derived) and target.compute_value.answer == CLUSTER:
        return replace(result, groups=rule, group_names=target.values)
    n_classes = 0 if rule.linear.classes is None else len(rule.linear.classes)
    return replace(result, focus=Column.of(target), guess=rule, shares=(1.0,) * n_classes)
