"""Open Orange on a workflow that ranks a table's features, or print the ranking."""

import argparse
import os
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

from Orange.data import Table
from sklearn.exceptions import ConvergenceWarning

from .tables import wording
from .tables.analysis import Analysis, analyse

EXAMPLE_WORKFLOW = Path(__file__).parent / "tutorials" / "10-select-features.ows"
EXAMPLE_DATA = "zoo"


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.jgefw", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="a table that Orange reads (default: its zoo data)"
    )
    parser.add_argument(
        "--print", action="store_true", help="print the ranking, as is done with no display"
    )
    arguments = parser.parse_args(argv)
    if not arguments.print:
        obstacle = _obstacle_to_window()
        if obstacle is None and arguments.file and not Path(arguments.file).is_file():
            parser.error(f"there is no file {arguments.file}")
        if obstacle is None:
            return _open_canvas(arguments.file)
        print(f"{obstacle}, so the ranking is printed.", file=sys.stderr)
    return _print_ranking(arguments.file or EXAMPLE_DATA)


def _obstacle_to_window() -> str | None:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform not in ("win32", "darwin") and not has_display:
        return "There is no display"
    if not (find_spec("PyQt6") or find_spec("PyQt5")):
        return "Qt is not installed (pip install PyQt6 PyQt6-WebEngine)"
    return None


def _open_canvas(file: str | None) -> int:
    # Imported late, because printing must work without Qt.
    from Orange.canvas.__main__ import OMain

    class ExampleMain(OMain):
        def show_welcome_screen(self, _parent: object) -> None:
            self.window.open_example_scheme(str(EXAMPLE_WORKFLOW))
            workflow = self.window.current_document().scheme()
            source, selector = workflow.nodes[:2]
            if file:
                workflow.widget_for_node(source).add_path(os.path.abspath(file))
            workflow.widget_manager.activate_widget_for_node(
                selector, workflow.widget_for_node(selector)
            )

    return ExampleMain().run([sys.argv[0], "--no-splash"]) or 0


def _print_ranking(file: str) -> int:
    with warnings.catch_warnings():
        # What these warn of is among the messages below, in plain words.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Columns with no headers were removed")
        try:
            data = Table(file)
        except Exception as error:  # Orange's readers raise all kinds
            print(f"Error: Orange cannot read {file}: {error}", file=sys.stderr)
            return 1
        *_, analysis = analyse(data, include=(), parameters={})

    _print_table(analysis)
    stream = sys.stderr if analysis.refusal else sys.stdout
    for notice in analysis.notices():
        print(f"{notice.level.title()}: {notice.text}".replace("\n", "\n  "), file=stream)
    return 1 if analysis.refusal else 0


def _print_table(analysis: Analysis) -> None:
    ranking, assessment = analysis.ranking, analysis.assessment
    if ranking is None or assessment is None:
        return
    chosen = ranking.best().tolist()
    names = [variable.name for variable in analysis.data.domain.attributes]
    notes, scores, stability = (
        analysis.notes(chosen),
        ranking.scores,
        analysis.stability(len(chosen)),
    )
    width = min(40, max(map(len, ["Feature", *names])))

    print(wording.verdict(ranking, assessment))
    print(
        f"Groups: {wording.groups_found(ranking)}. Features kept (*): {len(chosen)}. "
        f"{wording.ending(ranking)}\n"
    )
    print(f"{'Rank':>6}   {'Feature':{width}}  Score  Stability  Note")
    for place, j in enumerate(ranking.ranks.argsort(), start=1):
        scored = place <= len(ranking.columns.used)
        rank, score = (str(place), f"{scores[j]:.3f}") if scored else ("", "")
        mark = "*" if place <= len(chosen) else " "
        stable = wording.stability_text(stability[j], assessment.n_resamples)
        print(f"{rank:>6} {mark} {names[j]:{width}}  {score:5}  {stable:>9}  {notes[j]}".rstrip())
    print()


if __name__ == "__main__":
    # A column's name may have letters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.exit(main())
