import numpy as np
import pandas as pd
import pytest

from swarmdx.errors import InputError
from swarmdx.tables import csv_text, read_table

nan = np.nan
AGES = [str(age) for age in range(30, 60)]


@pytest.fixture
def column(save):
    def read(cells, **options):
        text = "n\tx\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
        return read_table(save(text), header=1, **options)["x"]

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2,707", "-0,25"], [1.5, 2.707, -0.25]),
        (["1.5", "2,5", "2,707", "2.707"], [1.5, 2.5, 2.707, 2.707]),
        (["1,234.5", "2,707", "12"], [1234.5, 2707, 12]),
        (["1.234,5", "2.707", "12"], [1234.5, 2707, 12]),
        (["1 234", "1\u202f234,5", "1'234", "1,23,456"], [1234, 1234.5, 1234, 123456]),
        (["1.020", "1.015"], [1.02, 1.015]),
        (["−3", "+4", "１２．５", "1E3", "2,5e-1", ".5", "7."], [-3, 4, 12.5, 1000, 0.25, 0.5, 7]),
        (["<0.01", "5.2", "> 200", "≤3", ">=7"], [0.01, 5.2, 200, 3, 7]),
        (["72 kg", "80kg", "65 KG", "70"], [72, 80, 65, 70]),
        (["45%", "12.5 %"], [45, 12.5]),
        (["$1,200.50", "$30"], [1200.5, 30]),
        (["7.1 ×10⁹/L", "6.2 ×10⁹/L"], [7.1, 6.2]),
        (["5.4 H", "3.1L", "4.2", "9.9↑", "4.0*"], [5.4, 3.1, 4.2, 9.9, 4]),
        (["1", "2", "NA", "n.a.", "?", "-", "#DIV/0!", "not done", "None", ""], [1, 2, *[nan] * 8]),
        (['="12"', "'13"], [12, 13]),
    ],
)
def test_numbers_as_people_type_them(column, cells, values):
    np.testing.assert_array_equal(column(cells), values)


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Mild", "Severe"],
        ["-", "+", "++"],
        ["007", "012", "100"],
        ["12345678901234567891", "12345678901234567892"],
        ["1", "2", "3a", "3b"],
        ["<40", "40-60", ">60"],
        ["<50", ">=50"],
        ["0", "1", "2", ">2"],
        ["AA", "Aa", "aa"],
        ["T", "N"],
        ["1.2.2020", "13.12.2020"],
    ],
)
def test_labels_are_kept_as_they_are(column, cells):
    assert column(cells).tolist() == cells


def test_spacing_and_case_do_not_make_a_new_label(column):
    assert column(["Yes", "yes ", "YES", "Yes", "Y", "no"]).tolist() == ["Yes"] * 5 + ["no"]
    assert column(["Male", "Male", "ｍａｌｅ", "male."]).nunique() == 1


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ("haemolysed", "row 31 .*'haemolysed'.*--missing 'x=haemolysed'"),
        ("6 months", "not in the unit"),
        ("4O", "'4O'"),
        ("1-May", "turned into a date"),
        ("inf", "not a number"),
        ("1,234", "--decimal"),
    ],
)
def test_a_cell_that_would_need_a_guess_is_refused(column, odd, message):
    with pytest.raises(InputError, match=message):
        column([*AGES, odd])


def test_mixed_units_are_refused(column):
    with pytest.raises(InputError, match=r"'5\.5 mmol/L'"):
        column([*(f"{value} mg/dL" for value in range(90, 120)), "5.5 mmol/L"])


def test_an_infinity_in_a_frame_is_refused():
    with pytest.raises(InputError, match="row 31,"):
        read_table(pd.DataFrame({"x": [*np.linspace(0, 1, 30), np.inf]}))


def test_other_columns_settle_an_ambiguous_mark(save):
    assert read_table(save("a;b\n1,5;1.234\n2,5;980"))["b"].tolist() == [1234, 980]
    assert read_table(save("a;b\n1.5;1,234\n2.5;980"))["b"].tolist() == [1234, 980]


def test_options_override_each_decision(column):
    assert column(["1,234", "5"], decimal=",").tolist() == [1.234, 5]
    assert column(["1,234", "5"], decimal=".").tolist() == [1234, 5]
    assert column(["1", "2.0"], categorical="x").tolist() == ["1", "2"]
    np.testing.assert_array_equal(column(["1", "2", "-5.0", "lost"], missing="x=-5,lost"), [1, 2, nan, nan])
    np.testing.assert_array_equal(column(["1", "50", "200"], ranges="x=2:100"), [nan, 50, nan])


@pytest.mark.parametrize(
    "options", [{"ranges": "x=9:1"}, {"ranges": "x"}, {"missing": "y=0"}, {"header": "top"}, {"decimal": ";"}]
)
def test_malformed_options_are_refused(save, options):
    with pytest.raises(InputError, match="--"):
        read_table(save("x\n1\n2"), **options)


def test_written_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=1+1": ["@SUM(A1)", "-2+3", "-", "-5.5", 'a,"b"'], "n": [-1.5, nan, 2, 3, 4]})
    assert csv_text(frame) == "'=1+1,n\n'@SUM(A1),-1.5\n'-2+3,\n-,2.0\n-5.5,3.0\n" + '"a,""b""",4.0\n'
    assert csv_text(pd.DataFrame({"年龄": [1]})) == "\ufeff年龄\n1\n"


def test_a_written_table_reads_back_under_its_own_names(save):
    frame = pd.DataFrame({"=1+1": [1, 2], "<b>x</b>": [3, 4], "cost $ per $": [5, 6], "年龄": [7, 8]})
    pd.testing.assert_frame_equal(read_table(save(csv_text(frame))), frame)
