"""Public tables, against the counts that their publishers give."""

import numpy as np
import pytest

from swarmdx.errors import InputError
from swarmdx.tables import TableOptions, read_patients, read_table
from swarmdx.workflows.inspect import inspect_table


@pytest.mark.parametrize(
    ("name", "options", "features", "counts", "left_out"),
    [
        ("dataR2.csv", {"target": "Classification", "positive": 2}, 9, [52, 64], []),
        ("heart.dat", {"target": 14, "positive": 2}, 13, [150, 120], []),
        ("processed.cleveland.data", {"target": 14, "positive": "1,2,3,4"}, 13, [164, 139], []),
        ("wdbc.data", {"target": 2, "positive": "M"}, 30, [357, 212], ["column 1"]),
        ("breast-cancer-wisconsin.data", {"target": 11, "positive": 4}, 9, [458, 241], ["column 1"]),
        ("pima-indians-diabetes.csv", {"target": 9}, 8, [500, 268], []),
        ("hypothyroid.data", {"target": 1, "positive": "hypothyroid"}, 25, [3012, 151], []),
        ("thyroid0387.csv", {"target": "diagnosis", "negative": "-"}, 29, [6771, 2401], []),
        ("DiaHealth.csv", {"target": "diabetic"}, 14, [5093, 344], []),
        ("CTG.csv", {"target": "NSP", "drop": "CLASS"}, 21, [1655, 295, 176], ["recording", "CLASS"]),
        ("alon_colon.csv", {"target": "tissue", "positive": "tumour"}, 2000, [22, 40], []),
        ("BreastTissue.xls", {"target": "Class"}, 9, [22, 21, 14, 15, 16, 18], ["Case #"]),
        ("untidy/chronic_kidney_disease.arff", {"target": "class", "positive": "ckd"}, 24, [150, 250], []),
        (
            "untidy/Z-Alizadeh sani dataset.xlsx",
            {"target": "Cath", "positive": "Cad"},
            54,
            [87, 216],
            ["Exertional CP"],
        ),
    ],
)
def test_no_row_or_measurement_is_lost(data_dir, load, name, options, features, counts, left_out):
    dataset = load(data_dir / name, **options)
    assert dataset.X.shape == (sum(counts), features)
    assert np.bincount(dataset.y).tolist() == counts
    assert list(dataset.left_out) == left_out

    again = read_patients(data_dir / name, dataset.schema, with_outcome=True)
    np.testing.assert_array_equal(again.X, dataset.X)
    np.testing.assert_array_equal(again.y, dataset.y)


def test_wisconsin_rows_are_grouped_by_their_repeating_id(data_dir, load):
    path = data_dir / "breast-cancer-wisconsin.data"
    dataset = load(path, 11, positive=4)
    ids = np.loadtxt(path, delimiter=",", usecols=0)
    assert dataset.group_column == "column 1"
    assert len(set(zip(ids, dataset.groups, strict=True))) == 645
    assert np.isnan(dataset.X).sum(axis=0).tolist() == [0, 0, 0, 0, 0, 16, 0, 0, 0]


def test_pima_zeros(data_dir, load):
    dataset = load(data_dir / "pima-indians-diabetes.csv", 9)
    assert np.isnan(dataset.X).sum(axis=0).tolist() == [0, 5, 35, 0, 0, 11, 0, 0]
    warnings = " ".join(dataset.warnings)
    assert "'column 2': 0 (5 rows) counted as missing" in warnings
    assert "'column 5': 0 (374 rows) may mean" in warnings


def test_thyroid_ages_are_impossible_but_its_tsh_is_real(data_dir, load):
    dataset = load(data_dir / "thyroid0387.csv", "diagnosis", negative="-")
    columns = {column.name: column for column in dataset.schema.columns}
    assert (columns["age"].high, columns["TSH"].high) == (97, 530)
    assert "65511" in " ".join(dataset.warnings)
    assert dataset.classes == ("-", "not -")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("CTG.csv", {"target": "NSP"}, "leaks.*'CLASS'"),
        ("CTG.csv", {"target": "NSP", "negative": 1}, "leaks.*'CLASS'"),
        ("thyroid0387.csv", {"target": "diagnosis"}, r"'D\|R' \(1\).*--positive or --negative"),
        (
            "untidy/dataR2_locale_damaged.csv",
            {"target": "Classification", "positive": 2},
            "'BMI', row 2.*'2.069.049.454'",
        ),
        ("untidy/Exasens.csv", {"target": "Diagnosis"}, "'Imaginary Part Avg.'.*'-3.005.635.307'"),
        (
            "untidy/ckd-dataset-v2.csv",
            {"target": "class", "positive": "ckd"},
            "'affected' is a copy of the outcome",
        ),
    ],
)
def test_refusals_name_the_cause(data_dir, load, name, options, message):
    with pytest.raises(InputError, match=message):
        load(data_dir / name, **options)


def test_breast_tissue_is_the_same_from_workbook_and_export(data_dir, load):
    book = load(data_dir / "BreastTissue.xls", "Class")
    export = load(data_dir / "untidy/BreastTissue_semicolon.csv", "Class")
    np.testing.assert_allclose(export.X, book.X, rtol=1e-6, atol=1e-8)
    np.testing.assert_array_equal(export.y, book.y)


def test_the_arff_row_with_a_surplus_field_is_named_and_not_shifted(data_dir, load):
    path = data_dir / "untidy/chronic_kidney_disease.arff"
    assert "row 370" in load(path, "class", positive="ckd").warnings[0]
    assert set(read_table(path)["appet"].dropna()) == {"good", "poor"}


def test_metadata_rows_are_not_patients(data_dir, load):
    dataset = load(data_dir / "untidy/ckd-dataset-v2.csv", "class", positive="ckd", drop="affected")
    assert np.bincount(dataset.y).tolist() == [72, 128]


def test_merged_ids_fill_down_and_timestamps_are_no_features(data_dir, load):
    dataset = load(data_dir / "untidy/time_series_test_110_preprocess.xlsx", "出院方式")
    assert len(set(dataset.groups)) == 110
    assert len(set(dataset.groups[dataset.y == 1])) == 13
    assert dataset.schema.names == ("乳酸脱氢酶", "超敏C反应蛋白", "淋巴细胞(%)")


def test_inspect_shows_a_stacked_header_beside_its_damage(data_dir):
    text = inspect_table(data_dir / "untidy/Exasens.csv", TableOptions(target="Diagnosis"))
    assert "399 rows, 9 columns" in text
    assert "Real Part Min" in text
    assert "'-4.641.719.907'" in text
