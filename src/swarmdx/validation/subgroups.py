"""Performance within parts of the cohort, such as each sex or each hospital."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.performance import Predictions, performance
from swarmdx.tables import Dataset
from swarmdx.tables.schema import NUMBER
from swarmdx.tables.words import quoted

MOST_LEVELS = 20
FEWEST_ROWS = 10  # a smaller subgroup tells nothing, and its figures could point to a patient
BLANK = "(missing)"


def subgroup_labels(dataset: Dataset, columns: Sequence[str]) -> dict[str, np.ndarray]:
    """Each row's subgroup under each column. A measurement is cut into thirds."""
    return {column: _labels(dataset, column, texts) for column, texts in dataset.labels(columns).items()}


def subgroup_results(
    predictions: Predictions, labels: dict[str, np.ndarray], seed: int
) -> list[dict[str, Any]]:
    """The measures in every subgroup. Those that are too small are counted together, unnamed."""
    results = []
    for column, values in labels.items():
        names, sizes = np.unique(values, return_counts=True)
        for name in names[sizes >= FEWEST_ROWS]:
            part = predictions.subset(values == name)
            metrics = performance(part, PatientBootstrap(part.patients, seed)).metrics
            results.append({"column": column, "level": name, "rows": len(part.y), "metrics": metrics})
        if rest := sizes[sizes < FEWEST_ROWS].sum():
            results.append({"column": column, "level": "(too few to judge)", "rows": rest, "metrics": None})
    return results


def _labels(dataset: Dataset, column: str, texts: np.ndarray) -> np.ndarray:
    distinct, numbers = len(set(texts)), _measurement(dataset, column, texts)
    if distinct <= (MOST_LEVELS if numbers is None else MOST_LEVELS // 2):
        return np.where(texts == "", BLANK, texts)
    if numbers is None:
        raise InputError(
            f"--subgroups: column {quoted(column)} has {distinct:,} different values. "
            f"Choose a measurement, or a column with at most {MOST_LEVELS} values, such as sex or hospital."
        )
    low, high = np.nanquantile(numbers, [1 / 3, 2 / 3])
    names = [f"Lower third, up to {low:.4g}", "Middle third", f"Upper third, over {high:.4g}"]
    return np.select([numbers <= low, numbers <= high, numbers > high], names, BLANK)


def _measurement(dataset: Dataset, column: str, texts: np.ndarray) -> np.ndarray | None:
    """The column's numbers, or None if it holds labels."""
    if column in dataset.schema.names:
        index = dataset.schema.names.index(column)
        return dataset.X[:, index] if dataset.schema.columns[index].kind == NUMBER else None
    numbers = pd.to_numeric(texts, errors="coerce")
    return (
        numbers if column != dataset.group_column and np.array_equal(np.isnan(numbers), texts == "") else None
    )
