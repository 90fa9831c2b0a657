"""The add-on as a user gets it: built, and installed outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tools import help_pages
from tools.example_workflows import EXAMPLES

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **environment):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def clone(folder):
    """A copy of the checkout, without the leftovers of an earlier build."""
    leftovers = ".*", "build", "dist", "*.egg-info", "benchmark-results", "help"
    return shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(*leftovers))


def build(folder, *options):
    source = clone(folder)
    run(sys.executable, "-m", "build", "--no-isolation", *options, cwd=source)
    [wheel] = source.glob("dist/*.whl")
    return wheel


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wheel"), "--wheel")


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """A new environment that has the wheel, and borrows Orange and Qt from this one."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = Path(paths["scripts"]) / "python"
    pip = [sys.executable, "-m", "pip", "--python", shutil.which(python)]
    run(*pip, "install", "--no-deps", "--no-index", wheel, cwd=home)
    # Python ignores the .pth files of a borrowed folder, so the editable checkout stays unseen.
    (Path(paths["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


@pytest.fixture(scope="module")
def found(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    shutil.copy(ROOT / "tests" / "workflow_driver.py", folder)
    script = shutil.copy(Path(__file__).with_name("survey_installation.py"), folder)
    run(python, script, "found.json", cwd=folder, XDG_CACHE_HOME=str(folder))
    return json.loads((folder / "found.json").read_text(encoding="utf-8"))


def is_installed(path, python):
    return Path(path).is_file() and Path(path).is_relative_to(python.parents[1])


def test_the_wheel_is_pure_and_has_every_file_of_the_package_and_the_help(wheel, tmp_path):
    assert wheel.name.endswith("-py3-none-any.whl")
    source = clone(tmp_path)
    help_pages.write(source)
    files = (source / "orangecontrib").rglob("*.*")
    expected = {path.relative_to(source).as_posix() for path in files if path.suffix != ".pyc"}
    assert {name for name in contents(wheel) if ".dist-info/" not in name} == expected


def allowed_versions(wheel, extra):
    [metadata] = [text for name, text in contents(wheel).items() if name.endswith("/METADATA")]
    needs = map(Requirement, message_from_bytes(metadata).get_all("Requires-Dist"))
    return {
        need.name: need.specifier
        for need in needs
        if need.marker is None or need.marker.evaluate({"extra": extra})
    }


def test_the_wheel_accepts_the_libraries_of_oranges_installers(wheel):
    shipped = re.findall(r"^(.+)==([\d.]*\d)", (ROOT / ".ci/oldest.txt").read_text(), re.MULTILINE)
    allowed = allowed_versions(wheel, extra="")
    accepted = {name: version in allowed[name] for name, version in shipped if name in allowed}
    assert accepted["scikit-learn"] and all(accepted.values()), accepted


def test_the_qt_extra_installs_only_versions_that_can_save_svg(wheel):
    allowed = allowed_versions(wheel, extra="qt")
    for name in "PyQt6", "PyQt6-WebEngine":
        assert list(allowed[name].filter(["6.10.0", "6.11.0", "6.12.0"])) == ["6.10.0"]


def test_the_sdist_builds_the_same_wheel(wheel, tmp_path):
    assert contents(build(tmp_path)) == contents(wheel)


def test_an_editable_install_makes_the_help_in_the_checkout(tmp_path):
    source = clone(tmp_path)
    code = "from setuptools.build_meta import build_editable; build_editable('dist')"
    run(sys.executable, "-c", code, cwd=source)
    code = "from orangecontrib.jgefw.widgets import WIDGET_HELP_PATH as p; print(p[0][0])"
    index = Path(run(sys.executable, "-c", code, cwd=source).strip())
    assert index.is_relative_to(source) and 'id="widgets"' in index.read_text(encoding="utf-8")


def test_orange_finds_the_widgets_with_their_icons_and_help(found, python):
    assert set(found["widgets"]) == {"JGEFW", "Compare Selectors"}
    assert is_installed(found["icon"], python)
    for name, widget in found["widgets"].items():
        assert is_installed(widget["icon"], python) and is_installed(widget["help"], python)
        assert f">{name}</h1>" in Path(widget["help"]).read_text(encoding="utf-8")


def test_orange_lists_the_examples_and_each_runs_cleanly(found, python):
    assert len(found["examples"]) == len(EXAMPLES)
    for path, example in found["examples"].items():
        assert is_installed(path, python)
        assert example["notes"] and not example["empty links"], path
        warned = [title for title, _text in example["messages"]]
        assert warned == ["Shuffled"] * ("shuffled" in Path(path).name), path


def test_it_imports_beside_another_add_on(python, tmp_path):
    neighbour = tmp_path / "add-ons" / "orangecontrib" / "neighbour"
    neighbour.mkdir(parents=True)
    (neighbour / "__init__.py").touch()
    code = "import orangecontrib.neighbour, orangecontrib.jgefw as ours; print(ours.__file__)"
    printed = run(python, "-c", code, cwd=tmp_path, PYTHONPATH=str(tmp_path / "add-ons"))
    assert is_installed(printed.strip(), python)
