"""Performance within parts of a cohort, such as each sex or each hospital."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swarmdx.audit.dataset import Dataset
from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding
from swarmdx.messages import message, quoted
from swarmdx.stats.calibration import calibration_intercept
from swarmdx.stats.clusters import count_patients
from swarmdx.stats.estimates import Estimate, Text
from swarmdx.stats.performance import performance
from swarmdx.stats.predictions import Predictions
from swarmdx.tables.schema import NUMBER
from swarmdx.validation.result.assessment import Centres, Spread, Subgroup

MOST_LEVELS = 20
FEWEST_PATIENTS = 10  # a smaller subgroup tells nothing, and its figures could point to a patient
_BLANK, _TOO_FEW = message("Not recorded"), message("Too few to judge")


@dataclass(frozen=True, eq=False)
class Partition:
    """Each row's subgroup under one column."""

    column: str
    levels: Sequence[Text]
    codes: np.ndarray
    cuts: tuple[float, float] | None = None  # of a measurement, which is cut into thirds


def partitions(cohort: Dataset, columns: Sequence[str], like: Sequence[Partition] = ()) -> list[Partition]:
    """One for each column. A validation cohort is cut at the same values as the cohort that it is `like`."""
    cuts = {each.column: each.cuts for each in like}
    return [_partition(cohort, name, texts, cuts.get(name)) for name, texts in cohort.labels(columns).items()]


def subgroup_results(
    cohort: Dataset, predictions: Predictions, parts: Iterable[Partition]
) -> tuple[Subgroup, ...]:
    """The figures of every subgroup. Those that are too small are counted together, unnamed."""
    found = []
    for part in parts:
        unnamed = np.zeros(len(part.codes), dtype=bool)
        for code, level in enumerate(part.levels):
            rows = part.codes == code
            if count_patients(cohort.patients[rows]) >= FEWEST_PATIENTS:
                found.append(_subgroup(part.column, level, cohort.patients[rows], predictions.subset(rows)))
            else:
                unnamed |= rows
        if unnamed.any():
            patients = count_patients(cohort.patients[unnamed])
            found.append(Subgroup(part.column, _TOO_FEW, int(unnamed.sum()), patients, None))
    return tuple(found)


def centre_results(cohort: Dataset, predictions: Predictions) -> Centres | None:
    """Each centre's figures and their spread, if the rows are grouped by centre."""
    if cohort.centres is None:
        return None
    column = cohort.centres.column
    each = subgroup_results(
        cohort, predictions, [Partition(column, cohort.centres.names, cohort.centres.codes)]
    )
    judged = [centre.metrics for centre in each if centre.metrics]
    spreads = {
        name: _spread(metrics[name] for metrics in judged) for name in ("auc", "sensitivity", "specificity")
    }
    spreads["calibration_intercept"] = _spread(centre.calibration_intercept for centre in each)
    return Centres(column, each, {name: spread for name, spread in spreads.items() if spread})


def _subgroup(column: str, level: Text, patients: np.ndarray, predictions: Predictions) -> Subgroup:
    y, two_classes = predictions.y, predictions.n_classes == 2
    return Subgroup(
        column=column,
        level=level,
        rows=len(y),
        patients=count_patients(patients),
        metrics=performance(predictions),
        class_patients=tuple(count_patients(patients[y == code]) for code in range(predictions.n_classes)),
        calibration_intercept=calibration_intercept(predictions, predictions.codes),
        observed=float(y.mean()) if two_classes else None,
        expected=float(predictions.probabilities[..., 1].mean()) if two_classes else None,
    )


def _spread(estimates: Iterable[Estimate | None]) -> Spread | None:
    values = np.array([each.value for each in estimates if each and each.value is not None])
    if len(values) < 2:
        return None
    return Spread(len(values), *map(float, (values.min(), values.max(), values.mean(), values.std(ddof=1))))


def _partition(
    cohort: Dataset, column: str, texts: np.ndarray, cuts: tuple[float, float] | None
) -> Partition:
    codes, names = pd.factorize(texts)
    numbers = _measurement(cohort, column, names, codes)
    if numbers is not None and (cuts or len(names) > MOST_LEVELS // 2):
        return _thirds(column, numbers, cuts)
    if len(names) > MOST_LEVELS:
        cause = message(
            "{--subgroups}: the column {column} has {count:,} different values. Choose a measurement, or a "
            "column with at most {most} values, such as sex or hospital.",
            column=quoted(column),
            count=len(names),
            most=MOST_LEVELS,
        )
        raise InputError(Finding("too-many-subgroups", STOP, cause, column))
    as_numbers = pd.to_numeric(names, errors="coerce")
    order = np.lexsort((names.astype(str), as_numbers, names == ""))
    return Partition(column, [name or _BLANK for name in names[order]], np.argsort(order)[codes])


def _thirds(column: str, numbers: np.ndarray, cuts: tuple[float, float] | None) -> Partition:
    # Cut where the labels say, so that a reader can repeat it.
    low, high = cuts or (float(f"{cut:.4g}") for cut in np.nanquantile(numbers, [1 / 3, 2 / 3]))
    levels = [
        message("Lower third, up to {low:.12g}", low=low),
        message("Middle third, over {low:.12g} and up to {high:.12g}", low=low, high=high),
        message("Upper third, over {high:.12g}", high=high),
        _BLANK,
    ]
    codes = np.select([numbers <= low, numbers <= high, numbers > high], [0, 1, 2], 3)
    return Partition(column, levels, codes, (low, high))


def _measurement(cohort: Dataset, column: str, names: np.ndarray, codes: np.ndarray) -> np.ndarray | None:
    """The column's numbers, or None if it holds labels."""
    if column in cohort.schema.names:
        index = cohort.schema.names.index(column)
        return cohort.X[:, index] if cohort.schema.columns[index].kind == NUMBER else None
    numbers = pd.to_numeric(names, errors="coerce").astype(float)
    is_numeric = np.array_equal(np.isnan(numbers), names == "")
    return numbers[codes] if is_numeric and column != cohort.group_column else None
