"""Take the manual's screenshots in the real canvas. `make screenshots` provides the screen."""

import io
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from AnyQt.QtCore import QBuffer, QPoint, QRect, QSettings, Qt, QTimer
from AnyQt.QtGui import QColor, QFont, QPainter, QPen, QPixmap
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QGroupBox, QSplitter, QTabBar, QWidget
from Orange.canvas.__main__ import OMain
from Orange.widgets.widget import OWWidget
from PIL import Image

from orangecontrib.jgefw.widgets.selector.reading_dialog import ReadingDialog

from .example_data import FOLDER
from .help_pages import DOC

PATIENCE = 120
STAMP_RADIUS = 11
PICTURES = DOC / "widgets" / "images"


class Photographer(OMain):
    def activate_default_config(self) -> None:
        super().activate_default_config()
        settings = QSettings()
        for contact in (
            "startup/check-updates",
            "notifications/check-notifications",
            "reporting/send-statistics",
        ):
            settings.setValue(contact, False)

    def show_welcome_screen(self, _parent: QWidget) -> None:
        QTimer.singleShot(0, self._take_all)

    def _take_all(self) -> None:
        try:
            self._take_jgefw()
            self._take_canvas()
            self._take_compare()
            self._take_steps()
            self._take_jobs()
            self._take_labeling()
            self._take_reading()
        except Exception:
            traceback.print_exc(file=sys.__stderr__)
            os._exit(1)
        self.application.exit()

    def _open(self, example: str, title: str) -> OWWidget:
        """Show the widget with this title once it has done its work."""
        workflow = self.window.new_scheme_from(str(FOLDER / example))
        self.window.set_scheme(workflow)
        widget = self._widget(title)
        deadline = time.monotonic() + PATIENCE
        QTest.qWait(3000)
        while widget.task or workflow.signal_manager.pending_nodes():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{example} did not finish.")
            QTest.qWait(500)
        widget.show()
        widget.resize(widget.sizeHint())
        QTest.qWait(1000)
        return widget

    def _widget(self, title: str) -> OWWidget:
        workflow = self.window.current_document().scheme()
        [node] = [node for node in workflow.nodes if node.title == title]
        return workflow.widget_for_node(node)

    def _take_jgefw(self) -> None:
        widget = self._open("10-select-features.ows", "JGEFW")
        results = widget.results
        stamps = [
            _corner(widget, widget.aim_box),
            _corner(widget, widget.keep_box),
            _corner(widget, widget.groups_box),
            _corner(widget, widget.adjust_box),
            _corner(widget, widget.advanced_panel),
            _corner(widget, widget.buttonsArea),
            _corner(widget, results.headline) + QPoint(0, -7),
            _beside_tabs(widget, results.tabs.tabBar()),
            _corner(widget, results.figure_plot) + QPoint(0, 40),
        ]
        _save(_stamped(widget.grab(), stamps), PICTURES / "jgefw.png")

    def _take_jobs(self) -> None:
        for name, example, title, tab in (
            ("segments", "12-segment-customers.ows", "JGEFW", 2),
            ("short-form", "15-shorten-questionnaire.ows", "JGEFW", 1),
            ("summary", "16-summarize-a-table.ows", "JGEFW", 0),
        ):
            widget = self._open(example, title)
            widget.results.tabs.setCurrentIndex(tab)
            QTest.qWait(1000)
            _save(widget.grab(), PICTURES / f"{name}.png")
        widget = self._open("12-segment-customers.ows", "Apply JGEFW")
        _save(widget.grab(), PICTURES / "apply-jgefw.png")

    def _take_labeling(self) -> None:
        widget = self._open("14-label-five-bottles.ows", "JGEFW")
        tab, lab = widget.results.rows, self._widget("Lab results").data
        grapes = {str(row["bottle"]): str(row["grape"]) for row in lab}
        for line in range(12):
            QTest.qWait(2000)
            tab.table.items.item(line, 1).setText(grapes[tab.table.cells[line][0]])
            tab.table.go_to(line + 1)
        QTest.qWait(3000)
        _save(widget.grab(), PICTURES / "panel.png")

    def _take_reading(self) -> None:
        widget = self._open("10-select-features.ows", "JGEFW")
        widget.results.table.opened.emit([widget.data.domain.index("legs")])
        QTest.qWait(1000)
        dialog = widget.findChild(ReadingDialog)
        dialog.resize(dialog.width(), 300)
        _save(dialog.grab(), DOC / "images" / "reading.png")
        dialog.reject()

    def _take_canvas(self) -> None:
        widget = self._open("05-wine-among-decoys.ows", "JGEFW")
        screen = QApplication.primaryScreen()
        self.window.dock_widget.collapse()
        self.window.showMaximized()
        for title, x in ("Before", 50), ("After", 345):
            plot = self._widget(title)
            plot.graph.controls.show_legend.setChecked(False)
            plot.graph.controls.point_width.setValue(5)
            plot.show()
            plot.setFixedSize(285, 305)
            plot.move(x, 520)
        widget.resize(1065, 775)
        widget.move(640, 50)
        widget.results.findChild(QSplitter).setSizes([460, 210])
        widget.raise_()
        widget.activateWindow()
        QTest.qWait(1500)
        _save(screen.grabWindow(0), DOC / "images" / "canvas.png")

    def _take_compare(self) -> None:
        widget = self._open("60-compare-selectors.ows", "Compare Selectors")
        stamps = [
            _corner(widget, widget.method_list.parentWidget()),
            _corner(widget, widget.range_box.parentWidget()),
            _corner(widget, widget.controls.standardize.parentWidget()) - QPoint(0, 50),
            _corner(widget, widget.stop_button),
            _corner(widget, widget.curves) + QPoint(0, 200),
            _corner(widget, widget.summary),
            _beside_tabs(widget, widget.tabs.tabBar()),
        ]
        _save(_stamped(widget.grab(), stamps), PICTURES / "compare-selectors.png")

    def _take_steps(self) -> None:
        widget = self._open("20-watch-it-learn.ows", "JGEFW Steps")
        for _ in range(2):
            widget.step_button.click()
        board = widget.board
        boxes = widget.controlArea.findChildren(QGroupBox)
        panels = board.graph, board.embedding, board.weights, board.sentence, board.timeline
        corners = [board.mapFromScene(panel.geometry().topRight()) for panel in panels]
        inward = QPoint(-STAMP_RADIUS - 5, STAMP_RADIUS + 5)
        stamps = [_corner(widget, box) for box in boxes]
        stamps += [board.mapTo(widget, corner + inward) for corner in corners]
        _save(_stamped(widget.grab(), stamps), PICTURES / "jgefw-steps.png")


def _corner(widget: QWidget, part: QWidget) -> QPoint:
    """Just inside the top right corner of `part`."""
    return part.mapTo(widget, part.rect().topRight()) + QPoint(-STAMP_RADIUS - 3, STAMP_RADIUS + 1)


def _beside_tabs(widget: QWidget, tabs: QTabBar) -> QPoint:
    right = max(tabs.tabRect(i).right() for i in range(tabs.count()))
    return tabs.mapTo(widget, QPoint(right + STAMP_RADIUS + 5, STAMP_RADIUS + 1))


def _stamped(picture: QPixmap, centers: list[QPoint]) -> QPixmap:
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.Antialiasing)
    painter.setFont(QFont(QApplication.font().family(), 10, QFont.Bold))
    painter.setBrush(QColor("#C1272D"))
    painter.setPen(QPen(Qt.white, 1.5))
    corner = QPoint(STAMP_RADIUS, STAMP_RADIUS)
    for number, center in enumerate(centers, start=1):
        circle = QRect(center - corner, center + corner)
        painter.drawEllipse(circle)
        painter.drawText(circle, Qt.AlignCenter, str(number))
    painter.end()
    return picture


def _save(picture: QPixmap, path: Path) -> None:
    """With a palette, which makes the file a third of the size."""
    buffer = QBuffer()
    picture.save(buffer, "PNG")
    image = Image.open(io.BytesIO(bytes(buffer.data()))).convert("RGB")
    path.parent.mkdir(exist_ok=True)
    image.quantize(256).save(path, optimize=True)


if __name__ == "__main__":
    # Orange's own defaults are wanted, and the user's must not be overwritten.
    with tempfile.TemporaryDirectory() as home:
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            os.environ[name] = os.path.join(home, name)
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, home)
        Photographer().run([sys.argv[0], "--no-splash"])
