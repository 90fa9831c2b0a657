"""The bold first line of a window, and the sentences under it."""

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QLabel, QStyle, QWidget


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.verdict = sentences(), sentences()
        font = self.headline.font()
        font.setBold(True)
        self.headline.setFont(font)
        # Room for two lines, so that the rows do not move under the mouse as the text grows.
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.alert = QLabel(visible=False)
        self.alert.setPixmap(self.style().standardIcon(QStyle.SP_MessageBoxWarning).pixmap(24, 24))
        layout = QGridLayout(self, spacing=2)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.headline, 0, 0, 1, 2)
        layout.addWidget(self.alert, 1, 0)
        layout.addWidget(self.verdict, 1, 1)
        layout.setColumnStretch(1, 1)

    def say(self, headline: str, verdict: str, is_doubtful: bool = False) -> None:
        self.headline.setText(headline)
        self.verdict.setText(verdict)
        self.alert.setVisible(is_doubtful)


def sentences() -> QLabel:
    label = QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop)
    label.setTextInteractionFlags(Qt.TextSelectableByMouse)
    return label
