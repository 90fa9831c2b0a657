"""What is pickled.

Apart from the public classes, a pickle names only `rebuild`, and holds a version, the name of a
kind, and plain fields. So a class may move, if its line in `_HOMES` follows. To change its fields,
raise `VERSION` and bring the older ones up to date in upgrades.py.
"""

import sys
from dataclasses import fields
from enum import StrEnum
from importlib import import_module
from types import ModuleType
from typing import Any

VERSION = 5

# The present module of each class that some pickle names.
_HOMES = {
    "Assessment": "evaluation.assessment",
    "BestPlaces Rankings": "evaluation.stability",
    "Assigner": "explanation.groups",
    "Neighbors": "explanation.neighbors",
    "Linear": "explanation.predictor",
    "Seen": "explanation.seen",
    "Cloud": "explanation.unusual",
    "LibrarySize Nuisance Size": "preparation.adjusting",
    "Encoder": "preparation.encoding",
    "Projection": "preparation.prepared",
    "Categories Numbers SparseNumbers": "preparation.scaling",
    "FrozenFeature GroupName Landmark OwnTheme Reading Recipe RowKey Typed": "tables.recipe",
    "Recoding": "tables.reading.recoding",
    "Column Schema": "tables.reading.schema",
    "Classifier ExampleClassifier Regressor ResultModel": "tables.result.model",
    "ByExample Rule Score Usual": "tables.result.predictors",
    "Rebuilder": "tables.result.rebuilding",
    "Derived Result": "tables.result.result",
    "Nearest": "upgrades",
    "JGEFWScorer SelectJGEFW": "tables",
    "JGEFWLearner PanelModel": "tables.learner",
    "Progress Terms": "progress",
    "JGEFW DSRMR JELSR KMeansANOVA LaplacianScore MCFS NDFS RandomFeatures RUFS UDFS": "methods",
}
_SUCCESSORS = {
    "Appended": "Schema",
    "GroupOf": "Derived",
    "Probable": "Derived",
    "Reader": "Schema",
    "Retyped": "Column",
    "Term": "Column",
    "ThemeScore": "Derived",
}
# Modules that are gone, but that the pickles of versions 1 and 2 name.
_FORMER_MODULES = (
    "methods.dsrmr",
    "methods.jelsr",
    "methods.jgefw.estimator",
    "methods.jgefw.groups",
    "methods.kmeans_anova",
    "methods.laplacian_score",
    "methods.mcfs",
    "methods.ndfs",
    "methods.random_features",
    "methods.rufs",
    "methods.udfs",
    "solver.progress",
    "tables.cluster",
    "tables.inspection.recoding",
    "tables.nuisance",
    "tables.sockets",
)


class Stored:
    """Base of the dataclasses that are pickled. A member of an enum comes back as its string."""

    def __reduce__(self: Any) -> tuple[Any, ...]:
        values = {field.name: _plain(getattr(self, field.name)) for field in fields(self)}
        return rebuild, (VERSION, type(self).__name__, values)

    def __setstate__(self, values: dict[str, Any]) -> None:
        """Versions 1 and 2 pickled the objects as they were."""
        vars(self).update(upgraded(type(self).__name__, values))


def rebuild(version: int, kind: str, values: dict[str, Any]) -> Any:
    if version > VERSION:
        raise ValueError("This was saved by a later release of Orange3-JGEFW. Upgrade the add-on.")
    rebuilt = object.__new__(_present_class(kind))
    vars(rebuilt).update(values if version == VERSION else upgraded(type(rebuilt).__name__, values))
    return rebuilt


def upgraded(kind: str, values: dict[str, Any]) -> dict[str, Any]:
    """The present fields. Only for the classes of tables does that take Orange."""
    if "_places" in values:  # an Assessment of version 1
        places = rebuild(VERSION, "BestPlaces", {"places": values.pop("_places")})
        return values | {"_rankings": places}
    if kind.endswith("Numbers"):
        return {"two_valued": None} | values
    if _present_class(kind).__module__.startswith(f"{__package__}.tables"):
        return import_module(f"{__package__}.upgrades").upgraded_fields(kind, values)
    return values


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    return str(value) if isinstance(value, StrEnum) else value


def _present_class(name: str) -> Any:
    name = _SUCCESSORS.get(name, name)
    for names, home in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"{__package__}.{home}"), name)
    raise AttributeError(name)


def _stand_in_for(former: str) -> None:
    """Unpickling looks here before it looks for a file, and so nothing is imported until then."""
    module = sys.modules[f"{__package__}.{former}"] = ModuleType(f"{__package__}.{former}")
    vars(module)["__getattr__"] = _present_class


for _former in _FORMER_MODULES:
    _stand_in_for(_former)
