import pandas as pd
import pytest

from swarmdx.errors import InputError
from swarmdx.report.labels import NO_LABELS, read_labels

COLUMNS = ["年龄", "sex", "glu_0", "dx"]
LAYOUTS = {
    "as documented": "column,name,unit,values\n年龄,Age,years,\nsex,Sex,,0=Female; 1=Male\n",
    "reordered": 'Units,Coding,Display name,Variable\nyears,,Age,年龄\n,"0: Female, 1: Male",Sex,SEX\n',
    "with no headings": "年龄,Age,years,\nsex,Sex,-,0 = Female | 1 = Male\n",
    "under a title, with serial numbers": (
        "Codebook,,,,\nNo.,Variable name,Label,Unit,Value labels\n"
        "1,年龄,Age,years,\n2,sex,Sex,,0=Female 1=Male\n"
    ),
    "in Chinese": "变量名,英文名称,单位,赋值说明\n年龄,Age,years,\nsex,Sex,无,0＝Female；1＝Male\n",
    "a row for each value": (
        "column,name,unit,value,value label\n年龄,Age,years,,\nsex,Sex,,0,Female\n,,,1,Male\n"
    ),
    "one column for both kinds of label": (
        "column,value,label,unit\n年龄,,Age,years\nsex,,Sex,\nsex,0,Female,\nsex,1.0,Male,\n"
    ),
    "name and label": "column,name,unit,value,label\n年龄,Age,years,,\nsex,Sex,,0,Female\nsex,Sex,,1,Male\n",
    "typed by hand": "column,name,unit,values\n年龄,Age,years\nsex,Sex,,0=Female, 1=Male\ndx,dx\nglu_0,\n",
    "across": "column,年龄,sex\nname,Age,Sex\nunit,years,\nvalues,,0=Female;1=Male\n",
    "across, with no headings": "年龄,sex\nAge,Sex\nyears,\n,0=Female;1=Male\n",
    "a data dictionary": (
        'Variable / Field Name,Form Name,Field Label,"Choices, Calculations, OR Slider Labels",Units\n'
        '年龄,visit,Age,,years\nsex,visit,Sex,"0, Female | 1, Male",\n'
    ),
    "with ranges": 'variable,description,units,values\n年龄,Age,years,18-90\nsex,Sex,,"0 Female\n1 Male"\n',
}


def labels_from(folder, text, columns=COLUMNS):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return read_labels(folder / "labels.csv", columns)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_usual_layout_gives_the_same_labels(tmp_path, text):
    labels = labels_from(tmp_path, text)
    assert [labels.title(column) for column in COLUMNS] == ["Age (years)", "Sex", "glu_0", "dx"]
    assert [labels.value("sex", level) for level in ("0", "1", "9")] == ["Female", "Male", "9"]
    assert not labels.findings


def test_a_workbook_is_read(tmp_path):
    rows = {"column": ["glu 0", "dx", None], "name": ["Glucose", "Diagnosis", None], "code": [None, 0, 1]}
    pd.DataFrame(rows | {"meaning": [None, "Benign", "Cancer"]}).to_excel(tmp_path / "a.xlsx", index=False)
    labels = read_labels(tmp_path / "a.xlsx", COLUMNS)
    assert (labels.name("glu_0"), labels.value("dx", "1")) == ("Glucose", "Cancer")


def test_names_and_values_may_have_a_sheet_each(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Made in 2024"]]).to_excel(book, sheet_name="notes", index=False, header=False)
        pd.DataFrame([["sex", "Sex"]]).to_excel(book, sheet_name="names", index=False, header=False)
        pd.DataFrame([["sex", 0, "F"], ["sex", 1, "M"]]).to_excel(
            book, sheet_name="values", index=False, header=False
        )
    labels = read_labels(tmp_path / "a.xlsx", COLUMNS)
    assert (labels.name("sex"), labels.value("sex", "1"), labels.findings) == ("Sex", "M", ())


def test_a_missing_file_is_named_as_the_labels(tmp_path):
    with pytest.raises(InputError, match=r"labels: .*absent\.csv"):
        read_labels(tmp_path / "absent.csv", COLUMNS)


def test_two_columns_are_a_name_and_its_label(tmp_path):
    assert labels_from(tmp_path, "原名,新\n年龄,Age\n").name("年龄") == "Age"


def test_a_column_may_be_called_like_a_heading(tmp_path):
    labels = labels_from(tmp_path, "column,name\nunit,Ward\nname,Drug\n", ["name", "unit"])
    assert labels.names == {"unit": "Ward", "name": "Drug"}


def test_a_label_may_hold_commas_and_signs(tmp_path):
    labels = labels_from(tmp_path, 'column,values\ndx,"1=Mild, or none; 2=Size >= 5 cm; 3=Ratio 1:2"\n')
    assert list(labels.values["dx"].values()) == ["Mild, or none", "Size >= 5 cm", "Ratio 1:2"]


def test_a_misspelt_column_is_pointed_out(tmp_path):
    (finding,) = labels_from(tmp_path, "column,name\nsex,Sex\ngluc,Glucose\n").findings
    assert (finding.code, finding.values) == ("unknown-labels", ("gluc",))


def test_a_file_that_labels_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="年龄") as refusal:
        labels_from(tmp_path, "column,name\nweight,Weight\n")
    assert refusal.value.findings[0].code == "no-labels"


def test_columns_with_one_label_stay_distinct(tmp_path):
    labels = labels_from(tmp_path, "column,name\nsex,Level\nglu_0,Level\n")
    assert labels.name("sex") != labels.name("glu_0")


def test_no_file_changes_nothing():
    assert read_labels(None, COLUMNS) is NO_LABELS
    assert (NO_LABELS.title("sex"), NO_LABELS.value("sex", "1")) == ("sex", "1")
