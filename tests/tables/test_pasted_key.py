"""An author's own key, pasted from a spreadsheet, and items that are reversed by hand."""

import numpy as np
import pytest

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.notices import Unusable
from orangecontrib.jgefw.tables.reading.pasted_key import read_key
from orangecontrib.jgefw.tables.recipe import FROZEN, Recipe
from orangecontrib.jgefw.tables.result.frozen import freeze
from orangecontrib.jgefw.tables.result.key import NEW_THEME, NO_THEME
from orangecontrib.jgefw.tables.result.outputs import annotated_table
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.form_method import form_method
from orangecontrib.jgefw.tables.text.headline import headline
from orangecontrib.jgefw.tables.text.themes import summarize_themes
from tests.sample_tables import names_of, table_of, with_values
from tests.tables.test_own_themes import members, ratings, said, scales, shortened, theme_of

NAMES = ["q1", "q2", "q3", "q4"]
FORM = {"Calm": {"q1": 1, "q2": -1}, "Warm": {"q3": 1, "q4": 1}}
SPELLINGS = (
    "R| r|F (R)| yes|no Y|N Ja|Nein TRUE|FALSE WAHR|FALSCH -1|1 -1|+1 1|0 1| x| -|+ -| R|- "
    "\u2212|+ reversed|normal reverse-scored|forward negative|positive"
)
KEY = "a1,Calm\na2,Calm\na3,Calm\na4,Calm,R\nb1,Warm,R\nb2,Warm,R\nb3,Warm,R\nb4,Warm"
KEYED = {"Calm": {"a1", "a2", "a3", "a4 (-)"}, "Warm": {"b1 (-)", "b2 (-)", "b3 (-)", "b4"}}


def read(text):
    return {own.name: dict(own.fixed) or own.moved for own in read_key(text, NAMES)}


def edited(analysis, edit, *arguments, per_theme=2):
    saved = getattr(analysis.choice.key, edit)(*arguments)
    return shortened(analysis.data, per_theme, own_themes=saved)


@pytest.mark.parametrize("header", ["", "Item\tScale\tReversed?\r\n"])
@pytest.mark.parametrize("marks", SPELLINGS.split())
def test_the_usual_spellings_of_reversed(header, marks):
    yes, no = marks.split("|")
    rows = f"q1\tCalm\t{no}\r\nq2\tCalm\t{yes}\r\nq3\tWarm\t{no}\r\nq4\tWarm\t{no}\r\n"
    assert read(header + rows) == FORM


@pytest.mark.parametrize(
    "text",
    [
        "q1;Calm\nq2;Calm;R\nq3;Warm\nq4;Warm",
        "\n Q1 ,Calm\nq2,calm ,R\n\nq3,Warm\nq4,Warm\nq4,Warm\nage,",
        "\tScale\tItem\n\tCalm\tq1\n\tCalm\tq2\tR\n\tWarm\tq3\n\tWarm\tq4",
        'q1\tCalm\t\t"I am\ncalm"\nq2\tCalm\tR\tI fret\nq3\tWarm\nq4\tWarm',
    ],
)
def test_other_layouts(text):
    assert read(text) == FORM


def test_ones_throughout_reverse_nothing_and_an_unknown_first_item_is_no_header():
    assert read("q0\tCalm\t1\nq1\tCalm\t1") == {"Calm": {"q0": 1, "q1": 1}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no two columns"),
        ("q1\nq2", "no two columns"),
        ('"' + "x" * 200_000, "no two columns"),
        ("z1\tCalm\nz2\tCalm", "no feature of this table"),
        ("q1\t\nq2\t", "no feature of this table"),
        ("q1\tCalm\t1\nq2\tCalm\t2", 'third column has "2"'),
        ("q1\tCalm\nq1\tWarm", '"q1" two scales'),
    ],
    ids=range(7),
)
def test_what_is_no_key_is_refused_with_its_cause(text, cause):
    with pytest.raises(Unusable, match=cause):
        read(text)


def test_the_key_replaces_the_found_themes_and_gives_the_scores():
    analysis, X = edited(shortened(ratings()), "pasted", KEY, per_theme=4), ratings().X
    assert members(analysis) == KEYED and "your" not in said(analysis)
    expected = np.c_[6 - X[:, 4:7], X[:, 7]].mean(axis=1)
    np.testing.assert_allclose(annotated_table(analysis).get_column("Warm score"), expected)


def test_without_a_third_column_the_answers_tell_what_is_reversed():
    analysis = edited(shortened(ratings()), "pasted", "a1\tCalm\na2\tCalm\na4\tCalm")
    assert members(analysis) == {"Calm": {"a1", "a2", "a4 (-)"}}


def test_an_unknown_item_is_named_and_a_second_paste_loses_nothing():
    plain = shortened(ratings())
    named = edited(plain, "renamed", theme_of(plain, "c1"), "Mine")
    misspelled = edited(named, "pasted", KEY.replace("a3", "a33"))
    assert 'not among the scored features: "a33"' in said(misspelled)
    assert members(misspelled)["Calm"] == {"a1", "a2", "a4 (-)"}
    mended = edited(misspelled, "pasted", "a3,Calm,")
    assert members(mended) == KEYED | {"Mine": {"c1", "c2", "c3", "c4 (-)"}}
    assert "key" not in said(mended)


def test_a_direction_holds_against_the_answers_but_is_pointed_out():
    plain = shortened(ratings())
    theme = theme_of(plain, "a1")
    analysis = edited(plain, "reversed", theme, ["a1"], per_theme=3)
    summary = summarize_themes(analysis)[theme]
    assert set(summary.members.split(", ")) == {"a1 (-)", "a2", "a3", "a4 (-)"}
    assert 'disagree with "a1"' in said(analysis) and 0 not in analysis.kept
    X = ratings().X[:, :4] * [-1, 1, 1, -1]
    alpha = 4 / 3 * (1 - X.var(axis=0).sum() / X.sum(axis=1).var())
    assert summary.figures["Alpha"] == pytest.approx(alpha)
    assert members(edited(analysis, "turned", theme))[summary.title] == {
        "a1",
        "a2 (-)",
        "a3 (-)",
        "a4",
    }
    assert members(edited(analysis, "reversed", theme, ["a1"])) == members(plain)


def test_an_item_that_is_moved_into_a_pasted_scale_takes_its_direction():
    keyed = edited(shortened(ratings()), "pasted", KEY.replace("b3,Warm,R", ""))
    assert members(edited(keyed, "moved", ["b3"], 1)) == KEYED


@pytest.mark.parametrize("to", [NO_THEME, NEW_THEME])
@pytest.mark.parametrize("n_items", [5, 13])
def test_moving_items_out_never_reverses_a_theme(to, n_items):
    names = list("bcdefghijklmn"[:n_items])
    signs = np.where(np.arange(n_items) % 2, -1, 1)
    plain = shortened(table_of(scales(1, n_items, 300) * signs, names))
    for leaving in names[:1], names[:-1:2]:
        before, after = (own.signs for own in (plain, edited(plain, "moved", leaving, to)))
        staying = ~np.isin(names, leaving)
        np.testing.assert_equal(after[staying], before[staying])


def test_the_paragraph_of_method_says_what_was_done():
    def method(analysis):
        return " ".join(form_method(analysis))

    found = method(plain := shortened(ratings()))
    assert "6 of the 12 items in 3 scales were kept, from the answers of 300" in found
    assert "varimax" in found and "(3 in all) as their correlations" in found
    assert "authors" not in found and "adjusted" not in found
    keyed = method(edited(plain, "pasted", KEY))
    assert "4 of the 8 items in 2 scales" in keyed and "varimax" not in keyed
    assert "authors' key" in keyed and "(4 in all) as the authors specified" in keyed
    assert "reassigned" in method(edited(plain, "moved", ["a1"], NO_THEME))
    assert "direction of 1" in method(edited(plain, "reversed", theme_of(plain, "a1"), ["a1"]))
    steered = shortened(ratings(), n_themes=3, marks={"a1": Mark.NEVER}, adjust_for=("stray",))
    for words in "number was given", "barred", "adjusted for stray":
        assert words in method(steered)


def test_merged_cells_name_a_scale_once_and_dashes_throughout_reverse_nothing():
    assert read("q1\tCalm\t\nq2\t\tR\nq3\tWarm\t\nq4\t\t") == FORM
    assert read("q1\tCalm\t-\nq2\tCalm\t-") == {"Calm": {"q1": 1, "q2": 1}}


def test_a_corrected_key_takes_an_item_away_and_a_move_ends_the_warning_and_is_reported():
    keyed = edited(shortened(ratings()), "pasted", KEY)
    assert "reassigned" not in " ".join(form_method(keyed))
    assert members(edited(keyed, "pasted", KEY.replace("a3,Calm\n", "")))["Calm"] == {
        "a1",
        "a2",
        "a4 (-)",
    }
    misspelled = edited(shortened(ratings()), "pasted", KEY.replace("a3", "a33"))
    mended = edited(misspelled, "moved", ["a3"], 0)
    assert members(mended) == KEYED and "key" not in said(mended)
    assert "reassigned" in " ".join(form_method(mended))


def frozen_form():
    analysis = edited(shortened(ratings()), "pasted", KEY, per_theme=4)
    kept = [analysis.variables[j] for j in analysis.kept]
    themes = analysis.choice.key.pinned(names_of(kept), analysis.choice.scales.ends)
    return Recipe(count=FROZEN, frozen=freeze(kept), is_frozen_form=True, own_themes=themes)


def test_a_frozen_form_turns_its_items_as_before_when_nobody_gives_the_top_answer():
    later = ratings()[(ratings().X[:, 4:8] < 5).all(axis=1)]
    scores = annotated_table(analyze(later, frozen_form())).get_column("Warm score")
    np.testing.assert_allclose(scores, np.c_[6 - later.X[:, 4:7], later.X[:, 7]].mean(axis=1))


def test_a_frozen_scale_has_no_score_without_one_of_its_items():
    data = ratings()
    constant = with_values(data, np.where(np.arange(data.X.shape[1]) == 0, 3, data.X))
    for later in constant, data[:, 1:]:
        analysis = analyze(later, frozen_form())
        assert [score.name for score in analysis.choice.result.scores] == ["Warm score"]
        assert '"Calm" gets no score without "a1"' in said(analysis)


def test_a_scale_that_is_kept_whole_is_not_compared_with_itself():
    analysis = edited(shortened(ratings()), "pasted", KEY, per_theme=4)
    assert headline(analysis).endswith("with every item kept.")
    assert not any("full" in title for own in summarize_themes(analysis) for title in own.figures)
    assert "Levy" not in " ".join(form_method(analysis))


def test_an_answer_that_only_other_scales_had_is_scored_next_month():
    data = ratings()
    first = edited(shortened(data[(data.X[:, 4:8] < 5).all(axis=1)]), "pasted", KEY, per_theme=4)
    scores = first.choice.result.apply(data)["Warm score"]
    assert np.ptp(scores - np.c_[-data.X[:, 4:7], data.X[:, 7]].mean(axis=1)) < 1e-9
