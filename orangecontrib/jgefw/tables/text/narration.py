"""What JGEFW Steps says of a step. Every figure is measured between two states of the solver."""

from collections.abc import Iterator

import numpy as np

from ..notices import Notice, counted, quoted
from ..result.trace import UPDATES, Part, Trace
from .trust import ending


def parts_updated(before: int, after: int) -> list[Part]:
    return [Part(step % UPDATES) for step in range(before, after)]


def place(step: int, stride: int) -> str:
    """`stride` is the number of updates in a step."""
    if not step:
        return "Start"
    iteration, update = (count + 1 for count in divmod(step - 1, UPDATES))
    return f"Iteration {iteration}" + (f", update {update} of {UPDATES}" if stride == 1 else "")


def sentence(trace: Trace, before: int, after: int) -> str:
    """What the one update, or the one iteration, between two steps has changed; or the run."""
    match parts_updated(before, after):
        case []:
            told = _start(trace)
        case _ if after == trace.last:
            told = _whole_run(trace)
        case [Part.EMBEDDING]:
            followed = "the graph" + " and the weights" * (not trace.is_cut)
            told = f"the embedding followed {followed}, and {_moved(trace, before)}"
        case [Part.GRAPH]:
            told = f"the graph followed the embedding, and {_relinked(trace, before)}"
        case [Part.WEIGHTS] if trace.is_cut:
            told = _reweighted(trace, before)
        case [Part.WEIGHTS]:
            told = f"the weights followed the embedding, and {_reweighted(trace, before)}"
        case _:
            told = (
                f"in the embedding {_moved(trace, before)}; {_relinked(trace, before + 1)}; "
                f"and {_reweighted(trace, before + 2)}"
            )
    return f"{place(after, after - before)}: {told}."


def graph_caption(trace: Trace, step: int) -> str:
    links, pieces = counted(trace.links(step).nnz, "link"), counted(trace.n_pieces(step), "piece")
    return f"{links}, in {pieces}."


def crossing_caption(trace: Trace, step: int, categories: np.ndarray) -> str:
    """`categories` has a number for each point, or NaN."""
    first, second = (categories[ends] for ends in trace.links(step).nonzero())
    count = int((abs(first - second) > 0).sum())
    return f"{count:,} {'joins' if count == 1 else 'join'} different colors."


def weights_caption(trace: Trace, step: int) -> str:
    if trace.is_cut:
        return "They take no part in the cutting."
    n_used, n_weighed = len(trace.analysis.columns.used), len(trace.contenders)
    n_left = int((trace.weights(step) > 0).sum())
    text = (
        f"{n_left:,} of {counted(n_weighed, 'feature')} {'has' if n_left == 1 else 'have'} weight."
    )
    if n_used > n_weighed:
        return f"{text}\n{n_used - n_weighed:,} more: set aside beforehand."
    return text


def objective_caption(trace: Trace, step: int) -> str:
    if trace.is_cut:
        return f"Separation is {trace.frames[step].beta:,.4g}, and the objective rises with it."
    return ending(trace.analysis) if step == trace.last else ""


def notices(trace: Trace) -> Iterator[Notice]:
    analysis, fit = trace.analysis, trace.analysis.fit
    n_rows, n_sampled = len(analysis.matrix.rows), len(fit.prepared.sampled)
    yield from analysis.matrix.notices
    if n_sampled < n_rows:
        yield Notice(
            "information",
            f"Fitted on a random sample of {n_sampled:,} of the {n_rows:,} rows.",
            "The other rows have missing values in Embedding. The JGEFW widget finds the same "
            f"weights if Rows at most is set to {n_sampled:,}.",
        )
    if len(trace.rows) < n_sampled:
        yield Notice(
            "information",
            f"Equal or nearly equal rows count once, so {n_sampled:,} rows make "
            f"{len(trace.rows):,} points.",
        )
    is_fixed = not isinstance(analysis.choice.recipe.n_groups, str)
    if is_fixed and fit.settings.weighted_target and not trace.is_cut:
        yield Notice(
            "information",
            "In our model, the number of groups changes only the groups found at the end.",
            "Choose them under Color, or tick Cut into groups. In the published model it shapes "
            "the embedding too.",
        )


def _start(trace: Trace) -> str:
    links = round(np.count_nonzero(trace.frames[0].S) / len(trace.rows))
    return (
        f"each row has chosen about {counted(links, 'similar row')} to link to, the embedding is "
        "made from those links, and the weight is spread evenly"
    )


def _whole_run(trace: Trace) -> str:
    cut, made = trace.links_lost(0, trace.last).nnz, trace.links_lost(trace.last, 0).nnz
    heaviest = quoted(trace.short_name(int(np.nanargmax(trace.weights(trace.last)))))
    last = f"{heaviest} got the most weight"
    if trace.is_cut:
        last = f"{len(trace.directions)} were asked for"
    return (
        f"the end. Over the whole run, {counted(cut, 'link')} went and {made:,} came, the graph "
        f"went from {counted(trace.n_pieces(0), 'piece')} to {trace.n_pieces(trace.last):,}, and "
        f"{last}"
    )


def _moved(trace: Trace, before: int) -> str:
    old, new = (frame.F - frame.F.mean(axis=0) for frame in trace.frames[before : before + 2])
    share = float(np.linalg.norm(new - old) / (np.linalg.norm(old) or 1))
    return f"the rows moved by {_percent(share)} of their spread"


def _relinked(trace: Trace, before: int) -> str:
    cut, made = trace.links_lost(before, before + 1).nnz, trace.links_lost(before + 1, before).nnz
    if cut or made:
        return f"{counted(cut, 'link')} {'was' if cut == 1 else 'were'} cut and {made:,} made"
    old, new = trace.frames[before : before + 2]
    share = abs(new.S - old.S).sum() / 2 / len(old.S)
    return f"the same links remain, with {_percent(share)} of their strength shifted"


def _reweighted(trace: Trace, before: int) -> str:
    if trace.is_cut:
        old, new = (frame.beta for frame in trace.frames[before : before + 2])
        if new == old:
            return "Separation stayed as it was"
        pieces, way = ("few", "rose") if new > old else ("many", "fell")
        return f"with too {pieces} pieces, Separation {way} to {new:,.4g}"
    change = np.nan_to_num(trace.weights(before + 1) - trace.weights(before))
    if change.max() < 1e-9:
        return "no weight moved"
    winner = quoted(trace.short_name(int(change.argmax())))
    return f"{_percent(abs(change).sum() / 2)} of the weight moved, with {winner} gaining most"


def _percent(share: float) -> str:
    if share < 0.001:
        return "less than 0.1%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"
