"""A file's ranking and the widget's messages, as text for a terminal."""

import re
import sys
import warnings
from pathlib import Path
from typing import TextIO

from Orange.data import FileFormat, Table
from sklearn.exceptions import ConvergenceWarning

from .ranking.steering import Mark
from .tables.notices import named, quoted
from .tables.recipe import Recipe
from .tables.result.analysis import Analysis
from .tables.steps import analyze
from .tables.text.asking import rows_to_check
from .tables.text.features import feature_cells, shared_lines
from .tables.text.groups import summarize_groups
from .tables.text.headline import headline
from .tables.text.messages import messages
from .tables.text.source import stem_lines, unscored
from .tables.text.themes import summarize_themes
from .tables.text.trust import ending, trust

# What a terminal obeys instead of showing: control codes, and marks that reorder or break a line.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def print_ranking(file: str, recipe: Recipe) -> int:
    """Returns the command's exit status."""
    with warnings.catch_warnings():
        # What it warns of is among the messages below, in plain words.
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            with warnings.catch_warnings(record=True) as doubts:
                warnings.simplefilter("always", UserWarning)
                data, sheets = _read(file)
        except Exception as error:  # Orange's readers raise all kinds
            _say(f"Error: Orange cannot read {file}: {error}", file=sys.stderr)
            return 1
        if absent := [name for name in recipe.marked(Mark.EXCLUDE) if name not in data.domain]:
            _say(f"Error: The table has no {named(absent)} to leave out.", file=sys.stderr)
            return 1
        analysis = analyze(data, recipe)

    if sheets:
        _say(sheets, file=sys.stderr if analysis.obstacle else None)
    if analysis.is_ranked:
        _print_features(analysis)
    if analysis.is_ranked and not analysis.choice.focus:
        _print_themes_and_groups(analysis)
    stream = sys.stderr if analysis.obstacle else sys.stdout
    for doubt in dict.fromkeys(str(own.message) for own in doubts if own.category is UserWarning):
        _say(f"Warning: Orange says of the file: {doubt}", file=stream)
    for notice in messages(analysis):
        _say(f"{notice.level.title()}: {notice.what}", file=stream)
        for line in notice.more.splitlines():
            _say(f"  {line}", file=stream)
    return 1 if analysis.obstacle else 0


def _read(file: str) -> tuple[Table, str]:
    """The table, and a line on its sheet if the workbook has several."""
    if Path(file).suffix not in (".xls", ".xlsx") or not Path(file).is_file():
        return Table(file), ""
    reader = FileFormat.get_reader(file)
    sheet = reader.sheet or reader.sheets[0]
    others = [name for name in reader.sheets if name != sheet]
    line = f"Read the sheet {quoted(sheet)}, and not {named(others)}. File can choose another."
    return reader.read(), line if others else ""


def _print_features(analysis: Analysis) -> None:
    kept, order = set(analysis.kept), analysis.ranks.argsort(kind="stable").tolist()
    width = min(40, max(map(len, ["Feature", *(_visible(v.name) for v in analysis.variables)])))
    _say(headline(analysis))
    _say(trust(analysis))
    if rows := rows_to_check(analysis):
        _say(rows)
    _say()
    _say(f"{'Rank':>6}   {'Feature':{width}}  Score  Stability  Theme  Note")
    for j, cells in zip(order, feature_cells(analysis, order), strict=True):
        rank, name, score, stable, theme, note = cells
        line = f"{rank:>6} {'*' if j in kept else ' '} {_visible(name):{width}}  {score:5}"
        _say(f"{line}  {stable:>9}  {theme:>5}  {note}".rstrip())
    for line in [*stem_lines(analysis.columns), *shared_lines(analysis.columns).values()]:
        _say(line)
    if others := unscored(analysis.columns, but=(feature.name for feature in analysis.variables)):
        _say(f"Not scored: {others}.")
    _say(f"A star marks a kept feature. {ending(analysis)}")
    _say()


def _print_themes_and_groups(analysis: Analysis) -> None:
    themes = summarize_themes(analysis)
    for theme in themes:
        _say(f"{theme.title}, {theme.n_kept:,} of {theme.size:,} kept: {theme.members}")
        if said := [f"{title}: {figure:z.2f}." for title, figure in theme.figures.items()]:
            _say(f"  {' '.join(said)}")
    for name, size, sentence, staying, verdict in (groups := summarize_groups(analysis)):
        judged = f"Stays together: {staying}. Can be presented: {verdict}."
        _say(f"Group {name}: {sentence}. Rows: {size}. {judged}")
    if themes or groups:
        _say()


def _say(line: str = "", file: TextIO | None = None) -> None:
    """All output goes through here, since any line may quote a name or a value from the file."""
    print(_visible(line), file=file)


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
