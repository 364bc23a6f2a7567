"""Describing a cohort, and how a new one differs from the one that a model learned from."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from swarmdx.stats.metrics import defined_mean, ratio
from swarmdx.tables import Column, Dataset, Schema
from swarmdx.tables.schema import NUMBER

FEWEST_VALUES = 5  # quartiles of fewer values would be single patients' measurements
MOST_LEVELS = 8
MOST_CHECKSUMS = 1000


def describe_data(dataset: Dataset) -> dict[str, Any]:
    """The `data` part of results.json."""
    rows = len(dataset.y)
    return {
        "name": dataset.name,
        "digest": dataset.digest,
        "rows": rows,
        "rows_without_outcome": dataset.rows_without_outcome,
        "patients": rows if dataset.groups is None else len(np.unique(dataset.groups)),
        "target": dataset.schema.outcome and dataset.schema.outcome.column,
        **describe_classes(dataset.y, dataset.classes),
        "features": dataset.schema.names,
        "missing_share": np.isnan(dataset.X).mean(),
        "left_out": dataset.left_out,
        "group": dataset.group_column,
    }


def describe_classes(y: np.ndarray, classes: tuple[str, ...]) -> dict[str, Any]:
    """The classes' labels and sizes, and which is positive if there are two."""
    return {
        "classes": classes,
        "class_rows": np.bincount(y, minlength=len(classes)),
        "positive": classes[1] if len(classes) == 2 else None,
    }


def characteristics(dataset: Dataset, columns: Iterable[int]) -> list[dict[str, Any]]:
    """For each column and class, the quartiles or the count of each level, and the missing values."""
    found = []
    for index in columns:
        column, values = dataset.schema.columns[index], dataset.X[:, index]
        measured = ~np.isnan(values)
        by_class = [values[measured & (dataset.y == code)] for code in range(len(dataset.classes))]
        entry = {"name": column.name, "missing": np.bincount(dataset.y[~measured], minlength=len(by_class))}
        found.append(entry | _summarise(column, by_class))
    return found


def _summarise(column: Column, by_class: list[np.ndarray]) -> dict[str, Any]:
    if column.kind == NUMBER:
        if all(np.isin(values, (0, 1)).all() for values in by_class):
            return {"levels": [["1", [int(values.sum()) for values in by_class]]]}
        return {
            "quartiles": [
                np.quantile(v, [0.25, 0.5, 0.75]) if len(v) >= FEWEST_VALUES else None for v in by_class
            ]
        }
    counts = np.array([np.bincount(v.astype(int), minlength=len(column.levels)) for v in by_class]).T
    totals = counts.sum(axis=1)
    named = [
        code
        for code in sorted(np.argsort(-totals, kind="stable")[:MOST_LEVELS])
        if totals[code] >= FEWEST_VALUES
    ]
    rest = np.delete(counts, named, axis=0).sum(axis=0)
    return {
        "levels": [[column.levels[code], counts[code]] for code in named]
        + [["(other)", rest]] * bool(rest.any())
    }


def profile(X: np.ndarray, schema: Schema) -> dict[str, Any]:
    """What a model keeps about its training rows, for `cohort_shift` and `shared_rows`."""
    checksums, copies = np.unique(_checksums(X), return_counts=True)
    return {
        "rows": len(X),
        "columns": _moments(X, schema),
        "checksums": checksums[:MOST_CHECKSUMS],
        "repeated_share": copies[copies > 1].sum() / len(X),
    }


def cohort_shift(training: dict[str, Any], X: np.ndarray, schema: Schema) -> list[dict[str, Any]]:
    """Each column in both cohorts, the largest standardised difference first.

    A category is represented by the level whose share moved most.
    """
    found = []
    for column, values, old, new in zip(
        schema.columns, X.T, training["columns"], _moments(X, schema), strict=True
    ):
        (old_mean, old_sd), (new_mean, new_sd) = (np.array([m["mean"], m["sd"]], float) for m in (old, new))
        differences = ratio(new_mean - old_mean, np.sqrt((old_sd**2 + new_sd**2) / 2))
        at = int(np.argmax(np.nan_to_num(np.abs(differences))))
        outside = 0.0 if column.low is None else np.mean((values < column.low) | (values > column.high))
        found.append(
            {
                "name": column.name,
                "level": None if column.kind == NUMBER else column.levels[at],
                "training": {"mean": old_mean[at], "sd": old_sd[at], "missing": old["missing"]},
                "new": {"mean": new_mean[at], "sd": new_sd[at], "missing": new["missing"]},
                "difference": np.clip(differences[at], -99, 99),
                "outside_range": outside,
            }
        )
    return sorted(found, key=lambda entry: -np.nan_to_num(abs(entry["difference"])))


def shared_rows(training: dict[str, Any], X: np.ndarray) -> float:
    """The estimated share of rows that the model was trained on; 0 if chance explains the matches."""
    known, checksums = training["checksums"], _checksums(X)
    if len(known) == MOST_CHECKSUMS:  # only the smallest were kept, so only that range can be compared
        checksums = checksums[checksums <= known[-1]]
    matches = np.isin(checksums, known).sum()
    share = matches / max(len(checksums), 1)
    return float(share) if matches >= 3 and share > 2 * training["repeated_share"] + 0.02 else 0.0


def _checksums(X: np.ndarray) -> np.ndarray:
    rows = np.ascontiguousarray(np.where(np.isnan(X), np.inf, X), dtype="<f8")
    return np.array([zlib.crc32(row) for row in rows])


def _moments(X: np.ndarray, schema: Schema) -> list[dict[str, Any]]:
    """Each column's missing share, with the mean and SD of its numbers or of each level's indicator."""
    missing, means = np.isnan(X).mean(axis=0), defined_mean(X)
    deviations = np.sqrt(defined_mean((X - means) ** 2))
    found = []
    for index, column in enumerate(schema.columns):
        mean, sd = means[index : index + 1], deviations[index : index + 1]
        if column.kind != NUMBER:
            counts = (X[:, index, None] == np.arange(len(column.levels))).sum(axis=0)
            mean = ratio(counts, counts.sum())
            sd = np.sqrt(mean * (1 - mean))
        found.append({"mean": mean, "sd": sd, "missing": missing[index]})
    return found
