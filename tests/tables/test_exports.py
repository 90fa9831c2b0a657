"""Tables as survey tools, statistics offices and instruments save them, read by Orange."""

import re

import numpy as np
import pytest
from Orange.data import Domain, StringVariable, Table

from orangecontrib.jgefw.ranking.steering import Mark
from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.reading.whole_table import OVERALL_SIZE
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from tests.sample_tables import names_of, noise, read_back, table_of, with_columns
from tests.tables.exports import AGREEMENT, QUESTIONS, in_words, ratings
from tests.tables.recipes import notes_of, overruling

OPTIONS = ["Bus", "Car", "Tram", "On foot", "Bike"]


def warnings_of(data):
    return [notice.text for notice in inspect_columns(data).notices if notice.level == "warning"]


def scored(columns):
    return names_of(columns.data.domain.attributes[j] for j in columns.used)


def named_as_the_tools(data):
    return re.findall('"(.*?)"', "".join(text for text in warnings_of(data) if "tool's" in text))


def qualtrics(labels, n_rows=200):
    rng = np.random.default_rng(0)
    own = {
        "StartDate": [f"2024-03-{rng.integers(10, 30)} 10:{i % 50 + 10}:00" for i in range(n_rows)],
        "Status": rng.choice(["IP Address", "Survey Preview"], n_rows, p=[0.9, 0.1]),
        "Progress": rng.choice([100, 100, 100, 64, 27], n_rows),
        "Duration (in seconds)": rng.integers(60, 2000, n_rows),
        "Finished": rng.choice(["True", "False"], n_rows),
        "ResponseId": [f"R_{rng.integers(1e9):x}" for _ in range(n_rows)],
        "RecipientEmail": [""] * n_rows,
        "LocationLatitude": rng.uniform(30, 50, n_rows).round(4),
        "UserLanguage": ["EN"] * n_rows,
        "Q9_Page Submit": rng.uniform(1, 50, n_rows).round(3),
        "Q9_Click Count": rng.poisson(3, n_rows),
    }
    names = [*own, *QUESTIONS]
    answers = in_words(ratings(n_rows), labels)
    return [
        names,
        [
            *own,
            *(
                f"How far do you agree, on the whole, with what we said about {name}?"
                for name in QUESTIONS
            ),
        ],
        [f'{{"ImportId":"QID{j}"}}' for j in range(len(names))],
        *([*cells, *row] for *cells, row in zip(*own.values(), answers, strict=True)),
    ]


@pytest.mark.parametrize("labels", [AGREEMENT, "12345"])
@pytest.mark.parametrize("n_extra", [0, 1, 2])
@pytest.mark.parametrize("n_rows", [30, 200])
def test_qualtrics(tmp_path, labels, n_extra, n_rows):
    rows = qualtrics(labels, n_rows)
    data = read_back(tmp_path, rows[: 1 + n_extra] + rows[3:])
    starts = [[], ["Row 1 looks like a "], ["Rows 1-2 look like "]][n_extra]
    on_headers = warnings_of(data)[:-1]
    assert [text[:19] for text in on_headers] == starts
    columns = inspect_columns(
        data, Recipe(marks=dict.fromkeys(named_as_the_tools(data), Mark.EXCLUDE))
    )
    assert scored(columns) == QUESTIONS
    np.testing.assert_array_equal(to_matrix(columns).X, ratings(n_rows))


def test_a_tools_column_is_named_but_scored_until_the_user_decides(tmp_path):
    rows = qualtrics("12345")
    data = read_back(tmp_path, rows[:1] + rows[3:])
    assert "Progress" in scored(inspect_columns(data))
    assert "Progress" in named_as_the_tools(data)
    columns = inspect_columns(data, overruling(*named_as_the_tools(data)))
    assert {notice.level for notice in columns.notices} == {"information"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["lastpage", "seed", "interviewtime", "groupTime12", "G1Q2Time"], 4),
        (["Last page", "Seed", "Total time", "Question time: Q1"], 4),
        (["Collector ID", "Custom Data 1"], 2),
        (["status", "duration", "seed", "progress", "latitude", "reaction time"], 0),
        (["days since last click", "duration", "status"], 0),
        (["progress", "finished", "token", "status"], 0),
        (["screen_height", "screen_width", "weight", "price"], 0),
    ],
)
def test_ordinary_names_count_only_beside_a_tools_own(names, expected):
    assert len(named_as_the_tools(table_of(noise(40, len(names)).X, names))) == expected


@pytest.mark.parametrize(
    "names",
    [["screen_height", "screen_width"], ["screenw", "screenh"], ["Viewport Width", "innerHeight"]],
)
def test_the_screen_is_named_among_answers(names):
    screens = np.random.default_rng(0).choice([[768, 1366], [1080, 1920], [812, 375]], 200)
    assert named_as_the_tools(table_of(np.c_[ratings(), screens], QUESTIONS + names)) == names


@pytest.mark.parametrize("sparse", [False, True])
def test_words_are_no_tools_columns(sparse):
    words = ["progress", "finished", "token", "status", "duration", "seed"]
    data = table_of(np.random.default_rng(0).poisson(0.4, (60, 6)), words)
    assert not named_as_the_tools(data.to_sparse() if sparse else data)


@pytest.mark.parametrize("n_ticks", [0, 5, 40])
def test_survey_monkey(tmp_path, n_ticks):
    rng = np.random.default_rng(0)
    options = [f"Option {chr(65 + i)}" for i in range(n_ticks)]
    ticked = rng.random((200, n_ticks)) < 0.4
    first = ["Respondent ID", "Gender?", "Do you agree?", *[""] * (11 + n_ticks)]
    rows = [
        [rng.integers(1e10, 2e10), rng.choice(["F", "M"]), *words, *np.where(ticks, options, "")]
        for words, ticks in zip(in_words(ratings(), AGREEMENT), ticked, strict=True)
    ]
    data = read_back(tmp_path, [first, ["", "Response", *QUESTIONS, *options], *rows])
    [warning] = warnings_of(data)
    assert "Row 1 looks like a second header" in warning and "CSV File Import" in warning
    np.testing.assert_array_equal(
        to_matrix(inspect_columns(data)).X[:, 1:], np.c_[ratings(), ticked]
    )


@pytest.mark.parametrize("answer", ["Prefer not to say", "Strongly disagree", ""])
def test_a_first_respondent_who_stands_out_is_no_header(tmp_path, answer):
    rows = in_words(np.maximum(ratings(), 2), AGREEMENT)
    assert not warnings_of(read_back(tmp_path, [QUESTIONS, [answer or "?"] * 12, *rows]))


@pytest.mark.parametrize("size", [3, 10, 30])
def test_the_first_group_of_a_sorted_table_is_no_header(tmp_path, size):
    rows = [
        [f"{word} {chr(65 + i // size)}" for word in ("farm", "crop", "soil")]
        for i in range(8 * size)
    ]
    assert not warnings_of(read_back(tmp_path, [["farm", "crop", "soil"], *rows]))


def office_rows():
    rng = np.random.default_rng(0)
    years = range(2010, 2020)
    rows = [["Country Name", "Country Code", "Indicator Name", *years]]
    for i in range(80):
        code = "".join(rng.choice(list("ABCDEFGHIJ"), 3))
        name = [code.title(), f"{code.title()} Islands", f"St. {code.title()}"][i % 3]
        rows.append([name, code, "Growth (%)", *rng.normal(3, 1, 10).round(3)])
    return rows


def sensor_rows():
    values = np.random.default_rng(0).normal(20, 3, (300, 4)).round(2).tolist()
    return [
        ["time", *"abcd"],
        *([f"10:{i // 60:02}:{i % 60:02}", *v] for i, v in enumerate(values)),
    ]


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    "rows", [office_rows(), sensor_rows(), [QUESTIONS, *in_words(ratings(), AGREEMENT)]]
)
@pytest.mark.parametrize(
    "preamble",
    [
        [["Annual figures"]],
        [["Data Source", "Indicators", ""], [], ["Last Updated Date", "2024-05-01", ""], []],
        [["Device", "Logger X"], ["Serial", "20931"], ["Interval", "60"], ["Site", "Roof"]],
        [[f"# remark {i}"] for i in range(12)],
    ],
)
def test_lines_above_the_header(tmp_path, preamble, rows, padded):
    lines = [line + [""] * (len(rows[0]) - len(line)) * padded for line in preamble]
    [warning] = warnings_of(read_back(tmp_path, lines + rows))
    assert "below a title" in warning


@pytest.mark.parametrize("rows", [office_rows(), sensor_rows()])
def test_the_same_files_without_such_lines_raise_nothing(tmp_path, rows):
    assert not warnings_of(read_back(tmp_path, rows))


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("padded", [False, True])
def test_a_semicolon_file_that_was_split_at_its_decimal_commas(tmp_path, text, padded):
    lines = [["a", "b", "c", "d"] + ["kind"] * text]
    lines += [
        [f"{v:.1f}".replace(".", ",") for v in row] + ["x"] * text for row in 9 * noise(80, 4).X
    ]
    rows = [";".join(line).split(",") for line in lines]
    rows = [row + [""] * (5 + padded - len(row)) for row in rows]
    [warning] = warnings_of(read_back(tmp_path, rows))
    assert "semicolons" in warning and "cell delimiter" in warning


def expression(n_genes=300, n_samples=12):
    rng = np.random.default_rng(0)
    return rng.poisson(
        rng.lognormal(4, 1.5, (n_genes, 1)) * rng.gamma(8, 1 / 8, (n_genes, n_samples))
    )


@pytest.mark.parametrize(
    ("corner", "row_name", "column_name", "expected"),
    [
        ("Gene Symbol", "AB{}C", "liver{}", True),
        ("ID_REF", "{}_at", "GSM1000{}", True),
        ("name", "ENSG0000{:04}", "WT{}", True),
        ("name", "thing {}", "Sample_{}", True),
        ("", "Abc{}", "KO{}", True),
        ("Wavelength (nm)", "4{:03}.5", "oil {}", True),
        ("Store", "S{}", "week {}", False),
        ("Country", "Land {}", "20{:02}", False),
        ("", "Land {}", "20{:02}", False),
        ("sample", "S{}", "gene{}", False),
    ],
)
def test_features_in_rows(tmp_path, corner, row_name, column_name, expected):
    rows = [[row_name.format(i), *row] for i, row in enumerate(expression())]
    data = read_back(tmp_path, [[corner, *map(column_name.format, range(12))], *rows])
    assert ["Transpose" in text for text in warnings_of(data)] == [True] * expected


def test_replicates_give_away_genes_in_rows(tmp_path):
    rows = [[f"Abc{i}", *row] for i, row in enumerate(expression(n_samples=6))]
    [warning] = warnings_of(
        read_back(tmp_path, [["name", "WT1", "WT2", "WT3", "KO1", "KO2", "KO3"], *rows])
    )
    assert "Transpose" in warning


def test_orange_s_gene_profiles_are_not_said_to_be_transposed():
    data = Table("brown-selected")
    assert not warnings_of(data.transform(Domain(data.domain.attributes, None, data.domain.metas)))


def measured(mean, deviation):
    return np.random.default_rng(0).normal(mean, deviation, 200).round(2)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (measured(50, 10), [-200]),
        (measured(1000, 200), [-200]),
        (measured(0, 20), [-200]),
        (measured(50, 10), [-1]),
        (measured(1000, 10), [0]),
        (measured(20, 3), [6553.5]),
        (measured(20, 3), [-999.9]),
        (measured(20, 3), [1234]),
        (measured(40, 8).round(), [888]),
        (ratings()[:, 0], [9]),
        (ratings()[:, 0], [8]),
        (ratings()[:, 0], [-1]),
        (ratings()[:, 0], [8, 9]),
        (ratings()[:, 0], [-9, -8, -7]),
        (ratings()[:, 0], [-1, 99]),
        (ratings(n_levels=7)[:, 0], [9]),
        (ratings(n_levels=2)[:, 0], [9]),
        (ratings(n_levels=11)[:, 0] - 1, [77, 88]),
    ],
)
def test_a_code_of_any_value(values, codes):
    assert not warnings_of(with_columns(noise(200, 2), x=values))
    values = values.copy()
    values[10:22] = np.resize(codes, 12)
    [warning] = warnings_of(with_columns(noise(200, 2), x=values))
    assert (
        f"except for {codes[0]:g}" in warning and f"{codes[-1]:g} (row 11 and 11 more)" in warning
    )


@pytest.mark.parametrize("n_columns", [12, 300])
def test_a_code_that_many_columns_share(n_columns):
    numbers = np.tile(np.nan_to_num(ratings(gaps=0.02), nan=9), n_columns // 12)
    columns = inspect_columns(table_of(numbers))
    fewest = 1 if n_columns < 100 else 3
    assert [j for j, note in enumerate(notes_of(columns)) if note] == list(
        np.flatnonzero((numbers == 9).sum(axis=0) >= fewest)
    )


def test_a_code_among_numbers_that_were_read_as_categories(tmp_path):
    rows = qualtrics("12345")
    for row in rows[10:20]:
        row[-1] = 9
    assert (
        '"noise4" is 1 to 5 except for 9 (row 10 and 9 more)'
        in warnings_of(read_back(tmp_path, rows))[-1]
    )


@pytest.mark.parametrize("seed", range(5))
def test_counts_and_long_tails_hold_no_code(seed):
    rng = np.random.default_rng(seed)
    counts = rng.negative_binomial(1, rng.uniform(0.1, 0.9, 30), (200, 30))
    spent = rng.lognormal(3, 1.5, (200, 10)).round() * (rng.random((200, 10)) < 0.6)
    signed = rng.integers(-3, 4, (200, 5))
    assert not warnings_of(table_of(np.c_[counts, spent, signed, ratings() - 3]))


@pytest.mark.parametrize("n_rows", [40, 600])
@pytest.mark.parametrize(
    ("options", "joint"), [(OPTIONS, ";"), (OPTIONS, ", "), (OPTIONS[:3], "|"), ("12345", ",")]
)
def test_joined_ticks(tmp_path, options, joint, n_rows):
    ticked = np.random.default_rng(0).random((n_rows, len(options))) < 0.4
    cells = [joint.join(np.array(list(options))[row]) for row in ticked]
    rows = [[*numbers, cell] for numbers, cell in zip(ratings(n_rows), cells, strict=True)]
    [warning] = warnings_of(read_back(tmp_path, [[*QUESTIONS, "travel"], *rows]))
    assert '"travel" holds lists of options' in warning and "Split" in warning


@pytest.mark.parametrize(
    "cells",
    [
        [f"{town}, {land}" for town in ("Ayr", "Bath", "Cork") for land in ("UK", "US", "NZ")],
        ["Yes, often", "Yes, once", "No, never", "No, but I would", "Yes"],
        ["300", "313", "510A", "327B", "425", "709", "333", "1525*", "480", "550"],
    ],
)
def test_other_texts_are_neither_lists_nor_misread_numbers(cells):
    data = noise().add_column(StringVariable("tale"), np.resize(cells, 80), to_metas=True)
    assert not warnings_of(data)


@pytest.mark.parametrize("sparse", [False, True])
def test_counts_of_uneven_depth_get_a_hint(sparse):
    rng = np.random.default_rng(0)
    rates, depth = rng.lognormal(1, 1, 100), rng.lognormal(0, 0.6, (150, 1))
    uneven, even = table_of(rng.poisson(rates * depth)), table_of(rng.poisson(rates, (150, 100)))
    uneven = uneven.to_sparse() if sparse else uneven
    [hint] = inspect_columns(uneven).notices
    assert '"Overall size"' in hint.text
    assert not inspect_columns(uneven, Recipe(adjust_size=True)).notices
    assert OVERALL_SIZE not in inspect_columns(even).notices


def test_ratings_that_all_agree_get_no_hint_of_size():
    assert OVERALL_SIZE not in inspect_columns(table_of(np.tile(ratings()[:, :4], 8))).notices
