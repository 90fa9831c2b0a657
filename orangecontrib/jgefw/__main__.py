"""Open Orange on a workflow that ranks a table's features, or print the ranking."""

import argparse
import errno
import os
import sys
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path

from .printing import print_ranking
from .ranking.steering import AUTO, Aim, Mark
from .tables.recipe import DEFAULTS, PER_THEME, Recipe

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
    asking = parser.add_argument_group("what the features are for (these imply --print)")
    aims, counts = asking.add_mutually_exclusive_group(), asking.add_mutually_exclusive_group()
    aims.add_argument("--aim", choices=[aim.value for aim in Aim], help=f"default: {Aim.STRUCTURE}")
    aims.add_argument("--focus-on", metavar="COLUMN", help="rank by what tells this column")
    counts.add_argument("--keep", metavar="N", type=_count, help="keep the best N")
    counts.add_argument("--per-theme", metavar="N", type=_count, help="keep N of each theme")
    asking.add_argument("--themes", metavar="N", type=_count, help="form N themes")
    asking.add_argument("--exclude", metavar="COLUMN", action="append", help="leave this out")
    arguments = parser.parse_args(argv)
    recipe = Recipe(
        marks=dict.fromkeys(arguments.exclude or (), Mark.EXCLUDE),
        count=PER_THEME if arguments.per_theme else arguments.keep or AUTO,
        n_per_theme=arguments.per_theme or 1,
        n_themes=arguments.themes or AUTO,
        aim=arguments.aim or Aim.STRUCTURE,
        focus_on=() if arguments.focus_on is None else (arguments.focus_on,),
    )
    if not (arguments.print or arguments.aim or recipe != DEFAULTS):
        obstacle = _obstacle_to_window()
        if obstacle is None and arguments.file and not Path(arguments.file).is_file():
            parser.error(f"there is no file {arguments.file}")
        if obstacle is None:
            return _open_canvas(arguments.file)
        print(f"{obstacle}, so the ranking is printed.", file=sys.stderr)
    return _print(arguments.file or EXAMPLE_DATA, recipe)


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def _print(file: str, recipe: Recipe) -> int:
    """Ends quietly if the reader of a pipe, such as `head`, has seen enough."""
    try:
        status = print_ranking(file, recipe)
        print(end="", flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's word for it
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _obstacle_to_window() -> str | None:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform not in ("win32", "darwin") and not has_display:
        return "There is no display"
    if not (find_spec("PyQt6") or find_spec("PyQt5")):
        return 'Qt is not installed (pip install "PyQt6<6.11" "PyQt6-WebEngine<6.11")'
    return None


def _open_canvas(file: str | None) -> int:
    # Imported late, because printing must work without Qt.
    from Orange.canvas import __main__ as canvas

    class ExampleMain(canvas.OMain):
        def show_welcome_screen(self, _parent: object) -> None:
            self.window.open_example_scheme(str(EXAMPLE_WORKFLOW))
            workflow = self.window.current_document().scheme()
            source, selector = workflow.nodes[:2]
            if file:
                workflow.widget_for_node(source).add_path(os.path.abspath(file))
            workflow.widget_manager.activate_widget_for_node(
                selector, workflow.widget_for_node(selector)
            )

    # To restart, as after installing an add-on, Orange runs argv[0] as a script.
    sys.argv[0] = canvas.__file__
    return ExampleMain().run([sys.argv[0], "--no-splash"]) or 0


def _allow_any_letters() -> None:
    """Windows would give a file or a pipe its local code page, which lacks most alphabets."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):  # pythonw has no streams
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


if __name__ == "__main__":
    _allow_any_letters()
    sys.exit(main())
