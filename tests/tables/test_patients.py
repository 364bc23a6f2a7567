import json

import numpy as np
import pandas as pd
import pytest

from swarmdx.errors import InputError
from swarmdx.tables import CellError, Schema, TableOptions, read_patients

nan = np.nan


@pytest.fixture
def schema(clinic, load):
    clinic.loc[:2, "glucose"] = 999
    return Schema.from_dict(json.loads(json.dumps(load(clinic).schema.to_dict())))


def test_columns_match_by_name_and_trouble_is_noted_by_row(schema, save):
    text = "Glucose,ward,SEX,age\n100,a,Male,50\n100,b,other,50\n,c,female,50\n5.5,d,male,50\n999,e,male,50"
    patients = read_patients(save(text), schema)
    np.testing.assert_array_equal(
        patients.X, [[50, 1, 100], [50, nan, 100], [50, 0, nan], [50, 1, 5.5], [50, 1, nan]]
    )
    expected = [
        "",
        "sex: 'other' was not seen",
        "glucose: missing",
        "glucose: 5.5 is outside the training range",
        "counted as missing",
    ]
    assert [part in note for part, note in zip(expected, patients.notes, strict=True)] == [True] * 5
    assert patients.notes[0] == ""
    assert patients.cells["ward"].tolist() == list("abcde")


def test_an_absent_column_is_named(schema, clinic):
    with pytest.raises(InputError, match="needs: 'glucose'"):
        read_patients(clinic.drop(columns="glucose"), schema)


def test_a_row_alone_reads_as_it_does_in_a_file(schema, save):
    rows = [
        "50;male;101,5",
        "61;FEMALE;101,500",
        "45;male;101.500",
        "70;?;<60",
        "33;male;999",
        "40;x;-",
        "41;;",
    ]
    together = read_patients(save("\n".join(["age;sex;glucose", *rows])), schema)
    assert together.X[:3, 2].tolist() == [101.5] * 3
    for position, row in enumerate(rows):
        alone = read_patients(save(f"age;sex;glucose\n{row}"), schema)
        np.testing.assert_array_equal(alone.X[0], together.X[position])
        assert alone.notes == [together.notes[position]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("high", "not a number"), ("5.5 mmol/L", "unit"), ("1.069.049.454", "damaged"), ("inf", "not a number")],
)
def test_a_bad_cell_is_refused_by_row_and_column(schema, save, cell, message):
    with pytest.raises(CellError, match=f"'glucose', row 1 .*{message}") as refusal:
        read_patients(save(f"age,sex,glucose\n,,{cell}\n50,male,100"), schema)
    assert list(refusal.value.by_column) == ["glucose"]


def test_a_mark_that_the_range_cannot_settle_is_refused(clinic, load):
    schema = load(clinic.assign(glucose=np.linspace(0.5, 3000.5, 200))).schema
    patient = [{"age": 50, "sex": "male", "glucose": "1,234"}]
    with pytest.raises(CellError, match=r"1\.234 or 1234"):
        read_patients(patient, schema)
    assert read_patients(patient, schema, TableOptions(decimal=",")).X[0, 2] == 1.234


def test_yes_and_one_are_the_same_answer(clinic, load):
    schema = load(clinic.assign(coded=[0, 1] * 100, spelt=["No", "No", "Yes", "Yes"] * 50)).schema.subset(
        [3, 4]
    )
    assert read_patients(
        [{"coded": "yes", "spelt": 1}, {"coded": False, "spelt": "n"}], schema
    ).X.tolist() == [[1, 1], [0, 0]]


def test_no_row_of_a_frame_is_dropped(schema):
    frame = pd.DataFrame({"age": [nan, 50], "sex": [None, "Total"], "glucose": [nan, nan]}, index=[7, 7])
    assert len(read_patients(frame, schema).X) == 2


def test_a_headerless_table_matches_by_position(clinic, load, save):
    table = clinic[["ill", "age", "sex", "glucose"]]
    schema = load(save(table.to_csv(index=False, header=False)), target=1).schema.subset([0, 2])
    for text in ("no,50,male,99", "50,male,99", ",50,,99", "column 4,column 2\n99,50"):
        assert read_patients(save(text), schema).X.tolist() == [[50, 99]]
    with pytest.raises(InputError, match="4 columns with no header"):
        read_patients(save("50,99"), schema)


def test_reading_options_are_remembered_but_not_forced(clinic, load, save):
    table = clinic.assign(sex=clinic.sex.map({"female": "žena", "male": "muž"}))
    text = "made by,the,lab,system\n" + table.to_csv(index=False)
    schema = load(save(text, encoding="cp852"), encoding="cp852", header=2, ranges="age=0:100").schema
    for path in (
        save("a,b,c\nage,sex,glucose\n101,muž,99", "old.csv", "cp852"),
        save("age,sex,glucose\n101,muž,99"),
    ):
        np.testing.assert_array_equal(read_patients(path, schema).X, [[nan, 0, 99]])


def test_a_subset_names_no_other_column(clinic, load):
    schema = load(clinic, missing="glucose=0", categorical="sex", group="age").schema.subset([0])
    assert "glucose" not in json.dumps(schema.to_dict())
    assert '"age"' not in json.dumps(schema.to_dict())


def test_a_new_cohorts_outcome_and_patients(schema, clinic):
    cohort = clinic.head(24).assign(ill=["TRUE", "FALSE", ""] * 8, patient_id=np.repeat(np.arange(12), 2))
    patients = read_patients(cohort, schema, with_outcome=True)
    assert patients.y.tolist() == [1, 0, -1] * 8
    assert patients.groups.tolist() == cohort.patient_id.tolist()


def test_an_unseen_outcome_label_is_not_taken_for_a_control(schema, clinic):
    cohort = clinic.head(4).assign(ill=["sick", "well"] * 2)
    with pytest.raises(InputError, match="not seen: 'sick'"):
        read_patients(cohort, schema, with_outcome=True)
    assert (
        read_patients(cohort, schema, TableOptions(positive="sick"), with_outcome=True).y.tolist()
        == [1, 0] * 2
    )


@pytest.mark.parametrize(
    "damage", [{"kind": "other"}, {"levels": "abc"}, {"low": "x"}, {"name": 3}, {"decimal": ";"}]
)
def test_a_damaged_schema_is_refused(schema, damage):
    data = schema.to_dict()
    data["columns"][0] |= damage
    with pytest.raises(InputError, match="damaged"):
        Schema.from_dict(data)
