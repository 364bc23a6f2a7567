import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from swarmdx.errors import InputError
from swarmdx.tables import limits, read_table


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_arff(frame, path):
    attributes = "".join(f"@attribute '{name}' string\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, quotechar="'", quoting=2)
    path.write_text(f"% made by hand\n@RELATION clinic\n{attributes}@data\n{rows}")


WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "index.csv": lambda frame, path: frame.set_axis(frame.index * 37 % 1009).to_csv(path),
    "german.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "quoted-commas.csv": lambda frame, path: frame.to_csv(path, index=False, decimal=","),
    "unicode.txt": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "really-text.xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "aligned.dat": lambda frame, path: path.write_text(frame.to_string(index=False)),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=3, startcol=2),
    "a.ods": lambda frame, path: frame.to_excel(path, index=False),
    "a.xls": write_xls,
    "a.arff": write_arff,
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.sav": pyreadstat.write_sav,
    "a.dta": pyreadstat.write_dta,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_dataset(clinic, load, tmp_path, name):
    WRITERS[name](clinic, tmp_path / name)
    assert load(tmp_path / name).digest == load(clinic).digest


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda f: f.astype(object),
        lambda f: f.astype(str),
        lambda f: f.astype({"sex": "category"}),
    ],
)
def test_every_dtype_gives_the_same_dataset(clinic, load, convert):
    clinic.loc[3, "glucose"] = None
    assert load(convert(clinic)).digest == load(clinic).digest


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["年龄", "性别", "空腹血糖", "诊断结果"]),
        ("big5", ["年齡", "性別", "空腹血糖", "診斷結果"]),
        ("cp1252", ["Âge", "Größe", "glycémie", "décès"]),
    ],
)
def test_encodings_are_detected(clinic, save, encoding, names):
    assert list(read_table(save(clinic.to_csv(index=False, header=names), encoding=encoding))) == names


def test_arff_values_may_be_separated_by_spaces(save):
    path = save("@relation r\n@attribute a real\n@attribute b string\n@data\n1\t'x y'\n2 z\n")
    assert read_table(path).to_dict("list") == {"a": [1, 2], "b": ["x y", "z"]}


def test_spss_value_labels_name_the_categories(clinic, load, tmp_path):
    coded = clinic.assign(sex=(clinic.sex == "male") + 1.0)
    pyreadstat.write_sav(coded, tmp_path / "a.sav", variable_value_labels={"sex": {1: "female", 2: "male"}})
    assert load(tmp_path / "a.sav").digest == load(clinic).digest


def test_the_sheet_with_the_outcome_is_used_and_named(clinic, load, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.concat([clinic.drop(columns="ill")] * 3).to_excel(book, sheet_name="labs", index=False)
        clinic.to_excel(book, sheet_name="study", index=False)
    assert "'study'" in load(tmp_path / "a.xlsx").warnings[0]
    assert len(read_table(tmp_path / "a.xlsx", sheet=1)) == 600
    with pytest.raises(InputError, match="'labs' and 'study'"):
        read_table(tmp_path / "a.xlsx", sheet="other")


def test_a_stored_number_is_never_read_as_thousands(tmp_path):
    pd.DataFrame({"mixed": [1.234, "2,5", 3], "typed": ["1.234", "987", "1.020,5"]}).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    assert read_table(tmp_path / "a.xlsx").to_dict("list") == {
        "mixed": [1.234, 2.5, 3],
        "typed": [1234, 987, 1020.5],
    }


def test_a_decimal_comma_option_leaves_stored_numbers_alone():
    cells = pd.DataFrame({"x": [1.234, "2,707"]})
    assert read_table(cells, decimal=",")["x"].tolist() == [1.234, 2.707]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"age,ill\n", "no data rows"),
        ("a.csv", bytes(range(256)) * 9, "not a table|not .* text"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.parquet", b"PAR1", "damaged"),
        ("a.sav", b"$FL2", "damaged"),
        (
            "a.arff",
            b"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2,3\n",
            "Line 5 has 3 values",
        ),
    ],
)
def test_unreadable_files_get_a_message(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content, name))


def test_a_wrong_path_or_encoding_gets_a_message(tmp_path, save):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="not known"):
        read_table(save("a\n1"), encoding="klingon")


def test_tables_past_the_limits_are_refused(save, tmp_path):
    with pytest.raises(InputError, match="rows, and the limit"):
        read_table(save("1\n" * (limits.MAX_ROWS + 1)))
    with pytest.raises(InputError, match="columns, and the limit"):
        read_table(save(("1," * (limits.MAX_COLUMNS + 1) + "\n") * 2))
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="MB, and the limit"):
        read_table(tmp_path / "huge.csv")


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_runs_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "age", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cells, and the limit"):
        read_table(tmp_path / "a.xlsx")
