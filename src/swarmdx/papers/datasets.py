"""The studies' public tables: fetched once from their publishers, or found in SWARMDX_DATA."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pooch
from sklearn.datasets import load_breast_cancer

from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding
from swarmdx.messages import message
from swarmdx.tables.loading import read_table

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
# Each file's address and SHA-256. No hash has been published for the workbook, so its classes are counted.
SOURCES: dict[str, tuple[str, str | None]] = {
    "dataR2.csv": (
        f"{UCI}/00451/dataR2.csv",
        "68c56c7e7a38dfff1046a8b35e5b3afc17229eff7fb9d8dca7053442b1c37e7e",
    ),
    "breast-cancer-wisconsin.data": (
        f"{UCI}/breast-cancer-wisconsin/breast-cancer-wisconsin.data",
        "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64",
    ),
    "BreastTissue.xls": (f"{UCI}/00192/BreastTissue.xls", None),
    "heart.dat": (
        f"{UCI}/statlog/heart/heart.dat",
        "f5f3b4204c285bafadd85cb735f38b47689f2be7047feb172dcbeab648110bf9",
    ),
    "pima-indians-diabetes.csv": (
        "https://raw.githubusercontent.com/jbrownlee/Datasets/master/pima-indians-diabetes.csv",
        "6bfe5d0f379d17a0e0819b996407e3c09bf80febd4287f2ed212190dfff154af",
    ),
}
RETRIES = 2  # a busy server answers 502 now and then
TISSUE_CLASSES = {"car": 21, "fad": 15, "mas": 18, "gla": 16, "con": 14, "adi": 22}


class Sample(NamedTuple):
    """A table as arrays. y is 1 for disease, NaN in X is a missing value, and `patients` holds any IDs."""

    X: np.ndarray
    y: np.ndarray
    names: list[str]
    patients: np.ndarray | None = None


def fetch(name: str) -> Path:
    """The path of a file in `SOURCES`, downloaded if absent. A file that is there is never replaced."""
    address, sha256 = SOURCES[name]
    folder = Path(os.environ.get("SWARMDX_DATA") or pooch.os_cache("swarmdx")).expanduser().absolute()
    cache = pooch.create(
        folder,
        "",
        registry={name: sha256},
        urls={name: address},
        allow_updates=False,
        retry_if_failed=RETRIES,
    )
    try:
        return Path(cache.fetch(name))
    except (OSError, ValueError) as error:  # a failed request is an OSError, and a wrong hash a ValueError
        if os.path.exists(folder / name):  # noqa: PTH110 (Path.exists raises in a folder we may not read)
            raise _not_the_published_file(folder / name) from error
        cause = message(
            "{name} is not in {folder}, and could not be downloaded there. Get it from {address} and put it "
            "in that folder, or set SWARMDX_DATA to a folder that holds it.",
            name=name,
            folder=folder,
            address=address,
        )
        raise InputError(Finding("missing-data", STOP, cause, values=(name,))) from error


def coimbra() -> Sample:
    """Breast Cancer Coimbra (Patrício et al. 2018): 116 people."""
    table = pd.read_csv(fetch("dataR2.csv"))
    return _sample(table.drop(columns="Classification"), table["Classification"] == 2)


def wisconsin_diagnostic() -> Sample:
    """Breast Cancer Wisconsin (Diagnostic), which ships with scikit-learn and codes malignant as 0."""
    features, target = load_breast_cancer(return_X_y=True, as_frame=True)
    return _sample(features, target == 0)


def wisconsin_original() -> Sample:
    """Breast Cancer Wisconsin (Original): 699 cytology samples from 645 IDs."""
    table = pd.read_csv(fetch("breast-cancer-wisconsin.data"), header=None, na_values="?")
    names = (
        *("clump thickness", "uniformity of cell size", "uniformity of cell shape", "marginal adhesion"),
        *("single epithelial cell size", "bare nuclei", "bland chromatin", "normal nucleoli", "mitoses"),
    )
    return _sample(table.iloc[:, 1:10], table[10] == 4, names)._replace(patients=table[0].to_numpy())


def breast_tissue() -> Sample:
    """Breast Tissue impedance: carcinoma, fibro-adenoma and mastopathy against the three normal tissues."""
    path = fetch("BreastTissue.xls")
    try:
        table = read_table(path, sheet="Data")
        sample = _sample(table.drop(columns=["Case #", "Class"]), table["Class"].isin(["car", "fad", "mas"]))
    except (KeyError, ValueError) as error:
        raise _not_the_published_file(path) from error
    if table["Class"].value_counts().to_dict() != TISSUE_CLASSES or not np.isfinite(sample.X).all():
        raise _not_the_published_file(path)
    return sample


def statlog_heart() -> Sample:
    """Statlog (Heart): 270 patients. Category codes are left as numbers."""
    table = pd.read_csv(fetch("heart.dat"), header=None, sep=r"\s+")
    return _sample(table.iloc[:, :13], table[13] == 2, [f"feature {number}" for number in range(1, 14)])


def pima() -> Sample:
    """Pima Indians Diabetes: 768 women. The file writes a missing measurement as 0."""
    measured = ["glucose", "diastolic pressure", "skin fold", "insulin", "BMI"]
    names = ["pregnancies", *measured, "pedigree", "age", "diabetic"]
    table = pd.read_csv(
        fetch("pima-indians-diabetes.csv"), names=names, na_values=dict.fromkeys(measured, "0")
    )
    return _sample(table.drop(columns="diabetic"), table["diabetic"] == 1)


def _sample(features: pd.DataFrame, diseased: pd.Series, names: Sequence[str] = ()) -> Sample:
    return Sample(features.to_numpy(float), diseased.to_numpy(np.intp), list(names or features.columns))


def _not_the_published_file(path: Path) -> InputError:
    cause = message(
        "{path} is unreadable or differs from the published file, so the study cannot be rerun on it. "
        "Replace it with {address}, or set SWARMDX_DATA to another folder.",
        path=path,
        address=SOURCES[path.name][0],
    )
    return InputError(Finding("wrong-data", STOP, cause, values=(path.name,)))
