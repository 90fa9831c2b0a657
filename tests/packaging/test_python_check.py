"""`make` looks at the Python's version before it builds on it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools.check_python import check

PYTHON_3_10 = """#!{python}
import runpy, sys
sys.version_info, sys.argv = (3, 10, 0), sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("place", ["python3", "environment/bin/python"], ids=["new", "kept"])
def test_make_refuses_an_old_python_and_builds_nothing(place, tmp_path):
    old = tmp_path / place
    old.parent.mkdir(parents=True, exist_ok=True)
    old.write_text(PYTHON_3_10.format(python=sys.executable))
    old.chmod(0o755)
    before = set(tmp_path.rglob("*"))
    python = old if place == "python3" else sys.executable
    command = ["make", "lint", f"PYTHON={python}", f"VENV={tmp_path / 'environment'}"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode and "Python 3.10 is too old" in result.stderr
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("minor", "warns"), [(11, False), (13, False), (14, True)])
def test_a_python_without_orange_wheels_gets_a_warning(minor, warns, capsys):
    check((3, minor), ".venv")
    assert ("no wheels" in capsys.readouterr().err) == warns
