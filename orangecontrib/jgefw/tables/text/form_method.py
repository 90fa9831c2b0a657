"""How a short form was made, as a paragraph for a paper."""

from collections.abc import Iterator

import numpy as np

from ...ranking.steering import AUTO
from ..notices import counted, listed
from ..result.analysis import Analysis
from ..result.short_form import MAX_ROWS_HELD_OUT


def form_method(analysis: Analysis) -> Iterator[str]:
    key, recipe, prepared = analysis.choice.key, analysis.choice.recipe, analysis.fit.prepared
    n_used, is_item = len(prepared.sampled), key.themes.of >= 0
    yield (
        f"With Orange3-JGEFW, {is_item[analysis.columns.fitted(analysis.kept)].sum():,} of the "
        f"{is_item.sum():,} items in {counted(len(key.own), 'scale')} were kept, from the answers "
        f"of {'a random sample of ' * (n_used < len(analysis.matrix.rows))}{n_used:,} respondents."
    )
    if key.is_pasted:
        yield "The authors' key assigned the items to the scales."
        if any(own.is_amended for own in key.own):
            yield "They then reassigned some items."
    else:
        yield (
            "The scales were found by a varimax rotation of the principal components, after which "
            "each item joined the scale whose other items it followed best."
        )
        yield "Close scales were merged." if recipe.n_themes == AUTO else "Their number was given."
        if not np.array_equal(key.themes.of, analysis.steered.themes.of):
            yield "The authors then reassigned some items."
    n_fixed, source = key.is_fixed.sum(), "their correlations showed"
    if n_fixed == is_item.sum():
        source = "the authors specified"
    elif n_fixed:
        source += f", but the authors specified the direction of {n_fixed:,}"
    yield f"Items were reverse-scored ({(key.themes.sign < 0).sum():,} in all) as {source}."
    if recipe.is_frozen:
        yield "The kept items were given as a fixed list."
    else:
        items = counted(recipe.n_per_theme, "item")
        yield f"Each scale kept up to {items}, by how well they followed its other items."
    if analysis.choice.marks:
        yield "The authors required or barred some items, which could only lower held-out figures."
    adjusted = [*recipe.adjusted_in(analysis.data.domain), *["overall size"] * recipe.adjust_size]
    if adjusted:
        yield f"The choice, but no figure, was adjusted for {listed(adjusted, len(adjusted))}."
    evidence = analysis.choice.scales.evidence.items()
    if unlike := [key.titles[theme] for theme, own in evidence if own.items.is_standardized]:
        yield f"The items of {listed(unlike, len(unlike))} were standardized."
    some = f"{MAX_ROWS_HELD_OUT:,}" if len(prepared.rows) > MAX_ROWS_HELD_OUT else "the"
    yield (
        "Reliability is Cronbach's alpha from pairwise covariances, with Feldt's (1965) 95% "
        "confidence interval."
    )
    if not all(own.is_whole for _, own in evidence):
        yield (
            "The correlation of a short scale with the full one was corrected for their overlap "
            "(Levy, 1967), taking as each item's reliability its squared correlation with the "
            "other items over their standardized alpha, and at most that correlation."
        )
    yield (
        f"For the held-out figures, one half of {some} respondents chose as many items from the "
        f"same scales and the other half was measured, in {len(analysis.halves.tests)} random "
        "splits. Their mean is reported, or the figure of all respondents if that is lower."
    )
