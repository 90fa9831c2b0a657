import os
import re
import subprocess
import sys

from orangecontrib.jgefw.__main__ import main
from tests.sample_tables import survey_rows, write_csv

WITHOUT_QT = """
import runpy, sys
sys.modules.update(dict.fromkeys(["PyQt5", "PyQt6", "AnyQt", "pyqtgraph"]))
runpy.run_module("orangecontrib.jgefw", run_name="__main__")
"""


def ranked(output):
    return re.findall(r"^ +\d+ [* ] (.+?) +\d\.\d{3}", output, re.MULTILINE)


def test_prints_the_ranking_and_the_messages(tmp_path, capsys):
    rows = survey_rows()
    rows[51][6] = "N/A"
    assert main([write_csv(tmp_path / "survey.csv", rows), "--print"]) == 0
    output = capsys.readouterr().out
    assert set(ranked(output)[:3]) == {"income", "weight", "q1"} and len(ranked(output)) == 5
    assert 'Warning: "age" holds numbers but also "N/A"' in output
    assert re.search(r"^ +id +left out: looks like an ID", output, re.MULTILINE)


def test_an_unusable_file_fails_with_the_cause(tmp_path, capsys):
    assert main([write_csv(tmp_path / "a.csv", [["Title"], [], *survey_rows()]), "--print"]) == 1
    printed = capsys.readouterr()
    assert not printed.out and "below a title" in printed.err


def test_a_missing_file_fails_with_a_sentence(tmp_path, capsys):
    assert main([str(tmp_path / "absent.csv"), "--print"]) == 1
    assert "cannot read" in capsys.readouterr().err


def test_the_example_is_printed_without_a_display_or_qt():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT_QT],
        env=environment,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert result.returncode == 0, result.stderr
    assert "so the ranking is printed" in result.stderr
    assert len(ranked(result.stdout)) == 16
