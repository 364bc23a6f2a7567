import numpy as np
import pandas as pd
import pytest

from swarmdx import study

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


@pytest.fixture(scope="session")
def sepsis():
    """A prognostic table with Chinese names, an existing score and three hospitals."""
    rng, rows = np.random.default_rng(1), 330
    table = pd.DataFrame(
        {
            "年龄": rng.integers(30, 90, rows),
            "性别": rng.choice(["男", "女"], rows),
            "糖尿病": (rng.random(rows) < 0.25).astype(int),
            "尿比重": rng.choice([1.005, 1.01, 1.015, 1.015, 1.015, 1.02, 1.025], rows),
            "入组年": rng.choice([1940, 1945, 1949, 1949, 1949, 1955, 1960], rows),
            "罕见体征": np.where(np.arange(rows) % 80 == 0, "是", "否"),
            "乳酸": rng.lognormal(0.6, 0.5, rows).round(1),
            "医院": rng.choice(list("ABC"), rows),
        }
    )
    log_odds = 0.05 * (table["年龄"] - 60) + table["糖尿病"] + (table["乳酸"] - 2) - 1
    return table.assign(
        SOFA=(6 + log_odds + rng.normal(0, 3, rows)).round().clip(0),
        死亡=(rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
    )


@pytest.fixture(scope="session")
def two_cohorts(sepsis, tmp_path_factory):
    """A study with a held-out hospital and English labels, and the folder that it was saved in."""
    folder = tmp_path_factory.mktemp("two-cohorts")
    (folder / "labels.csv").write_text(
        "column,name,unit,values\n年龄,Age,years,\n性别,Sex,,男=Male;女=Female\n糖尿病,Diabetes,,0=No;1=Yes\n"
        "尿比重,Specific gravity,,\n入组年,Year,,\n罕见体征,Rare sign,,是=Yes;否=No\n乳酸,Lactate,mmol/L,\n"
        "医院,Hospital,,\n死亡,28-day mortality,,0=Survived;1=Died\n",
        encoding="utf-8",
    )
    options = {"hold_out": "医院=C", "against": "SOFA", "subgroups": "性别", "labels": folder / "labels.csv"}
    found = study(sepsis, "死亡", method="logistic", **options, **QUICK)
    found.save(folder / "out")
    return found, folder / "out"


@pytest.fixture(scope="session")
def ten_classes(tmp_path_factory):
    """The folder of a study whose tables and keys are as wide as they get."""
    rng = np.random.default_rng(0)
    y = np.arange(150) % 10
    values = rng.normal(size=(150, 3)) + rng.normal(size=(10, 3))[y]
    names = ["very_long_radiomic_feature_name_without_a_space", "Platelets per microlitre", "tiny"]
    table = pd.DataFrame(values * [1, 1e5, 1e-3] + [0, 9e5, 0], columns=names)
    folder = tmp_path_factory.mktemp("ten-classes")
    labels = [f"Adenocarcinoma of type {code}" for code in y]
    study(table.assign(dx=labels), "dx", method="logistic", **QUICK).save(folder)
    return folder
