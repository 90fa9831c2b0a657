"""What the add-on's widgets share: their size, their message bar, and Save Image."""

from collections.abc import Iterable
from html import escape
from typing import Any

from AnyQt.QtCore import QSize, Qt
from Orange.widgets.widget import Msg, OWWidget
from orangewidget.io import ImgFormat, SvgFormat
from orangewidget.utils.messages import MessageGroup
from orangewidget.utils.messagewidget import Message, Severity

from ...tables.notices import Notice


class _Shown(Msg):
    """The canvas shows `formatted` as HTML, where an ordinary message has its plain text."""

    def __new__(cls, notice: Notice, _group: MessageGroup) -> "_Shown":
        return super().__new__(cls, notice.text)

    def __init__(self, notice: Notice, group: MessageGroup) -> None:
        self.notice, self.group, self.formatted = notice, group, _as_html(notice.text)
        self.owner_class = self.tb = None

    def __str__(self) -> str:
        return self.notice.text


class _Svg:
    """Orange's own reads the file again in the local code page, which fails on most alphabets."""

    DESCRIPTION, EXTENSIONS, PRIORITY = (
        SvgFormat.DESCRIPTION,
        SvgFormat.EXTENSIONS,
        SvgFormat.PRIORITY,
    )

    @staticmethod
    def write(filename: str, scene: Any) -> None:
        ImgFormat.write_image.__func__(SvgFormat, filename, scene)


class Window(OWWidget, openclass=True):  # type: ignore[call-arg]
    graph_writers = [_Svg if own is SvgFormat else own for own in OWWidget.graph_writers]
    # The text of a link in each notice on a feature. The message bar emits the feature's index.
    feature_link = ""

    def open_at_full_size(self) -> None:
        """Left to itself, Qt opens a window on two thirds of the screen at most."""
        self.resize(self.sizeHint().boundedTo(self.screen().availableSize() - QSize(40, 60)))

    def show_failure(self, error: Exception) -> None:
        if isinstance(error, MemoryError):
            self.Error.out_of_memory()
        else:
            self.Error.failed(exc_info=error)

    def show_notices(self, notices: Iterable[Notice]) -> None:
        """Replace the notices that were shown before; the widget's own messages stay."""
        notices = list(notices)
        groups = {"error": self.Error, "warning": self.Warning, "information": self.Information}
        for level, group in groups.items():
            wanted = [notice for notice in notices if notice.level == level]
            shown = [message for message in group.active if isinstance(message, _Shown)]
            if wanted != [message.notice for message in shown]:
                for message in shown:
                    group.deactivate_msg(message)
                for notice in wanted:
                    group.activate_msg(_Shown(notice, group))

    def update_message_state(self) -> None:
        """All in HTML, since Orange takes the first line of several plain messages for that."""
        if self.message_bar is None:
            return
        active = [message for group in self.message_groups for message in group.active]
        self.message_bar.clear()
        self.message_bar.setMessages((message, self._for_the_bar(message)) for message in active)
        self.message_bar.setVisible(bool(active))

    def _for_the_bar(self, message: Any) -> Message:
        first, _, more = str(message).partition("\n")  # as in any of Orange's messages
        more, feature = _as_html(more), isinstance(message, _Shown) and message.notice.feature
        if self.feature_link and type(feature) is int:
            more += f' <a href="{feature}">{self.feature_link}</a>'
        texts = {"informativeText": more, "detailedText": _as_html(message.tb or "")}
        severity, first = Severity(message.group.severity), escape(first, quote=False)
        return Message(severity, text=first, textFormat=Qt.RichText, **texts)


def _as_html(text: str) -> str:
    return text and "<span>" + escape(text, quote=False).replace("\n", "<br/>") + "</span>"
