"""The Wisconsin breast-cancer table that ships with scikit-learn, which takes a second to import."""

from importlib.metadata import distribution

import pandas as pd

DEMO_NAME, DEMO_TABLE = "Wisconsin Diagnostic Breast Cancer", "wisconsin.csv"
_FILE = "sklearn/datasets/data/breast_cancer.csv"
_MEASURES = (
    "radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points",
    "symmetry", "fractal dimension",
)  # fmt: skip


def demo_table() -> pd.DataFrame:
    """The same rows and names as `load_breast_cancer` gives, with the outcome in `diagnosis`."""
    names = [form.format(measure) for form in ("mean {}", "{} error", "worst {}") for measure in _MEASURES]
    path = str(distribution("scikit-learn").locate_file(_FILE))
    table = pd.read_csv(path, skiprows=1, names=[*names, "diagnosis"])
    return table.assign(diagnosis=table["diagnosis"].map({0: "malignant", 1: "benign"}))
