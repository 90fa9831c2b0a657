"""Opens settings that a later release saved, with those of them that this one understands."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from enum import EnumType
from inspect import get_annotations
from types import UnionType
from typing import Any, Never, Union, get_args, get_origin, get_type_hints

from AnyQt.QtCore import QTimer
from Orange.widgets.widget import OWWidget
from orangewidget.settings import VERSION_KEY, SettingsHandler

WARNING = (
    "These settings seem to come from a later release of the add-on. Results may differ.\n"
    "{}Upgrade the add-on before you save this workflow, or what is unknown here will be lost."
)


class TolerantSettingsHandler(SettingsHandler):
    """Judges a saved value by the setting's own declaration.

    It must have the annotated type, or else that of the default. Where not every such value will
    do, `Setting(..., known=...)` gives a container of those that do, or a function that tells.
    A list or a dict loses only the items that fail. `cleaned=...` gives what to keep of a value.
    """

    def read_defaults(self) -> None:
        super().read_defaults()
        understood, known = self._understood(self.defaults), self.known_settings
        self.defaults: dict[str, Any] = {
            name: value for name, value in understood.items() if not known[name].schema_only
        }

    def initialize(self, instance: OWWidget, data: dict[str, Any] | None = None) -> None:
        current = self.widget_class.settings_version
        # What an earlier release saved is for `migrate_settings` to read.
        if data and data.get(VERSION_KEY, 0) not in range(current):
            kept = self._understood(data) | {VERSION_KEY: current}
            if changed := set(_changed(data, kept)):
                _warn(instance, changed - {VERSION_KEY})
            data = kept
        super().initialize(instance, data)

    def _understood(self, saved: dict[str, Any]) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        hints = ChainMap(*map(get_annotations, self.widget_class.__mro__))
        for name in saved.keys() & self.known_settings.keys():
            setting = self.known_settings[name]
            hint = hints.get(name, Any if setting.default is None else type(setting.default))
            known = getattr(setting, "known", lambda _value: True)
            knows = known if callable(known) else known.__contains__
            for value in _those_of_type([saved[name]], hint):
                if cleaned := getattr(setting, "cleaned", None):
                    kept[name] = cleaned(value)
                elif isinstance(setting.default, list):
                    kept[name] = [*filter(knows, value)]
                elif isinstance(setting.default, dict):
                    kept[name] = dict(filter(knows, value.items()))
                elif value is None or knows(value):
                    kept[name] = value
        return kept


def _changed(saved: dict[str, Any], kept: dict[str, Any]) -> Iterator[str]:
    """Of a recipe, the names of its fields."""
    for name, value in saved.items():
        if name == "recipe" and name in kept:
            yield from _changed(value, kept[name])
        elif name not in kept or kept[name] != value:
            yield str(name)


def as_type(value: Any, hint: Any) -> Any:
    """A saved literal as the annotation would have it, or else `TypeError`.

    A list or a dict loses only the items that fail. A record may come as a dict or as a list.
    """
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        found = [own for part in parts for own in _those_of_type([value], part)]
    elif kind in (dict, Mapping) and isinstance(value, dict):
        items = _those_of_type(value.items(), tuple[parts or (Any, Any)])  # type: ignore[misc]
        found = [dict(items)]
    elif is_dataclass(kind) and isinstance(value, dict | list | tuple):
        hints = get_type_hints(kind)
        given = value if isinstance(value, dict) else dict(zip(hints, value, strict=False))
        found = [
            hint(**{name: as_type(own, hints.get(name, Never)) for name, own in given.items()})
        ]
    elif kind is tuple and parts and ... not in parts and isinstance(value, list | tuple):
        found = [tuple(map(as_type, value, parts))] if len(value) == len(parts) else []
    elif kind in (list, tuple) and isinstance(value, list | tuple):
        found = [kind(_those_of_type(value, parts[0] if parts else Any))]
    elif isinstance(kind, EnumType):
        found = [member for member in hint if member == value]
    else:
        is_a = kind is Any or type(value) is kind or (kind is float and type(value) is int)
        found = [value] if is_a else []
    if not found:
        raise TypeError(hint)
    return found[0]


def _those_of_type(values: Iterable[Any], hint: Any) -> Iterator[Any]:
    for value in values:
        with suppress(TypeError):
            yield as_type(value, hint)


def _warn(widget: OWWidget, unknown: set[str]) -> None:
    names = ", ".join(sorted(unknown)).replace("_", " ")
    widget.Warning.add_message("later_release", WARNING)
    widget.Warning.later_release(f"Unknown values were ignored in: {names}. " if unknown else "")
    # The message bar has not been built yet.
    QTimer.singleShot(0, widget.update_message_state)
