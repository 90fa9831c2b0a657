"""Settings that a later release saved open with a warning, on what this one understands."""

import pickle
from ast import literal_eval
from itertools import product
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from xml.etree import ElementTree

from Orange.data import Table
from Orange.widgets.tests import base
from orangecanvas.scheme import readwrite
from orangewidget.settings import SettingsHandler
from orangewidget.tests.utils import excepthook_catch
from orangewidget.workflow.discovery import widget_desc_from_module

from orangecontrib.jgefw import tutorials, widgets
from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.recipe import (
    FROZEN,
    FrozenFeature,
    GroupName,
    Landmark,
    OwnTheme,
    ReadAs,
    Reading,
    Recipe,
)
from orangecontrib.jgefw.widgets.owcompare import OWCompare
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from tests.widgets.jgefw_case import PATIENCE
from tests.workflow_driver import Workflow, in_canvas

RELEASED = Path(__file__).parents[1] / "released"
ODD = "new", -1.5, -7, 2**40, None, [[1]], ["new"], {"new": []}
WIDGETS = [
    resolve_name(widget_desc_from_module(f"{widgets.__name__}.{module.name}").qualified_name)
    for module in iter_modules(widgets.__path__)
    if module.name.startswith("ow")
]


def warnings_of(widget):
    return "\n".join(map(str, widget.Warning.active))


class TestLaterRelease(base.WidgetTest):
    def setUp(self):
        self.enterContext(excepthook_catch())

    def opened(self, kind, **settings):
        saved = {"__version__": kind.settings_version} | settings
        return self.create_widget(kind, stored_settings=saved)

    def output_on_iris(self, widget, output):
        self.send_signal(widget.Inputs.data, Table("iris"), widget=widget)
        self.process_events(lambda: widget.task is None, timeout=PATIENCE)
        return self.get_output(output, widget, wait=PATIENCE)

    def test_an_unknown_mode_and_unknown_parameters(self):
        advanced = {"n_neighbors": 7, "new": 1, "weight_solver": "new", "beta": "auto", "screen": 2}
        widget = self.opened(OWJGEFW, n_best=2, recipe={"count": "new", "advanced": advanced})
        assert (widget.asked, widget.n_best) == (Recipe(advanced={"n_neighbors": 7}), 2)
        assert len(self.output_on_iris(widget, widget.Outputs.reduced_data)) == 150
        assert "ignored in: advanced, count." in warnings_of(widget)

    def test_an_unknown_method_measure_and_point(self):
        unknown = {"measure": "New", "parameter": "new", "view": 2, "selection": ("New", "", 0, 2)}
        widget = self.opened(OWCompare, methods=["New", "Variance"], n_runs=2, **unknown)
        assert (widget.methods, widget.n_runs, widget.selection) == (["Variance"], 2, None)
        results = self.output_on_iris(widget, widget.Outputs.results)
        assert results.domain["Method"].values == ("Variance",)
        assert "measure, methods, parameter, selection, view." in warnings_of(widget)

    def test_a_later_version_is_announced_in_the_message_bar(self):
        widget = self.opened(OWJGEFW, __version__=99, recipe={"count": 2})
        assert widget.asked.count == 2 and "ignored" not in warnings_of(widget)
        self.process_events(lambda: widget.message_bar.messages())
        assert "later release" in widget.message_bar.messages()[0].text

    def test_a_setting_that_this_release_lacks(self):
        for kind in WIDGETS:
            assert "ignored in: new aim." in warnings_of(self.opened(kind, new_aim=1))

    def test_every_widget_runs_whatever_its_settings_hold(self):
        """If this fails for a new setting, annotate it or declare what is `known` of it."""
        tried = []
        for kind, value in product(WIDGETS, ODD):
            with self.subTest(kind=kind, value=value):
                own = kind.settingsHandler.known_settings.keys() - {"savedWidgetGeometry"}
                widget = self.opened(kind, **dict.fromkeys(own, value))
                if (left := kind.settingsHandler.pack_data(widget)) not in tried:
                    tried.append(left)
                    self.send_signal(widget.Inputs.data, Table("iris")[::5], widget=widget)
                    self.process_events(lambda widget=widget: widget.task is None, timeout=PATIENCE)
                assert "later release" in warnings_of(widget)
                assert not [error.tb for error in widget.Error.active if error.tb]

    def test_a_recipe_runs_whatever_its_fields_hold(self):
        tried = []
        for value in ODD:
            with self.subTest(value=value):
                widget = self.opened(OWJGEFW, recipe=dict.fromkeys(vars(Recipe()), value))
                if widget.asked not in tried:
                    tried.append(widget.asked)
                    self.output_on_iris(widget, widget.Outputs.reduced_data)
                assert "later release" in warnings_of(widget)
                assert not [error.tb for error in widget.Error.active if error.tb]

    def test_a_field_that_this_releases_recipe_lacks(self):
        widget = self.opened(OWJGEFW, recipe={"new_aim": 1, "count": 2})
        assert widget.asked == Recipe(count=2) and "ignored in: new aim." in warnings_of(widget)

    def test_every_setting_of_version_4_is_carried_over_and_saved_as_plain_literals(self):
        old = {
            "__version__": 4,
            "auto_apply": False,
            "aim": "focus",
            "focus_on": ["test"],
            "keep_mode": 2,
            "n_best": 7,
            "n_per_theme": 2,
            "frozen": [("a", "numeric"), ("b", "categorical")],
            "frozen_on": [(["a", "b"], [1492024141], 1.0, [2.0])],
            "groups_mode": 1,
            "n_groups": 4,
            "group_names": [("Calm", [("a", None, 1.5, 0.5), ("b", "yes", 0.75, 0.25)])],
            "n_themes": 5,
            "own_themes": [
                ("Pay", ["a", "c"], ["d"], [("a", 1), ("c", -1)]),
                (None, [], ["e"], []),
            ],
            "always": ["a"],
            "never": ["c"],
            "exclude": ["f"],
            "adjust_for": ["site"],
            "adjust_size": True,
            "merge_bunches": False,
            "include": ["id"],
            "scales": [["low", "high"]],
            "readings": [("g", "ordered", ["x", "y"], ["z"])],
            "advanced": {"n_neighbors": 7},
            "image_width": 8,
            "image_columns": 123,
        }
        landmarks = Landmark("a", None, 1.5, 0.5), Landmark("b", "yes", 0.75, 0.25)
        expected = Recipe(
            aim="focus",
            focus_on=("test",),
            count=FROZEN,
            n_per_theme=2,
            frozen=(FrozenFeature("a", "numeric"), FrozenFeature("b", "categorical")),
            is_frozen_form=True,
            marks={"a": Mark.ALWAYS, "c": Mark.NEVER, "f": Mark.EXCLUDE},
            n_groups=4,
            group_names=(GroupName("Calm", landmarks),),
            n_themes=5,
            own_themes=(
                OwnTheme("Pay", ("a", "c"), ("d",), (("a", 1), ("c", -1))),
                OwnTheme(None, moved=("e",)),
            ),
            readings=(
                Reading("id", ReadAs.PLAIN),
                Reading(None, ReadAs.ORDERED, ("low", "high")),
                Reading("g", ReadAs.ORDERED, ("x", "y"), ("z",)),
            ),
            adjust_for=("site",),
            adjust_size=True,
            merge_bunches=False,
            advanced={"n_neighbors": 7},
        )
        first = self.opened(OWJGEFW, **old)
        saved = first.settingsHandler.pack_data(first)
        assert saved["__version__"] == 5
        assert saved["recipe"].keys() == vars(expected).keys() - {"started", "typed"}
        assert literal_eval(repr(saved)) == saved
        for widget in first, self.opened(OWJGEFW, **literal_eval(readwrite.literal_dumps(saved))):
            assert (widget.asked, warnings_of(widget)) == (expected, "")
            assert (widget.auto_apply, widget.n_best, widget.n_groups) == (False, 7, 4)
            assert (widget.image_width, widget.image_columns) == (8, 123)

    def test_what_this_release_saves_opens_without_a_warning(self):
        for kind in WIDGETS:
            saved = kind.settingsHandler.pack_data(self.opened(kind))
            assert not warnings_of(self.opened(kind, **saved))

    def test_no_released_or_example_workflow_seems_to_be_later(self):
        kinds = {f"{kind.__module__}.{kind.__name__}": kind for kind in WIDGETS}
        opened = []
        for file in *RELEASED.rglob("*.ows"), *Path(tutorials.__file__).parent.glob("*.ows"):
            scheme = ElementTree.parse(file)
            for saved in scheme.iter("properties"):
                node = scheme.find(f".//node[@id='{saved.get('node_id')}']")
                if kind := kinds.get(node.get("qualified_name")):
                    settings = readwrite.loads(saved.text, saved.get("format"))
                    opened.append((file.name, warnings_of(self.opened(kind, **settings))))
        assert opened and not [(name, text) for name, text in opened if text]

    def test_the_defaults_that_a_later_release_left_behind(self):
        file = Path(OWCompare.settingsHandler._get_settings_filename())
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps({"parameter": "new", "n_runs": 3}))
        self.addCleanup(file.unlink)
        handler = SettingsHandler.create(OWCompare, template=OWCompare.settingsHandler)
        assert handler.defaults == {"n_runs": 3}


@in_canvas
def test_the_canvas_opens_the_workflow_and_shows_the_warning(tmp_path):
    text = Path(tutorials.__file__).with_name("10-select-features.ows").read_text(encoding="utf-8")
    text = text.replace("'recipe': {}", "'recipe': {'count': 'new'}")
    text = text.replace("'__version__': 5", "'__version__': 99")
    (tmp_path / "later.ows").write_text(text, encoding="utf-8")
    with Workflow.load(tmp_path / "later.ows", trusted=True) as workflow:
        assert any("ignored in: count." in text for _title, text in workflow.messages())
