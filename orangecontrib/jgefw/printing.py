"""A file's ranking and the widget's messages, as text for a terminal."""

import re
import sys
import warnings
from typing import TextIO

from Orange.data import Table
from sklearn.exceptions import ConvergenceWarning

from .tables import wording
from .tables.analysis import Analysis, analyse

# What a terminal obeys instead of showing: control codes, and marks that reorder or break a line.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def print_ranking(file: str) -> int:
    """Returns the command's exit status."""
    with warnings.catch_warnings():
        # What these warn of is among the messages below, in plain words.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Columns with no headers were removed")
        try:
            data = Table(file)
        except Exception as error:  # Orange's readers raise all kinds
            _say(f"Error: Orange cannot read {file}: {error}", file=sys.stderr)
            return 1
        *_, analysis = analyse(data, include=(), parameters={})

    _print_table(analysis)
    stream = sys.stderr if analysis.refusal else sys.stdout
    for notice in analysis.notices():
        first, *rest = notice.text.split("\n")
        _say(f"{notice.level.title()}: {first}", file=stream)
        for line in rest:
            _say(f"  {line}", file=stream)
    return 1 if analysis.refusal else 0


def _print_table(analysis: Analysis) -> None:
    ranking, assessment = analysis.ranking, analysis.assessment
    if ranking is None or assessment is None:
        return
    chosen = ranking.best().tolist()
    names = [_visible(variable.name) for variable in analysis.data.domain.attributes]
    notes, scores, stability = (
        analysis.notes(chosen),
        ranking.scores,
        analysis.stability(len(chosen)),
    )
    width = min(40, max(map(len, ["Feature", *names])))

    _say(wording.verdict(ranking, assessment))
    _say(
        f"Groups: {wording.groups_found(ranking)}. Features kept (*): {len(chosen)}. "
        f"{wording.ending(ranking)}"
    )
    _say()
    _say(f"{'Rank':>6}   {'Feature':{width}}  Score  Stability  Note")
    for place, j in enumerate(ranking.ranks.argsort(), start=1):
        scored = place <= len(ranking.columns.used)
        rank, score = (str(place), f"{scores[j]:.3f}") if scored else ("", "")
        mark = "*" if place <= len(chosen) else " "
        stable = wording.stability_text(stability[j], assessment.n_resamples)
        _say(f"{rank:>6} {mark} {names[j]:{width}}  {score:5}  {stable:>9}  {notes[j]}".rstrip())
    _say()


def _say(line: str = "", file: TextIO | None = None) -> None:
    """All output goes through here, since any line may quote a name or a value from the file."""
    print(_visible(line), file=file)


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
