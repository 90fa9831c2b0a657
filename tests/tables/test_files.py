"""Files as people save them, read by Orange."""

import numpy as np
import openpyxl
import pytest
from Orange.data import Domain, StringVariable, Table
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import scale

from orangecontrib.jgefw.tables.reading.columns import inspect_columns
from orangecontrib.jgefw.tables.recipe import Recipe
from orangecontrib.jgefw.tables.result.matrix import to_matrix
from orangecontrib.jgefw.tables.result.outputs import scores_table
from orangecontrib.jgefw.tables.result.selecting import ranked
from orangecontrib.jgefw.tables.steps import analyze
from orangecontrib.jgefw.tables.text.messages import on_ranking
from tests.sample_tables import names_of, noise, read_back, survey_rows
from tests.tables.recipes import notes_of, overruling

MEASURED = ["region", "income", "weight", "age", "q1", "smoker"]


def used(columns):
    return [columns.data.domain.attributes[j].name for j in columns.used]


def told(columns, level):
    return "\n".join(notice.text for notice in columns.notices if notice.level == level)


def scores(data):
    analysis = ranked(data, Recipe())
    return [analysis.scores[data.domain.index(name)] for name in MEASURED]


@pytest.fixture
def rows():
    return survey_rows()


@pytest.fixture(scope="module")
def survey_scores(tmp_path_factory):
    values = scores(read_back(tmp_path_factory.mktemp("survey"), survey_rows()))
    assert max(values) > 0.1
    return values


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_survey_loses_its_id_and_date_and_nothing_else(tmp_path, rows, kind):
    data = read_back(tmp_path, rows)
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([float(c) if c.replace(".", "").isdigit() else c for c in row])
        book.save(tmp_path / "survey.xlsx")
        data = Table(str(tmp_path / "survey.xlsx"))
    columns = inspect_columns(data)
    assert used(columns) == MEASURED
    [notice] = columns.notices
    assert notice.level == "information"
    assert '"id" (looks like an ID' in notice.text and '"date" (a date' in notice.text


def test_index_column_changes_no_score(tmp_path, rows, survey_scores):
    data = read_back(tmp_path, [[i - 1 if i else "", *row] for i, row in enumerate(rows)])
    assert "row number" in notes_of(inspect_columns(data))[0]
    assert scores(data) == pytest.approx(survey_scores)


def test_empty_and_constant_columns_are_named_and_last(tmp_path, rows, survey_scores):
    extra = ["blank", "seven", "one"]
    data = read_back(tmp_path, [rows[0] + extra] + [row + ["", 7, 1] for row in rows[1:]])
    columns = inspect_columns(data)
    assert '"blank" (empty), "seven" (constant) and "one" (constant)' in told(
        columns, "information"
    )
    assert list(scores_table(analyze(data)).get_column("Rank")[-3:]) == [9, 10, 11]
    assert scores(data) == pytest.approx(survey_scores)


def test_empty_rows_change_no_score(tmp_path, rows, survey_scores):
    rows[40:40] = [["?"] * 9] * 2
    data = read_back(tmp_path, rows)
    assert len(data) == 122
    assert scores(data) == pytest.approx(survey_scores)


def test_one_word_among_numbers(tmp_path, rows):
    rows[51][6] = "N/A"
    columns = inspect_columns(read_back(tmp_path, rows))
    assert 'Read as numbers: "age", with "N/A" as a gap' in told(columns, "information")
    assert sorted(used(columns)) == sorted(MEASURED) and not told(columns, "warning")


def test_decimal_commas(tmp_path, rows):
    rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    warning = told(inspect_columns(read_back(tmp_path, rows, ";")), "warning")
    assert '"income"' in warning and '"weight"' in warning
    assert "decimal" in warning and "CSV File Import" in warning


@pytest.mark.parametrize("padding", [0, 8])
def test_title_above_the_header(tmp_path, rows, padding):
    title = ["Customer survey"] + [""] * padding
    columns = inspect_columns(read_back(tmp_path, [title, [], *rows]))
    [warning] = [notice for notice in columns.notices if notice.level == "warning"]
    assert "column names may be in a data row, below a title" in warning.text


def test_a_file_without_a_header_is_not_said_to_have_a_title():
    data = Table.from_numpy(None, noise().X)
    data = data.add_column(StringVariable("Feature 9"), ["1.5"] * 79 + ["2,5"], to_metas=True)
    warning = told(inspect_columns(data), "warning")
    assert '"2,5" in row 80' in warning and "title" not in warning


def test_a_line_that_was_not_split():
    data = Table.from_list(Domain([], None, [StringVariable("a|b|c")]), [["1|2|3"], ["4|5|6"]])
    assert "cell delimiter" in told(inspect_columns(data), "warning")


def test_units_row_is_not_scored_as_categories(tmp_path):
    values = np.random.default_rng(0).normal(5, 1, (500, 3)).round(1).tolist()
    data = read_back(tmp_path, [["a", "b", "c"], ["kg", "cm", "s"], *values])
    assert all(variable.is_discrete for variable in data.domain.attributes)
    columns = inspect_columns(data)
    assert "Row 1 looks like a second header" in told(columns, "warning")
    assert all(f'"{unit}"' in notes_of(columns)[j] for j, unit in enumerate(["kg", "cm", "s"]))
    np.testing.assert_array_equal(to_matrix(columns).X, values)
    assert list(inspect_columns(data, overruling("a", "c")).scored.categorical) == [
        True,
        False,
        True,
    ]


def test_totals_row(tmp_path, rows):
    sums = [round(sum(float(row[j]) for row in rows[1:])) for j in (4, 5, 6)]
    columns = inspect_columns(read_back(tmp_path, [*rows, ["", "Total", "", "", *sums, "", ""]]))
    assert 'The last row (121) looks like a total of "income"' in told(columns, "warning")
    assert used(columns) == MEASURED


@pytest.mark.parametrize("code", [99, -999])
def test_missing_value_code(tmp_path, rows, code):
    rows[6][7] = rows[70][7] = code
    data = read_back(tmp_path, rows)
    columns = inspect_columns(data)
    expected = f'"q1" is 1 to 5 except for {code} (row 6 and 1 more), which may mean missing'
    assert expected in told(columns, "warning")
    assert "q1" in used(columns) and data.get_column("q1")[5] == code


def test_two_codes_do_not_hide_each_other(tmp_path, rows):
    rows[6][7], rows[70][7] = 99, 98
    assert "may mean missing" in told(inspect_columns(read_back(tmp_path, rows)), "warning")


def test_an_age_of_99_is_no_code(tmp_path, rows):
    rows[6][6] = 99
    assert not told(inspect_columns(read_back(tmp_path, rows)), "warning")


def test_an_odd_category_is_named(tmp_path, rows):
    rows[9][3], rows[10][3] = "NORTH", "n/a"
    columns = inspect_columns(read_back(tmp_path, rows))
    assert '"region" has both "NORTH" and "North"' in told(columns, "warning")
    assert '"n/a" is a gap' in notes_of(columns)[columns.data.domain.index("region")]


def test_write_ins_may_differ_in_case(tmp_path, rows):
    rows[9][3], rows[19][3], rows[29][3] = "Other: Isles", "other: isles", "Other: Isles"
    assert not told(inspect_columns(read_back(tmp_path, rows)), "warning")


@pytest.mark.parametrize("spelling", ["{:02}/03/2024", "{}.3.24", "Mar {}, 2024", "202403{:02}"])
def test_dates_that_orange_does_not_recognize(tmp_path, rows, spelling):
    rows[0][2] = "visit"
    for i, row in enumerate(rows[1:]):
        row[2] = spelling.format(1 + i % 6)
    columns = inspect_columns(read_back(tmp_path, rows))
    assert used(columns) == MEASURED
    assert '"visit" (looks like a date)' in told(columns, "information")
    assert not told(columns, "warning")


def test_thousands_of_misread_columns_are_counted(tmp_path):
    values = np.random.default_rng(0).normal(size=(12, 1000))
    rows = [
        [f"g{j}" for j in range(1000)],
        *([f"{v:.3f}".replace(".", ",") for v in r] for r in values),
    ]
    warning = told(inspect_columns(read_back(tmp_path, rows, "\t")), "warning")
    assert '"g2"' in warning and '"g3"' not in warning and "997 more columns" in warning


def test_field_records(tmp_path):
    """Mixed types, a restarting counter, a date, constants, gaps and a mostly blank comment."""
    rng = np.random.default_rng(0)
    header = "Sample,Species,Region,Stage,Date Egg,Sex,bill,depth,flipper,mass,a,b,c,Comments"
    rows = [header.split(",")]
    for species, means in enumerate([[0, 4, 0, 0], [4, 4, 2, 0], [3, 0, 6, 4]]):
        for number in range(1, 51):
            sizes = [
                f"{v:.2f}" if rng.random() > 0.02 else "NA" for v in rng.normal(means + [0] * 3)
            ]
            comment = rng.choice(["No blood.", "Nest lost.", "NA"], p=[0.05, 0.05, 0.9])
            date, sex = f"2007-11-{rng.integers(10, 30)}", rng.choice(["MALE", "FEMALE"])
            rows.append([number, "ACG"[species], "Anvers", "Adult", date, sex, *sizes, comment])
    data = read_back(tmp_path, rows)
    features = [variable for variable in data.domain.attributes if variable.name != "Species"]
    data = data.transform(Domain(features, data.domain["Species"]))
    columns = inspect_columns(data)
    assert set(names_of(features)) - set(used(columns)) == {"Sample", "Region", "Stage", "Date Egg"}
    assert "% missing" in notes_of(columns)[data.domain.index("Comments")]

    def agreement(chosen):
        X = np.nan_to_num(scale(data.X[:, chosen]))
        return normalized_mutual_info_score(
            data.Y, KMeans(3, n_init=3, random_state=0).fit_predict(X)
        )

    by_chance = np.mean([agreement(rng.choice(columns.used, 4, replace=False)) for _ in range(10)])
    assert agreement(ranked(data, Recipe(count=4)).kept) > by_chance + 0.1


@pytest.mark.parametrize("name", ["iris", "zoo", "brown-selected", "heart_disease", "housing"])
def test_clean_tables_raise_no_warning_and_shrink(name):
    data = Table(name)
    columns = inspect_columns(data)
    analysis = ranked(data, Recipe())
    assert not columns.notices and len(columns.used) == data.X.shape[1]
    assert all(notice.level == "information" for notice in on_ranking(analysis))
    assert 0 < len(analysis.kept) < data.X.shape[1]
