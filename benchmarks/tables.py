"""The public tables that the benchmarks read, from the folder in SWARMDX_DATA."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from swarmdx.model.encoding import fit_encoder
from swarmdx.tables import Dataset, TableOptions, load_dataset

FOLDER = Path(os.environ.get("SWARMDX_DATA", Path(__file__).parents[2] / "shared" / "data"))
TABLES = {
    "Coimbra": ("dataR2.csv", {"target": "Classification", "positive": 2}),
    "WDBC": ("wdbc.data", {"target": 2, "positive": "M"}),
    "Heart": ("heart.dat", {"target": 14, "positive": 2}),
    "Pima": ("pima-indians-diabetes.csv", {"target": 9}),
    "Hypothyroid": ("hypothyroid.data", {"target": 1, "positive": "hypothyroid"}),
    "Colon": ("alon_colon.csv", {"target": "tissue", "positive": "tumour"}),
    "Wisconsin": ("breast-cancer-wisconsin.data", {"target": 11, "positive": 4}),
    "Breast Tissue": ("BreastTissue.xls", {"target": "Class", "positive": "car,fad,mas"}),
    "Z-Alizadeh": ("untidy/Z-Alizadeh sani dataset.xlsx", {"target": "Cath", "positive": "Cad"}),
    "DiaHealth": ("DiaHealth.csv", {"target": "diabetic"}),
    "CTG": ("CTG.csv", {"target": "NSP", "negative": 1, "drop": "CLASS", "group": "recording"}),
    "CTG, 3 classes": ("CTG.csv", {"target": "NSP", "drop": "CLASS", "group": "recording"}),
    "Thyroid": ("thyroid0387.csv", {"target": "diagnosis", "negative": "-"}),
}


@cache
def dataset(name: str) -> Dataset:
    file, options = TABLES[name]
    return load_dataset(FOLDER / file, TableOptions(**options))


def standardised(name: str) -> tuple[np.ndarray, np.ndarray]:
    data = dataset(name)
    X = fit_encoder(data.X, data.schema, flag_blanks=False).transform(data.X)
    return (X - X.mean(axis=0)) / X.std(axis=0), data.y
