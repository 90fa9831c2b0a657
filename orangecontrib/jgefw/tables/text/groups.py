"""A line on each group: what sets it apart, and whether it can be presented."""

from collections.abc import Sequence

import numpy as np

from ...evaluation.grouping import Option
from ...ranking.steering import AUTO
from ...tuning import SHALLOW_VALLEY, VALLEY_BETWEEN_GROUPS
from ..notices import listed
from ..result.analysis import Analysis
from ..result.choice import Profile
from ..result.profiles import FEWEST_ROWS, NEARLY_ALL, NOTABLE

GROUP_TITLES = "Group", "Rows", "What sets it apart", "Stays together", "Can it be presented?"
OPTION_TITLES = "Groups", "The weakest stays together", "Groups that hold", "The largest has"
STAYS_TOGETHER = 0.7
_MAX_TRAITS = 3
# A smaller group has its rows listed.
_FEW_ROWS = 12
# A stretch is striking if it has this share of the group, and no more of the other rows.
_OWN_IN_STRETCH, _OTHERS_IN_STRETCH = 0.98, 1 / 3
# Of one group's standard deviation to another's.
_WIDER = 1.25


def summarize_groups(analysis: Analysis) -> list[tuple[str, ...]]:
    """Under the `GROUP_TITLES`. The last two are blank until the groups have been checked."""
    explanation, staying = analysis.explanation, analysis.staying
    if explanation is None or not analysis.has_groups:
        return []
    labels, names = explanation.labels, analysis.choice.result.group_names
    sizes = np.bincount(labels, minlength=len(names))
    telling = [profile for profile in explanation.profiles if profile.tells]
    lines: list[tuple[str, ...]] = []
    for group, name in enumerate(names):
        stays = "" if staying is None else f"{staying[group]:.0%}"
        if not sizes[group]:
            untold = "the kept features cannot tell it from the others; keep more to see it"
            lines.append((name, "0", untold, stays, "no, it is not told apart"))
            continue
        others = [own for own in range(len(names)) if own != group and sizes[own]]
        place = _place(labels == group, analysis.matrix.rows + 1)
        parts = _description(telling, group, others, names, analysis.groups.by_graph)
        sentence = "; ".join(filter(None, [*parts, place]))
        verdict = "" if staying is None else _verdict(analysis, staying[group], group)
        share = _percent(sizes[group] / sizes.sum())
        lines.append((name, f"{sizes[group]:,} ({share})", sentence, stays, verdict))
    return lines


def holds(staying: np.ndarray | float) -> np.ndarray:
    """As the figure is shown."""
    return np.round(staying, 2) >= STAYS_TOGETHER


def _verdict(analysis: Analysis, staying: float, group: int) -> str:
    assert analysis.explanation
    valley = analysis.explanation.valleys[group]
    if not holds(staying):
        fixed = (analysis.options or {}).get(analysis.groups.count)
        if analysis.choice.recipe.n_groups == AUTO and fixed and holds(fixed.staying).all():
            return "only if you fix the number"
        return "no, it shifts with the rows"
    if valley > VALLEY_BETWEEN_GROUPS:
        return "yes, it stands apart"
    return "yes, but it overlaps others" if valley > SHALLOW_VALLEY else "yes, as a slice only"


def option_cells(count: int, option: Option) -> tuple[str, ...]:
    """Under the `OPTION_TITLES`."""
    n_holding = f"{holds(option.staying).sum()} of {count}"
    return str(count), f"{option.staying.min():.0%}", n_holding, _percent(option.largest)


def grouping(analysis: Analysis) -> str:
    count = analysis.groups.count
    if count < 2:
        return "The rows form no clear groups."
    verb = "form" if analysis.choice.recipe.n_groups == AUTO else "were divided into"
    staying = np.ones(count) if analysis.staying is None else analysis.staying
    if n_weak := int((~holds(staying)).sum()):
        which = "which do" if n_weak == count else f"of which {n_weak} do{'es' * (n_weak == 1)}"
        return f"The rows {verb} {count} groups, {which} not stay together."
    if analysis.explanation and max(analysis.explanation.valleys) <= SHALLOW_VALLEY:
        return f"The rows {verb} {count} groups, which run into each other."
    return f"The rows {verb} {count} groups."


def _percent(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def _leading(profiles: Sequence[Profile], group: int) -> list[Profile]:
    """One for each column at most, and of a category an answer that the group has."""
    notable = [p for p in profiles if p.exact[group] or abs(p.shifts[group]) >= NOTABLE]
    notable.sort(key=lambda p: -abs(p.shifts[group]))
    exact = next((p for p in notable if p.exact[group]), None)
    by_column = {p.column: p for p in notable}
    for profile in sorted(notable, key=lambda p: p.shifts[group]):
        by_column[profile.column] = profile
    return sorted(by_column.values(), key=lambda p: p is not exact)[:_MAX_TRAITS]


def _description(
    profiles: Sequence[Profile],
    group: int,
    others: list[int],
    names: Sequence[str],
    are_curved: bool,
) -> list[str]:
    """Its traits, and if the nearest group has those too, what tells the two apart."""
    leading = _leading(profiles, group)
    traits = ", ".join(p.traits[group] for p in leading)
    spreads = [p.spreads for p in profiles if p.spreads is not None and are_curved]
    places = np.reshape([*(p.shifts for p in profiles), *spreads], (-1, len(names)))
    others = sorted(others, key=lambda own: np.linalg.norm(places[:, own] - places[:, group]))
    twins = [own for own in others if {*_leading(profiles, own)} == {*leading}]

    def is_told_from(other: int) -> bool:
        sign = np.sign([p.shifts[group] for p in leading])
        own, its = (sign * [p.shifts[one] for p in leading] for one in (group, other))
        has_own_value = any(p.exact[group] and not p.exact[other] for p in leading)
        return has_own_value or bool(((its < NOTABLE) & (own - its >= NOTABLE)).any())

    other = next((own for own in [*others[:1], *twins] if not is_told_from(own)), None)
    if other is None or not profiles:
        return [traits or "near the average"]
    best = max(profiles, key=lambda p: abs(p.shifts[group] - p.shifts[other]))
    gap = best.shifts[group] - best.shifts[other]
    if abs(gap) < max([NOTABLE, *(abs(own[group] - own[other]) for own in spreads)]):
        return [traits, _by_shape(profiles, group, other, names[other])]
    down, up = ("less often", "more often") if best.spreads is None else ("lower", "higher")
    way = up if gap > 0 else down
    figures = f"{best.typical[group]} against {best.typical[other]}"
    return [traits or "near the average", f"{way} {best.name} than {names[other]} ({figures})"]


def _by_shape(profiles: Sequence[Profile], group: int, other: int, name: str) -> str:
    """The two have about the same means, as one ring within another has."""
    spreads = [(p.name, p.spreads) for p in profiles if p.spreads is not None]
    for way, wide, narrow in ("farther from", group, other), ("nearer to", other, group):
        if columns := [column for column, own in spreads if own[wide] > _WIDER * own[narrow]]:
            return f"{way} the middle than {name} in {listed(columns, _MAX_TRAITS)}"
    return f"has about the means of {name}; the map shows how they lie"


def _place(members: np.ndarray, numbers: np.ndarray) -> str:
    """Where a group is in the file, if it keeps to one stretch, or is small enough to list."""
    # The stretch whose share of the members most exceeds its share of the other rows.
    size, n_others = int(members.sum()), int((~members).sum())
    balance = np.r_[0, np.where(members, n_others, -size).cumsum()]
    stop = int((balance - np.minimum.accumulate(balance)).argmax())
    start = stop - int(balance[stop::-1].argmin())
    inside, stretch = members[start:stop].sum(), f"rows {numbers[start]:,} to {numbers[stop - 1]:,}"
    if FEWEST_ROWS <= inside == size == stop - start <= NEARLY_ALL * len(members):
        return stretch
    if size <= _FEW_ROWS:
        return f"row{'s' * (size > 1)} {listed([*map(str, numbers[members])], _FEW_ROWS)}"
    is_narrow = stop - start - inside <= _OTHERS_IN_STRETCH * n_others
    if is_narrow and n_others > _FEW_ROWS and inside >= _OWN_IN_STRETCH * size:
        return f"{'mostly ' * bool(inside < size)}within {stretch}"
    return ""
