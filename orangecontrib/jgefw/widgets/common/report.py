"""What the reports share. Orange's report methods take HTML."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape

from AnyQt.QtCore import QSize
from AnyQt.QtGui import QColor
from Orange.widgets.widget import OWWidget

from .plotting import PAPER, Plot

Cells = Sequence[str]
_PLOT_SIZE = QSize(560, 240)
_STYLE = """
.jgefw { -webkit-print-color-adjust: exact; print-color-adjust: exact }
.jgefw h2 { break-after: avoid }
.jgefw tr, .jgefw p, .jgefw ul { break-inside: avoid }
.jgefw tr:first-child { break-after: avoid }
.jgefw .caption { break-before: avoid; text-align: left; color: #444 }
"""


@contextmanager
def report_style(widget: OWWidget) -> Iterator[None]:
    widget.report_raw(f'<style>{_STYLE}</style><div class="jgefw">')
    yield
    widget.report_raw("</div>")


def report_plot(widget: OWWidget, title: str, plot: Plot, caption: str = "") -> None:
    widget.report_plot(title, plot.picture(_PLOT_SIZE, PAPER, pixel_ratio=2))
    _caption(widget, caption)


def report_table(
    widget: OWWidget,
    title: str,
    headers: Cells,
    rows: Iterable[Cells],
    caption: str = "",
    colors: Mapping[tuple[int, int], QColor] | None = None,
) -> None:
    """Orange's own tables stop at a hundred rows."""

    def cell(row: int, column: int, text: str) -> str:
        if color := colors and colors.get((row, column)):
            return f'<td style="background: {color.name()}{color.alpha():02x}">{escape(text)}</td>'
        return f"<td>{escape(text)}</td>"

    head = "".join(f"<th>{escape(header)}</th>" for header in headers)
    lines = ("".join(cell(i, *entry) for entry in enumerate(row)) for i, row in enumerate(rows))
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    widget.report_raw(escape(title), f"<table><thead><tr>{head}</tr></thead>\n{body}</table>")
    _caption(widget, caption)


def report_lines(widget: OWWidget, title: str, lines: Iterable[str], caption: str = "") -> None:
    """Nothing, if there are none."""
    if text := "<br/>".join(map(escape, lines)):
        widget.report_paragraph(title, text)
        _caption(widget, caption)


def _caption(widget: OWWidget, text: str) -> None:
    if text:
        widget.report_caption(escape(text, quote=False))
