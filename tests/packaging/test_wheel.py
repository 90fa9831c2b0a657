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
from AnyQt.QtCore import QSettings
from orangecanvas.application.utils import addons
from packaging.requirements import Requirement
from readme_renderer import markdown

from tests.private_settings import HOME
from tools import help_pages
from tools.example_workflows import EXAMPLES

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **environment):
    environment = os.environ | {"PYTHONPATH": ""} | environment
    result = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900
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


def install(package, home):
    """The Python of a new environment that has `package`, and borrows all else from this one."""
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = Path(paths["scripts"]) / "python"
    # Python ignores the .pth files of a borrowed folder, so the editable checkout stays unseen.
    (Path(paths["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [python, "-m", "pip", "install", "--ignore-installed", "--no-build-isolation"]
    run(*pip, "--no-deps", "--no-index", package, cwd=home)
    return python


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


@pytest.fixture(scope="module")
def found(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree(ROOT / "tests", folder / "tests")
    script = shutil.copy(Path(__file__).with_name("survey_installation.py"), folder)
    run(python, script, "found.json", cwd=folder, **{HOME: str(folder)})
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


def metadata(wheel):
    [text] = [text for name, text in contents(wheel).items() if name.endswith("/METADATA")]
    return message_from_bytes(text)


def test_the_description_needs_no_file_of_the_repository(wheel):
    page = markdown.render(metadata(wheel).get_payload())
    targets = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert targets and all(target.startswith(("https://", "#")) for target in targets), targets


def test_the_changelog_begins_with_this_version(wheel):
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (\S+)", changelog, re.MULTILINE)[1] == metadata(wheel)["Version"]


@pytest.mark.parametrize("allow_conda", [True, False])
def test_a_dropped_wheel_reaches_pip_as_the_readme_says(allow_conda, wheel, monkeypatch, request):
    """Where there is a conda, Orange first asks it for the name, unless that is turned off."""
    commands = []

    def run_command(command):
        commands.append(command)
        if command[0] == "conda":
            raise addons.CommandFailed(command, 1, ["no such package"])

    monkeypatch.setattr(addons, "run_command", run_command)
    monkeypatch.setattr(addons.CondaInstaller, "_find_conda", lambda _self: "conda")
    QSettings().setValue("add-ons/allow-conda", allow_conda)
    request.addfinalizer(lambda: QSettings().remove("add-ons/allow-conda"))
    name, version = map(addons.get_meta_from_archive(str(wheel)).get, ["Name", "Version"])
    dropped = addons.Available(addons.Installable(name, version, "", "", str(wheel), []))
    addons.Installer(steps=[(addons.Install, dropped)])._next()
    asked = [command[-1] for command in commands]
    assert asked == [f"orange3-jgefw={version}"] * allow_conda + [str(wheel)]


def test_a_git_url_installs_and_ranks_a_table(tmp_path):
    source = clone(tmp_path)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in ["init"], ["add", "."], ["commit", "--message=all"]:
        run(*git, *arguments, cwd=source)
    python = install(f"git+{source.as_uri()}", tmp_path / "environment")
    code = "from orangecontrib.jgefw.widgets import WIDGET_HELP_PATH as p; print(p[0][0])"
    assert is_installed(run(python, "-c", code, cwd=tmp_path).strip(), python)
    assert ranks_the_example(python, tmp_path)


def test_the_wheel_ranks_a_table(python, tmp_path):
    assert ranks_the_example(python, tmp_path)


def ranks_the_example(python, folder):
    printed = run(python, "-m", "orangecontrib.jgefw", "--print", cwd=folder)
    return re.search(r"^ +\d+ [* ] feathers +\d\.\d{3}", printed, re.MULTILINE)


def allowed_versions(wheel, extra):
    needs = map(Requirement, metadata(wheel).get_all("Requires-Dist"))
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
    assert set(found["widgets"]) == {"JGEFW", "Apply JGEFW", "JGEFW Steps", "Compare Selectors"}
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
    neighbor = tmp_path / "add-ons" / "orangecontrib" / "neighbor"
    neighbor.mkdir(parents=True)
    (neighbor / "__init__.py").touch()
    code = "import orangecontrib.neighbor, orangecontrib.jgefw as ours; print(ours.__file__)"
    printed = run(python, "-c", code, cwd=tmp_path, PYTHONPATH=str(tmp_path / "add-ons"))
    assert is_installed(printed.strip(), python)
