"""Shows notices from the table layer as a widget's errors, warnings and information."""

from collections.abc import Iterable
from html import escape

from Orange.widgets.widget import Msg, OWWidget
from orangewidget.utils.messages import MessageGroup

from ...tables.notices import Notice


class _Shown(Msg):
    """The message bar shows `str(message)` as plain text, but the canvas shows `formatted` as
    HTML. An ordinary message has the same string for both, so names would be read as markup."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.formatted = "<span>" + escape(text, quote=False).replace("\n", "<br/>") + "</span>"
        self.group: MessageGroup | None = None
        self.owner_class = self.tb = None

    def __str__(self) -> str:
        return self.text


def show_notices(widget: OWWidget, notices: Iterable[Notice]) -> None:
    """Replace the notices that were shown before; the widget's own messages stay."""
    notices = list(notices)
    groups = {"error": widget.Error, "warning": widget.Warning, "information": widget.Information}
    for level, group in groups.items():
        texts = [notice.text for notice in notices if notice.level == level]
        shown = [message for message in group.active if isinstance(message, _Shown)]
        if texts == [message.text for message in shown]:
            continue
        for message in shown:
            group.deactivate_msg(message)
        for text in texts:
            message = _Shown(text)
            message.group = group
            group.activate_msg(message)
