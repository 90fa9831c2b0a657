"""The themes and their items in words and figures, for the window, the report and the command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...ranking.steering import AUTO
from ..notices import Notice, counted, figure, listed, named, quoted
from ..result.analysis import Analysis
from ..result.key import Key
from ..result.short_form import Evidence, Scales

# Members are listed until their names fill about two lines.
FEWEST_MEMBERS, MOST_MEMBERS, MEMBERS_LENGTH = 3, 20, 150
SOUND = 0.7
# Wild cells are named if they move an alpha by this much.
DECISIVE = 0.05

FIGURE_TITLES = "Alpha", "Alpha of kept", "Short vs. full", "Held-out alpha", "Held-out vs. full"
ITEM_TITLES = "Item", "Kept", "Mean", "SD", "With the rest", "Alpha without it"
Cells = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class ThemeSummary:
    """`members` are the strongest, with (-) on the reversed. The figures are by their titles."""

    title: str
    representative: str
    size: int
    n_kept: int
    members: str
    figures: dict[str, float]
    ranges: dict[str, np.ndarray]

    def cell(self, title: str, with_range: bool) -> str:
        text = two_places(self.figures.get(title, np.nan))
        has_range = text and with_range and title in self.ranges
        return f"{text} ({span_of(self.ranges[title])})" if has_range else text


def summarize_themes(analysis: Analysis) -> list[ThemeSummary]:
    if not analysis.is_ranked:
        return []
    typical = analysis.choice.key.typical(analysis.steered, 1)
    themes, kept, summaries = analysis.choice.key.themes, analysis.columns.fitted(analysis.kept), []
    for theme, (title, best) in enumerate(zip(analysis.choice.key.titles, typical, strict=True)):
        members, n_kept = themes.members(theme), int((themes.of[kept] == theme).sum())
        names = [_item(analysis, i, is_short=True) for i in members[:MOST_MEMBERS]]
        fitting = np.cumsum([len(name) + 2 for name in names]) <= MEMBERS_LENGTH
        del names[max(FEWEST_MEMBERS, int(fitting.sum())) :]
        rest = f" and {len(members) - len(names):,} more" * (len(members) > len(names))
        figures, ranges = {}, {}
        if own := analysis.choice.scales.evidence.get(theme):
            short = own.scale.alpha(own.kept), own.scale.short_with_full(own.kept)
            found = zip(FIGURE_TITLES, (own.scale.alpha(), *short, *own.held_out), strict=True)
            figures = {term: value for term, value in found if np.isfinite(value)}
            for term in (FIGURE_TITLES[2], FIGURE_TITLES[4]) * own.is_whole:
                figures.pop(term, None)
            alphas = own.scale.alpha_range(), own.scale.alpha_range(own.kept)
            ranges = dict(zip(FIGURE_TITLES, alphas, strict=False))
        name = analysis.columns.names.part(analysis.columns.scored[best].name)
        listing = ", ".join(names) + rest
        summaries.append(ThemeSummary(title, name, len(members), n_kept, listing, figures, ranges))
    return summaries


def theme_cells(themes: Sequence[ThemeSummary], with_ranges: bool = False) -> Cells:
    """A figure has a column if some theme has that figure."""
    titles = [title for title in FIGURE_TITLES if any(title in own.figures for own in themes)]
    rows = [
        [
            own.title,
            f"{own.n_kept:,} of {own.size:,}",
            *(own.cell(title, with_ranges) for title in titles),
            own.members,
        ]
        for own in themes
    ]
    return ["Theme", "Kept", *titles, "Members, most typical first"], rows


def item_cells(analysis: Analysis, theme: int, members: np.ndarray) -> Cells:
    """For some columns of the fit, which are members of that theme."""
    own = analysis.choice.scales.evidence.get(theme)
    figures: dict[int, list[str]] = {}
    if own:
        answers, shown = own.items.answers, two_places if own.items.span else figure
        columns = (
            map(shown, np.nanmean(answers, axis=0)),
            map(shown, np.nanstd(answers, axis=0, ddof=1)),
            map(two_places, own.scale.with_rest()),
            map(two_places, own.scale.alpha_without()),
        )
        figures = {i: row for i, *row in zip(own.columns, *columns, strict=True)}
    kept, blank = set(analysis.columns.fitted(analysis.kept)), [""] * 4 * bool(own)
    rows = [[_item(analysis, i), "kept" * (i in kept), *figures.get(i, blank)] for i in members]
    return list(ITEM_TITLES[: 2 + len(blank)]), rows


def correlation_cells(key: Key, scales: Scales) -> Cells:
    titles = [key.titles[theme] for theme in scales.evidence]
    pairs = zip(titles, np.where(np.eye(len(titles)), np.nan, scales.correlations), strict=True)
    return ["", *titles], [[title, *map(two_places, row)] for title, row in pairs]


def scoring_lines(scales: Scales) -> Iterator[str]:
    """Each score as a formula."""
    for score in scales.scores:
        terms = []
        for item, slope, offset in zip(score.schema, score.slopes, score.offsets, strict=True):
            name, answers = f'"{item.name}"', item.recoding.answers
            if answers.keys() == {0, 1}:
                name += f" (1 for {quoted(answers[1])})"
            if abs(slope) != 1:
                terms.append(f"({name} - {-offset / slope:.5g}) / {1 / slope:.4g}")
            else:
                terms.append(name if slope > 0 else f"{offset:g} - {name}")
        yield f"{score.name} is the mean of {listed(terms, len(terms))}."


def scales_line(scales: Scales) -> str:
    """The first line of a short form."""
    alphas, following = _held_out(scales)
    shortened = np.array([own.held_out[1] for own in scales.evidence.values() if not own.is_whole])
    if not np.isfinite(shortened).any():
        have = "scale has an alpha" if len(alphas) == 1 else f"{len(alphas)} scales have alphas"
        return f"The {have} of {span_of(alphas)}, with every item kept."
    corrected = f"at {span_of(shortened[np.isfinite(shortened)])}, corrected for overlap."
    if len(following) == 1:
        alpha = f" has an alpha of {span_of(alphas)}, and" if len(alphas) else ""
        return f"The short scale{alpha} follows the full one {corrected}"
    if not len(alphas):
        return f"The {len(following)} single items follow their full scales {corrected}"
    have = f"have alphas of {span_of(alphas)}"
    return f"The {len(following)} short scales {have}, and follow the full ones {corrected}"


def scales_basis(analysis: Analysis) -> str:
    alphas, following = _held_out(analysis.choice.scales)
    sentences = ["The figures are from respondents who had no part in choosing the items."]
    if n_weak := int((alphas.round(2) < SOUND).sum()):
        are = "alpha is" if n_weak == 1 else "alphas are"
        sentences.append(f"{n_weak} {are} under {SOUND}; more items per theme may help.")
    elif not len(alphas):
        sentences.append("An alpha takes two or more items per theme.")
    if n_untested := len(analysis.choice.key.own) - len(following):
        sentences.append(f"They leave out {counted(n_untested, 'theme')} that could not be tested.")
    if n_loose := int(np.isnan(analysis.themes[analysis.choice.allowed]).sum()):
        sentences.append(f"{counted(n_loose, 'feature')} belong{'s' * (n_loose == 1)} to no theme.")
    return " ".join(sentences)


def coverage(analysis: Analysis) -> str:
    themes = summarize_themes(analysis)
    missed = [quoted(theme.representative) for theme in themes if not theme.n_kept]
    more = " There may be more than were sought." * analysis.choice.key.themes.may_be_more
    if missed:
        covered = f"{len(themes) - len(missed) or 'none'} of {counted(len(themes), 'theme')}"
        which = f"{'those' if len(missed) > 1 else 'that'} of {listed(missed, limit=2)}"
        return f"The choice covers {covered}, and misses {which}.{more}"
    if len(themes) < 2:
        return ""
    every = str(len(themes)) if more else "both" if len(themes) == 2 else f"all {len(themes)}"
    return f"The choice covers {every} themes.{more}"


def on_themes(analysis: Analysis) -> Iterator[Notice]:
    key, recipe = analysis.choice.key, analysis.choice.recipe
    asked, n_found = recipe.n_themes, len(analysis.steered.themes.sizes)
    if asked != AUTO and 0 < n_found < int(asked) and not key.is_pasted:
        text = f"The features form only {counted(n_found, 'theme')}, and not the {asked} asked for."
        yield Notice("warning", text, "To make another, move some features to a new theme.")
    if key.unknown and not recipe.is_frozen:
        yield Notice(
            "warning",
            f"In your key, but not among the scored features: {named(key.unknown)}.",
            "The rest of the key is used. Correct the spelling and paste it again, or move the "
            "feature to its theme.",
        )
    for theme, title in enumerate(key.titles if recipe.is_per_theme else ()):
        if lacking := key.lacking(theme, recipe.listed):
            yield Notice(
                "warning",
                f"{quoted(title)} gets no score without {named(lacking)}.",
                "Such an item is absent, left out, or the same in all rows. To score a few new "
                "respondents, use the first table's Model in Apply JGEFW.",
            )
    if opposed := [key.schema[i].name for i in np.flatnonzero(key.themes.strength < 0)]:
        yield Notice(
            "warning",
            f"With your directions, a scale's other items disagree with {named(opposed)}.",
            "If the file has such items reversed already, select them and press Reverse Them.",
        )
    if lost := [name for name in key.lost if not name.isdecimal()]:
        yield Notice(
            "warning",
            f"No theme is now the one that you named {named(lost)}.",
            "Such a name returns if its theme does, and is forgotten once you change any theme.",
        )
    for theme, own in analysis.choice.scales.evidence.items():
        if abs(own.alpha_without_wild - own.scale.alpha()) >= DECISIVE:
            cells = listed(_wild_cells(analysis, own), 5)
            yield Notice(
                "warning",
                f"The alpha of {quoted(key.titles[theme])} is {own.scale.alpha():z.2f}, "
                f"but {own.alpha_without_wild:z.2f} without {cells}.",
                "If such a value is a typing error or a code, correct or empty it in the file.",
            )


def two_places(figure: float) -> str:
    return f"{figure:z.2f}" if np.isfinite(figure) else ""


def _wild_cells(analysis: Analysis, own: Evidence) -> list[str]:
    numbers, items = analysis.matrix.rows[analysis.fit.prepared.sampled] + 1, own.items
    return [
        f"{items.answers[row, k]:g} in row {numbers[row]:,} of "
        + quoted(analysis.columns.scored[own.columns[k]].name)
        for row, k in np.argwhere(items.wild)
    ]


def _item(analysis: Analysis, i: int, is_short: bool = False) -> str:
    names, name = analysis.columns.names, analysis.columns.scored[i].name
    return (names.short if is_short else names.part)(name) + " (-)" * bool(
        analysis.choice.key.themes.sign[i] < 0
    )


def _held_out(scales: Scales) -> list[np.ndarray]:
    figures = np.array([own.held_out for own in scales.evidence.values()])
    return [column[np.isfinite(column)] for column in figures.T]


def span_of(figures: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(map(two_places, (figures.min(), figures.max()))))
