"""What Apply JGEFW says of a later table."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from ...explanation.seen import FEWEST, Seen
from ..notices import Notice, counted, figure, quoted
from ..reading.findings import CLUSTER, PROBABLE, UNUSUAL
from ..reading.schema import Column
from ..recipe import ReadAs
from ..result.applied import Applied, Validation
from ..result.changes import Gravity
from .asking import amount
from .themes import span_of

TITLES = "Column", "Then", "Now", "Note"
RANGES = "A range holds nine values in ten."
MAX_BARS, _MAX_MEANS = 12, 8
_TAIL, _N_RANGES = 0.05, 5
_FEWEST_FOR_ALPHA = 20
_IF_NEW = "This is a test only if the model was learned without these rows."


class Bars(NamedTuple):
    """For each label a pair of values, then and now. It is drawn against its entry in `sizes`."""

    title: str
    labels: list[str]
    values: np.ndarray
    are_shares: bool = False
    sizes: np.ndarray | float = 0


def what_happened(applied: Applied) -> str:
    """One sentence on the rows, and one on the column that changed most, if any did."""
    result, n_rows = applied.result, len(applied.annotated)
    done, values = "were checked", applied.answers[UNUSUAL]
    if applied.guesses is not None and result.focus:
        done, values = f"got a probable {quoted(result.focus.name)}", applied.guesses
    elif result.scores:
        done = "were scored"
        values = np.fmax.reduce([applied.answers[score.name] for score in result.scores])
    elif result.dropped:
        done = f"had {counted(len(result.dropped), 'dropped feature')} rebuilt"
        values = applied.answers[PROBABLE.format(result.dropped[0].name)]
    elif len(result.group_names) > 1:
        done, values = "were placed in their groups", applied.answers[CLUSTER]
    n_done = int(np.isfinite(values).sum())
    n_unusual = int((applied.answers[UNUSUAL][np.isfinite(values)] == 1).sum())
    rows = counted(n_rows, "row") if n_done == n_rows else f"{n_done:,} of {counted(n_rows, 'row')}"
    if n_rows == 1:
        done = done.replace("were", "was").replace("their groups", "its group")
    unusual = f", and {n_unusual or 'none'} of them {'are' if n_unusual > 1 else 'is'} unusual"
    if n_done < 2:
        unusual = f", and it is {'not ' * (not n_unusual)}unusual" if n_done else ""
    sentences = [f"{rows} {done}{unusual}."]
    if n_done < n_rows and applied.changes[0].gravity < Gravity.NOTABLE:
        sentences.append("A row gets no answer if too many of its cells are blank.")
    if changed := [change for change in applied.changes if change.gravity >= Gravity.NOTABLE]:
        sentences.append(changed[0].sentence)
    if n_more := len(changed[1:]):
        sentences.append(
            f"{counted(n_more, 'more column')} {'have' if n_more > 1 else 'has'} a note."
        )
    return " ".join(sentences)


def how_right(applied: Applied) -> str:
    """The model's own figure, if the table has the truth."""
    found, alphas = [*applied.validations.values()], np.array(applied.alphas)
    if applied.result.focus and found and (did := _how_well(own := found[0])):
        rows = f"{quoted(own.column.name)} is known in {counted(own.n_known, 'row')} here"
        if own.n_told < own.n_known:
            rows += f", of which {own.n_told:,} got an answer"
        return f"{rows}. The model {did}. {_IF_NEW}"
    if np.isfinite(alphas).any() and len(applied.annotated) >= _FEWEST_FOR_ALPHA:
        return f"In this table, alpha is {span_of(alphas[np.isfinite(alphas)])}."
    if applied.result.dropped and (shares := [o.recovered for o in found if o.recovered >= 0]):
        which = f"{len(shares):,} of the dropped features can be tested here"
        return f"{which}, and the model recovers {np.mean(shares):.0%} on average. {_IF_NEW}"
    return ""


def notices(applied: Applied) -> Iterator[Notice]:
    changed = [change for change in applied.changes if change.gravity]
    for gravity in sorted({change.gravity for change in changed}, reverse=True):
        first, *others = (change for change in changed if change.gravity == gravity)
        more = [first.cure, *(change.sentence for change in others[:MAX_BARS])]
        what = first.sentence + " Do not rely on the answers." * (gravity == Gravity.GRAVE)
        yield Notice(
            "warning" if gravity > Gravity.SLIGHT else "information", what, "\n".join(more)
        )


def _how_well(own: Validation) -> str:
    if own.column.classes:
        return f"tells it in {own.share:.0%} of them, if each class counts alike" * (own.share >= 0)
    explained = f"explains {own.share:.0%} of its variation, and " if own.share >= 0 else ""
    return f"{explained}is usually off by {amount(own.column, own.error)}"


def column_cells(applied: Applied) -> list[tuple[str, ...]]:
    """The needed columns and the dropped ones that are here, those that changed first."""
    rows: list[tuple[str, ...]] = []
    for change in applied.changes:
        column, note = change.column, change.finding
        if not note and column.name in applied.result.dropped.places:
            own = applied.validations.get(column.name)
            note = f"dropped; the model {did}" if own and (did := _how_well(own)) else "dropped"
        elif not note:
            note = "too few values to judge" if change.now.n_known < FEWEST else "no change found"
        rows.append((column.name, _held(column, column.seen), _held(column, change.now), note))
    return rows


def _held(column: Column, seen: Seen) -> str:
    if not len(seen.values):
        return "blank" if seen.gaps else ""
    if column.recoding.kind == ReadAs.NUMBERS:
        return " to ".join(dict.fromkeys(_apart(column, seen.span(_TAIL))))
    commonest = column.recoding.answers.get(seen.commonest, figure(seen.commonest))
    return f"{commonest} ({seen.shares.max():.0%})" if seen.n_known else f"mostly {commonest}"


def _apart(column: Column, values: Sequence[float] | np.ndarray) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    if column.variable.is_time:
        return [*map(column.variable.str_val, np.round(values))]
    texts = ([f"{value:,.{digits}g}" for value in values] for digits in range(4, 16))
    ways = chain([[*map(figure, values)]], texts)
    return next((way for way in ways if len({*way}) == len({*values})), [*map(str, values)])


def bars(applied: Applied) -> Bars:
    result, answers = applied.result, applied.answers
    if result.guess and result.focus and applied.guesses is not None:
        title, classes = PROBABLE.format(result.focus.name), result.focus.classes
        if classes:
            return _shares(title, classes, result.guess.told, applied.guesses)
        return _ranges(result.focus, result.guess.told, applied.guesses)
    if result.scores:
        means = [(own.told.mean, Seen.of(answers[own.name]).mean) for own in result.scores]
        return Bars("Mean scores", [own.name for own in result.scores], np.array(means))
    if columns := [column for column in result.dropped if not column.classes][:_MAX_MEANS]:
        means = [(c.seen.mean, Seen.of(answers[PROBABLE.format(c.name)]).mean) for c in columns]
        names = [column.name for column in columns]
        sizes = np.abs([column.seen.span(_TAIL) for column in columns]).max(axis=1, keepdims=True)
        sizes = np.fmax(sizes, np.abs(means).max(axis=1, keepdims=True))
        return Bars("Rebuilt means", names, np.array(means), sizes=sizes)
    assert result.groups
    return _shares(
        "Groups", dict(enumerate(result.group_names)), result.groups.told, answers[CLUSTER]
    )


def _shares(title: str, classes: dict[float, str], then: Seen, now: np.ndarray) -> Bars:
    codes = np.array([*classes])
    pairs = [_between(seen, codes - 0.5, codes + 0.5) for seen in (then, Seen.of(now, True))]
    shown = np.sort(np.argsort(-np.fmax(*pairs), kind="stable")[:MAX_BARS])
    return Bars(title, [classes[code] for code in codes[shown]], np.transpose(pairs)[shown], True)


def _ranges(column: Column, then: Seen, now: np.ndarray) -> Bars:
    """Each held about as many rows at first."""
    basis = then if then.n_known else Seen.of(now)
    levels = np.arange(1, _N_RANGES) / _N_RANGES
    cuts = np.unique(basis.quantiles(levels)) if basis.n_known else np.zeros(1)
    lows, highs, known = np.r_[-np.inf, cuts], np.r_[cuts, np.inf], np.sort(now[np.isfinite(now)])
    counts = known.searchsorted(highs, "right") - known.searchsorted(lows, "right")
    shares = np.c_[_between(then, lows, highs), counts / (len(known) or np.nan)]
    ends = _apart(column, cuts)
    labels = [f"up to {ends[0]}", *map(" to ".join, pairwise(ends)), f"over {ends[-1]}"]
    return Bars(PROBABLE.format(column.name), labels, shares, True)


def _between(seen: Seen, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    return seen.up_to(highs) - seen.up_to(lows) if seen.n_known else np.full(len(lows), np.nan)
