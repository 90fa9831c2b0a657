import os
import re
import subprocess
import sys

import openpyxl
import pytest

from orangecontrib.jgefw.__main__ import main
from tests.sample_tables import survey_rows, write_csv
from tests.tables.generated import diagnosed, questionnaire

WITHOUT_QT = """
import runpy, sys
sys.modules.update(dict.fromkeys(["PyQt5", "PyQt6", "AnyQt", "pyqtgraph"]))
runpy.run_module("orangecontrib.jgefw", run_name="__main__")
"""

# Runs the command up to where the canvas would open, then does what Orange does to restart.
RESTART = """
import runpy, subprocess
from Orange.canvas.__main__ import OMain
from orangecanvas.application.application import default_restart_command
OMain.run = lambda self, argv: subprocess.call([*default_restart_command(), "--help"])
runpy.run_module("orangecontrib.jgefw", run_name="__main__", alter_sys=True)
"""

# What pythonw does on Windows.
WITHOUT_STREAMS = """
import runpy, sys
sys.stdout = sys.stderr = None
runpy.run_module("orangecontrib.jgefw", run_name="__main__")
"""


def ranked(output):
    return re.findall(r"^ +\d+ [* ] (.+?) +\d\.\d{3}", output, re.MULTILINE)


def test_prints_the_ranking_and_the_messages(tmp_path, capsys):
    rows = survey_rows()
    rows[51][6] = "N/A"
    assert main([write_csv(tmp_path / "survey.csv", rows), "--print"]) == 0
    output = capsys.readouterr().out
    assert set(ranked(output)[:3]) == {"income", "weight", "q1"} and len(ranked(output)) == 6
    assert 'Read as numbers: "age", with "N/A" as a gap' in output
    assert re.search(r"^ +id +left out: looks like an ID", output, re.MULTILINE)


@pytest.mark.parametrize("control", ["\x1b[2J", "\x07", "\x08", "\x9b", "\u202e", "\t"])
def test_control_characters_in_the_file_are_shown_and_not_obeyed(control, tmp_path, capsys):
    rows = survey_rows()
    rows[0] = [f"{name[0]}{control}{name[1:]}" for name in rows[0]]
    rows[51][6] = f"N{control}A"
    assert main([write_csv(tmp_path / "survey.csv", rows), "--print"]) == 0
    assert main([str(tmp_path / f"absent{control}.csv"), "--print"]) == 1
    printed = "".join(capsys.readouterr())
    assert f"i{ascii(control)[1:-1]}ncome" in printed and "Read as numbers" in printed
    assert printed.replace("\n", "").isprintable()


def test_names_in_any_alphabet_survive_a_pipe(tmp_path):
    def printed(file):
        command = [sys.executable, "-m", "orangecontrib.jgefw", file, "--print"]
        western = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, env=western, capture_output=True, encoding="utf-8")

    rows = survey_rows()
    rows[0][rows[0].index("income")] = "收入"
    assert "收入" in ranked(printed(write_csv(tmp_path / "survey.csv", rows)).stdout)
    assert "收入.csv" in printed(tmp_path / "收入.csv").stderr


def test_a_pipe_that_is_closed_early_ends_it_quietly():
    command = [sys.executable, "-m", "orangecontrib.jgefw", "--print"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 1


def test_it_runs_without_standard_streams():
    assert subprocess.run([sys.executable, "-c", WITHOUT_STREAMS, "--print"]).returncode == 0


def test_orange_can_restart_itself():
    environment = os.environ | {"DISPLAY": "unused"}
    result = subprocess.run(
        [sys.executable, "-c", RESTART], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "--no-splash" in result.stdout


def test_an_unusable_file_fails_with_the_cause(tmp_path, capsys):
    assert main([write_csv(tmp_path / "a.csv", [["Title"], [], *survey_rows()]), "--print"]) == 1
    printed = capsys.readouterr()
    assert not printed.out and "below a title" in printed.err


def test_a_missing_file_fails_with_a_sentence(tmp_path, capsys):
    assert main([str(tmp_path / "absent.csv"), "--print"]) == 1
    assert "cannot read" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="these always have a display")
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


def test_prints_the_headline_and_the_themes(tmp_path, capsys):
    questionnaire().save(str(tmp_path / "items.tab"))
    assert main([str(tmp_path / "items.tab"), "--print"]) == 0
    output = capsys.readouterr().out
    assert re.match(
        r"These \d+ features recover \d+% of the table's structure.*\n.* all 3 themes", output
    )
    assert len(re.findall(r"^Theme \d, \d of 4 kept: ", output, re.MULTILINE)) == 3


@pytest.mark.parametrize("active", [0, 1])
def test_says_which_sheet_was_read_and_what_was_not_scored(tmp_path, capsys, active):
    book, titles = openpyxl.Workbook(), ["Answers", "Summary"]
    book.active.title = titles[0]
    for sheet in book.active, book.create_sheet(titles[1]):
        for row in survey_rows():
            sheet.append(row)
    book.active = active
    book.save(tmp_path / "survey.xlsx")
    assert main([str(tmp_path / "survey.xlsx"), "--print"]) == 0
    output = capsys.readouterr().out
    assert f'sheet "{titles[active]}", and not "{titles[1 - active]}"' in output
    assert 'Not scored: "name" (text).' in output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--aim summary --keep 2", "These 2 features recover"),
        ("--focus-on test --keep 3", 'These 3 features tell "test" with'),
        ("--per-theme 2", "Alpha of kept: 0."),
        ("--exclude sign_0", "left out: as you asked"),
    ],
)
def test_the_aims_are_printed(options, words, tmp_path, capsys):
    diagnosed().save(file := str(tmp_path / "plants.tab"))
    assert main([file, *(word.replace("_", " ") for word in options.split())]) == 0
    assert words in capsys.readouterr().out


@pytest.mark.parametrize("option", ["--focus-on", "--exclude"])
def test_a_column_that_the_file_lacks_fails_with_a_sentence(option, capsys):
    assert main([option, "absent"]) == 1
    printed = capsys.readouterr()
    assert not printed.out and 'has no "absent"' in printed.err


def test_what_oranges_reader_warns_of_is_passed_on(tmp_path, capsys):
    rows = [[i, *row] for i, row in enumerate(diagnosed().X[:30, :3].round(2).tolist())]
    assert main(["--print", write_csv(tmp_path / "r.csv", [["a", "b", "c"], *rows])]) == 0
    assert "Orange says of the file: Columns with no headers" in capsys.readouterr().out
