import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = "orangecontrib.jgefw"
SOURCE = Path(__file__).parents[1] / "orangecontrib" / "jgefw"
ARRAYS = [
    "tuning progress process_state stored",
    "linalg",
    "solver",
    "preparation",
    "relatedness",
    "ranking",
    "explanation",
    "methods",
    "evaluation",
    "__init__",
]
TABLES = [
    "tables.names tables.notices tables.any_table",
    "tables.recipe",
    "tables.reading",
    "tables.result",
    "tables.text",
    "tables.steps tables.comparison tables.refitting tables.learner",
    "tables.__init__",
    "upgrades printing",
    "__main__ tutorials",
]
WINDOWS = ["widgets.common", "widgets.selector", "widgets"]
LAYERS = [layer.split() for layer in ARRAYS + TABLES + WINDOWS]
ORANGE = {"Orange", "orangecanvas", "orangewidget"}
GUI = {"AnyQt", "pyqtgraph", "orangewidget", "Orange.widgets"}
BINDINGS = {"PyQt5", "PyQt6", "PySide2", "PySide6"}
MODULES = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts) for path in SOURCE.rglob("*.py")
]


def is_within(name, parents):
    return any(f"{name}.".startswith(f"{parent}.") for parent in parents)


PACKAGES = [
    name for layer in LAYERS for name in layer if sum(is_within(m, [name]) for m in MODULES) > 1
]


def layer_of(name):
    """A name that a package exports belongs to its `__init__`. A module in no layer is an error."""
    if not any(is_within(name, [module.removesuffix(".__init__")]) for module in MODULES):
        name = "__init__"
    elif name.count(".") == 1 and name.startswith("tables.") and name not in MODULES:
        name = name if (SOURCE / name.replace(".", "/")).is_dir() else "tables.__init__"
    return next(place for place, layer in enumerate(LAYERS) if is_within(name, layer))


def imports_of(module):
    """The full name of everything that it imports, at any depth of its code."""
    path = SOURCE.joinpath(*module.split(".")).with_suffix(".py")
    package = f"{PACKAGE}.{module}".rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def test_every_module_imports_only_from_its_own_layer_and_those_below():
    assert len(MODULES) > 100
    wrong = []
    for module in MODULES:
        place = layer_of(module)
        banned = BINDINGS | (GUI if place < len(ARRAYS + TABLES) else set())
        banned |= ORANGE if place < len(ARRAYS) else set()
        for name in imports_of(module):
            is_ours = is_within(name, [PACKAGE])
            if is_within(name, banned) or (is_ours and layer_of(name[len(PACKAGE) + 1 :]) > place):
                wrong.append((module, name))
    assert wrong == []


@pytest.mark.parametrize("name", [name for layer in LAYERS for name in layer])
def test_every_layer_exists(name):
    assert any(is_within(module, [name]) for module in MODULES)


@pytest.mark.parametrize("name", PACKAGES)
def test_the_imports_within_a_package_are_seen(name):
    found = (own for module in MODULES if is_within(module, [name]) for own in imports_of(module))
    assert any(is_within(own, [f"{PACKAGE}.{name}"]) for own in found)


def test_importing_the_selector_loads_neither_qt_nor_orange():
    code = f"import sys, {PACKAGE}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert f"{PACKAGE}.methods.jgefw" in loaded
    assert not loaded & (GUI | ORANGE | BINDINGS)
